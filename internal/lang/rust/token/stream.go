package token

import (
	"iter"
	"sort"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lexical"
)

// Range is a half-open range of tokens.
type Range struct{ From, To int }

// Len returns the number of tokens.
func (s *Stream) Len() int { return len(s.tokens) }

// All returns the range of all tokens.
func (s *Stream) All() Range { return Range{0, len(s.tokens)} }

// Kind returns a token's kind.
func (s *Stream) Kind(i int) Kind {
	if i < 0 || i >= len(s.tokens) {
		return None
	}
	return s.tokens[i].kind
}

// Span returns where a token is.
func (s *Stream) Span(i int) fact.Span {
	switch {
	case i < 0:
		return fact.Span{}
	case i >= len(s.tokens):
		return fact.NewSpan(len(s.Source), len(s.Source))
	}
	return fact.NewSpan(int(s.tokens[i].start), int(s.tokens[i].end))
}

// Extent returns where a range is.
func (s *Stream) Extent(r Range) fact.Span {
	start := s.Span(r.From).Start
	return fact.NewSpan(start, max(start, s.Span(r.To-1).End))
}

// Text returns a token as written.
func (s *Stream) Text(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return s.Source[s.tokens[i].start:s.tokens[i].end]
}

// Name returns an identifier without the prefix of a raw one.
func (s *Stream) Name(i int) string { return strings.TrimPrefix(s.Text(i), "r#") }

// Unquoted returns what is between a string's quotes, with escapes left as written.
func (s *Stream) Unquoted(i int) string {
	text := s.Text(i)
	first, last := strings.IndexByte(text, '"'), strings.LastIndexByte(text, '"')
	if first >= last {
		return ""
	}
	return text[first+1 : last]
}

// At returns the first token that ends after an offset.
func (s *Stream) At(offset int) int {
	return sort.Search(len(s.tokens), func(i int) bool { return int(s.tokens[i].end) > offset })
}

// Within returns the tokens of a span.
func (s *Stream) Within(span fact.Span) Range { return Range{s.At(span.Start), s.At(span.End)} }

// Partner returns the other half of a bracket.
func (s *Stream) Partner(i int) int { return int(s.tokens[i].partner) }

// Inside returns the tokens between an opening bracket and its partner, and none
// for another token.
func (s *Stream) Inside(i int) Range {
	if s.Kind(i) != Open {
		return Range{i + 1, i + 1}
	}
	return Range{i + 1, s.Partner(i)}
}

// Skip returns the token after i, passing over a group as a whole.
func (s *Stream) Skip(i int) int {
	if s.Kind(i) == Open {
		return min(s.Partner(i)+1, len(s.tokens))
	}
	return i + 1
}

// Level yields the tokens of a range that are in none of its groups; a group's
// opening bracket stands for it.
func (s *Stream) Level(r Range) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := r.From; i < r.To && yield(i); {
			i = s.Skip(i)
		}
	}
}

// Find returns the first token of a range's level that is one of the texts, or r.To.
func (s *Stream) Find(r Range, texts ...string) int {
	for i := range s.Level(r) {
		for _, text := range texts {
			if s.Text(i) == text {
				return i
			}
		}
	}
	return r.To
}

// Split cuts a range at the commas of its level, and leaves out empty parts.
func (s *Stream) Split(r Range) []Range {
	var parts []Range
	for r.From < r.To {
		comma := s.Find(r, ",")
		if comma > r.From {
			parts = append(parts, Range{r.From, comma})
		}
		r.From = comma + 1
	}
	return parts
}

// SkipAngles returns the token after the angle brackets that open at i, or i
// if none do or they are not closed.
func (s *Stream) SkipAngles(i int) int {
	for at, depth := i, 0; s.Text(i) == "<"; at = s.Skip(at) {
		switch text := s.Text(at); {
		case text == "<":
			depth++
		case text == ">":
			if depth--; depth == 0 {
				return at + 1
			}
		case text == ";" || text == "" || s.Kind(at) == Close:
			return i
		}
	}
	return i
}

// Attribute returns the content of the attribute that starts at i, whether it is
// an inner one, and whether there is one.
func (s *Stream) Attribute(i int) (content Range, inner, ok bool) {
	if s.Kind(i) != Punct || s.Text(i) != "#" {
		return Range{}, false, false
	}
	if inner = s.Text(i+1) == "!"; inner {
		i++
	}
	return s.Inside(i + 1), inner, s.Text(i+1) == "["
}

// AttributesBefore returns the contents of the outer attributes that precede
// token i, in order, and the token at which they start.
func (s *Stream) AttributesBefore(i int) (contents []Range, first int) {
	for s.Kind(i-1) == Close && s.Text(i-1) == "]" && s.Text(s.Partner(i-1)-1) == "#" {
		open := s.Partner(i - 1)
		contents, i = append([]Range{s.Inside(open)}, contents...), open-1
	}
	return contents, i
}

// ItemStart returns the first token of the visibility before the keyword at i, or i.
func (s *Stream) ItemStart(i int) int {
	switch {
	case s.Text(i-1) == "pub":
		return i - 1
	case s.Kind(i-1) == Close && s.Text(s.Partner(i-1)-1) == "pub":
		return s.Partner(i-1) - 1
	}
	return i
}

// IsName reports whether a token is an identifier and no keyword.
func (s *Stream) IsName(i int) bool { return s.Kind(i) == Word && !keywords[s.Text(i)] }

// IsMacroCall reports whether a token is the name in "name!(…)", with any brackets.
func (s *Stream) IsMacroCall(i int) bool {
	return s.Text(i+1) == "!" && s.Kind(i+2) == Open && s.IsName(i)
}

// Join returns a range on one line, without comments, spaced as it was written.
func (s *Stream) Join(r Range) string {
	var b strings.Builder
	for i := r.From; i < r.To; i++ {
		text, previous := s.Text(i), s.Text(i-1)
		if text == "," && (i+1 == r.To || s.Kind(i+1) == Close || s.Text(i+1) == ">") && s.Span(i).End < s.Span(i+1).Start {
			continue
		}
		if i > r.From && s.Span(i-1).End < s.Span(i).Start && previous != "(" && previous != "<" && text != ")" && text != ">" {
			b.WriteByte(' ')
		}
		if s.Kind(i) == String {
			text = strings.Join(strings.Fields(text), " ")
		}
		b.WriteString(text)
	}
	return b.String()
}

// Words that only some editions reserve (try, gen) are left out: they name things in the others.
var keywords = lexical.SetOf(`_ as async await break const continue crate dyn else enum extern false fn for if impl in let
	loop match mod move mut pub ref return self Self static struct super trait true type unsafe use where while`)
