package tool

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
)

// Impls is the answer of impls.
type Impls struct {
	Symbol  Symbol    `json:"symbol"`
	Symbols []Related `json:"symbols"`
	Envelope
}

// Related is a symbol on one side of an implementation.
type Related struct {
	Symbol
	// Relation is "implementation" for what implements the symbol asked about,
	// and "implemented" for what that implements.
	Relation string `json:"relation"`
}

var implsOp = &Op{
	Name: "impls", Summary: "What implements or overrides a symbol, and what it implements", Query: true,
	Examples: []string{"impls Reader", "impls Store.Get"},
	Params:   []Param{symbolParam},
	Run: aboutSymbol(func(c *Call, g *query.Graph, sym lang.Symbol, in string) (Result, error) {
		ordered := func(symbols []lang.Symbol) []lang.Symbol {
			symbols = slices.DeleteFunc(symbols, func(s lang.Symbol) bool { return !pathname.Within(s.Path(), in) })
			slices.SortFunc(symbols, func(a, b lang.Symbol) int { return cmp.Compare(placeKey(a), placeKey(b)) })
			return symbols
		}
		subs, supers := ordered(g.Subs(sym)), ordered(g.Supers(sym))
		all := slices.Concat(subs, supers)
		result := &Impls{Symbol: symbolOf(sym), Symbols: []Related{}, Envelope: envelopeOf(g, len(all))}
		head := fmt.Sprintf("impls of %s%s: %s, implements %d, %s\n%s",
			label(sym), within(in), phrase.Count(len(subs), "implementation"), len(supers), result.verdict(), result.gapLines())
		markOf := func(i int) mark {
			side := fmt.Sprint(i >= len(subs))
			return mark{key: side[:1] + placeKey(all[i]), anchor: side + string(all[i].ID)}
		}
		p, err := paginate(c, len(all), markOf, func(p page) string {
			var b strings.Builder
			b.WriteString(head)
			for i := p.from; i < p.to; i++ {
				if i == max(p.from, len(subs)) {
					b.WriteString("implements\n")
				}
				fmt.Fprintf(&b, "  %s\n", label(all[i]))
			}
			return b.String() + p.more(phrase.Count(len(all)-p.to, "more symbol"))
		})
		result.setPage(p)
		for i := p.from; i < p.to; i++ {
			related := Related{detailOf(all[i]), "implementation"}
			if i >= len(subs) {
				related.Relation = "implemented"
			}
			result.Symbols = append(result.Symbols, related)
		}
		return result, err
	}),
}

// placeKey sorts symbols by place: source, then tests, then dependencies.
func placeKey(sym lang.Symbol) string {
	switch {
	case sym.File == nil:
		return "2" + string(sym.ID)
	case sym.IsTest():
		return fmt.Sprintf("1%s\x00%06x", sym.File.Path, sym.Span.Start)
	}
	return fmt.Sprintf("0%s\x00%06x", sym.File.Path, sym.Span.Start)
}
