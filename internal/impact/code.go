package impact

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/lexical"
)

// without returns the parts of a span that are in none of the holes.
func without(span fact.Span, holes fact.Spans) fact.Spans {
	slices.SortFunc(holes, func(a, b fact.Span) int { return a.Start - b.Start })
	var parts fact.Spans
	for _, hole := range holes {
		if end := min(hole.Start, span.End); end > span.Start {
			parts = append(parts, fact.NewSpan(span.Start, end))
		}
		span.Start = max(span.Start, hole.End)
	}
	if !span.Empty() {
		parts = append(parts, span)
	}
	return parts
}

// code returns some parts of a source without comments, and with a space only
// where it keeps two words apart. Strings stay as they are, and so does indentation that matters.
func code(f *fact.File, parts fact.Spans) string {
	directives, _ := all.Named(f.Language).(lang.Directives)
	_, indented := all.Named(f.Language).(lang.Indented)
	var out []byte
	brackets := 0
	for _, part := range parts {
		comments, literals := from(f.Comments, part.Start), from(f.Strings, part.Start)
		for at, apart := part.Start, true; at < part.End; {
			comments, literals = from(comments, at), from(literals, at)
			end := at + 1
			switch {
			case len(comments) > 0 && comments[0].Start <= at:
				if end = min(comments[0].End, part.End); directives == nil || !directives.IsDirective(f.Text(comments[0])) {
					at, apart = end, true
					continue
				}
			case len(literals) > 0 && literals[0].Start <= at:
				end = min(literals[0].End, part.End)
			case strings.IndexByte(" \t\r\n", f.Source[at]) >= 0:
				at, apart = end, true
				continue
			}
			if indented && apart && brackets == 0 {
				out = append(out, indentation(f, at)...)
			}
			if end == at+1 && strings.IndexByte("([{", f.Source[at]) >= 0 {
				brackets++
			} else if end == at+1 && strings.IndexByte(")]}", f.Source[at]) >= 0 {
				brackets = max(brackets-1, 0)
			}
			if apart && strings.IndexByte(")]}", f.Source[at]) >= 0 {
				out = bytes.TrimSuffix(out, []byte(",")) // it ends a list that is laid out on several lines
			}
			if apart && len(out) > 0 && lexical.IsScriptWordByte(out[len(out)-1]) && lexical.IsScriptWordByte(f.Source[at]) {
				out = append(out, ' ')
			}
			out, at, apart = append(out, f.Source[at:end]...), end, false
		}
	}
	return strings.TrimRight(string(out), ",;")
}

// indentation returns the blanks before an offset, after a line break, if it starts an indented line.
func indentation(f *fact.File, offset int) string {
	before := strings.TrimRight(f.Source[:offset], " \t")
	if len(before) == offset || !strings.HasSuffix(before, "\n") {
		return ""
	}
	return f.Source[len(before)-1 : offset]
}

// from drops the spans that end before an offset.
func from(spans fact.Spans, offset int) fact.Spans {
	if len(spans) == 0 || spans[0].End > offset {
		return spans
	}
	return spans[sort.Search(len(spans), func(i int) bool { return spans[i].End > offset }):]
}

// replaceWords replaces some words wherever they stand whole.
func replaceWords(text string, with map[string]string) string {
	var b strings.Builder
	for at := 0; at < len(text); {
		end := at + 1
		for lexical.IsScriptWordByte(text[at]) && end < len(text) && lexical.IsScriptWordByte(text[end]) {
			end++
		}
		if word, found := with[text[at:end]]; found {
			b.WriteString(word)
		} else {
			b.WriteString(text[at:end])
		}
		at = end
	}
	return b.String()
}

// callAt returns the code of a call from its name to the end of its arguments,
// or of the rest of the line if none follow there.
func callAt(f *fact.File, s *fact.Site) string {
	end := f.Lines().Span(f.Lines().Line(s.End)).End
	depth := 0
	for at := s.End; at < len(f.Source) && (at < end || depth > 0); at++ {
		c := f.Source[at]
		if c != '(' && c != ')' || f.Strings.Contain(at) || f.Comments.Contain(at) {
			continue
		}
		if c == '(' {
			depth++
		} else if depth--; depth <= 0 {
			end = at + 1
			break
		}
	}
	return code(f, fact.Spans{fact.NewSpan(s.Start, end)})
}
