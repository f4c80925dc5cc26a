package query

import "github.com/sextant-nav/sextant/index/fact"

// Aside runs a part of a query whose doubts are its own to weigh. It returns
// them, and keeps them out of the answer's gaps.
func (g *Graph) Aside(part func()) []fact.Gap {
	kept := g.gaps
	g.gaps = map[fact.Gap]bool{}
	defer func() { g.gaps = kept }()
	part()
	return g.Gaps()
}
