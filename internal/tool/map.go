package tool

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
)

var mapOp = &Op{
	Name: "map", Summary: "The repository, a folder or a file in outline", Query: true, Budget: 4000,
	Examples: []string{"map", "map store", "map store/store.go"},
	Params:   []Param{{Name: "path", Type: String, Help: "a folder, file or sub-project", Positional: true}},
	Run: func(ctx context.Context, c *Call) (Result, error) {
		return ask(ctx, c, func(g *query.Graph) (Result, error) {
			at, err := c.mapped(g)
			if err != nil {
				return nil, err
			}
			doubtSkipped(g, at)
			if f := g.File(at); f != nil {
				return mapFile(c, g, f)
			}
			if c.Engine != nil && c.Engine.Tree.Has(at) {
				return nil, Usagef("%s is in no indexed language, so it has no outline; read it with `show %s:1-100`", at, at)
			}
			return mapFolder(c, g, at)
		})
	},
}

// mapViews are named as their operations, but for the outline and the cycles.
var mapViews = []string{"outline", "routes", "services", "deps", "cycles", "review"}

var mapTool = &MCPTool{
	Name:        "map",
	Description: "Outline of the repository, a folder or a file (signatures only). view routes: HTTP; services: who talks to whom; deps: imports; review: architecture.",
	Params:      []Param{{Name: "path", Type: String}, {Name: "view", Type: String, Choices: mapViews}, mcpCursor},
	route: func(args Args) (string, error) {
		view := args.String("view")
		delete(args, "view")
		switch {
		case view == "" || view == "outline":
			return "map", nil
		case (view == "routes" || view == "services") && args["path"] != nil:
			args["in"] = args["path"]
			delete(args, "path")
		case view == "cycles":
			args["cycles"] = true
			return "deps", nil
		case !slices.Contains(mapViews, view):
			return "", Usagef("view must be one of %s, not %q", strings.Join(mapViews, ", "), view)
		}
		return view, nil
	},
}

// mapped returns the narrower of the call's path and its scope.
func (c *Call) mapped(g *query.Graph) (string, error) {
	in, err := c.scope(g)
	if err != nil {
		return "", err
	}
	at, err := c.place(g, c.Args.String("path"))
	switch {
	case err != nil || pathname.Within(at, in):
		return at, err
	case pathname.Within(in, at):
		return in, nil
	}
	return "", Usagef("%s is not under %s; leave out --in", at, in)
}

// FileMap is the answer of map for a file.
type FileMap struct {
	Path    string   `json:"path"`
	Imports []string `json:"imports"`
	Symbols []Symbol `json:"symbols"`
	Envelope
}

func mapFile(c *Call, g *query.Graph, f *fact.File) (Result, error) {
	result := &FileMap{Path: f.Path, Imports: []string{}, Symbols: []Symbol{}}
	for _, i := range f.Imports {
		if !slices.Contains(result.Imports, i.Module) {
			result.Imports = append(result.Imports, i.Module)
		}
	}
	if len(f.Broken) > 0 {
		g.Doubt(fact.Gap{Path: f.Path, Reason: "has a syntax error, so declarations may be missed; fix it and ask again"})
	}
	var rows []lang.Symbol
	depths := make([]int, len(f.Decls))
	var indents []int
	for i := range f.Decls {
		d := &f.Decls[i]
		if d.Parent != fact.TopLevel {
			depths[i] = depths[d.Parent] + 1
		}
		if !d.Is(fact.Local|fact.Closure) || d.Kind == fact.Test {
			rows, indents = append(rows, lang.DeclOf(f, i)), append(indents, depths[i])
		}
	}
	result.Envelope = envelopeOf(g, len(rows))
	head := fmt.Sprintf("%s: %s, %s, %s\n%s", f.Path, phrase.Count(f.Lines().Count(), "line"), phrase.Count(len(rows), "declaration"), result.verdict(), result.gapLines())
	markOf := func(i int) mark {
		return mark{key: fmt.Sprintf("%06x", i), anchor: string(rows[i].ID) + rows[i].Signature}
	}
	p, err := paginate(c, len(rows), markOf, func(p page) string {
		var b strings.Builder
		if b.WriteString(head); p.from == 0 && len(result.Imports) > 0 {
			fmt.Fprintf(&b, "imports %s\n", phrase.FirstOf(result.Imports, 20))
		}
		for i := p.from; i < p.to; i++ {
			fmt.Fprintf(&b, "%s%s\n", strings.Repeat(" ", indents[i]), outlineLine(detailOf(rows[i])))
		}
		return b.String() + p.more(phrase.Count(len(rows)-p.to, "more declaration"))
	})
	result.setPage(p)
	for _, sym := range rows[p.from:p.to] {
		result.Symbols = append(result.Symbols, detailOf(sym))
	}
	return result, err
}

func outlineLine(s Symbol) string {
	const longest = 240
	text := s.Signature
	if text == "" {
		text = string(s.Kind) + " " + s.Name
	}
	if s.EndLine > s.Line {
		return fmt.Sprintf("%d-%d %s", s.Line, s.EndLine, clip(text, longest))
	}
	return fmt.Sprintf("%d %s", s.Line, clip(text, longest))
}
