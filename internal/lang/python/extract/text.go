package extract

import (
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// docstring returns the span of a body's docstring, if it has one.
func (x *extractor) docstring(body syntax.Node) fact.Span {
	statement := body.FirstOperand()
	text := statement.FirstOperand()
	if statement.Kind() != "expression_statement" || text.Kind() != "string" || text.Span() != statement.Span() || text.Child("interpolation").Valid() {
		return fact.Span{}
	}
	x.prose[text.Start()] = true
	return text.Span()
}

// commentAbove returns the lines of comment directly above a statement that starts its line.
func (x *extractor) commentAbove(n syntax.Node) (doc fact.Span) {
	lines := x.f.Lines()
	line := lines.Line(n.Start())
	indent := x.f.Source[lines.Span(line).Start:n.Start()]
	for line--; strings.TrimSpace(indent) == "" && strings.HasPrefix(lines.Text(line), indent+"#") && !strings.HasPrefix(lines.Text(line), "#!"); line-- {
		doc = fact.NewSpan(lines.Span(line).Start+len(indent), max(doc.End, lines.Span(line).End))
	}
	return doc
}

// codeEnd returns where a node ends, without the comments that trail its last block.
func codeEnd(n syntax.Node) int {
	var last syntax.Node
	for child := range n.Children() {
		if child.Kind() != "comment" && !child.Span().Empty() {
			last = child
		}
	}
	if !last.Valid() || n.Kind() == "string" {
		return n.End()
	}
	return codeEnd(last)
}

// signature returns a node's text up to an offset, on one line and without comments.
func signature(n syntax.Node, end int) string {
	var b strings.Builder
	text, from := n.Text(), 0
	end = max(min(end, n.End()), n.Start())
	for inner := range n.Descendants() {
		if inner.Start() >= end {
			break
		}
		if inner.Kind() == "comment" {
			b.WriteString(text[from : inner.Start()-n.Start()])
			from = min(inner.End(), end) - n.Start()
		}
	}
	line := strings.Join(strings.Fields(b.String()+text[from:end-n.Start()]), " ")
	for _, tidy := range [][2]string{{"( ", "("}, {", )", ")"}, {" )", ")"}, {"[ ", "["}, {" ]", "]"}} {
		line = strings.ReplaceAll(line, tidy[0], tidy[1])
	}
	return line
}

// surveyor notes the comments, the strings and what did not parse, and gathers the surface.
type surveyor struct {
	*extractor
	surface strings.Builder
}

// survey hashes as the surface all code but the sealed bodies: pyright infers
// what other functions return, and the types of attributes, from theirs.
func (x *extractor) survey(root syntax.Node) {
	s := &surveyor{extractor: x}
	s.node(root, true)
	if x.f.Surface = fact.Hash(s.surface.String()); len(x.f.Broken) > 0 {
		x.f.Surface = fact.Hash(x.f.Source)
	}
}

func (s *surveyor) node(n syntax.Node, visible bool) {
	f, kind := s.f, n.Kind()
	if n.IsError() || n.IsMissing() {
		s.broken(n)
	}
	note := func(text string) {
		if visible {
			s.surface.WriteString(text)
			s.surface.WriteByte(' ')
		}
	}
	switch {
	case kind == "comment":
		if f.Comments = append(f.Comments, n.Span()); strings.Contains(n.Text(), "type:") {
			note(n.Text())
		}
	case kind == "string" && s.prose[n.Start()]:
		f.Comments = append(f.Comments, n.Span())
	case kind == "string":
		note(n.Text())
		from := n.Start()
		for part := range n.NamedChildren() {
			if part.Kind() == "interpolation" || part.IsError() {
				if from < part.Start() {
					f.Strings = append(f.Strings, fact.NewSpan(from, part.Start()))
				}
				s.node(part, false)
				from = part.End()
			}
		}
		f.Strings = append(f.Strings, fact.NewSpan(from, n.End()))
	case !n.FirstChild().Valid():
		note(n.Text())
	default:
		shown := visible && (kind != "block" || !s.sealed[n.Start()])
		for child := range n.Children() {
			s.node(child, shown)
		}
		if kind == "block" || kind == "expression_statement" {
			note(";") // where it ends is told by white space alone
		}
	}
}

func (s *surveyor) broken(n syntax.Node) {
	f, span := s.f, n.Span()
	if n.IsMissing() {
		span = f.Lines().Span(f.Lines().Line(span.Start))
	}
	if last := len(f.Broken) - 1; last >= 0 && span.Start <= f.Broken[last].End {
		f.Broken[last].End = max(f.Broken[last].End, span.End)
	} else {
		f.Broken = append(f.Broken, span)
	}
}
