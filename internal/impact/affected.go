package impact

import (
	"cmp"
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/query"
)

// Origin is a symbol that changes, with the sites that depend on it.
type Origin struct {
	lang.Symbol
	Uses []query.Hit
}

// Affected is a declaration outside tests that depends on a change.
type Affected struct {
	lang.Symbol
	// Depth counts the hops to the nearest change, from 1.
	Depth int
	// Uses are its sites that lead one hop nearer, one for each symbol there.
	Uses []query.Hit
	// Sure is false if all its sites there only match by name.
	Sure bool
}

// usesOf returns the calls of a function, and all uses but imports of anything else.
func usesOf(g *query.Graph, sym lang.Symbol) []query.Hit {
	switch {
	case sym.Kind == fact.Test, sym.Kind == fact.Module, sym.Kind == fact.Impl:
		return nil
	case sym.Kind.IsCode():
		return g.Callers(sym)
	}
	return slices.DeleteFunc(g.Refs(sym), func(hit query.Hit) bool { return hit.Role == fact.RoleImport })
}

// OriginOf returns a symbol of the index with its uses.
func OriginOf(g *query.Graph, sym lang.Symbol) Origin { return Origin{sym, usesOf(g, sym)} }

// Spread returns what depends on the origins, to a depth, ordered by depth and
// place. An origin is among them if it uses another. A site that only matches by
// name counts, but is not followed.
func Spread(g *query.Graph, origins []Origin, depth int) []Affected {
	var affected []Affected
	places, followed := map[nodeKey]int{}, map[nodeKey]bool{}
	for _, origin := range origins {
		followed[keyOf(origin.Symbol)] = true
	}
	for d := 1; len(origins) > 0; d++ {
		var next []Origin
		for _, origin := range origins {
			for _, hit := range origin.Uses {
				user := hit.Owner()
				key := keyOf(user)
				if user.ID == origin.ID || user.IsTest() || hit.Role == fact.RoleImport {
					continue
				}
				if _, known := places[key]; !known {
					places[key], affected = len(affected), append(affected, Affected{Symbol: user, Depth: d})
				}
				a := &affected[places[key]]
				if a.Sure = a.Sure || a.Depth == d && hit.Kind != query.Name; a.Depth == d && (a.Uses == nil || a.Uses[len(a.Uses)-1].Of.ID != hit.Of.ID) {
					a.Uses = append(a.Uses, hit)
				}
				if d < depth && hit.Kind != query.Name && !followed[key] {
					followed[key], next = true, append(next, OriginOf(g, user))
				}
			}
		}
		origins = next
	}
	slices.SortFunc(affected, func(a, b Affected) int {
		return cmp.Or(a.Depth-b.Depth, cmp.Compare(a.Path(), b.Path()), a.Span.Start-b.Span.Start)
	})
	return affected
}

// CountCallers counts those that use a change directly.
func CountCallers(affected []Affected) int {
	n := 0
	for n < len(affected) && affected[n].Depth == 1 {
		n++
	}
	return n
}
