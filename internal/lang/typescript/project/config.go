package project

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	settings "github.com/sextant-nav/sextant/internal/config"
)

// config is a tsconfig.json or jsconfig.json, with what it extends laid under it.
type config struct {
	path string
	// texts are those of the files that it was read from.
	texts   []string
	options map[string]option
	// lists holds "files", "include" and "exclude", as paths from the root.
	lists      map[string][]string
	references []string
	extends    []string
	members    map[string]bool
}

// option is a compiler option, with the folder from which its paths start.
type option struct {
	value json.RawMessage
	dir   string
}

// readConfigs lists each folder's configs: the one that an editor would find,
// what that refers to, and then the others that are more than a base.
func (s *Set) readConfigs(files []string) {
	bases := map[string]bool{}
	for _, file := range files {
		for _, base := range s.load(file).extends {
			bases[base] = true
		}
	}
	var list func(dir, file string)
	list = func(dir, file string) {
		if !s.tree.Has(file) {
			return
		}
		if c := s.load(file); !slices.Contains(s.configs[dir], c) {
			s.configs[dir] = append(s.configs[dir], c)
			for _, reference := range c.references {
				list(dir, reference)
			}
		}
	}
	for _, file := range files {
		dir := path.Dir(file)
		list(dir, path.Join(dir, "tsconfig.json"))
		list(dir, path.Join(dir, "jsconfig.json"))
		if !bases[file] {
			list(dir, file)
		}
	}
}

func (s *Set) load(file string) *config {
	c := s.loaded[file]
	if c == nil {
		c = &config{path: file, options: map[string]option{}, lists: map[string][]string{}}
		s.loaded[file] = c
		s.overlay(c, file)
		c.members = s.match(c)
	}
	return c
}

// overlay lays a file, after those that it extends, over c.
func (s *Set) overlay(c *config, file string) {
	data, err := os.ReadFile(filepath.Join(s.tree.Root(), file)) // a base may be ignored or installed
	if err != nil || len(strings.TrimSpace(string(data))) == 0 {
		return
	}
	var written struct {
		Extends                 any
		CompilerOptions         map[string]json.RawMessage
		Files, Include, Exclude []string
		References              []struct{ Path string }
	}
	// To the compiler a Latin-1 byte in a comment is no fault.
	s.decode(file, bytes.ToValidUTF8(settings.DecodeText(data), []byte("?")), &written)
	dir := path.Dir(file)
	for _, name := range leaves(written.Extends) {
		if base := s.locateBase(dir, name); base != "" && base != c.path && !slices.Contains(c.extends, base) {
			c.extends = append(c.extends, base)
			s.overlay(c, base)
		}
	}
	c.texts = append(c.texts, string(data))
	for name, value := range written.CompilerOptions {
		c.options[name] = option{value, dir}
	}
	for name, list := range map[string][]string{"files": written.Files, "include": written.Include, "exclude": written.Exclude} {
		if list != nil {
			c.lists[name] = c.join(dir, list)
		}
	}
	if file == c.path {
		for _, reference := range written.References {
			target := path.Join(dir, reference.Path)
			if !strings.HasSuffix(target, ".json") {
				target = path.Join(target, "tsconfig.json")
			}
			c.references = append(c.references, target)
		}
	}
}

// locateBase finds the file that an "extends" names, or returns "".
func (s *Set) locateBase(dir, name string) string {
	var places []string
	if isRelative(name) {
		places = []string{path.Join(dir, name)}
	} else {
		pkg, rest := SplitSpecifier(name)
		for _, p := range s.named[pkg] {
			places = append(places, path.Join(p.Dir, rest))
		}
		for folder := range above(path.Join(dir, "-")) {
			places = append(places, path.Join(folder, "node_modules", name))
		}
	}
	for _, place := range places {
		for _, file := range []string{place, place + ".json", path.Join(place, "tsconfig.json")} {
			if info, err := os.Stat(filepath.Join(s.tree.Root(), file)); err == nil && info.Mode().IsRegular() {
				return file
			}
		}
	}
	return ""
}

// join returns paths that were written in a folder as paths from the root.
func (c *config) join(dir string, written []string) []string {
	joined := make([]string, len(written))
	for i, p := range written {
		if rest, ok := strings.CutPrefix(p, "${configDir}"); ok {
			joined[i] = path.Join(path.Dir(c.path), rest)
		} else {
			joined[i] = path.Join(dir, strings.ReplaceAll(p, `\`, "/"))
		}
	}
	return joined
}

// get decodes an option, and reports whether it is set. c may be nil.
func (c *config) get(name string, into any) bool {
	if c == nil {
		return false
	}
	o, ok := c.options[name]
	return ok && string(o.value) != "null" && json.Unmarshal(o.value, into) == nil
}

// folders returns an option that is a path or a list of paths.
func (c *config) folders(name string) []string {
	var value any
	if !c.get(name, &value) {
		return nil
	}
	return c.join(c.options[name].dir, leaves(value))
}

// match returns the sources that a config includes.
func (s *Set) match(c *config) map[string]bool {
	allowJS := strings.HasPrefix(path.Base(c.path), "jsconfig")
	_ = c.get("allowJs", &allowJS) || c.get("checkJs", &allowJS)
	include, listed := c.lists["include"], c.lists["files"]
	if include == nil && listed == nil {
		include = []string{path.Dir(c.path)}
	}
	members := map[string]bool{}
	for _, pattern := range include {
		prefix := pattern[:strings.IndexAny(pattern+"*", "*?")]
		if prefix == "." {
			prefix = ""
		}
		for _, file := range under(s.sources, prefix) {
			excluded := func(pattern string) bool { return covers(pattern, file) }
			if (allowJS || !IsJavaScript(file)) && covers(pattern, file) && !slices.ContainsFunc(c.lists["exclude"], excluded) {
				members[file] = true
			}
		}
	}
	for _, file := range listed {
		if _, ok := slices.BinarySearch(s.sources, file); ok {
			members[file] = true
		}
	}
	return members
}

// literals escapes what a config's patterns take literally and doublestar does not.
var literals = strings.NewReplacer("[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// covers reports whether a pattern matches a file or a folder around it.
func covers(pattern, file string) bool {
	if !strings.ContainsAny(pattern, "*?") {
		_, inside := within(pattern, file)
		return inside || pattern == file
	}
	pattern = literals.Replace(pattern)
	return doublestar.MatchUnvalidated(pattern, file) ||
		!strings.Contains(path.Base(pattern), "*") && doublestar.MatchUnvalidated(pattern+"/**", file)
}

// context returns the files that a program made from c starts from, or only
// the declaration files among them. c may be nil.
func (c *config) context(onlyDeclarations bool) []string {
	if c == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Collect(maps.Keys(c.members)), func(file string) bool {
		return IsEmbedded(file) || onlyDeclarations && !IsDeclaration(file)
	})
}

// weight ranks the configs that could lend their options to a file that none
// includes. One in another folder than the first is for other code.
func (c *config) weight(first *config) int {
	if path.Dir(c.path) != path.Dir(first.path) {
		return -1
	}
	return len(c.members)
}
