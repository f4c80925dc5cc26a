package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"github.com/pelletier/go-toml/v2"
)

// Settings is the user's file with the repository's laid over it: lists are joined, and other values
// replaced.
//
// To add a setting, add a field here or in a nested struct. Tag it `from:"user"` if a repository must
// not be able to set it.
type Settings struct {
	// Exclude holds gitignore-style patterns for files to leave out, tracked or not.
	Exclude []string `toml:"exclude"`
	// RunRepoCode allows build scripts, procedural macros and the like to run. It is true by default.
	RunRepoCode bool `toml:"run_repository_code" from:"user"`
	// Programs maps the name of a server or indexer to the program to run in its place.
	Programs map[string]string `toml:"programs" from:"user"`
	// ServerTimeout is the silence, in seconds, after which a language server counts as hung. Zero
	// leaves it to the language.
	ServerTimeout int `toml:"server_timeout" from:"user"`
	// Embeddings turns on ranking by a model, which sends source to its endpoint.
	Embeddings Embeddings `toml:"embeddings" from:"user"`
	// Languages is keyed by a language's name, as in [languages.go].
	Languages map[string]Language `toml:"languages"`
	// Libraries adds to the frameworks and clients whose routes, requests and messages are found.
	Libraries []Library `toml:"libraries"`
	// Workspace lists the folders of repositories that can be asked as one.
	Workspace []string `toml:"workspace" from:"user"`
	// Server is the address of the team server, which is sent the user's token.
	Server string `toml:"server" from:"user"`

	// Warnings names what was ignored in the files, and why.
	Warnings []string `toml:"-"`
}

// Language holds the build configuration of one language.
type Language struct {
	Tags     []string `toml:"tags"`     // Go build tags
	Features []string `toml:"features"` // Cargo features

	// Extensions are the endings of the names of its sources, for a language that has no built-in compiler.
	Extensions []string `toml:"extensions"`
	// Server is the command that runs such a language's server on standard input and output.
	Server []string `toml:"server" from:"user"`
	// ServerOptions is a JSON object: the server's initialization options and settings.
	ServerOptions string `toml:"server_options" from:"user"`
}

// Load reads the user's settings and those of the repository at root. Neither file has to exist.
func Load(root string) (*Settings, error) {
	settings := &Settings{RunRepoCode: true}
	userFile, err := UserFile()
	if err != nil {
		return nil, err
	}
	if err := settings.apply(userFile, userFile); err != nil {
		return nil, err
	}
	switch file := filepath.Join(root, FileName); {
	case Canonical(file) == Canonical(userFile):
	case !IsUnder(Canonical(file), Canonical(root)):
		settings.Warnings = append(settings.Warnings, file+" is ignored: it is a link that leads out of the root; put a copy in its place")
	default:
		if err := settings.apply(file, userFile); err != nil {
			return nil, err
		}
	}
	for name, program := range settings.Programs {
		if strings.HasPrefix(program, "~/") {
			if settings.Programs[name], err = expand(program); err != nil {
				return nil, err
			}
		}
	}
	for _, language := range settings.Languages {
		if len(language.Server) > 0 && strings.HasPrefix(language.Server[0], "~/") {
			if language.Server[0], err = expand(language.Server[0]); err != nil {
				return nil, err
			}
		}
	}
	settings.dropUnsafeWords()
	settings.dropOddLanguages()
	return settings, nil
}

// apply lays one file over s.
func (s *Settings) apply(file, userFile string) error {
	text, err := readText(file)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("can't read %s: %w", file, withoutPath(err))
	}
	var written map[string]any
	if err := toml.Unmarshal(text, &written); err != nil {
		line, reason := ExplainTOML(text, err)
		return fmt.Errorf("%s:%d: %s", file, line, reason)
	}
	o := overlay{file: file, userFile: userFile, text: text}
	if err := o.set(reflect.ValueOf(s).Elem(), written, nil); err != nil {
		return err
	}
	s.Warnings = append(s.Warnings, o.warnings...)
	return nil
}

// dropUnsafeWords removes tags and features that a build tool would read as further options.
func (s *Settings) dropUnsafeWords() {
	for _, name := range slices.Sorted(maps.Keys(s.Languages)) {
		unsafe := func(word string) bool {
			if word != "" && word[0] != '-' && !strings.ContainsFunc(word, isNotWordPart) {
				return false
			}
			s.Warnings = append(s.Warnings, fmt.Sprintf(
				"%s: %q in languages.%s is ignored: give each tag or feature as one plain word", FileName, word, name))
			return true
		}
		language := s.Languages[name]
		language.Tags = slices.DeleteFunc(language.Tags, unsafe)
		language.Features = slices.DeleteFunc(language.Features, unsafe)
		s.Languages[name] = language
	}
}

// dropOddLanguages removes names that could not start an ID, and extensions that would claim too much.
func (s *Settings) dropOddLanguages() {
	for _, name := range slices.Sorted(maps.Keys(s.Languages)) {
		language := s.Languages[name]
		language.Extensions = slices.DeleteFunc(language.Extensions, func(extension string) bool {
			odd := len(extension) < 2 || extension[0] != '.' || name == "" || strings.ContainsFunc(name, isNotWordPart)
			if odd {
				s.Warnings = append(s.Warnings, fmt.Sprintf(
					`%s: %q in languages.%s is ignored: name the language by one plain word, and write an extension as ".ext"`, FileName, extension, name))
			}
			return odd
		})
		s.Languages[name] = language
	}
}

func isNotWordPart(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.+/", r)
}
