package across_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/sextant-nav/sextant/internal/across"
	"github.com/sextant-nav/sextant/internal/tool"
)

// unresolved returns uploads of syntax alone: a library, four users of it, and a stranger.
func unresolved(t *testing.T) across.Group {
	t.Helper()
	archive := &txtar.Archive{}
	add := func(name, text string) {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(text)})
	}
	add("money/go.mod", "module example.com/money\n")
	add("money/money.go", "package money\n\nfunc Round() {}\n")
	add("zoo/go.mod", "module example.com/zoo\n")
	add("zoo/zoo.go", "package zoo\n\n// FeedGiraffes gives them leaves.\nfunc FeedGiraffes() {}\n")
	for i := range 4 {
		source := "package user\n\nimport \"example.com/money\"\n"
		for n := range 10 * (i + 1) {
			source += fmt.Sprintf("\nfunc Charge%d() { money.Round() }\n", n)
		}
		add(fmt.Sprintf("user%d/go.mod", i), fmt.Sprintf("module example.com/user%d\n\nrequire example.com/money v1.%d.0\n", i, i))
		add(fmt.Sprintf("user%d/user.go", i), source)
	}
	local, open := checkouts(t, archive)
	var g across.Group
	for i, w := range open {
		w.Text("grep", tool.Args{"pattern": "package"})
		g.Repositories = append(g.Repositories, uploaded(t, local.Repositories[i].Name, w))
	}
	return g
}

type listing struct {
	Sites, Matches, Results, Dependencies []json.RawMessage
	tool.Envelope
}

func list(t *testing.T, g across.Group, op string, args tool.Args) (items []string, envelope tool.Envelope) {
	t.Helper()
	var l listing
	response := g.Do(t.Context(), tool.Request{Op: op, Args: args, JSON: true})
	if err := json.Unmarshal([]byte(response.Output), &l); err != nil {
		t.Fatalf("%s %v: %s", op, args, textOf(response))
	}
	for _, item := range slices.Concat(l.Sites, l.Matches, l.Results, l.Dependencies) {
		items = append(items, string(item))
	}
	return items, l.Envelope
}

func TestPagesAddUpToTheWholeWithinTheBudget(t *testing.T) {
	g := unresolved(t)
	for _, c := range []struct {
		op            string
		args          tool.Args
		total, budget int
	}{
		{"callers", tool.Args{"symbol": "Round"}, 100, 300},
		{"refs", tool.Args{"symbol": "Round", "brief": true}, 100, 200},
		{"grep", tool.Args{"pattern": "Round"}, 101, 150},
		{"search", tool.Args{"query": "charge"}, 100, 200},
		{"deps", tool.Args{}, 4, 100},
	} {
		args := maps.Clone(c.args)
		args["all"] = true
		whole, _ := list(t, g, c.op, args)
		var paged []string
		pages := 0
		for args["all"], args["budget"] = false, c.budget; pages == 0 || args["cursor"] != "" && pages <= c.total; pages++ {
			if text := textOf(g.Do(t.Context(), tool.Request{Op: c.op, Args: args})); tool.Tokens(text) > c.budget {
				t.Errorf("%s takes %d tokens of %d:\n%s", c.op, tool.Tokens(text), c.budget, text)
			}
			items, envelope := list(t, g, c.op, args)
			if paged, args["cursor"] = append(paged, items...), envelope.Next; envelope.Total != c.total {
				t.Errorf("%s: the total on page %d is %d, want %d", c.op, pages, envelope.Total, c.total)
			}
		}
		if pages < 2 || len(whole) != c.total || !slices.Equal(paged, whole) {
			t.Errorf("%s: %d items on %d pages, and %d in the whole; want %d", c.op, len(paged), pages, len(whole), c.total)
		}
	}
}

func TestOnlyRepositoriesThatMatterAreAsked(t *testing.T) {
	g := unresolved(t)
	var mu sync.Mutex
	var asked []string
	for i, r := range g.Repositories {
		g.Repositories[i].Ask = func(ctx context.Context, request tool.Request) tool.Response {
			mu.Lock()
			asked = append(asked, r.Name+" "+request.Op)
			mu.Unlock()
			return r.Ask(ctx, request)
		}
	}
	for _, c := range []struct {
		op    string
		args  tool.Args
		never string
	}{
		{"callers", tool.Args{"symbol": "Round"}, "zoo"},
		{"callers", tool.Args{"symbol": "FeedGiraffes"}, "user"},
		{"search", tool.Args{"query": "charge"}, "zoo search"},
		{"grep", tool.Args{"pattern": "Round", "in": "user1/user.go"}, "user2"},
		{"deps", nil, ""},
		{"services", nil, ""},
	} {
		asked = nil
		list(t, g, c.op, c.args)
		if slices.ContainsFunc(asked, func(a string) bool { return strings.HasPrefix(a, c.never) }) {
			t.Errorf("%s %v asked %v", c.op, c.args, asked)
		}
	}
}

func TestSearchRanksAcrossRepositories(t *testing.T) {
	g := unresolved(t)
	for query, repo := range map[string]string{"who feeds the giraffes": "zoo", "FeedGirafes": "zoo", "Round": "money", "Charge39": "user3"} {
		if results, _ := list(t, g, "search", tool.Args{"query": query}); len(results) == 0 || !strings.HasPrefix(results[0], `{"repo":"`+repo+`"`) {
			t.Errorf("%s: want %s first, got %v", query, repo, results)
		}
	}
}

func TestARepositoryThatFailsIsAGap(t *testing.T) {
	g := unresolved(t)
	g.Repositories[1].Digest, g.Repositories[2].Unavailable = nil, "has no index yet"
	g.Repositories[1].Ask = func(context.Context, tool.Request) tool.Response { return tool.Failure(errors.New("its disk is gone")) }
	symbol := tool.Args{"symbol": "Round"}
	for op, args := range map[string]tool.Args{
		"callers": symbol, "refs": symbol, "impact": symbol, "impls": symbol, "search": {"query": "charge"}, "grep": {"pattern": "Round"},
		"deps": {}, "routes": {}, "services": {}, "flow": {"from": "Round"},
	} {
		args["require-complete"] = true
		response := g.Do(t.Context(), tool.Request{Op: op, Args: args, JSON: true})
		for _, gap := range []string{`{"repo":"user0","path":"","reason":"was not asked: its disk is gone"}`, `"user1","path":"","reason":"was not asked: has no index yet"`} {
			if response.Exit != tool.ExitCheckFails || !strings.Contains(response.Output, gap) {
				t.Errorf("%s: status %d, and no %s in %.600s", op, response.Exit, gap, textOf(response))
			}
		}
	}
	if text := textOf(g.Do(t.Context(), tool.Request{Op: "callers", Args: tool.Args{"symbol": "Missing"}})); !strings.Contains(text, "2 of the repositories could not be asked") {
		t.Errorf("an unknown name: %s", text)
	}
}

func TestAnOldOrPartialIndexIsNamed(t *testing.T) {
	g := unresolved(t)
	g.Repositories[1].Behind, g.Repositories[2].Partial = "3 commits behind main", "has no source"
	for isJSON, wants := range map[bool][]string{
		false: {"INCOMPLETE\nolder than their branches: [user0] 3 commits behind main\n", "gap: [user1]: has no source"},
		true:  {`{"behind":{"user0":"3 commits behind main"},"routes":[]`, `"reason":"has no source"`},
	} {
		text := textOf(g.Do(t.Context(), tool.Request{Op: "routes", JSON: isJSON}))
		if !strings.Contains(text, wants[0]) || !strings.Contains(text, wants[1]) {
			t.Errorf("want %q in %s", wants, text)
		}
	}
}

func TestBadRequests(t *testing.T) {
	g := unresolved(t)
	for _, r := range []tool.Request{
		{Op: "map"},
		{Op: "impact"},
		{Op: "impact", Args: tool.Args{"base": "main"}},
		{Op: "grep", Args: tool.Args{"pattern": "("}},
		{Op: "grep", Args: tool.Args{"pattern": "a", "in": "user1/missing"}},
		{Op: "grep", Args: tool.Args{"pattern": "a", "cursor": "nonsense"}},
		{Op: "search", Args: tool.Args{"query": "charge", "in": "nothing"}},
		{Op: "search"},
		{Op: "callers", Args: tool.Args{"symbol": "Round", "depth": 0}},
		{Op: "callers", Args: tool.Args{"symbol": "Charge1"}},
		{Op: "deps", Args: tool.Args{"path": "example.com/nothing"}},
		{Op: "flow", Args: tool.Args{"from": "GET /nothing"}},
	} {
		if response := g.Do(t.Context(), r); response.Exit != tool.ExitBadRequest {
			t.Errorf("%s %v: status %d: %s", r.Op, r.Args, response.Exit, textOf(response))
		}
	}
}
