package query

import (
	"slices"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
)

// neighbours returns the sites in other languages that may mean a symbol, as
// Kotlin's may mean Java's, and makes a gap of each.
func (g *Graph) neighbours(sym lang.Symbol, roles ...fact.Role) []lang.Use {
	language := sym.ID.Language()
	if !all.HasNeighbours(language) || sym.File != nil && !sym.Is(fact.Exported) {
		return nil
	}
	var found []lang.Use
	neighbour := func(path string) *fact.File {
		if !all.AreNeighbours(g.Entry(path).Language, language) || !all.CanSee(path, sym.Path()) {
			return nil
		}
		return g.File(path)
	}
	look := func(name string, roles []fact.Role) {
		for _, path := range g.Paths(index.Spellings, name) {
			if f := neighbour(path); f != nil {
				found = append(found, g.mayCross(f, sym, name, roles)...)
			}
		}
	}
	for _, name := range semantics(sym).Spellings(sym) {
		look(name, roles)
	}
	for _, path := range g.Paths(index.Renames, sym.Name) {
		if f := neighbour(path); f != nil {
			for _, r := range f.Renames {
				if r.From == sym.Name {
					found = append(found, g.mayCross(f, sym, r.To, roles)...)
				}
			}
		}
	}
	if sym.Owner != "" {
		for _, name := range all.Accessors(language, sym.Name) {
			look(name, []fact.Role{fact.RoleCall, fact.RoleValue, fact.RoleWrite})
		}
	}
	return found
}

// mayCross returns the sites of a name in one neighbour's file that may mean a symbol.
func (g *Graph) mayCross(f *fact.File, sym lang.Symbol, name string, roles []fact.Role) []lang.Use {
	var found []lang.Use
	isExact := lang.LevelOf(all.Named(f.Language), f.Place) == lang.Exact
	for s := range f.SitesNamed(name) {
		if !hasRole(s, roles) || s.Means(sym.ID) {
			continue
		}
		// Only a built-in compiler is known to tell a neighbour's symbol from a dependency's.
		meaning := g.Meaning(f, s)
		if meaning.State != fact.Resolved || !isExact && slices.ContainsFunc(meaning.Targets, func(t fact.Target) bool { return t.Path == "" }) {
			found = append(found, lang.Use{Site: s, File: f})
			g.Doubt(fact.Gap{Path: f.Path, Reason: f.Language + " can use " + sym.ID.Language() + " code, and such uses are known by name only; check them by eye"})
		}
	}
	return found
}

// mayUseRepository reports whether a file spells a name that is declared where it can see it.
func (g *Graph) mayUseRepository(f *fact.File) bool {
	inSight := func(path string) bool {
		language := g.Entry(path).Language
		return (language == f.Language || all.AreNeighbours(language, f.Language)) && all.CanSee(f.Path, path)
	}
	return slices.ContainsFunc(f.Sites, func(s fact.Site) bool {
		return slices.ContainsFunc(append(all.Accessors(f.Language, s.Name), s.Name), func(name string) bool {
			return slices.ContainsFunc(g.Paths(index.Names, name), inSight)
		})
	})
}

// doubtSymbol makes the gaps that a symbol's language knows of.
func (g *Graph) doubtSymbol(sym lang.Symbol, calls bool) {
	if sceptic, ok := semantics(sym).(lang.Sceptic); ok {
		for _, gap := range sceptic.Caveats(g, sym, calls) {
			g.Doubt(gap)
		}
	}
}
