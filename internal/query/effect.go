package query

import (
	"slices"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/wire/effects"
)

// Actor is a function that has an effect, with the nearest call that has it.
type Actor struct {
	lang.Symbol
	Effect Effect
}

// Actors returns the functions that have an effect: first those that have it
// themselves, then those that reach it through ever more helpers. Any call may be
// on such a way, so it needs every site settled.
func (g *Graph) Actors(kind effects.Kind) []Actor {
	g.NeedAll()
	var actors []Actor
	seen := map[fact.ID]bool{}
	add := func(sym lang.Symbol, e Effect) {
		key := sym.ID
		if sym.Name == lang.ModuleName {
			key += fact.ID(sym.File.Path)
		}
		if !seen[key] {
			seen[key], actors = true, append(actors, Actor{sym, e})
		}
	}
	var paths []string
	last, has := "", map[fact.ID]bool{}
	for p := range g.Postings(index.Uses, "") {
		if p.Term != last {
			if last = p.Term; g.effectOf(fact.ID(last)) == kind {
				has[fact.ID(last)] = true
			}
		}
		if has[fact.ID(last)] {
			paths = append(paths, p.Path)
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		f := g.File(path)
		for i := 0; f != nil && i < len(f.Sites); i++ {
			use := lang.Use{Site: &f.Sites[i], File: f}
			for _, t := range use.Targets {
				if has[t.ID] && use.Use() == fact.RoleCall {
					add(use.Owner(), Effect{Kind: kind, Use: use, Of: t.ID, Dispatched: t.Path != ""})
				}
			}
		}
	}
	for i := 0; i < len(actors); i++ {
		a := actors[i]
		if a.Name == lang.ModuleName || a.Kind.IsType() {
			continue
		}
		for _, hit := range g.Callers(a.Symbol) {
			if hit.Kind == Direct || hit.Kind == Interface && hit.Via.File != nil && !a.IsTest() {
				e := a.Effect
				e.Through = append([]lang.Symbol{a.Symbol}, e.Through...)
				e.Dispatched = e.Dispatched || hit.Kind == Interface && len(g.implementations(hit.Via)) > 1
				add(hit.Owner(), e)
			}
		}
	}
	return actors
}

// Detailer returns a function that fills in the Detail of an actor's effect.
// That parses a file, so it is left to those who show the effect.
func (g *Graph) Detailer() func(Effect) Effect {
	reader := effects.NewReader(g, all.Named)
	return func(e Effect) Effect {
		e.Detail = reader.Detail(e.Kind, e.Use)
		return e
	}
}
