// Package token cuts Rust source into tokens and pairs their brackets.
//
// Much of Rust has no grammar until macros are expanded: the arguments of a
// macro and of an attribute are only balanced tokens. Tokens are also many times
// cheaper than a tree, and enough to find a file's modules and conditions.
package token

import (
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lexical"
)

// Kind is the sort of a token.
type Kind uint8

// The kinds of tokens.
const (
	None Kind = iota // outside the stream
	Word             // an identifier or a keyword
	Lifetime
	String
	Literal // a number or a character
	Punct   // one character, or one of :: -> => .. ==
	Open
	Close
)

type token struct {
	start, end int32
	// partner is the index of a bracket's other half. An unclosed bracket ends
	// with the stream.
	partner int32
	kind    Kind
}

// Stream is the tokens of a text. Its methods take the index of a token, and
// accept one that is out of range.
type Stream struct {
	Source   string
	Comments fact.Spans
	// Unfinished is set when the text ends in a string or inside brackets. A stray
	// quote anywhere before may then have turned code into strings.
	Unfinished bool
	tokens     []token
}

// Scan reads any text, whether or not it is valid Rust.
func Scan(source string) *Stream {
	s := &Stream{Source: source, tokens: make([]token, 0, len(source)/6)}
	var open []int32
	at := 0
	if strings.HasPrefix(source, "#!") && !strings.HasPrefix(strings.TrimSpace(source[2:]), "[") {
		at = lineEnd(source, 0)
		s.Comments = append(s.Comments, fact.NewSpan(0, at))
	}
	for at < len(source) {
		if source[at] <= ' ' {
			at++
			continue
		}
		if end := commentEnd(source, at); end > at {
			s.Comments, at = append(s.Comments, fact.NewSpan(at, end)), end
			continue
		}
		kind, end := next(source, at)
		t := token{start: int32(at), end: int32(end), kind: kind}
		switch here := int32(len(s.tokens)); kind {
		case Open:
			open = append(open, here)
		case Close:
			depth := s.opener(open, source[at])
			if depth < 0 {
				t.kind = Punct
				break
			}
			for _, unclosed := range open[depth:] {
				s.tokens[unclosed].partner = here
			}
			t.partner, open = open[depth], open[:depth]
		}
		s.tokens, at = append(s.tokens, t), end
	}
	for _, unclosed := range open {
		s.tokens[unclosed].partner = int32(len(s.tokens))
	}
	s.Unfinished = len(open) > 0 || s.Kind(s.Len()-1) == String
	return s
}

// opener returns the depth of the bracket that closer closes, or -1. A brace also
// closes a few parentheses that a half-typed call left open.
func (s *Stream) opener(open []int32, closer byte) int {
	const mostUnclosed = 8
	want := "([{"[strings.IndexByte(")]}", closer)]
	for depth := len(open) - 1; depth >= max(0, len(open)-mostUnclosed); depth-- {
		switch s.Source[s.tokens[open[depth]].start] {
		case want:
			return depth
		case '{':
			return -1
		}
	}
	return -1
}

func lineEnd(source string, at int) int {
	n := strings.IndexByte(source[at:], '\n')
	if n < 0 {
		return len(source)
	}
	return at + len(strings.TrimSuffix(source[at:at+n], "\r"))
}

// commentEnd returns the end of the comment at an offset, or that offset.
func commentEnd(source string, at int) int {
	if strings.HasPrefix(source[at:], "//") {
		return lineEnd(source, at)
	}
	for depth := 0; at < len(source); {
		switch {
		case strings.HasPrefix(source[at:], "/*"):
			depth, at = depth+1, at+2
		case depth == 0:
			return at
		case strings.HasPrefix(source[at:], "*/"):
			if depth, at = depth-1, at+2; depth == 0 {
				return at
			}
		default:
			at++
		}
	}
	return at
}

func wordEnd(source string, at int) int {
	for at < len(source) && lexical.IsWordByte(source[at]) {
		at++
	}
	return at
}

func next(source string, at int) (kind Kind, end int) {
	switch c := source[at]; {
	case c == '"':
		return String, quotedEnd(source, at)
	case c == '\'':
		if end = wordEnd(source, at+1); end > at+1 && !strings.HasPrefix(source[end:], "'") {
			return Lifetime, end
		}
		return Literal, quotedEnd(source[:lineEnd(source, at)], at)
	case '0' <= c && c <= '9':
		return Literal, wordEnd(source, at)
	case lexical.IsWordByte(c):
		return word(source, at)
	case c == '(' || c == '[' || c == '{':
		return Open, at + 1
	case c == ')' || c == ']' || c == '}':
		return Close, at + 1
	}
	switch source[at:min(at+2, len(source))] {
	case "::", "->", "=>", "..", "==":
		return Punct, at + 2
	}
	return Punct, at + 1
}

// word reads an identifier, or the literal whose prefix looks like one.
func word(source string, at int) (Kind, int) {
	end := wordEnd(source, at)
	rest := source[end:]
	switch prefix := source[at:end]; prefix {
	case "b", "c":
		if strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'") && prefix == "b" {
			return next(source, end)
		}
	case "r", "br", "cr":
		body := strings.TrimLeft(rest, "#")
		hashes := rest[:len(rest)-len(body)]
		if strings.HasPrefix(body, `"`) {
			_, after, _ := strings.Cut(body[1:], `"`+hashes)
			return String, len(source) - len(after)
		}
		if prefix == "r" && hashes == "#" {
			return Word, wordEnd(source, end+1)
		}
	}
	return Word, end
}

func quotedEnd(source string, at int) int {
	for i := at + 1; i < len(source); i++ {
		switch source[i] {
		case '\\':
			i++
		case source[at]:
			return i + 1
		}
	}
	return len(source)
}
