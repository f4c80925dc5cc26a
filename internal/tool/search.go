package tool

import (
	"context"
	"fmt"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/search"
)

// Found is the answer of search.
type Found struct {
	Query   string        `json:"query"`
	Results []FoundSymbol `json:"results"`
	Envelope
}

// FoundSymbol is one result of a search.
type FoundSymbol struct {
	Symbol
	// Summary is the first sentence of the doc comment.
	Summary string `json:"summary,omitempty"`
	// Calls names the most telling of the repository's functions that it calls.
	Calls []string `json:"calls,omitempty"`
}

// usualResults is the length of a page for which no size was asked.
const usualResults = 8

var searchOp = &Op{
	Name: "search", Summary: "Find declarations by a question, keywords or an inexact name", Query: true,
	Examples: []string{"search where are expired sessions removed", "search parseConfg", "search retry --in client"},
	Params: []Param{
		{Name: "query", Type: String, Help: "a question, keywords or a name", Positional: true, Rest: true, Required: true},
		{Name: "limit", Type: Integer, Help: fmt.Sprintf("results in one answer (default %d)", usualResults)},
	},
	Run: runSearch,
}

var searchTool = &MCPTool{
	Name:        "search",
	Description: "Find code by a question, keywords or an inexact name.",
	Params:      []Param{{Name: "query", Type: String, Required: true}, mcpIn, mcpCursor},
}

func runSearch(ctx context.Context, c *Call) (Result, error) {
	text := strings.TrimSpace(c.Args.String("query"))
	if c.Args.Int("limit", 1) < 1 {
		return nil, Usagef("the limit must be at least 1")
	}
	return ask(ctx, c, func(g *query.Graph) (Result, error) {
		in, err := c.scope(g)
		if err != nil {
			return nil, err
		}
		doubtSkipped(g, in)
		ranked := search.Rank(g.Stored, search.Request{Query: text, Keep: func(p search.Place) bool { return isUnder(p.Path, in) }})
		headline := count(len(ranked), "result") + within(in) + ", best first"
		switch len(ranked) {
		case 0:
			headline = "no declaration" + within(in) + " has these words; try others, or grep"
		case search.Depth:
			headline = "the best " + count(len(ranked), "result") + within(in)
		}
		return listFound(c, g, &Found{Query: text}, ranked, headline)
	})
}

// doubtSkipped makes gaps of the sources under a path that could not be read.
func doubtSkipped(g *query.Graph, in string) {
	for _, e := range g.Skipped() {
		if isUnder(e.Path, in) {
			g.Doubt(fact.Gap{Path: e.Path, Reason: e.Skipped})
		}
	}
}

func listFound(c *Call, g *query.Graph, result *Found, ranked []lang.Symbol, headline string) (Result, error) {
	const mostCallees = 3
	result.Envelope = envelopeOf(g, len(ranked))
	if !result.Complete {
		headline += ", " + result.verdict()
	}
	head := headline + "\n" + result.gapLines()
	markOf := func(i int) mark { return mark{key: fmt.Sprintf("%04x", i), anchor: string(ranked[i].ID)} }
	from, err := resume(c.Args.String("cursor"), len(ranked), markOf)
	if err != nil {
		return nil, err
	}
	limit := usualResults
	if c.Args.Bool("all") || c.Args.Int("budget", 0) > 0 {
		limit = len(ranked)
	}
	var described []FoundSymbol
	var next string
	p, err := paginate(c, from+min(c.Args.Int("limit", limit), len(ranked)-from), markOf, func(p page) string {
		for _, sym := range ranked[min(from+len(described), p.to):p.to] {
			described = append(described, FoundSymbol{detailOf(sym), search.Summary(sym), search.Callees(g.Stored, sym, mostCallees)})
		}
		var b strings.Builder
		b.WriteString(head)
		for _, found := range described[:p.to-from] {
			b.WriteString(found.line())
		}
		if p.to < len(ranked) {
			p.next = markOf(p.to).cursor()
		}
		return b.String() + p.more(fmt.Sprintf("%d more", len(ranked)-p.to))
	})
	if p.to < len(ranked) {
		next = markOf(p.to).cursor()
	}
	result.Next, result.text = next, p.text
	result.Results = append([]FoundSymbol{}, described[:max(p.to-from, 0)]...)
	return result, err
}

// line describes a result by its doc or, failing that, its signature.
func (s *FoundSymbol) line() string {
	const longest = 90
	own := s.ID.Name()
	about := ": " + strings.TrimPrefix(s.Summary, own+" ")
	if _, rest, ok := strings.Cut(s.Signature, own); s.Summary == "" {
		if about = rest; !ok {
			about = ""
		}
	}
	text := fmt.Sprintf("%s:%d-%d %s%s", s.Path, s.Line, s.EndLine, shorten(s.Name, longest), clip(about, longest))
	var notes []string
	if !s.Kind.IsCode() {
		notes = append(notes, string(s.Kind))
	}
	if s.Test {
		notes = append(notes, "test")
	}
	if s.Generated {
		notes = append(notes, "generated")
	}
	if len(notes) > 0 {
		text += " [" + strings.Join(notes, ", ") + "]"
	}
	if len(s.Calls) > 0 {
		text += " → " + strings.Join(s.Calls, ", ")
	}
	return text + "\n"
}

// clip cuts a text to about the given number of bytes, between words if it can.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	cut := text[:runeStart(text, most)]
	if i := strings.LastIndexByte(cut, ' '); i > most/2 {
		cut = cut[:i]
	}
	return cut + "…"
}
