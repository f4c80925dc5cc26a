package tool

import (
	"context"
	"fmt"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/query"
)

// Export is the answer of export calls and export facts.
type Export struct {
	// Rows are the lines of the text, cut at tabs; filled for JSON only.
	Rows [][]string `json:"rows"`
	Envelope
}

// Warning says that the rows are not all, which they cannot say themselves.
func (e *Export) Warning() string {
	if e.Complete {
		return ""
	}
	return "the export is incomplete\n" + strings.TrimSuffix(e.gapLines(), "\n")
}

var exportCallsOp = &Op{
	Name:     "export calls",
	Summary:  "Print each call: file, line, enclosing line, callee's file, line and name, static or interface",
	Examples: []string{"export calls > calls.tsv"},
	Query:    true,
	Run: exporting(func(b *strings.Builder, g *query.Graph, f *fact.File) {
		for _, call := range g.Calls(f) {
			kind, enclosing := "static", 0
			if call.Kind == query.Interface {
				kind = "interface"
			}
			if call.In != fact.TopLevel {
				enclosing = call.Owner().Line()
			}
			fmt.Fprintf(b, "%s\t%d\t%d\t%s\t%d\t%s\t%s\n", cell(f.Path), f.Lines().Line(call.Start), enclosing,
				cell(call.Of.File.Path), call.Of.Line(), cell(call.Of.Name), kind)
		}
	}),
}

var exportFactsOp = &Op{
	Name: "export facts", Summary: "Print all stored facts, sorted",
	Examples: []string{"export facts | diff before.txt -"},
	Query:    true,
	Run:      exporting(func(b *strings.Builder, _ *query.Graph, f *fact.File) { writeFacts(b, f) }),
}

// exporting makes an operation that writes rows for every file. It has no budget.
func exporting(write func(*strings.Builder, *query.Graph, *fact.File)) func(context.Context, *Call) (Result, error) {
	return func(ctx context.Context, c *Call) (Result, error) {
		// Settling comes first, so that the rows are written once.
		if _, err := ask(ctx, c, func(g *query.Graph) (any, error) { g.NeedAll(); return nil, nil }); err != nil {
			return nil, err
		}
		c.settler = nil
		return ask(ctx, c, func(g *query.Graph) (Result, error) {
			in, err := c.scope(g)
			if err != nil {
				return nil, err
			}
			g.NeedAll()
			var b strings.Builder
			for f := range g.Files() {
				if pathname.Within(f.Path, in) {
					write(&b, g, f)
				}
			}
			result := &Export{Rows: [][]string{}, Envelope: envelopeOf(g, strings.Count(b.String(), "\n"))}
			if result.text = b.String(); c.JSON {
				for line := range strings.Lines(result.text) {
					result.Rows = append(result.Rows, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
				}
			}
			return result, nil
		})
	}
}

var cellEscapes = strings.NewReplacer("\t", `\t`, "\n", `\n`, "\r", `\r`)

// cell keeps a text within one cell of a row.
func cell(text string) string { return cellEscapes.Replace(text) }

// writeFacts prints what is the same by every resolver and on every machine. So it
// leaves out reasons, which name programs and paths.
func writeFacts(b *strings.Builder, f *fact.File) {
	path := cell(f.Path)
	at := func(offset int) string {
		line, column := f.Lines().Position(offset, fact.Characters)
		return fmt.Sprintf("%d:%d", line, column)
	}
	fmt.Fprintf(b, "%s\tfile\t%s\t%s\t%s\ttest=%t\tgenerated=%t\tbroken=%t\n",
		path, f.Language, cell(f.Place.Project), cell(f.Place.Container), f.Test, f.Generated, len(f.Broken) > 0)
	for _, imp := range f.Imports {
		fmt.Fprintf(b, "%s\timport\t%s\t%s\n", path, at(imp.Span.Start), cell(imp.Module))
	}
	for _, d := range f.Decls {
		fmt.Fprintf(b, "%s\tdecl\t%s\t%s\t%s\t%s-%s\towner=%s\tflags=%d\t%s\n", path, at(d.NameSpan.Start), d.Kind, cell(string(d.ID)),
			at(d.Span.Start), at(d.Span.End), cell(string(d.Owner)), d.Flags, cell(d.Signature))
	}
	for i := range f.Sites {
		s := &f.Sites[i]
		fmt.Fprintf(b, "%s\tsite\t%s\t%s\t%s\t%s", path, at(s.Start), cell(s.Name), s.Use(), [...]string{"pending", "resolved", "undecided", ""}[s.State&3])
		if s.Exact {
			b.WriteString(",exact")
		}
		for _, t := range s.Targets {
			b.WriteString("\t" + cell(string(t.ID)))
			if t.Path != "" {
				b.WriteString(" @" + cell(t.Path))
			}
		}
		b.WriteByte('\n')
	}
	for _, d := range f.Foreign {
		fmt.Fprintf(b, "%s\tforeign\t%s\t%s\towner=%s\tflags=%d\t%s\n", path, d.Kind, cell(string(d.ID)), cell(string(d.Owner)), d.Flags, cell(d.Shape))
	}
}
