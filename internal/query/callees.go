package query

import (
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

// Callees returns the calls that a symbol makes and the functions that it passes
// or stores, closures included, in the order of the source. A hit of kind [Name]
// has no Of.
func (g *Graph) Callees(sym lang.Symbol) []Hit {
	declarations := g.Declared(sym.ID)
	if len(declarations) == 0 && sym.File != nil {
		declarations = []lang.Symbol{sym} // a file's top-level code
	}
	var hits []Hit
	for _, d := range declarations {
		if len(d.File.Broken) > 0 {
			g.Doubt(fact.Gap{Path: d.File.Path, Reason: brokenSyntax})
		}
		from, to := d.File.SitesIn(d.Span)
		for i := from; i < to; i++ {
			if use := (lang.Use{Site: &d.File.Sites[i], File: d.File}); d.Name != lang.ModuleName || use.In == fact.TopLevel {
				hits = append(hits, g.Edges(use)...)
			}
		}
	}
	return hits
}

// Edges returns what one site calls, or the functions that it passes or stores.
func (g *Graph) Edges(use lang.Use) []Hit {
	if use.Role != fact.RoleCall && use.Role != fact.RoleValue {
		return nil
	}
	meaning := g.Meaning(use.File, use.Site)
	isCall := use.Use() == fact.RoleCall
	if meaning.State != fact.Resolved && isCall {
		if g.doubtSite(use); len(meaning.Targets) == 0 {
			return []Hit{{Use: use, Kind: Name, Depth: 1}}
		}
	}
	var hits []Hit
	for _, t := range meaning.Targets {
		for _, callee := range g.unalias(g.Target(t), map[fact.ID]bool{}) {
			hit := Hit{Use: use, Kind: Direct, Of: callee, Depth: 1}
			if callee.ID != t.ID {
				hit.Via = g.Target(t)
			}
			switch {
			case isCall && callee.Is(fact.Abstract) && !use.Exact:
				hit.Kind = Interface
			case isCall:
			case use.Use() == fact.RoleValue && callee.Kind.IsCode():
				hit.Kind = Value
			default:
				continue
			}
			hits = append(hits, hit)
		}
	}
	return hits
}

// unalias returns what an alias renames, or the symbol itself.
func (g *Graph) unalias(sym lang.Symbol, seen map[fact.ID]bool) []lang.Symbol {
	site := aliasSite(sym)
	if site == nil || seen[sym.ID] {
		return []lang.Symbol{sym}
	}
	seen[sym.ID] = true
	var meant []lang.Symbol
	for _, t := range g.Meaning(sym.File, site).Targets {
		meant = append(meant, g.unalias(g.Target(t), seen)...)
	}
	if len(meant) == 0 {
		return []lang.Symbol{sym}
	}
	return meant
}

// Calls returns the calls in a file whose callee is in the repository. A call
// that creates an object counts for the class alone.
func (g *Graph) Calls(f *fact.File) []Hit {
	var calls []Hit
	for i := range f.Sites {
		if s := &f.Sites[i]; s.Use() == fact.RoleCall && len(s.Targets) > 0 {
			hits := g.Edges(lang.Use{Site: s, File: f})
			ofClass := slices.ContainsFunc(hits, func(h Hit) bool { return h.Of.Kind == fact.Class })
			calls = append(calls, slices.DeleteFunc(hits, func(h Hit) bool {
				return h.Of.File == nil || ofClass && h.Of.Kind == fact.Constructor
			})...)
		}
	}
	return calls
}

// CalleesWithin returns the callees of a symbol, theirs, and so on to a depth.
func (g *Graph) CalleesWithin(sym lang.Symbol, depth int) []Hit {
	edges := func(from lang.Symbol) []Hit {
		if from.ID != sym.ID && from.Kind.IsType() {
			return nil // creating an object does not run all its methods
		}
		return g.Callees(from)
	}
	return spread(sym, depth, edges, func(hit Hit) lang.Symbol { return hit.Of })
}
