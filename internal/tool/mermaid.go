package tool

import (
	"fmt"
	"slices"
	"sort"

	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/mermaid"
	"github.com/sextant-nav/sextant/internal/query"
)

var mermaidParam = Param{Name: "mermaid", Type: Boolean, Help: "print a Mermaid flowchart"}

func nodeOf(sym lang.Symbol) mermaid.Node {
	label := shorten(sym.ID.Display(), 80)
	if sym.Name == lang.ModuleName {
		return mermaid.Node{Key: sym.Path(), Label: sym.Path()}
	}
	return mermaid.Node{Key: string(sym.ID), Label: label}
}

// edgeOf returns the arrow for a site in one symbol that leads to another.
func edgeOf(from lang.Symbol, hit query.Hit) mermaid.Edge {
	e := mermaid.Edge{From: nodeOf(from), To: mermaid.Node{Key: "?" + hit.Name, Label: hit.Name}}
	if hit.Of.Decl != nil {
		e.To = nodeOf(hit.Of)
	}
	if hit.Kind != query.Direct {
		e.Label, e.Dotted = string(hit.Kind), true
	}
	return e
}

// draw returns a chart under an answer's head, with as many of its first edges
// as the budget and Mermaid's own limits allow.
func (c *Call) draw(head string, subjects []mermaid.Node, edges []mermaid.Edge) string {
	seen := map[mermaid.Edge]bool{}
	edges = slices.DeleteFunc(edges, func(e mermaid.Edge) bool {
		again := seen[e]
		seen[e] = true
		return again
	})
	first := func(n int) string {
		chart := mermaid.Chart{Notes: linesOf(head), Subjects: subjects[:min(n+1, len(subjects))], Edges: edges[:min(n, len(edges))]}
		if left := len(edges) + len(subjects) - len(chart.Edges) - len(chart.Subjects); left > 0 {
			note := fmt.Sprintf("%d more not drawn: narrow it with --in or --depth, or raise --budget", left)
			chart.Subjects = append(slices.Clip(chart.Subjects), mermaid.Node{Key: "\x00", Label: note})
		}
		return chart.String()
	}
	return first(sort.Search(min(max(len(edges), len(subjects)), mermaid.MaxEdges), func(n int) bool {
		text := first(n + 1)
		return len(text) > mermaid.MaxSize || c.budget() > 0 && Tokens(text) > c.budget()
	}))
}

// draw returns the list's sites as arrows from the declarations that hold them.
func (l *siteList) draw(c *Call, head string, subject lang.Symbol) string {
	edges := make([]mermaid.Edge, len(l.rows))
	for i, row := range l.rows {
		edges[i] = edgeOf(row.Owner(), row.Hit)
	}
	return c.draw(head, []mermaid.Node{nodeOf(subject)}, edges)
}
