package tool_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
)

// manyCallers returns a file in which each of so many functions calls Target twice.
func manyCallers(prefix string, n int) string {
	text := "package p\n"
	for i := range n {
		text += fmt.Sprintf("\nfunc %s%d() {\n\tTarget()\n\tTarget()\n}\n", prefix, i)
	}
	return text
}

func TestPagesKeepToTheBudgetAndSurviveEdits(t *testing.T) {
	testkit.NeedsServers(t)
	root := testkit.Project(t, "-- go.mod --\nmodule p\n-- a.go --\npackage p\n\nfunc Target() {}\n")
	testkit.Write(t, root, "b.go", manyCallers("B", 150))
	w := testkit.Open(t, root)

	text := w.Text("callers", tool.Args{"symbol": "Target"})
	if tool.Tokens(text) > 2000 || !strings.HasPrefix(text, "callers of Target (a.go:3): 300 calls in 150 functions, complete\n") || !strings.Contains(text, "--cursor ") {
		t.Errorf("%d tokens:\n%s", tool.Tokens(text), text)
	}
	if brief := w.Text("callers", tool.Args{"symbol": "Target", "brief": true}); !strings.Contains(brief, "b.go 4:2 5:2 9:2") || strings.Contains(brief, "--cursor") {
		t.Errorf("places only:\n%s", brief)
	}

	var seen []string
	for page, cursor := 0, ""; page == 0 || cursor != ""; page++ {
		var answer tool.Sites
		w.JSON("callers", tool.Args{"symbol": "Target", "budget": 900, "cursor": cursor}, &answer)
		for _, site := range answer.Sites {
			seen = append(seen, site.In.Name)
		}
		cursor = answer.Next
		// Every line moves, and callers appear on pages already read.
		testkit.Write(t, root, "b.go", strings.Repeat("// moved\n", 7*(page+1))+manyCallers("B", 150))
		testkit.Write(t, root, "a2.go", manyCallers("A", page+1))
	}
	if distinct := slices.Compact(slices.Clone(seen)); len(seen) != 300 || len(distinct) != 150 {
		t.Errorf("the pages hold %d sites in %d functions", len(seen), len(distinct))
	}
}

func TestBadArgumentsGetOneLine(t *testing.T) {
	w := testkit.Open(t, testkit.Project(t, "-- go.mod --\nmodule p\n-- a.go --\npackage p\n\nfunc Lonely() {}\n"))
	for want, args := range map[string]tool.Args{
		"needs a symbol":         {"symbol": " "},
		"depth must be":          {"symbol": "Lonely", "depth": 0},
		"type integer":           {"symbol": "Lonely", "depth": "deep"},
		"budget must be":         {"symbol": "Lonely", "budget": -1},
		"malformed":              {"symbol": "Lonely", "cursor": "bm90IGEgY3Vyc29y"},
		"outside the repository": {"symbol": "Lonely", "in": "../other"},
		"no folder":              {"symbol": "Lonely", "in": "nowhere"},
		"no argument":            {"symbol": "Lonely", "colour": true},
	} {
		r := w.Try("callers", args)
		if r.Exit != tool.ExitBadRequest || !strings.Contains(r.Error.Message, want) || strings.Contains(r.Error.Message, "\n") {
			t.Errorf("%v: exit %d, %+v; want %q", args, r.Exit, r.Error, want)
		}
	}
	if got, want := w.Text("callers", tool.Args{"symbol": "Lonely"}), "callers of Lonely (a.go:3): no calls, complete\n"; got != want {
		t.Errorf("%q, want %q", got, want)
	}
}
