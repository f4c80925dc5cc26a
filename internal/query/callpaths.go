package query

import (
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

// Stored is the kind of a hop to a function that was put into the field or
// variable that a site calls.
const Stored Kind = "stored"

// PathSearch bounds a search for call paths.
type PathSearch struct {
	// Depth is the most hops, and Most the most paths.
	Depth, Most int
	// Through reports whether a path may pass through a symbol.
	Through func(lang.Symbol) bool
}

// CallPaths returns some of the shortest ways in which one symbol reaches another,
// each as its hops. A hop's Of is where it leads. There are none if it takes more
// hops than the depth.
//
// A function counts as reached by the code that passes or stores it, and a
// closure's calls are those of the declaration around it. Test code is only
// entered from test code.
func (g *Graph) CallPaths(from, to lang.Symbol, search PathSearch) [][]Hit {
	// ways holds, for each symbol reached, the last hops of its shortest paths.
	ways := map[fact.ID][]way{}
	var unsure []lang.Use
	level, intoTests := []lang.Symbol{from}, from.IsTest() || to.IsTest()
	doubts := g.Aside(func() {
		subs := map[fact.ID][]lang.Symbol{}
		for d := 1; d <= search.Depth && len(level) > 0 && ways[to.ID] == nil; d++ {
			var next []lang.Symbol
			for _, sym := range level {
				for _, hop := range g.hops(sym, subs) {
					if hop.Kind == Name {
						unsure = append(unsure, hop.Use)
						continue
					}
					hop.Depth = d
					known := ways[hop.Of.ID]
					switch {
					case hop.Of.IsTest() && !intoTests, hop.Of.ID == from.ID && from.ID != to.ID:
						continue
					case known == nil && hop.Of.File != nil && !hop.Of.Kind.IsType() && search.Through(hop.Of):
						next = append(next, hop.Of)
					case known != nil && (known[0].Depth < d || known[len(known)-1].from == sym.ID):
						continue
					}
					ways[hop.Of.ID] = append(known, way{hop, sym.ID})
				}
			}
			level = next
		}
	})
	// An undecided call leads nowhere that matters unless something has its name.
	undecided := map[fact.Gap]bool{}
	for _, use := range unsure {
		for _, gap := range g.Aside(func() { g.doubtSite(use) }) {
			undecided[gap] = true
		}
		if use.Name == to.Name || ways[to.ID] == nil && len(g.Named(use.Name)) > 0 {
			g.doubtSite(use)
		}
	}
	for _, gap := range doubts {
		if !undecided[gap] {
			g.Doubt(gap)
		}
	}
	if ways[to.ID] == nil && len(level) > 0 {
		g.Doubt(fact.Gap{Path: from.Path(), Reason: "the search ended at its depth; raise --depth"})
	}
	return pathsTo(to.ID, ways, search.Most)
}

// way is a hop with the symbol that it leaves.
type way struct {
	Hit
	from fact.ID
}

// pathsTo follows the ways back from a symbol, preferring sure hops.
func pathsTo(id fact.ID, ways map[fact.ID][]way, most int) [][]Hit {
	last := slices.Clone(ways[id])
	order := []Kind{Direct, Interface, Stored, Value}
	slices.SortStableFunc(last, func(a, b way) int { return slices.Index(order, a.Kind) - slices.Index(order, b.Kind) })
	var paths [][]Hit
	for _, w := range last {
		switch {
		case len(paths) == most:
		case w.Depth == 1:
			paths = append(paths, []Hit{w.Hit})
		default:
			for _, start := range pathsTo(w.from, ways, most-len(paths)) {
				paths = append(paths, append(start, w.Hit))
			}
		}
	}
	return paths
}

// hops returns all that a symbol's code may run next. subs remembers implementations.
func (g *Graph) hops(sym lang.Symbol, subs map[fact.ID][]lang.Symbol) []Hit {
	implementations := func(of lang.Symbol) []lang.Symbol {
		if _, known := subs[of.ID]; !known && len(of.ID.Segments()) > 1 && !of.Kind.IsType() {
			subs[of.ID] = g.Subs(of)
		}
		return subs[of.ID]
	}
	var hops []Hit
	if sym.File != nil && sym.Is(fact.Abstract) {
		declaration := lang.Use{File: sym.File, Site: &fact.Site{Span: sym.NameSpan, Name: sym.Name, In: sym.File.Owner(sym.NameSpan.Start)}}
		for _, sub := range implementations(sym) {
			hops = append(hops, Hit{Use: declaration, Kind: Interface, Of: sub})
		}
	}
	for _, hit := range g.Callees(sym) {
		if hit.Kind == Name {
			hops = append(hops, hit)
			continue
		}
		// An implementation comes first, so that a path need not stop at the interface.
		if !hit.Exact {
			for _, sub := range implementations(hit.Of) {
				hops = append(hops, Hit{Use: hit.Use, Kind: Interface, Of: sub, Via: hit.Of})
			}
		}
		if hit.Of.File != nil && (hit.Of.Kind == fact.Field || hit.Of.Kind == fact.Variable) {
			for _, stored := range g.storedIn(hit.Of) {
				hops = append(hops, Hit{Use: hit.Use, Kind: Stored, Of: stored, Via: hit.Of})
			}
		}
		hops = append(hops, hit)
	}
	return append(hops, g.tablesRead(sym)...)
}

// storedIn returns the functions named on the lines that assign to a field or
// variable, after the assignment and before the next.
func (g *Graph) storedIn(holder lang.Symbol) []lang.Symbol {
	var stored []lang.Symbol
	for _, write := range g.Uses(holder, fact.RoleWrite) {
		lines := write.File.Lines()
		from, to := write.File.SitesIn(fact.NewSpan(write.End, lines.Span(lines.Line(write.End)).End))
		for i := from; i < to && write.File.Sites[i].Role != fact.RoleWrite; i++ {
			for _, hit := range g.Edges(lang.Use{Site: &write.File.Sites[i], File: write.File}) {
				if hit.Kind == Value {
					stored = append(stored, hit.Of)
				}
			}
		}
	}
	return stored
}

// tablesRead returns a symbol's uses of variables that have an initial value,
// which may hold functions: a table of handlers, say.
func (g *Graph) tablesRead(sym lang.Symbol) []Hit {
	var hits []Hit
	for _, d := range g.Declared(sym.ID) {
		from, to := d.File.SitesIn(d.Span)
		for i := from; i < to; i++ {
			site := &d.File.Sites[i]
			if site.Use() != fact.RoleValue {
				continue
			}
			for _, t := range site.Targets {
				if t.Path == "" {
					continue
				}
				if table := g.Target(t); table.Body != 0 && (table.Kind == fact.Variable || table.Kind == fact.Constant) {
					hits = append(hits, Hit{Use: lang.Use{Site: site, File: d.File}, Kind: Value, Of: table})
				}
			}
		}
	}
	return hits
}
