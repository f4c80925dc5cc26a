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
	look := func(name string, roles []fact.Role) {
		for _, path := range g.Paths(index.Spellings, name) {
			e := g.Entry(path)
			if !all.AreNeighbours(e.Language, language) {
				continue
			}
			if f := g.File(path); f != nil {
				found = append(found, g.mayCross(f, sym, name, roles)...)
			}
		}
	}
	look(sym.Name, roles)
	for _, path := range g.Paths(index.Renames, sym.Name) {
		if f := g.File(path); f != nil && all.AreNeighbours(f.Language, language) {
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

// doubtSymbol makes the gaps that a symbol's language knows of.
func (g *Graph) doubtSymbol(sym lang.Symbol, calls bool) {
	if sceptic, ok := semantics(sym).(lang.Sceptic); ok {
		for _, gap := range sceptic.Caveats(g, sym, calls) {
			g.Doubt(gap)
		}
	}
}
