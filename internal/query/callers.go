package query

import (
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

// Kind says how a site relates to a symbol. Other uses than calls and values have
// their role as their kind.
type Kind string

// The kinds of callers, strongest first.
const (
	Direct    Kind = "direct"    // the compiler resolves the call to the symbol
	Interface Kind = "interface" // a call of what the symbol implements or overrides
	Value     Kind = "value"     // the symbol is passed or stored
	Name      Kind = "name"      // only the spelling matches
)

// Hit is a site in an answer.
type Hit struct {
	lang.Use
	Kind Kind
	// Of is the symbol that the site calls or uses.
	Of lang.Symbol
	// Via is the interface's method or the alias that the site names; its Decl
	// is nil for other sites.
	Via lang.Symbol
	// Depth counts the hops from the symbol asked about, from 1.
	Depth int
}

// hitSet collects hits, keeping the first for each site.
type hitSet struct {
	hits []Hit
	seen map[sitePlace]bool
}

type sitePlace struct {
	path   string
	offset int
}

func (h *hitSet) add(hit Hit) bool {
	at := sitePlace{hit.File.Path, hit.Start}
	if h.seen[at] {
		return false
	}
	if h.seen == nil {
		h.seen = map[sitePlace]bool{}
	}
	h.seen[at], h.hits = true, append(h.hits, hit)
	return true
}

// Supers returns what a symbol implements, overrides or extends.
func (g *Graph) Supers(sym lang.Symbol) []lang.Symbol {
	sym = g.principal(sym)
	if _, ok := g.supers[sym.ID]; !ok {
		g.supers[sym.ID] = lang.Distinct(semantics(sym).Supers(g, sym))
	}
	return slices.Clone(g.supers[sym.ID])
}

// Subs returns what implements, overrides or extends a symbol.
func (g *Graph) Subs(sym lang.Symbol) []lang.Symbol {
	sym = g.principal(sym)
	g.doubtFlawed(sym.ID.Language(), spelling{name: sym.Name}, lang.Symbol{})
	base := sym
	if sym.Owner != "" && !sym.Kind.IsType() {
		base = g.Symbol(sym.Owner)
	}
	g.neighbours(base, fact.RoleExtends, fact.RoleImplements)
	return lang.Distinct(semantics(sym).Subs(g, sym))
}

// Implicit says how a symbol can be called with no site, if it can.
func (g *Graph) Implicit(sym lang.Symbol) string {
	return semantics(sym).Implicit(g, sym, g.dispatchers(sym))
}

// dispatchers returns the members whose calls may reach a symbol.
func (g *Graph) dispatchers(sym lang.Symbol) []lang.Symbol {
	if sym.Kind.IsType() {
		return nil
	}
	return g.Supers(sym)
}

// Callers returns the sites that call a symbol, or may.
func (g *Graph) Callers(sym lang.Symbol) []Hit {
	sym = g.principal(sym)
	g.doubtSymbol(sym, true)
	var set hitSet
	var unsure []Hit
	gather := func(target lang.Symbol) []lang.Use {
		sure, maybe := g.uses(target, []fact.Role{fact.RoleCall, fact.RoleValue})
		for _, use := range maybe {
			unsure = append(unsure, Hit{Use: use, Kind: Name, Of: sym, Depth: 1})
		}
		return sure
	}
	if sym.File != nil && len(sym.File.Broken) > 0 {
		g.Doubt(fact.Gap{Path: sym.File.Path, Reason: brokenSyntax})
	}

	// An alias is a constant that renames the symbol, or another alias.
	names := []lang.Symbol{sym}
	for i := 0; i < len(names); i++ {
		var via lang.Symbol
		if i > 0 {
			via = names[i]
		}
		for _, use := range gather(names[i]) {
			switch use.Use() {
			case fact.RoleCall:
				set.add(Hit{Use: use, Kind: Direct, Of: sym, Via: via, Depth: 1})
			case fact.RoleValue:
				if set.add(Hit{Use: use, Kind: Value, Of: sym, Via: via, Depth: 1}) && renames(use) {
					names = append(names, use.Owner())
				}
			}
		}
	}
	for _, super := range g.dispatchers(sym) {
		for _, use := range gather(super) {
			switch {
			case use.Exact:
			case use.Use() == fact.RoleCall:
				set.add(Hit{Use: use, Kind: Interface, Of: sym, Via: super, Depth: 1})
			case use.Use() == fact.RoleValue && sym.Kind.IsCode():
				set.add(Hit{Use: use, Kind: Value, Of: sym, Via: super, Depth: 1})
			}
		}
	}
	for _, hit := range unsure {
		if set.add(hit) {
			g.doubtSite(hit.Use)
		}
	}
	for _, use := range g.neighbours(sym, fact.RoleCall, fact.RoleValue) {
		set.add(Hit{Use: use, Kind: Name, Of: sym, Depth: 1})
	}
	return set.hits
}

// aliasSite returns the site that an alias renames, or nil if it is no alias.
func aliasSite(sym lang.Symbol) *fact.Site {
	if sym.File == nil || !sym.Is(fact.Alias) {
		return nil
	}
	if from, to := sym.File.SitesIn(sym.Span); from < to {
		return &sym.File.Sites[to-1]
	}
	return nil
}

// renames reports whether a use is what an alias stands for.
func renames(use lang.Use) bool {
	site := aliasSite(use.Owner())
	return site != nil && site.Start == use.Start
}

// CallersWithin returns the callers of a symbol, their callers, and so on to a
// depth. A site of kind [Name] is not followed.
func (g *Graph) CallersWithin(sym lang.Symbol, depth int) []Hit {
	return spread(sym, depth, g.Callers, func(hit Hit) lang.Symbol { return hit.Owner() })
}

// spread walks edges breadth first, visiting each symbol once.
func spread(start lang.Symbol, depth int, edges func(lang.Symbol) []Hit, far func(Hit) lang.Symbol) []Hit {
	var hits []Hit
	seen := map[fact.ID]bool{start.ID: true}
	level := []lang.Symbol{start}
	for d := 1; d <= depth && len(level) > 0; d++ {
		var next []lang.Symbol
		for _, sym := range level {
			for _, hit := range edges(sym) {
				hit.Depth = d
				hits = append(hits, hit)
				if hit.Kind == Name || d == depth {
					continue
				}
				if to := far(hit); !seen[to.ID] && to.Kind != fact.Module && to.Kind != fact.Test {
					seen[to.ID], next = true, append(next, to)
				}
			}
		}
		level = next
	}
	return hits
}

// Refs returns every use of a symbol.
func (g *Graph) Refs(sym lang.Symbol) []Hit {
	sym = g.principal(sym)
	g.doubtSymbol(sym, false)
	sure, unsure := g.uses(sym, nil)
	var hits []Hit
	for _, use := range sure {
		kind := Kind(use.Use().String())
		if use.Use() == fact.RoleCall {
			kind = Direct
		}
		hits = append(hits, Hit{Use: use, Kind: kind, Of: sym, Depth: 1})
	}
	for _, use := range unsure {
		g.doubtSite(use)
	}
	for _, use := range append(unsure, g.neighbours(sym)...) {
		hits = append(hits, Hit{Use: use, Kind: Name, Of: sym, Depth: 1})
	}
	return hits
}
