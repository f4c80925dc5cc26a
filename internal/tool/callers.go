package tool

import (
	"context"
	"fmt"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
)

// MaxDepth is the most hops that a graph query follows.
const MaxDepth = 20

var (
	symbolParam = Param{
		Name: "symbol", Type: String, Positional: true, Required: true, Symbol: true,
		Help: "a name such as Store.Get, file:Name, file:line or an id",
	}
	depthParam = Param{Name: "depth", Type: Integer, Help: "how many hops to follow (default 1)"}
	briefParam = Param{Name: "brief", Type: Boolean, Help: "places only, so that hundreds fit"}
)

func (c *Call) depth(otherwise int) (int, error) {
	depth := c.Args.Int("depth", otherwise)
	if depth < 1 || depth > MaxDepth {
		return 0, Usagef("the depth must be from 1 to %d, not %d", MaxDepth, depth)
	}
	return depth, nil
}

// aboutSymbol makes an operation of a query about the call's symbol, within its scope.
func aboutSymbol(answer func(c *Call, g *query.Graph, sym lang.Symbol, in string) (Result, error)) func(context.Context, *Call) (Result, error) {
	return func(ctx context.Context, c *Call) (Result, error) {
		return ask(ctx, c, func(g *query.Graph) (Result, error) {
			in, err := c.scope(g)
			if err != nil {
				return nil, err
			}
			sym, err := c.symbol(g, "symbol")
			if err != nil {
				return nil, err
			}
			return answer(c, g, sym, in)
		})
	}
}

// within returns the words that name a scope in a first line.
func within(in string) string {
	if in == "." {
		return ""
	}
	return " under " + in
}

var callersOp = &Op{
	Name: "callers", Summary: "Who calls a function, method or class", Query: true,
	Examples: []string{"callers Store.Get", "callers Searcher::new --depth 2", "callers http.Client.Do --brief"},
	Params:   []Param{symbolParam, depthParam, briefParam, mermaidParam},
	Run: aboutSymbol(func(c *Call, g *query.Graph, sym lang.Symbol, in string) (Result, error) {
		depth, err := c.depth(1)
		if err != nil {
			return nil, err
		}
		list := listSites(c, g.CallersWithin(sym, depth), in)
		headline := fmt.Sprintf("callers of %s%s: %s", label(sym), within(in), callerTotals(list, sym))
		return list.answer(c, g, &Sites{Implicit: g.Implicit(sym)}, sym, headline, list.write)
	}),
}

func callerTotals(list *siteList, sym lang.Symbol) string {
	kinds := map[query.Kind]int{}
	deeper := 0
	calls := list.where(func(row siteRow) bool {
		if row.Depth > 1 {
			deeper++
			return false
		}
		kinds[row.Kind]++
		return row.Kind == query.Direct || row.Kind == query.Interface
	})
	parts := []string{"no calls"}
	if len(calls) > 0 {
		parts[0] = phrase.Count(len(calls), "call") + " in " + phrase.Count(owners(calls), "function")
	} else if sym.Kind.IsType() {
		parts[0] += " (it is a type: see refs and impls)"
	}
	if n := kinds[query.Interface]; n > 0 {
		parts[0] += fmt.Sprintf(" (%d direct, %d through an interface)", kinds[query.Direct], n)
	}
	if n := kinds[query.Value]; n > 0 {
		parts = append(parts, phrase.Count(n, "use")+" as a value")
	}
	if n := kinds[query.Name]; n > 0 {
		parts = append(parts, fmt.Sprintf("%d by name only", n))
	}
	if deeper > 0 {
		parts = append(parts, phrase.Count(deeper, "site")+" further up")
	}
	return strings.Join(parts, ", ")
}

var refsOp = &Op{
	Name: "refs", Summary: "Every use of a symbol: calls, values, types, writes and imports", Query: true,
	Examples: []string{"refs Store", "refs store/store.go:41 --brief"},
	Params:   []Param{symbolParam, briefParam, mermaidParam},
	Run: aboutSymbol(func(c *Call, g *query.Graph, sym lang.Symbol, in string) (Result, error) {
		list := listSites(c, g.Refs(sym), in)
		sure := list.where(func(row siteRow) bool { return row.Kind != query.Name })
		totals := "no uses"
		if len(sure) > 0 {
			totals = phrase.Count(len(sure), "use") + " in " + phrase.Count(owners(sure), "declaration")
		}
		if n := len(list.rows) - len(sure); n > 0 {
			totals += fmt.Sprintf(", %d by name only", n)
		}
		return list.answer(c, g, &Sites{}, sym, fmt.Sprintf("refs of %s%s: %s", label(sym), within(in), totals), list.write)
	}),
}
