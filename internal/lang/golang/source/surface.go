package source

import (
	"slices"
	"sort"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
)

// surface hashes what other files can see: all but comments, layout, function
// bodies, and the imports that only those use.
func (x *extractor) surface(header Header) string {
	hidden := slices.Concat(x.bodies, x.f.Comments)
	slices.SortFunc(hidden, byStart)
	texts := []string{header.Constraint.String(), squeeze(x.f.Source, fact.NewSpan(0, len(x.f.Source)), hidden)}
	for _, i := range x.imports.all {
		if i.onSurface || !i.inBody {
			texts = append(texts, i.name, i.path)
		}
	}
	return fact.Hash(texts...)
}

// squeeze returns the text in span without the hidden parts, which are ordered
// by start. Each run of those and of white space becomes one space or, if it
// ends a line, one newline.
func squeeze(text string, span fact.Span, hidden []fact.Span) string {
	var b strings.Builder
	var gap byte
	for at := span.Start; at < span.End; at++ {
		for len(hidden) > 0 && hidden[0].End <= at {
			hidden = hidden[1:]
		}
		switch c := text[at]; {
		case len(hidden) > 0 && hidden[0].Start <= at:
			at = hidden[0].End - 1
			fallthrough
		case c == ' ' || c == '\t' || c == '\r':
			if gap == 0 {
				gap = ' '
			}
		case c == '\n':
			gap = '\n'
		default:
			if gap != 0 && b.Len() > 0 {
				b.WriteByte(gap)
			}
			gap = 0
			b.WriteByte(c)
		}
	}
	return b.String()
}

var lineJoints = strings.NewReplacer(",\n)", ")", ",\n]", "]", "(\n", "(", "[\n", "[", ",\n", ", ", "{\n", "{ ", "\n}", " }", "\n", "; ")

// oneLine returns a header without its comments and line breaks.
func (x *extractor) oneLine(span fact.Span) string {
	const longest = 600
	comments := x.f.Comments
	first := sort.Search(len(comments), func(i int) bool { return comments[i].End > span.Start })
	cut := span.End-span.Start > 4*longest
	if cut {
		span.End = span.Start + 4*longest
	}
	line := squeeze(x.f.Source, span, comments[first:])
	if strings.Contains(line, "\n") {
		line = lineJoints.Replace(line)
	}
	if cut || len(line) > longest {
		line = line[:min(len(line), longest)] + "…"
	}
	return strings.ToValidUTF8(line, "")
}
