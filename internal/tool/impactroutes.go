package tool

import (
	"fmt"
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/wire"
)

// ReachedRoute is a route, RPC or subscription that runs changed code, with those who send to it.
type ReachedRoute struct {
	*wire.End
	Clients []*wire.End `json:"clients"`
}

// reachedRoutes returns the ends whose handlers or middleware call some symbols, at any depth.
// They are inferred, so what is in doubt about them is no gap of the exact parts.
func (c *Call) reachedRoutes(g *query.Graph, changed []lang.Symbol) (reached []ReachedRoute, isInDoubt bool) {
	reached = []ReachedRoute{}
	doubts := g.Aside(func() {
		ends, _ := c.ends(g, wire.Options{}) // routes says what is wrong with the settings
		links := wire.Links(ends)
		if ends = slices.DeleteFunc(ends, func(e *wire.End) bool { return e.Kind != wire.Serves && e.Kind != wire.Subscribes }); len(ends) == 0 {
			return
		}
		runs := reachingCode(g, changed)
		for _, e := range ends {
			if !runs(e.Handler) && !slices.ContainsFunc(e.Middleware, runs) {
				continue
			}
			route := ReachedRoute{e, []*wire.End{}}
			for _, link := range links {
				if slices.Contains(link.To, e) {
					route.Clients = append(route.Clients, link.From)
				}
			}
			reached = append(reached, route)
		}
	})
	return reached, len(doubts) > 0
}

// reachingCode returns a function that reports whether code is one of some symbols, or
// gets to one by calls or by passing functions on.
func reachingCode(g *query.Graph, changed []lang.Symbol) func(wire.Code) bool {
	const mostSymbols = 3000
	order, seen, sites := slices.Clone(changed), map[fact.ID]bool{}, map[string][]int{}
	for _, sym := range changed {
		seen[sym.ID] = true
	}
	for i := 0; i < len(order); i++ {
		if i == mostSymbols {
			g.Doubt(fact.Gap{Reason: "too many callers to follow"})
			break
		}
		// The index's own declaration, since a diff's holds only syntax.
		sym, hits := g.Symbol(order[i].ID), []query.Hit(nil)
		if sym.Kind.IsCode() || sym.Kind == fact.External && sym.Name != lang.ModuleName {
			hits = g.Callers(sym)
		} else if i < len(changed) && sym.File != nil {
			hits = g.Refs(sym)
		}
		for _, hit := range hits {
			if hit.Kind == query.Name {
				continue
			}
			sites[hit.File.Path] = append(sites[hit.File.Path], hit.Start)
			if owner := hit.Owner(); !seen[owner.ID] && !owner.IsTest() {
				seen[owner.ID], order = true, append(order, owner)
			}
		}
	}
	return func(code wire.Code) bool {
		if !code.Inline {
			return seen[code.ID]
		}
		return slices.ContainsFunc(sites[code.Path], code.Span.Contains) || slices.ContainsFunc(changed, func(s lang.Symbol) bool { return s.ID == code.ID })
	}
}

// describeRoutes adds the section on routes and their clients.
func (r *Impact) describeRoutes(out *report) {
	var detail, names []string
	for _, route := range r.Routes {
		detail, names = append(detail, fmt.Sprintf("%s → %s", route.End, codeLabel(route.Handler, ""))), append(names, route.String())
		for _, e := range route.Clients {
			detail = append(detail, fmt.Sprintf("  from [%s] %s (%s)", serviceOf(e), e.Handler.Name, e.Place()))
		}
	}
	heading := fmt.Sprintf("routes and consumers reached, inferred: %d", len(r.Routes))
	if r.RoutesInDoubt {
		heading += " or more"
	}
	if len(r.Routes) > 0 {
		out.add(heading, detail, []string{phrase.FirstOf(names, 8)})
	}
}
