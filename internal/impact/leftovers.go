package impact

import (
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/query"
)

// isGone reports whether a change took a name away from its users.
func isGone(c Change) bool {
	return c.Old.Decl != nil && (c.New.Decl == nil || c.New.ID != c.Old.ID) &&
		c.Old.Name != lang.ModuleName && c.Old.Kind != fact.Test && c.Old.Kind != fact.Impl
}

// leftovers returns the places that still name what a change took away: the
// sites so spelled that now mean nothing, and the members that it went with.
func leftovers(g *query.Graph, c Change) []query.Hit {
	if !isGone(c) {
		return nil
	}
	old := c.Old
	if still := g.Symbol(old.ID); still.File != nil {
		if still.Path() == old.Path() && still.File.Hash == old.File.Hash {
			return g.Refs(still) // the patch is yet to be applied
		}
		return nil
	}
	var hits []query.Hit
	brokenImport := map[string]bool{}
	for _, use := range g.Spelled(old.File.Language, old.Name) {
		// A name that is imported in vain may resolve, but to nothing.
		inVain := len(use.Targets) == 0 && !use.Is(fact.Fixed) && (use.Role == fact.RoleImport || brokenImport[use.File.Path] && !use.Is(fact.Member))
		if (use.State != fact.Resolved || inVain) && mayMean(use, c) {
			hits = append(hits, query.Hit{Use: use, Kind: query.Kind(use.Role.String()), Of: old, Depth: 1})
			brokenImport[use.File.Path] = brokenImport[use.File.Path] || use.Role == fact.RoleImport
		}
	}
	for _, partner := range partners(g, c) {
		hit := declarationOf(partner)
		hit.Of = old
		hits = append(hits, hit)
	}
	return hits
}

// mayMean leaves out the uses of a member that only moved: they name no place.
func mayMean(use lang.Use, c Change) bool {
	if c.New.Decl != nil && c.New.Name == c.Old.Name && c.Old.Owner != "" {
		return false
	}
	return all.Named(use.File.Language).MayMean(use, c.Old)
}

// partners returns the members that a renamed or removed one implemented, or
// was implemented by, and that keep the old name. The edge went with the name, so
// they are known by their types' other ties.
func partners(g *query.Graph, c Change) []lang.Symbol {
	old := c.Old
	owner := g.Symbol(old.Owner)
	if old.Kind != fact.Method || owner.File == nil || c.Kind == Removed && old.Is(fact.Abstract) {
		return nil
	}
	return slices.DeleteFunc(g.Named(old.Name), func(other lang.Symbol) bool {
		switch {
		case other.File.Language != old.File.Language || other.Kind != fact.Method || other.Is(fact.Abstract) == old.Is(fact.Abstract):
			return true
		case old.Is(fact.Abstract):
			return !implementedBesides(g, g.Symbol(other.Owner), owner, other, old)
		}
		return other.Is(fact.Optional) || !implementedBesides(g, owner, g.Symbol(other.Owner), old, other)
	})
}

// implementedBesides reports whether a type would implement an interface but for
// one member of each: it says that it does, or it has all the other members and
// the two have one shape.
func implementedBesides(g *query.Graph, concrete, abstract, method, declared lang.Symbol) bool {
	if concrete.File == nil {
		return false
	}
	for from, to := concrete.File.SitesIn(concrete.Span); from < to; from++ {
		site := &concrete.File.Sites[from]
		if site.Role == fact.RoleImplements || site.Role == fact.RoleExtends {
			if g.Meaning(concrete.File, site); site.Means(abstract.ID) {
				return true
			}
		}
	}
	if concrete.Kind == fact.Impl || method.Shape == "" || method.Shape != declared.Shape {
		return false
	}
	lacking := 0
	for _, member := range g.Members(abstract.ID) {
		if !slices.ContainsFunc(g.Members(concrete.ID), func(m lang.Symbol) bool { return m.Name == member.Name }) {
			lacking++
		}
	}
	return lacking == 1
}

// staleMentions returns where strings and other files have a name that nothing
// declares any more.
func staleMentions(g *query.Graph, repo lang.Repository, changes []Change) []query.Mention {
	var names []string
	for _, c := range changes {
		if isGone(c) && !c.Old.IsTest() && len(g.Named(c.Old.Name)) == 0 {
			names = append(names, c.Old.Name)
		}
	}
	return query.Mentions(repo, names)
}
