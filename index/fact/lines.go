package fact

import (
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Unit is what a column counts.
type Unit uint8

// The units of columns.
const (
	Characters Unit = iota
	Bytes
	UTF16
)

// BOM is the byte order mark of UTF-8. It is removed before a text becomes a
// [File.Source].
const BOM = "\xef\xbb\xbf"

// Lines converts between byte offsets and lines and columns. It is the only
// place where positions change encoding. A line ends at "\n"; a byte that is not
// UTF-8 counts as one character.
type Lines struct {
	source string
	starts []int32
}

// NewLines returns the converter for a text.
func NewLines(source string) *Lines {
	starts := make([]int32, 1, strings.Count(source, "\n")+1)
	for at := 0; ; {
		i := strings.IndexByte(source[at:], '\n')
		if i < 0 {
			return &Lines{source, starts}
		}
		at += i + 1
		starts = append(starts, int32(at))
	}
}

// Count returns the number of lines. A final newline does not start another.
func (l *Lines) Count() int {
	if int(l.starts[len(l.starts)-1]) == len(l.source) {
		return len(l.starts) - 1
	}
	return len(l.starts)
}

// Line returns the line, from 1, that holds the offset.
func (l *Lines) Line(offset int) int {
	return sort.Search(len(l.starts), func(i int) bool { return int(l.starts[i]) > offset })
}

// Span returns a line, counted from 1, without its ending. It is empty for a
// line that does not exist.
func (l *Lines) Span(line int) Span {
	if line < 1 || line > len(l.starts) {
		return NewSpan(len(l.source), len(l.source))
	}
	start, end := int(l.starts[line-1]), len(l.source)
	if line < len(l.starts) {
		end = int(l.starts[line]) - 1
	}
	if end > start && l.source[end-1] == '\r' {
		end--
	}
	return NewSpan(start, end)
}

// Text returns the text of a line, counted from 1, without its ending.
func (l *Lines) Text(line int) string {
	s := l.Span(line)
	return l.source[s.Start:s.End]
}

// Position returns the line and column of an offset, both from 1.
func (l *Lines) Position(offset int, unit Unit) (line, column int) {
	line = l.Line(offset)
	before := l.source[l.starts[line-1]:min(offset, len(l.source))]
	switch unit {
	case Bytes:
		column = len(before)
	case Characters:
		column = utf8.RuneCountInString(before)
	case UTF16:
		for _, r := range before {
			column += utf16.RuneLen(r)
		}
	}
	return line, column + 1
}

// Offset returns the offset of a line and column, both from 1, and whether the
// text has that position. The end of a line is a position.
func (l *Lines) Offset(line, column int, unit Unit) (int, bool) {
	if line < 1 || line > len(l.starts) || column < 1 {
		return 0, false
	}
	s := l.Span(line)
	at, left := s.Start, column-1
	if unit == Bytes {
		return min(at+left, s.End), left <= s.End-at
	}
	for left > 0 && at < s.End {
		r, size := utf8.DecodeRuneInString(l.source[at:s.End])
		at += size
		left--
		if unit == UTF16 && r > 0xFFFF {
			left--
		}
	}
	return at, left == 0
}
