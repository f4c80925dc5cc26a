package tool

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/mermaid"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
)

// CallPaths is the answer of path.
type CallPaths struct {
	From  Symbol       `json:"from"`
	To    Symbol       `json:"to"`
	Paths [][]PathStop `json:"paths"`
	Envelope
}

// PathStop is a symbol on a path.
type PathStop struct {
	Symbol
	// Hop is the site, in the symbol before, that leads here. The first stop has none.
	Hop *Site `json:"hop,omitempty"`
}

// mostPaths is how many of the equally short paths are given.
const mostPaths = 5

var pathOp = &Op{
	Name: "path", Summary: "The shortest call paths from one function to another", Query: true,
	Examples: []string{"path Handler.Cart Store.Get", "path main sql.DB.Exec --mermaid"},
	Params: []Param{
		{Name: "from", Type: String, Positional: true, Required: true, Symbol: true, Help: "the symbol at which to start"},
		{Name: "to", Type: String, Positional: true, Required: true, Symbol: true, Help: "the symbol to reach"},
		{Name: "depth", Type: Integer, Help: "the most hops (default 20)"}, mermaidParam,
	},
	Run: func(ctx context.Context, c *Call) (Result, error) {
		depth, err := c.depth(MaxDepth)
		if err != nil {
			return nil, err
		}
		return ask(ctx, c, func(g *query.Graph) (Result, error) {
			in, err := c.scope(g)
			if err != nil {
				return nil, err
			}
			from, err := c.symbol(g, "from")
			if err != nil {
				return nil, err
			}
			to, err := c.symbol(g, "to")
			if err != nil {
				return nil, err
			}
			search := query.PathSearch{Depth: depth, Most: mostPaths, Through: func(sym lang.Symbol) bool { return pathname.Within(sym.Path(), in) }}
			return answerPaths(c, g, from, to, in, g.CallPaths(from, to, search))
		})
	},
}

func answerPaths(c *Call, g *query.Graph, from, to lang.Symbol, in string, paths [][]query.Hit) (Result, error) {
	result := &CallPaths{From: symbolOf(from), To: symbolOf(to), Paths: [][]PathStop{}, Envelope: envelopeOf(g, len(paths))}
	totals := "no call path"
	if len(paths) > 0 {
		totals = fmt.Sprintf("%s of %s", phrase.Count(len(paths), "shortest path"), phrase.Count(len(paths[0]), "hop"))
	}
	if len(paths) == mostPaths {
		totals = "the first " + totals
	}
	head := fmt.Sprintf("path from %s to %s%s: %s, %s\n%s", label(from), label(to), within(in), totals, result.verdict(), result.gapLines())
	markOf := func(i int) mark { return mark{key: fmt.Sprint(i)} }
	p, err := paginate(c, len(paths), markOf, func(p page) string {
		var b strings.Builder
		b.WriteString(head)
		for i := p.from; i < p.to; i++ {
			fmt.Fprintf(&b, "%d. %s\n", i+1, from.ID.Display())
			for n, hop := range paths[i] {
				if i > p.from && n < len(paths[i])-1 && slices.ContainsFunc(paths[p.from:i], func(other []query.Hit) bool { return other[n] == hop }) {
					fmt.Fprintf(&b, "  → %s\n", hop.Of.ID.Display())
					continue
				}
				fmt.Fprintf(&b, "  → %s, %s at %s:%d: %s\n", label(hop.Of), hopKind(hop), hop.File.Path, hop.File.Lines().Line(hop.Start), excerpt(hop.File, hop.Span, 80))
			}
		}
		return b.String() + p.more(phrase.Count(len(paths)-p.to, "more path"))
	})
	result.setPage(p)
	var edges []mermaid.Edge
	for _, path := range paths[p.from:p.to] {
		stops, at := []PathStop{{Symbol: symbolOf(from)}}, from
		for _, hop := range path {
			site := siteOf(hop, hop.Of)
			stops, edges, at = append(stops, PathStop{symbolOf(hop.Of), &site}), append(edges, edgeOf(at, hop)), hop.Of
		}
		result.Paths = append(result.Paths, stops)
	}
	if c.Args.Bool("mermaid") {
		result.text = c.draw(head, []mermaid.Node{nodeOf(from), nodeOf(to)}, edges)
	}
	return result, err
}

func hopKind(hop query.Hit) string {
	switch {
	case hop.Via.Decl == nil:
		return string(hop.Kind)
	case hop.Kind == query.Stored:
		return "stored in " + hop.Via.ID.Display()
	}
	return fmt.Sprintf("%s via %s", hop.Kind, hop.Via.ID.Display())
}
