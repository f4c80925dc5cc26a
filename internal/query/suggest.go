package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/words"
)

const mostSuggestions = 8

// unknown returns the error for a text that names nothing, with near names.
func (g *Graph) unknown(text string) error {
	if len(g.wants.Sites) > 0 {
		return fmt.Errorf("the repository declares no %q, and its uses of that name are not resolved%s", text, g.cause())
	}
	asked := text
	if m := inFilePattern.FindStringSubmatch(text); m != nil {
		asked = m[2]
	}
	name := parseName(asked)
	type near struct {
		lang.Symbol
		distance int
	}
	var found []near
	own := strings.ToLower(name.Own())
	for term := range g.Terms(index.Names, "") {
		lower := strings.ToLower(term)
		most := 1 + len(own)/4
		d := words.Distance(own, strings.ReplaceAll(lower, "_", ""), most)
		if d = min(d, words.Distance(own, lower, most)); d > most && (len(own) < 4 || !strings.HasPrefix(lower, own)) {
			continue
		}
		for _, sym := range lang.Distinct(g.Named(term)) {
			// A near qualifier ranks a symbol above its namesakes.
			qualified := words.Distance(strings.ToLower(asked), strings.ToLower(sym.ID.Display()), 9)
			found = append(found, near{sym, d*10 + qualified})
		}
	}
	for _, sym := range g.dependencies(name.Own()) {
		found = append(found, near{sym, 0})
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
