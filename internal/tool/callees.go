package tool

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
)

var calleesOp = &Op{
	Name: "callees", Summary: "What a function calls", Query: true,
	Examples: []string{"callees Handler.Cart", "callees main --depth 3"},
	Params:   []Param{symbolParam, depthParam, briefParam, mermaidParam},
	Run: aboutSymbol(func(c *Call, g *query.Graph, sym lang.Symbol, in string) (Result, error) {
		depth, err := c.depth(1)
		if err != nil {
			return nil, err
		}
		list := &siteList{brief: c.Args.Bool("brief")}
		callees := map[fact.ID]bool{}
		for _, hit := range g.CalleesWithin(sym, depth) {
			if hit.Kind != query.Name && pathname.Within(hit.Of.Path(), in) {
				callees[hit.Of.ID] = true
			} else if hit.Kind != query.Name {
				continue
			}
			list.rows = append(list.rows, siteRow{Hit: hit, order: fmt.Sprintf("%02d", hit.Depth)})
		}
		list.sort()
		headline := fmt.Sprintf("callees of %s%s: %s of %s", label(sym), within(in), phrase.Count(len(list.rows), "site"), phrase.Count(len(callees), "symbol"))
		if sym.File == nil {
			headline += " (a dependency's code is not indexed)"
			g.Doubt(fact.Gap{Reason: "it is a dependency's symbol, whose code is not indexed; ask in that repository"})
		}
		write := list.write
		if !list.brief {
			write = func(b *strings.Builder, p page) { writeCallees(b, list.rows[p.from:p.to], sym) }
		}
		return list.answer(c, g, &Sites{}, sym, headline, write)
	}),
}

// writeCallees gives each caller's callees once, with the lines that call them.
func writeCallees(b *strings.Builder, rows []siteRow, subject lang.Symbol) {
	type group struct {
		callees []string
		lines   map[string][]string
	}
	var callers []string
	groups := map[string]*group{}
	for _, row := range rows {
		caller := ""
		if owner := row.Owner(); row.Depth > 1 {
			caller = fmt.Sprintf("depth %d, in %s\n", row.Depth, label(owner))
		} else if owner.ID != subject.ID {
			caller = "in " + label(owner) + "\n"
		}
		if groups[caller] == nil {
			groups[caller], callers = &group{lines: map[string][]string{}}, append(callers, caller)
		}
		g, callee := groups[caller], calleeLabel(row.Hit)
		if g.lines[callee] == nil {
			g.callees = append(g.callees, callee)
		}
		g.lines[callee] = append(g.lines[callee], strconv.Itoa(row.File.Lines().Line(row.Start)))
	}
	slices.SortStableFunc(callers, func(a, b string) int { return min(len(a), 1) - min(len(b), 1) })
	for _, caller := range callers {
		b.WriteString(caller)
		for _, callee := range groups[caller].callees {
			fmt.Fprintf(b, "  %s: %s\n", strings.Join(slices.Compact(groups[caller].lines[callee]), ", "), callee)
		}
	}
}

func calleeLabel(hit query.Hit) string {
	switch hit.Kind {
	case query.Name:
		return hit.Name + ", unresolved"
	case query.Interface:
		return label(hit.Of) + ", interface"
	case query.Value:
		return label(hit.Of) + ", as a value"
	}
	return label(hit.Of)
}
