package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/internal/lang"
)

const mostSuggestions = 8

// unknown returns the error for a text that names nothing, with near names.
func (g *Graph) unknown(text string) error {
	asked := text
	if m := inFilePattern.FindStringSubmatch(text); m != nil {
		asked = m[2]
	}
	name := ParseName(asked)
	type near struct {
		lang.Symbol
		distance int
	}
	var found []near
	own := strings.ToLower(name.Own())
	for term := range g.Terms(index.Names, "") {
		lower := strings.ToLower(term)
		most := 1 + len(own)/4
		d := EditDistance(own, strings.ReplaceAll(lower, "_", ""), most)
		if d = min(d, EditDistance(own, lower, most)); d > most && (len(own) < 4 || !strings.HasPrefix(lower, own)) {
			continue
		}
		for _, sym := range lang.Distinct(g.Named(term)) {
			// A near qualifier ranks a symbol above its namesakes.
			qualified := EditDistance(strings.ToLower(asked), strings.ToLower(sym.ID.Display()), 9)
			found = append(found, near{sym, d*10 + qualified})
		}
	}
	slices.SortStableFunc(found, func(a, b near) int { return cmp.Compare(a.distance, b.distance) })
	e := &LookupError{Message: fmt.Sprintf("no symbol %q in the repository, or used from a dependency%s", text, g.cause())}
	for _, n := range found[:min(len(found), mostSuggestions)] {
		e.Candidates = append(e.Candidates, g.Handle(n.Symbol))
	}
	switch {
	case len(e.Candidates) > 0:
		e.Message += "; near names:"
	case len(g.Entries()) == 0:
		e.Message += "; no source files are indexed here, see `sextant status`"
	default:
		e.Message += "; try `sextant search`"
	}
	return e
}

// EditDistance counts the insertions, deletions, substitutions and swaps of
// neighbouring bytes between two strings. Past most it returns most+1.
func EditDistance(a, b string, most int) int {
	if len(a)-len(b) > most || len(b)-len(a) > most {
		return most + 1
	}
	rows := make([]int, 3*(len(b)+1))
	older, last, row := rows[:len(b)+1], rows[len(b)+1:2*len(b)+2], rows[2*len(b)+2:]
	for j := range last {
		last[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			row[j] = min(last[j], row[j-1], last[j-1]) + 1
			if a[i-1] == b[j-1] {
				row[j] = last[j-1]
			} else if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		if slices.Min(row) > most && slices.Min(last) > most {
			return most + 1
		}
		older, last, row = last, row, older
	}
	return min(last[len(b)], most+1)
}
