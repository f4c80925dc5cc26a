package tool

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
)

// Shown is the answer of show.
type Shown struct {
	// Symbol is absent for a range of lines.
	Symbol    *Symbol `json:"symbol,omitempty"`
	Signature string  `json:"signature,omitempty"`
	Doc       string  `json:"doc,omitempty"`
	// ModelSummary is a type's, if a model has written one.
	ModelSummary *ModelSummary `json:"model_summary,omitempty"`
	// Source holds this page's lines, from Line to EndLine of Path.
	Path    string `json:"path"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line"`
	Source  string `json:"source"`
	// Behaviour is a function's steps, in order. HelpersCut is set when some of
	// the functions that it reaches were too far away to be read for effects.
	Behaviour  []Step `json:"behaviour,omitempty"`
	HelpersCut bool   `json:"helpers_cut,omitempty"`
	Envelope
}

var rangePattern = regexp.MustCompile(`^(.+):(\d+)-(\d+)$`)

var showOp = &Op{
	Name: "show", Summary: "A symbol's signature, doc, behaviour and source, or a range of lines", Query: true,
	Examples: []string{"show Store.Get", "show Store.Get --behaviour", "show store/store.go:10-40"},
	Params:   []Param{symbolParam, {Name: "behaviour", Type: Boolean, Help: "every step, effect and error in place of the source; waits for the compiler"}},
	Run: func(ctx context.Context, c *Call) (Result, error) {
		return ask(ctx, c, func(g *query.Graph) (Result, error) {
			if _, err := c.scope(g); err != nil {
				return nil, err
			}
			if m := rangePattern.FindStringSubmatch(c.Args.String("symbol")); m != nil {
				return showRange(c, g, m[1], m[2], m[3])
			}
			return showSymbol(c, g)
		})
	},
}

func showSymbol(c *Call, g *query.Graph) (Result, error) {
	sym, err := c.symbolIn(g)
	if err != nil {
		return nil, err
	}
	detail := detailOf(sym)
	result := &Shown{Symbol: &detail, Signature: sym.Signature}
	if sym.File == nil {
		result.Envelope = envelopeOf(g, 0)
		result.text = fmt.Sprintf("%s: a dependency's symbol, whose source is not indexed\n", label(sym))
		return result, nil
	}
	result.Doc, result.ModelSummary = sym.File.Text(sym.Doc), c.typeSummary(g.Snapshot, sym)
	if c.Args.Bool("behaviour") {
		return showBehaviour(c, g, result, sym)
	}
	if hasBehaviour(sym) && c.Args.String("cursor") == "" {
		read := knownBehaviour
		if c.Args.Bool("require-complete") {
			read = (*query.Graph).Behaviour
		}
		behaviour := read(g, sym)
		result.Behaviour, result.HelpersCut = stepsOf(sym.File, behaviour), behaviour.Cut
	}
	// An overload set is shown whole.
	from, to := sym.Span.Start, sym.Span.End
	for _, d := range g.Declared(sym.ID) {
		if d.File.Path == sym.File.Path && d.Span.Start >= to && len(strings.TrimSpace(sym.File.Source[to:d.Span.Start])) < 2000 {
			to = d.Span.End
		}
	}
	if !sym.Doc.Empty() {
		from = min(from, sym.Doc.Start)
	}
	first, last := sym.File.Lines().Line(from), sym.File.Lines().Line(max(to-1, from))
	return showLines(c, g, result, sym.File, first, last, fmt.Sprintf("%s %s ", sym.Kind, nameOf(sym)))
}

// symbolIn returns the symbol that the call names. Of several, "in" may leave just one.
func (c *Call) symbolIn(g *query.Graph) (lang.Symbol, error) {
	sym, err := c.symbol(g, "symbol")
	in, _ := c.scope(g) // it was checked before
	if ambiguity, ok := errors.AsType[*query.LookupError](err); ok && in != "." && ambiguity.Ambiguous {
		var inside []lang.Symbol
		for _, candidate := range ambiguity.Candidates {
			if found, err := g.Lookup(candidate); err == nil && pathname.Within(found.Path(), in) {
				inside = append(inside, found)
			}
		}
		if len(inside) == 1 && !strings.Contains(ambiguity.Message, " first ") {
			return inside[0], nil
		}
	}
	return sym, err
}

func showRange(c *Call, g *query.Graph, path, firstText, lastText string) (Result, error) {
	f, err := c.textFile(g, path)
	if err != nil {
		return nil, err
	}
	first, _ := strconv.Atoi(firstText) // digits; too many give the largest int
	last, _ := strconv.Atoi(lastText)
	if first < 1 || last < first || first > f.Lines().Count() {
		return nil, Usagef("%s has no lines %s-%s: it has %d", f.Path, firstText, lastText, f.Lines().Count())
	}
	return showLines(c, g, &Shown{}, f, first, min(last, f.Lines().Count()), "")
}

// textFile returns a source, or any other file of the tree that is not ignored.
func (c *Call) textFile(g *query.Graph, given string) (*fact.File, error) {
	path, err := c.relative(given)
	if err != nil {
		return nil, err
	}
	if g.Entry(path) != nil || c.Engine == nil || !c.Engine.Tree.Has(path) {
		return g.FindFile(path)
	}
	data, err := c.Engine.Tree.Read(path)
	return &fact.File{Path: path, Source: string(config.DecodeText(data))}, err
}

func showLines(c *Call, g *query.Graph, result *Shown, f *fact.File, first, last int, title string) (Result, error) {
	const longestLine = 500
	result.Envelope = envelopeOf(g, last-first+1)
	head := fmt.Sprintf("%s%s:%d-%d\n%s", title, f.Path, first, last, result.gapLines())
	// The source comes first in a small budget.
	if summary := result.ModelSummary.line() + digest(result.Behaviour); c.budget() == 0 || Tokens(summary) <= c.budget()/3 {
		head += summary
	}
	markOf := func(i int) mark { return mark{key: fmt.Sprintf("%06x", i)} }
	p, err := paginate(c, result.Total, markOf, func(p page) string {
		var b strings.Builder
		b.WriteString(head)
		for line := first + p.from; line < first+p.to; line++ {
			text := f.Lines().Text(line)
			if len(text) > longestLine && c.budget() > 0 {
				text = text[:runeStart(text, longestLine)] + "…"
			}
			fmt.Fprintf(&b, "%d %s\n", line, text)
		}
		return b.String() + p.more(phrase.Count(result.Total-p.to, "more line"))
	})
	result.setPage(p)
	result.Path, result.Line, result.EndLine = f.Path, first+p.from, first+p.to-1
	if p.from < p.to {
		result.Source = f.Source[f.Lines().Span(result.Line).Start:f.Lines().Span(result.EndLine).End]
	}
	return result, err
}
