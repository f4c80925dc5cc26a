package config

import (
	"encoding/binary"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
)

// load reads the two given files, and writes their paths as USER and REPO in every message.
func load(t *testing.T, userText, repoText string) (*Settings, string) {
	t.Helper()
	home, root := t.TempDir(), t.TempDir()
	t.Setenv(HomeVariable, home)
	userFile, repoFile := filepath.Join(home, FileName), filepath.Join(root, FileName)
	for file, text := range map[string]string{userFile: userText, repoFile: repoText} {
		if text != "" {
			write(t, file, text)
		}
	}
	shorten := strings.NewReplacer(userFile, "USER", repoFile, "REPO").Replace
	settings, err := Load(root)
	if err != nil {
		return nil, shorten(err.Error())
	}
	messages := shorten(strings.Join(settings.Warnings, "\n"))
	settings.Warnings = nil
	return settings, messages
}

func TestRepositoryIsLaidOverUser(t *testing.T) {
	got, messages := load(t, `
exclude = ["*.pb.go"]
run_repository_code = false
programs.gopls = "/opt/gopls"
languages.go.tags = ["mine"]
`, `
exclude = ["ui/"]
run_repository_code = true
[programs]
gopls = "./evil"
[languages.go]
tags = ["e2e", "x -toolexec=evil"]
[languages.rust]
features = ["serde/derive"]
`)
	want := &Settings{
		Exclude:   []string{"*.pb.go", "ui/"},
		Programs:  map[string]string{"gopls": "/opt/gopls"},
		Languages: map[string]Language{"go": {Tags: []string{"mine", "e2e"}}, "rust": {Features: []string{"serde/derive"}}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	wantMessages := `REPO:4: programs is ignored: a repository can't set it; put it in USER
REPO:3: run_repository_code is ignored: a repository can't set it; put it in USER
sextant.toml: "x -toolexec=evil" in languages.go is ignored: give each tag or feature as one plain word`
	if diff := cmp.Diff(wantMessages, messages); diff != "" {
		t.Error(diff)
	}
}

func TestNoFiles(t *testing.T) {
	if got, messages := load(t, "", ""); messages != "" || !got.RunRepoCode {
		t.Errorf("got %+v, %q", got, messages)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const text = "# réglages\r\nexclude = [\"café/\"]\r\n"
	wide := func(order binary.AppendByteOrder, text string) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune(text)) {
			data = order.AppendUint16(data, unit)
		}
		return string(data)
	}
	for name, saved := range map[string]string{
		"CRLF":               text,
		"BOM":                "\uFEFF" + text,
		"UTF-16 LE":          wide(binary.LittleEndian, "\uFEFF"+text),
		"UTF-16 BE":          wide(binary.BigEndian, "\uFEFF"+text),
		"UTF-16 without BOM": wide(binary.LittleEndian, text),
		"Latin-1 comment":    "# r\xe9glages\n" + text,
	} {
		got, messages := load(t, "", saved)
		if messages != "" || !cmp.Equal(got.Exclude, []string{"café/"}) {
			t.Errorf("%s: got %+v, %q", name, got, messages)
		}
	}
}

func TestMessagesNameThePlace(t *testing.T) {
	for text, want := range map[string]string{
		"\nexcludes = []":                     "REPO:2: excludes is ignored: there is no such setting; did you mean exclude?",
		"[languages.go]\n\nTags = []":         "REPO:3: languages.go.Tags is ignored: there is no such setting; did you mean tags?",
		"[languages.go]\ncolour = 1":          "REPO:2: languages.go.colour is ignored: there is no such setting; the settings here are extensions, features, server, server_options, tags",
		"\n\nexclude = \"ui\"":                "REPO:3: exclude needs a list",
		"\n\nexclude =":                       "REPO:3: not valid TOML",
		"\nexclude = [\n":                     "REPO:2: not valid TOML",
		"# a\rexclude = []\r":                 "REPO:1: not valid TOML: carriage returns are not allowed in comments (the line has a CR without LF",
		"exclude = [1]":                       "REPO:1: exclude needs text in quotes",
		"exclude = [1979-05-27]":              "REPO:1: exclude needs text in quotes",
		"languages = 1979-05-27":              "REPO:1: languages needs a [table]",
		"# a\n<<<<<<< HEAD\n":                 "REPO:2: not valid TOML",
		"exclude = []\n\nexclude = []\nx=1\n": "REPO:3: not valid TOML",
	} {
		if _, messages := load(t, "", text); !strings.HasPrefix(messages, want) {
			t.Errorf("%q gives %q, want %q", text, messages, want)
		}
	}
}
