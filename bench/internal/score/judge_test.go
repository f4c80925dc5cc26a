package score

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/bench/internal/truth"
)

func at(line int) truth.Place { return truth.Place{Path: "a", Line: line} }

var (
	f, uncalled = truth.Function{Place: at(1), Name: "f"}, truth.Function{Place: at(2), Name: "g"}
	known       = &truth.Truth{
		Files:     []string{"a"},
		Functions: []truth.Function{f, uncalled},
		Twins:     [][]truth.Place{{at(1), at(3)}},
		Blind:     []truth.Region{{Path: "a", From: 50, To: 60}},
		Calls: []truth.Call{
			{Place: at(10), In: 9, Callee: at(1), Name: "f", Dispatch: truth.Static},
			{Place: at(10), In: 9, Callee: at(1), Name: "f", Dispatch: truth.Static},
			{Place: at(11), Callee: at(4), Optional: true},
		},
	}
)

// rows reads rows of "export calls" that are written with spaces and semicolons.
func rows(t *testing.T, text string) []truth.Call {
	t.Helper()
	parsed, err := ParseRows(strings.NewReplacer("; ", "\n", " ", "\t").Replace(text))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func kinds(disagreements []Disagreement) string {
	var all []string
	for _, d := range disagreements {
		all = append(all, d.Kind)
	}
	return strings.Join(all, " ")
}

func TestEdges(t *testing.T) {
	const one = "a 10 9 a 1 f static"
	const both = one + "; " + one
	for _, c := range []struct{ name, rows, want string }{
		{"exact", both, "1.00 1.00 "},
		{"one of two on a line", one, "1.00 0.50 missing"},
		{"a repeated row", both + "; " + one, "0.67 1.00 false"},
		{"an edge to what nothing calls", both + "; a 12 9 a 2 g static", "0.67 1.00 false"},
		{"a twin", one + "; a 10 9 a 3 f static", "1.00 1.00 "},
		{"optional, blind and unread", both + "; a 11 9 a 4 h static; a 55 9 a 1 f static; b 1 1 a 1 f static", "1.00 1.00 "},
		{"wrong details", one + "; a 10 8 a 1 F interface", "1.00 1.00 enclosing dispatch name"},
	} {
		result := NewJudge(known).Edges(rows(t, c.rows))
		if got := fmt.Sprintf("%.2f %.2f %s", result.Precision(), result.Recall(), kinds(result.Disagreements)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestCallers(t *testing.T) {
	for _, c := range []struct {
		function truth.Function
		direct   []truth.Place
		want     string
	}{
		{f, []truth.Place{at(10), at(10), at(55)}, ""},
		{f, []truth.Place{at(10), at(12)}, "missing false"},
		{uncalled, nil, ""},
		{uncalled, []truth.Place{at(10)}, "false"},
	} {
		if got := kinds(NewJudge(known).Callers(c.function, c.direct)); got != c.want {
			t.Errorf("%s called at %v: got %q, want %q", c.function.Name, c.direct, got, c.want)
		}
	}
}

func TestAlignForgivesLinesButNotCallees(t *testing.T) {
	judge := NewJudge(known)
	result := judge.Edges(judge.Align(rows(t, "a 8 0 a 1 f static; a 10 0 a 2 f static")))
	if got := kinds(result.Disagreements); result.Right != 1 || got != "false missing" {
		t.Errorf("got %d right and %q", result.Right, got)
	}
}

func TestParseRowsRefusesOtherText(t *testing.T) {
	for _, text := range []string{"callers of f\n", "a\tten\t9\ta\t1\tf\tstatic\n"} {
		if _, err := ParseRows(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
