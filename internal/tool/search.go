package tool

import (
	"context"
	"fmt"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/search"
	"github.com/sextant-nav/sextant/internal/wire"
	"github.com/sextant-nav/sextant/internal/wire/effects"
)

// Found is the answer of search.
type Found struct {
	Query   string        `json:"query"`
	Results []FoundSymbol `json:"results"`
	// Routes are those that the query names, or that its best results handle.
	Routes []*wire.End `json:"routes,omitempty"`
	// Embedded is set when an embedder took part in the ranking. Note says why one that is turned on did not.
	Embedded bool   `json:"embedded"`
	Note     string `json:"note,omitempty"`
	Envelope
}

// FoundSymbol is one result of a search.
type FoundSymbol struct {
	Symbol
	// Summary is the first sentence of the doc comment.
	Summary string `json:"summary,omitempty"`
	// ModelSummary is a type's, if a model has written one.
	ModelSummary *ModelSummary `json:"model_summary,omitempty"`
	// Calls names the most telling of the repository's functions that it calls.
	Calls []string `json:"calls,omitempty"`
	// Effect is the nearest effect of the kind that was asked for.
	Effect *Effect `json:"effect,omitempty"`
}

// usualResults is the length of a page for which no size was asked.
const usualResults = 8

var effectChoices = []string{string(effects.DB), string(effects.HTTP), string(effects.File), string(effects.Process)}

var searchOp = &Op{
	Name: "search", Summary: "Find declarations by a question, keywords or an inexact name", Query: true,
	Examples: []string{"search where are expired sessions removed", "search parseConfg", "search retry --in client", "search --effect db"},
	Params: []Param{
		{Name: "query", Type: String, Help: "a question, keywords or a name", Positional: true, Rest: true},
		{Name: "effect", Type: String, Help: "only functions with this effect; waits for the compiler", Choices: effectChoices},
		{Name: "limit", Type: Integer, Help: fmt.Sprintf("results in one answer (default %d)", usualResults)},
	},
	Run: runSearch,
}

var searchTool = &MCPTool{
	Name:        "search",
	Description: "Find code by a question, keywords or an inexact name. effect: functions that have it.",
	Params:      []Param{{Name: "query", Type: String}, {Name: "effect", Type: String, Choices: effectChoices}, mcpIn, mcpCursor},
}

func runSearch(ctx context.Context, c *Call) (Result, error) {
	text, effect := strings.TrimSpace(c.Args.String("query")), effects.Kind(c.Args.String("effect"))
	if text == "" && effect == "" {
		return nil, Usagef("search needs a query: a question, keywords or a name")
	}
	if c.Args.Int("limit", 1) < 1 {
		return nil, Usagef("the limit must be at least 1")
	}
	return ask(ctx, c, func(g *query.Graph) (Result, error) {
		in, err := c.scope(g)
		if err != nil {
			return nil, err
		}
		doubtSkipped(g, in)
		list := &foundList{Found: &Found{Query: text}, pageSize: usualResults}
		if effect != "" {
			list.withEffect(ctx, c, g, effect, in)
			return list.answer(c, g)
		}
		list.rank(ctx, c, g, func(p search.Place) bool { return pathname.Within(p.Path, in) })
		list.findRoutes(c, g, in)
		switch len(list.symbols) {
		case 0:
			list.headline = "no declaration" + within(in) + " has these words; try others, or grep"
		case search.Depth:
			list.headline = "the best " + phrase.Count(search.Depth, "result") + within(in)
		default:
			list.headline = phrase.Count(len(list.symbols), "result") + within(in) + ", best first"
		}
		return list.answer(c, g)
	})
}

// foundList is the results of one search, on all pages.
type foundList struct {
	*Found
	headline string
	symbols  []lang.Symbol
	pageSize int
	// effect returns the effect for which a symbol is listed; it is nil in a search by words alone.
	effect func(lang.Symbol) Effect
}

func (l *foundList) rank(ctx context.Context, c *Call, g *query.Graph, keep func(search.Place) bool) {
	request := search.Request{Query: l.Query, Keep: keep}
	if all := c.summaries(g.Snapshot); all != nil {
		request.Described = all.Described(g.Snapshot)
	}
	if c.Semantic != nil {
		var err error
		if request.Near, err = c.Semantic.Near(ctx, g.Snapshot, request, c.getenv); err != nil {
			l.Note = "ranked by words alone: " + shorten(err.Error(), 300)
		}
		l.Embedded = err == nil
	}
	l.symbols = search.Rank(g.Stored, request)
}

// withEffect lists the functions that have an effect: by rank if there is a query,
// and else the sources before the tests, each nearest to the effect first.
func (l *foundList) withEffect(ctx context.Context, c *Call, g *query.Graph, kind effects.Kind, in string) {
	type key struct {
		path string
		id   fact.ID
	}
	reached, direct := map[key]query.Effect{}, 0
	var tests []lang.Symbol
	for _, actor := range g.Actors(kind) {
		if !pathname.Within(actor.Path(), in) {
			continue
		}
		if reached[key{actor.Path(), actor.ID}] = actor.Effect; actor.IsTest() {
			tests = append(tests, actor.Symbol)
		} else {
			l.symbols = append(l.symbols, actor.Symbol)
		}
	}
	if l.symbols, l.pageSize = append(l.symbols, tests...), len(reached); l.Query != "" {
		l.pageSize = usualResults
		l.rank(ctx, c, g, func(p search.Place) bool {
			f := g.File(p.Path)
			return f != nil && reached[key{p.Path, f.Decls[p.Decl].ID}].Kind != ""
		})
	}
	for _, sym := range l.symbols {
		if len(reached[key{sym.Path(), sym.ID}].Through) == 0 {
			direct++
		}
	}
	detailed := g.Detailer()
	l.effect = func(sym lang.Symbol) Effect { return effectOf(detailed(reached[key{sym.Path(), sym.ID}])) }
	l.headline = fmt.Sprintf("%s%s with the effect %s, %d of them directly", phrase.Count(len(l.symbols), "function"), within(in), kind, direct)
}

// doubtSkipped makes gaps of the sources under a path that could not be read.
func doubtSkipped(g *query.Graph, in string) {
	for _, e := range g.Skipped() {
		if pathname.Within(e.Path, in) {
			g.Doubt(fact.Gap{Path: e.Path, Reason: e.Skipped})
		}
	}
}

func (l *foundList) describe(c *Call, g *query.Graph, sym lang.Symbol) FoundSymbol {
	const mostCallees = 3
	found := FoundSymbol{Symbol: detailOf(sym), Summary: search.Summary(sym), ModelSummary: c.typeSummary(g.Snapshot, sym)}
	if l.effect != nil {
		found.Effect = new(l.effect(sym))
	} else {
		found.Calls = search.Callees(g.Stored, sym, mostCallees)
	}
	return found
}

func (l *foundList) answer(c *Call, g *query.Graph) (Result, error) {
	total := len(l.symbols)
	if l.Envelope = envelopeOf(g, total); !l.Complete || l.effect != nil {
		l.headline += ", " + l.verdict()
	}
	if l.Note != "" {
		l.headline += "; " + l.Note
	}
	markOf := func(i int) mark {
		return mark{key: fmt.Sprintf("%04x", i), anchor: l.symbols[i].Path() + string(l.symbols[i].ID)}
	}
	from, err := resume(c.Args.String("cursor"), total, markOf)
	if err != nil {
		return nil, err
	}
	if c.Args.Bool("all") || c.Args.Int("budget", 0) > 0 {
		l.pageSize = total
	}
	// A page can end at the limit, where paginate sees the end of the list.
	ended := func(p page) page {
		if p.to < total {
			p.next = markOf(p.to).cursor()
		}
		return p
	}
	described := []FoundSymbol{}
	p, err := paginate(c, from+min(c.Args.Int("limit", l.pageSize), total-from), markOf, func(p page) string {
		for from+len(described) < p.to {
			described = append(described, l.describe(c, g, l.symbols[from+len(described)]))
		}
		var b strings.Builder
		if b.WriteString(l.headline + "\n" + l.gapLines()); from == 0 {
			b.WriteString(routeHints(l.Routes))
		}
		for _, found := range described[:p.to-from] {
			b.WriteString(found.line())
		}
		return b.String() + ended(p).more(fmt.Sprintf("%d more", total-p.to))
	})
	if err != nil {
		return nil, err
	}
	l.setPage(ended(p))
	l.Results = described[:p.to-from]
	return l.Found, nil
}

// line describes a result by its effect, a model's summary, its doc or its signature.
func (s *FoundSymbol) line() string {
	const longest = 90
	own := s.ID.Name()
	_, about, _ := strings.Cut(s.Signature, own)
	about = strings.TrimLeft(about, "'\"`]") // the name may be quoted
	if s.Summary != "" {
		about = ": " + strings.TrimPrefix(s.Summary, own+" ")
	}
	if s.ModelSummary != nil {
		about = ": " + s.ModelSummary.Text
	}
	if about = clip(strings.TrimSuffix(about, " "+string(s.Kind)), longest); s.Effect != nil {
		about = ": " + s.Effect.text(longest)
	}
	text := fmt.Sprintf("%s:%d-%d %s%s", s.Path, s.Line, s.EndLine, shorten(s.Name, longest), about)
	var notes []string
	if !s.Kind.IsCode() {
		notes = append(notes, string(s.Kind))
	}
	if s.ModelSummary != nil {
		notes = append(notes, s.ModelSummary.label())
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
