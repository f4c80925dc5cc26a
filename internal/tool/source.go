package tool

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/query"
)

// largestSource is the size in bytes of the largest file that source returns.
const largestSource = 4 << 20

// Source is the answer of source: a file cut into pieces, so that a reader needs no offsets.
type Source struct {
	Path string `json:"path"`
	// Language is empty for a file that is no source.
	Language string `json:"language"`
	// Lines hold the whole text, without line endings.
	Lines [][]Piece `json:"lines"`
	// Symbols are those that the pieces declare or mean.
	Symbols []Symbol `json:"symbols"`
}

// Piece is a stretch of one line.
type Piece struct {
	Text string `json:"text"`
	// Class is comment, string, declaration, use or undecided, and empty for all else.
	Class string `json:"class,omitempty"`
	// Symbol is an index into Symbols. A use that is not resolved yet, or means several, has a
	// Column in its place, by which any query can be asked about it.
	Symbol *int `json:"symbol,omitempty"`
	Column int  `json:"column,omitempty"`
}

// Text returns the file's text.
func (s *Source) Text() string {
	var b strings.Builder
	for _, line := range s.Lines {
		for _, piece := range line {
			b.WriteString(piece.Text)
		}
		b.WriteByte('\n')
	}
	return b.String()
}

// sourceOp waits for no compiler.
var sourceOp = &Op{
	Name: "source", Summary: "A file's text, with what is known of the names in it", Query: true, Hidden: true,
	Params: []Param{{Name: "path", Type: String, Help: "a file", Positional: true, Required: true}},
	Run: func(ctx context.Context, c *Call) (Result, error) {
		return ask(ctx, c, func(g *query.Graph) (Result, error) {
			f, err := c.textFile(g, c.Args.String("path"))
			switch {
			case err != nil:
				return nil, err
			case f.Skipped != "":
				return nil, &Error{Code: CodeRefused, Message: f.Path + ": " + f.Skipped}
			case len(f.Source) > largestSource || f.Language == "" && strings.Contains(f.Source, "\x00"):
				return nil, &Error{Code: CodeRefused, Message: fmt.Sprintf("%s is no text of up to %d MiB; open it in an editor", f.Path, largestSource>>20)}
			}
			s := &Source{Path: f.Path, Language: f.Language, Lines: [][]Piece{}, Symbols: []Symbol{}}
			s.cut(f, s.namesIn(g, f))
			return s, nil
		})
	},
}

// namePiece is a name with its place in the file.
type namePiece struct {
	fact.Span
	Piece
}

// namesIn returns a file's names in order, and lists their symbols. Of a use and a declaration
// at one place, such as an embedded field, the use comes first.
func (s *Source) namesIn(g *query.Graph, f *fact.File) []namePiece {
	numbers := map[fact.ID]*int{}
	number := func(id fact.ID, find func() lang.Symbol) *int {
		if numbers[id] == nil {
			numbers[id], s.Symbols = new(len(s.Symbols)), append(s.Symbols, detailOf(find()))
		}
		return numbers[id]
	}
	var names []namePiece
	for _, site := range f.Sites {
		piece := Piece{Class: "use"}
		switch {
		case site.State == fact.Undecided:
			piece.Class = "undecided"
		case site.State == fact.Resolved && len(site.Targets) == 0:
			continue
		case site.State == fact.Resolved && len(site.Targets) == 1:
			piece.Symbol = number(site.Targets[0].ID, func() lang.Symbol { return g.Target(site.Targets[0]) })
		}
		names = append(names, namePiece{site.Span, piece})
	}
	for i, d := range f.Decls {
		if d.Kind != fact.Impl {
			names = append(names, namePiece{d.NameSpan, Piece{Class: "declaration", Symbol: number(d.ID, func() lang.Symbol { return lang.DeclOf(f, i) })}})
		}
	}
	names = slices.DeleteFunc(names, func(n namePiece) bool { return n.Empty() })
	slices.SortStableFunc(names, func(a, b namePiece) int { return a.Start - b.Start })
	return names
}

// cut makes the lines. A name inside a string, as in a template, is still a name.
func (s *Source) cut(f *fact.File, names []namePiece) {
	for n := 1; n <= f.Lines().Count(); n++ {
		line, pieces := f.Lines().Span(n), []Piece{}
		for at, column := line.Start, 1; at < line.End; {
			for len(names) > 0 && names[0].Start < at {
				names = names[1:]
			}
			var piece Piece
			end := line.End
			if len(names) > 0 && names[0].Start == at {
				if piece, end = names[0].Piece, min(end, names[0].End); piece.Symbol == nil {
					piece.Column = column
				}
			} else {
				if len(names) > 0 {
					end = min(end, names[0].Start)
				}
				piece.Class, end = lexicalClass(f, at, end)
			}
			piece.Text = f.Source[at:end]
			pieces, at, column = append(pieces, piece), end, column+utf8.RuneCountInString(piece.Text)
		}
		s.Lines = append(s.Lines, pieces)
	}
}

// lexicalClass says whether an offset is in a comment, a string or neither, and how far, up to end, that holds.
func lexicalClass(f *fact.File, at, end int) (class string, until int) {
	for _, kind := range []struct {
		class string
		spans fact.Spans
	}{{"comment", f.Comments}, {"string", f.Strings}} {
		i := sort.Search(len(kind.spans), func(i int) bool { return kind.spans[i].End > at })
		switch {
		case i == len(kind.spans):
		case kind.spans[i].Start <= at:
			return kind.class, min(end, kind.spans[i].End)
		default:
			end = min(end, kind.spans[i].Start)
		}
	}
	return "", end
}
