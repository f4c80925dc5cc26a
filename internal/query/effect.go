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
	last, has := "", false
	for p := range g.Postings(index.Uses, "") {
		if p.Term != last {
			last, has = p.Term, effects.Of(fact.ID(p.Term)) == kind
		}
		if has {
			paths = append(paths, p.Path)
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		f := g.File(path)
		for i := 0; f != nil && i < len(f.Sites); i++ {
			if use := (lang.Use{Site: &f.Sites[i], File: f}); effectOf(use.Site) == kind {
				add(use.Owner(), Effect{Kind: kind, Use: use, Of: use.Targets[0].ID})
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
				e.Dispatched = e.Dispatched || hit.Kind == Interface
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
