package fact

import (
	"strconv"
	"strings"
)

// ID names a symbol, with no version and no position:
//
//	id        = language " " container " " name-path [ "~" number ]
//	name-path = segment { ( "." | "::" ) segment }
//	segment   = identifier | quoted | "<" text ">"
//
// The container has "%20" for a space and "%25" for a percent sign. A quoted
// segment is a Go string literal: a test's title, or a name that is no
// identifier. An angled one stands for something unnamed, or is "<Type as Trait>".
type ID string

var containerEscapes = strings.NewReplacer("%", "%25", " ", "%20")

// NewID joins the parts of an ID.
func NewID(language, container, namePath string) ID {
	if strings.ContainsAny(container, "% ") {
		container = containerEscapes.Replace(container)
	}
	return ID(language + " " + container + " " + namePath)
}

// Nth returns the ID of the nth declaration, from 1, among those that nothing
// else tells apart.
func (id ID) Nth(n int) ID {
	if n <= 1 {
		return id
	}
	return id + ID("~"+strconv.Itoa(n))
}

// Split returns the parts of the ID. The container is as written in it.
func (id ID) Split() (language, container, namePath string) {
	language, rest, _ := strings.Cut(string(id), " ")
	container, namePath, _ = strings.Cut(rest, " ")
	return language, container, namePath
}

// Language returns the first part of the ID.
func (id ID) Language() string {
	language, _, _ := strings.Cut(string(id), " ")
	return language
}

// Segments returns the name path as people say it: unquoted, without "~n",
// and with "<Type as Trait>" reduced to the type.
func (id ID) Segments() []string {
	_, _, namePath := id.Split()
	segments := SplitNamePath(namePath)
	for i, s := range segments {
		segments[i] = PlainSegment(s)
	}
	return segments
}

// Name returns the symbol's own name.
func (id ID) Name() string {
	segments := id.Segments()
	return segments[len(segments)-1]
}

// Display returns the name that answers show: "Store.Get", "Searcher::new", or
// a test's title.
func (id ID) Display() string {
	_, _, namePath := id.Split()
	if !strings.ContainsAny(namePath, `"<~`) {
		return namePath
	}
	segments := SplitNamePath(namePath)
	separator := "."
	if len(segments) > 1 && strings.HasPrefix(namePath[len(segments[0]):], "::") {
		separator = "::"
	}
	var shown []string
	for _, s := range segments {
		if strings.HasPrefix(s, `"`) {
			shown = shown[:0] // the suites around a test are long, and its line tells it apart
		}
		shown = append(shown, PlainSegment(s))
	}
	return strings.Join(shown, separator)
}

// SplitNamePath cuts a name path at the separators outside quotes and
// brackets. It returns at least one segment.
func SplitNamePath(namePath string) []string {
	var segments []string
	start, depth := 0, 0
	for i := 0; i < len(namePath); i++ {
		switch c := namePath[i]; {
		case c == '"':
			if quoted, err := strconv.QuotedPrefix(namePath[i:]); err == nil {
				i += len(quoted) - 1
			}
		case c == '<' || c == '(' || c == '[':
			depth++
		case c == ')' || c == ']' || c == '>' && (i == 0 || namePath[i-1] != '-'):
			depth = max(depth-1, 0)
		case depth > 0:
		case c == '.':
			segments, start = append(segments, namePath[start:i]), i+1
		case strings.HasPrefix(namePath[i:], "::"):
			segments, start = append(segments, namePath[start:i]), i+2
			i++
		}
	}
	return append(segments, namePath[start:])
}

// PlainSegment returns one segment of a name path as people say it.
func PlainSegment(s string) string {
	if i := strings.LastIndexByte(s, '~'); i > 0 {
		if _, err := strconv.Atoi(s[i+1:]); err == nil {
			s = s[:i]
		}
	}
	if strings.HasPrefix(s, `"`) {
		if text, err := strconv.Unquote(s); err == nil {
			return text
		}
	}
	if typ, _, ok := strings.Cut(s, " as "); ok && strings.HasPrefix(typ, "<") {
		return typ[1:]
	}
	return s
}
