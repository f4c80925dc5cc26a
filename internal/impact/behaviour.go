package impact

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/query"
)

// behaviour says what a changed function newly does, and no longer does.
func behaviour(_ *query.Graph, c Change) []string {
	if c.Old.Decl == nil || c.New.Decl == nil || !c.New.Kind.IsCode() || c.New.IsTest() {
		return nil
	}
	var notes []string
	note := func(verb string, these, others []string) {
		const most = 5
		these = slices.DeleteFunc(slices.Clone(these), func(name string) bool { return slices.Contains(others, name) })
		if len(these) > most {
			these = append(these[:most], "…")
		}
		if len(these) > 0 {
			notes = append(notes, verb+" "+strings.Join(these, ", "))
		}
	}
	before, after := namesCalled(c.Old), namesCalled(c.New)
	note("now calls", after, before)
	note("no longer calls", before, after)
	return notes
}

func namesCalled(sym lang.Symbol) []string {
	var names []string
	from, to := sym.File.SitesIn(sym.Span)
	for _, s := range sym.File.Sites[from:to] {
		if s.Role == fact.RoleCall && s.Name != sym.Name && !slices.Contains(names, s.Name) {
			names = append(names, s.Name)
		}
	}
	return names
}
