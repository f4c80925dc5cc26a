package main

import (
	"fmt"
	"os"
	"testing"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/testkit/mcpclient"
)

const twoRepositories = `
-- money/sextant.toml --
-- money/go.mod --
module example.com/money

go 1.22
-- money/money.go --
package money

func Round() {}
-- till/sextant.toml --
server = "http://127.0.0.1:1"
-- till/go.mod --
module example.com/till

go 1.22

require example.com/money v1.4.0

replace example.com/money => ../money
-- till/till.go --
package till

import "example.com/money"

func Ring() { money.Round() }
`

func TestTheWorkspaceByCommandLineAndMCP(t *testing.T) {
	testkit.NeedsServers(t)
	home, top := testkit.Home(t), testkit.Project(t, twoRepositories)
	s := newShop(t, "sextant", home)
	s.root = top + "/money"
	t.Cleanup(func() { s.run("stop"); s.run("-C", "../till", "stop") })
	refused := func(want string, args ...string) {
		t.Helper()
		command := s.command(args...)
		out, _ := command.CombinedOutput()
		if wantInOrder(t, string(out), want); command.ProcessState.ExitCode() != 2 {
			t.Errorf("%v: status %d", args, command.ProcessState.ExitCode())
		}
	}
	refused("there is no workspace", "callers", "Round", "--workspace")
	s.env = append(s.env, serverVariable+"=")
	refused("no team server is named", "-C", "../till", "callers", "Round", "--org") // a repository cannot name one

	t.Setenv(config.HomeVariable, home)
	file, err := config.UserFile()
	if err == nil {
		err = os.WriteFile(file, fmt.Appendf(nil, "workspace = [%q]\n", top+"/till"), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	callers := s.run("callers", "Round", "--workspace", "--require-complete")
	wantInOrder(t, callers, "1 call in 1 function of 1 repository, complete", "[till] requires example.com/money v1.4.0", "Ring  5:")
	transcript := mcpclient.Run(t, mcpclient.Session{
		Revision: mcpclient.Newest, Dir: s.root, Command: []string{s.program, "mcp"}, Env: s.env,
		Calls: []mcpclient.Call{{Tool: "callers", Arguments: map[string]any{"symbol": "Round", "workspace": true}}},
	})
	if got := transcript.Results[0].Text; got != callers {
		t.Errorf("MCP answers\n%s\nand the command line\n%s", got, callers)
	}

	testkit.Write(t, top, "till/again.go", "package till\n\nimport \"example.com/money\"\n\nfunc Again() { money.Round() }\n")
	wantInOrder(t, s.run("callers", "Round", "--workspace"), "2 calls in 2 functions of 1 repository, complete")
	refused("names no repository", "grep", "Round", "--workspace", "--in", "shop")
}
