// Package mcpclient lets tests drive an MCP server with the protocol's own TypeScript SDK and
// conformance suite. Both are installed on first use, beside the language servers.
package mcpclient

import (
	_ "embed"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/toolchain"
)

// The revisions of the protocol that clients speak.
const (
	Oldest        = "2024-11-05"
	LastHandshake = "2025-11-25"
	Newest        = "2026-07-28"
)

// Later releases of the conformance suite need Node 22.
var packages = toolchain.Tool{
	Name: "mcp-conformance", Version: "0.1.13", Binary: "conformance", Probe: []string{"--version"}, Private: true,
	NPM: []string{"@modelcontextprotocol/conformance@0.1.13", "@modelcontextprotocol/client@2.6.0"},
}

//go:embed client.mjs
var clientScript string

// A Session says which server to start on standard input and output, and what to ask it.
type Session struct {
	Command  []string
	Dir      string
	Env      []string // added to the few variables that the SDK passes on
	Revision string
	Roots    []string // nil for a client that has no roots
	Calls    []Call
}

// A Call is one use of a tool.
type Call struct {
	Tool      string
	Arguments map[string]any
	NewRoots  []string // the client's roots from this call on
	Before    []string // a command to run first
}

// A Transcript is what the client saw.
type Transcript struct {
	Revision, Instructions string
	Tools, Prompts         []string
	Results                []Result
}

// A Result is the answer to a Call.
type Result struct {
	Text    string
	IsError bool
}

// Run plays a session.
func Run(t *testing.T, session Session) Transcript {
	t.Helper()
	tools, suite := install(t)
	input, err := json.Marshal(session)
	if err != nil {
		t.Fatal(err)
	}
	node := tools.Command(t.Context(), "node", "--input-type=module", "--eval", clientScript, string(input))
	var log strings.Builder
	node.Dir, node.Stderr = suite.Prefix, &log
	output, err := node.Output()
	var transcript Transcript
	if err == nil {
		err = json.Unmarshal(output, &transcript)
	}
	if err != nil {
		t.Fatalf("the MCP client failed: %v\n%s%s", err, output, &log)
	}
	return transcript
}

// Conform runs scenarios of the conformance suite against the server at url.
func Conform(t *testing.T, url string, scenarios ...string) {
	t.Helper()
	tools, suite := install(t)
	for _, scenario := range scenarios {
		run := tools.Command(t.Context(), suite.Path, "server", "--url", url, "--scenario", scenario)
		run.Dir = t.TempDir()
		if output, err := run.CombinedOutput(); err != nil || !strings.Contains(string(output), " 0 failed") {
			t.Errorf("scenario %s: %v\n%s", scenario, err, output)
		}
	}
}

func install(t *testing.T) (*toolchain.Manager, toolchain.Program) {
	t.Helper()
	if testing.Short() {
		t.Skip("it runs Node, and may install packages")
	}
	home, err := config.Home()
	if err != nil {
		t.Fatal(err)
	}
	tools := &toolchain.Manager{Dir: filepath.Join(home, "tools")}
	suite, err := tools.Ensure(t.Context(), packages)
	if err != nil {
		t.Fatal(err)
	}
	return tools, suite
}
