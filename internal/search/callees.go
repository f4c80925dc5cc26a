package search

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

type calleesKey struct {
	path string
	span fact.Span
}

// Callees returns the names of up to most functions of the repository that a
// symbol calls. Those that few files use come first, since they tell most. A call
// that is not resolved yet counts if the repository declares a function so named.
func Callees(stored *lang.Stored, sym lang.Symbol, most int) []string {
	c := corpusOf(stored.Snapshot)
	names := recall(c, c.callees, calleesKey{sym.Path(), sym.Span}, func() []string { return calleesOf(stored, sym) })
	return slices.Clone(names[:min(len(names), most)])
}

func calleesOf(stored *lang.Stored, sym lang.Symbol) []string {
	var names []string
	users, seen := map[string]int{}, map[string]bool{}
	from, to := sym.File.SitesIn(sym.Span)
	for i := from; i < to && !sym.Kind.IsType(); i++ {
		site := &sym.File.Sites[i]
		if site.Use() != fact.RoleCall || seen[site.Name] {
			continue
		}
		name := ""
		if site.State != fact.Resolved && site.Name != sym.Name && len(stored.Paths(index.Names, site.Name)) == 1 &&
			slices.ContainsFunc(stored.Named(site.Name), func(s lang.Symbol) bool { return s.Kind.IsCode() }) {
			name = site.Name
		} else if len(site.Targets) > 0 && site.Targets[0].Path != "" && !strings.HasPrefix(string(site.Targets[0].ID)+".", string(sym.ID)+".") {
			name = site.Targets[0].ID.Display()
		}
		if name != "" {
			seen[site.Name], users[name], names = true, len(stored.Paths(index.Spellings, site.Name)), append(names, name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return users[a] - users[b] })
	return names
}
