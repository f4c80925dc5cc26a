package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/sextant-nav/sextant/internal/agents"
	"github.com/sextant-nav/sextant/internal/testkit"
)

// TestEachEntryStartsAServerThatAnswers launches what init wrote, as its client would: with variables
// filled in, and in the project only where the client is known or likely to start there.
func TestEachEntryStartsAServerThatAnswers(t *testing.T) {
	s, home := newShop(t, "sextant", testkit.Home(t)), t.TempDir()
	s.env = append(s.env, "HOME="+home, "SEXTANT_NO_INSTALL=1")
	var outcome agents.Outcome
	if err := json.Unmarshal([]byte(s.run("init", "--json", "--agent", strings.Join(agents.Names(agents.All), ","))), &outcome); err != nil {
		t.Fatal(err)
	}
	expand := strings.NewReplacer("${workspaceFolder}", s.root, "~/", home+"/").Replace

	launched := 0
	for _, change := range outcome.Changes {
		path := expand(change.Path)
		if !filepath.IsAbs(path) {
			path = filepath.Join(s.root, path)
		}
		words := serverIn(t, path)
		if words == nil {
			continue
		}
		launched++
		for i := range words {
			words[i] = expand(words[i])
		}
		server := exec.CommandContext(t.Context(), words[0], words[1:]...)
		server.Dir, server.Env = s.root, s.env
		if change.Path == ".mcp.json" {
			server.Dir, server.Env = "/", append(slices.Clone(s.env), "CLAUDE_PROJECT_DIR="+s.root)
		} else if slices.Contains(words, "-C") {
			server.Dir = "/"
		}
		server.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"map"}}
`)
		if got := output(t, server); !strings.Contains(got, `"serverInfo"`) || !strings.Contains(got, "store") || strings.Contains(got, "isError") {
			t.Errorf("%s: %s", change.Path, got)
		}
	}
	// AdaL has no file, and Windsurf two.
	if launched != len(agents.All) {
		t.Errorf("%d entries were launched, for %d agents", launched, len(agents.All))
	}
}

// serverIn returns the command line of the server named sextant in a file, read as strict JSON or TOML.
func serverIn(t *testing.T, path string) (words []string) {
	unmarshal := map[string]func([]byte, any) error{".json": json.Unmarshal, ".toml": toml.Unmarshal}[filepath.Ext(path)]
	if unmarshal == nil {
		return nil
	}
	var file map[string]map[string]any
	data, err := os.ReadFile(path)
	if err == nil {
		err = unmarshal(data, &file)
	}
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	for _, servers := range file {
		entry, _ := servers["sextant"].(map[string]any)
		if program, ok := entry["command"].(string); ok {
			words = append(words, program)
		}
		for _, key := range []string{"command", "args"} {
			list, _ := entry[key].([]any)
			for _, word := range list {
				words = append(words, word.(string))
			}
		}
	}
	return words
}

func TestAnswersToTheQuestion(t *testing.T) {
	detected := []*agents.Agent{agents.Find("claude")}
	for answer, want := range map[string][]string{"\n": {"claude"}, "Yes\n": {"claude"}, "n\n": {}, "codex, kiro\n": {"codex", "kiro"}} {
		if got, err := answeredAgents(answer, detected); err != nil || !slices.Equal(agents.Names(got), want) {
			t.Errorf("%q gives %q, %v", answer, agents.Names(got), err)
		}
	}
}
