package impact

import (
	"slices"
	"sync"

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
	// Elsewhere the name never meant it, even if it means nothing.
	users := sync.OnceValue(func() map[string]bool { return dependents(g, old.File) })
	return append(dangling(g, old, func(use lang.Use) bool { return mayMean(use, c) && users()[use.File.Path] }), partners(g, c)...)
}

// dangling returns the sites that spell a symbol's name, mean nothing, and may have meant it.
func dangling(g *query.Graph, old lang.Symbol, mayHaveMeant func(lang.Use) bool) []query.Hit {
	var hits []query.Hit
	brokenImport := map[string]bool{}
	for _, use := range g.Spelled(old.File.Language, old.Name) {
		// A name that is imported in vain may resolve, but to nothing.
		inVain := len(use.Targets) == 0 && !use.Is(fact.Fixed) && (use.Role == fact.RoleImport || brokenImport[use.File.Path] && !use.Is(fact.Member))
		if (use.State != fact.Resolved && len(use.Targets) == 0 || inVain) && mayHaveMeant(use) {
			hits = append(hits, query.Hit{Use: use, Kind: query.Kind(use.Role.String()), Of: old, Depth: 1})
			brokenImport[use.File.Path] = brokenImport[use.File.Path] || use.Role == fact.RoleImport
		}
	}
	return hits
}

// mayMean leaves out the uses of a member that only moved, which name no place, and
// the members of untyped values that are spelled like something at the top level.
func mayMean(use lang.Use, c Change) bool {
	if c.New.Decl != nil && c.New.Name == c.Old.Name && c.Old.Owner != "" {
		return false
	}
	l := all.Named(use.File.Language)
	if exporter, ok := l.(lang.Exporter); ok && c.Old.Parent == fact.TopLevel && c.Old.Kind != fact.Method && use.Is(fact.Member) && !exporter.Takes(use) {
		return false
	}
	return l.MayMean(use, c.Old)
}

// partners returns the declarations of the members that a changed one implemented, or
// was implemented by, and that keep the old name. The edge may have gone with the name
// or the signature, so they are known by their types' other ties.
func partners(g *query.Graph, c Change) []query.Hit {
	old := c.Old
	if old.Decl == nil || old.Kind != fact.Method || c.Kind == Removed && old.Is(fact.Abstract) {
		return nil
	}
	owner := g.Symbol(old.Owner)
	if owner.File == nil {
		return nil
	}
	var hits []query.Hit
	for _, other := range g.Named(old.Name) {
		if other.File.Language != old.File.Language || other.Kind != fact.Method || other.Is(fact.Abstract) == old.Is(fact.Abstract) ||
			other.Is(fact.Optional) && other.Is(fact.Abstract) && isGone(c) {
			continue
		}
		concrete, abstract := owner, g.Symbol(other.Owner)
		if old.Is(fact.Abstract) {
			concrete, abstract = abstract, concrete
		}
		if implementedBesides(g, concrete, abstract, c, other) {
			hit := declarationOf(other)
			hit.Of = old
			hits = append(hits, hit)
		}
	}
	return hits
}

// implementedBesides reports whether a type would implement an interface but for a
// change to a member of one: it says that it does, or it has all the other members,
// and that member had the shape of its partner.
func implementedBesides(g *query.Graph, concrete, abstract lang.Symbol, c Change, partner lang.Symbol) bool {
	if concrete.File == nil || abstract.File == nil {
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
	if concrete.Kind == fact.Impl || partner.Shape == "" || partner.Shape != c.Old.Shape {
		return false
	}
	lacking := 0
	for _, member := range g.Members(abstract.ID) {
		if !slices.ContainsFunc(g.Members(concrete.ID), func(m lang.Symbol) bool { return m.Name == member.Name }) {
			lacking++
		}
	}
	if isGone(c) {
		return lacking == 1
	}
	return lacking == 0 && c.New.Shape != c.Old.Shape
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
