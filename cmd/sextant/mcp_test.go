package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/testkit/mcpclient"
)

func TestMCPGivesTheTextOfTheCommandLine(t *testing.T) {
	testkit.NeedsServers(t)
	s := newShop(t, "sextant", testkit.Home(t))
	ask := mcpclient.Call{Tool: "callers", Arguments: map[string]any{"symbol": "Store.Get"}}
	askAfterStop := ask
	askAfterStop.Before = []string{s.program, "-C", s.root, "stop"}
	calls := []mcpclient.Call{
		ask,
		askAfterStop,
		{Tool: "callers", Arguments: map[string]any{"symbol": "Store", "relation": "refs", "brief": true}},
		{Tool: "show", Arguments: map[string]any{"symbol": "Cart"}},
	}

	// Each session has one way to find the project. The first is cold, and its PATH has no toolchain.
	var got []mcpclient.Transcript
	for _, session := range []mcpclient.Session{
		{Revision: mcpclient.Oldest, Dir: s.root + "/api", Env: []string{"PATH=/usr/bin:/bin"}},
		{Revision: mcpclient.LastHandshake, Dir: "/", Roots: []string{"/", s.root}},
		{Revision: mcpclient.Newest, Dir: "/", Roots: []string{s.root}},
		{Revision: mcpclient.Newest, Dir: "/", Roots: []string{t.TempDir()}, Command: []string{"-C", s.root}},
	} {
		session.Command = slices.Concat([]string{s.program, "mcp"}, session.Command)
		session.Env, session.Calls = slices.Concat(s.env, session.Env), calls
		got = append(got, mcpclient.Run(t, session))
	}

	callers := s.run("callers", "Store.Get", "--require-complete")
	want := []mcpclient.Result{{Text: callers}, {Text: callers}, {Text: s.run("refs", "Store", "--brief")}, {Text: s.run("show", "Cart")}}
	for i, transcript := range got {
		if diff := cmp.Diff(want, transcript.Results); diff != "" {
			t.Errorf("session %d: %s", i, diff)
		}
		if !slices.Contains(transcript.Tools, "callers") || len(transcript.Prompts) != 3 || transcript.Instructions == "" {
			t.Errorf("session %d was offered %+v", i, transcript)
		}
	}
}

func TestMCPSaysHowToNameAProject(t *testing.T) {
	s := newShop(t, "sextant", testkit.Home(t))
	command := s.command("mcp")
	command.Dir = t.TempDir()
	command.Env = append(command.Env, "HOME="+command.Dir)
	command.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"status"}}`)
	if got := output(t, command); !strings.Contains(got, `"isError":true`) || !strings.Contains(got, "sextant -C DIR") {
		t.Errorf("got %s", got)
	}
}

func TestChooseFolder(t *testing.T) {
	top := testkit.Project(t, "-- a/x --\n-- b/x --\n-- b/inner/x --\n")
	t.Chdir(top + "/b/inner")
	for want, folders := range map[string][]string{
		"":               {"/", top + "/missing"},
		top + "/a":       {"/", top + "/a"},
		top + "/b":       {top + "/a", top + "/b"},
		top + "/b/inner": {top, top + "/b/inner", top + "/b"},
	} {
		if got := chooseFolder("", folders); got != want {
			t.Errorf("of %q got %q, want %q", folders, got, want)
		}
	}
}

func TestMCPOverHTTP(t *testing.T) {
	testkit.NeedsServers(t)
	s := newShop(t, "sextant", testkit.Home(t))
	server := s.command("mcp", "--http", "0")
	log, err := server.StderrPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = server.Process.Signal(os.Interrupt)
		if err := server.Wait(); err != nil {
			t.Errorf("after Ctrl-C: %v", err)
		}
	}()
	line, _ := bufio.NewReader(log).ReadString('\n')
	url, ok := strings.CutPrefix(strings.TrimSpace(line), "sextant: serving MCP at ")
	if !ok {
		t.Fatalf("the server said %q", line)
	}

	call := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"callers","arguments":{"symbol":"Store.Get"}}}`
	response, err := http.Post(url, "application/json", strings.NewReader(call))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	if body, err := io.ReadAll(response.Body); err != nil || !strings.Contains(string(body), "api/cart.go") {
		t.Errorf("got %s, %v", body, err)
	}
	// The other scenarios call tools and prompts by names of their own; see package mcpserver.
	mcpclient.Conform(t, url, "server-initialize", "tools-list", "prompts-list", "dns-rebinding-protection")
}
