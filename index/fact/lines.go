package fact

import (
	"sort"
	"strings"
	"sync"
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

	// marks spare counting a long line from its start for each position in it.
	marksOnce sync.Once
	marks     []mark
}

// mark is a place between two characters, as its distance from the text's start in each [Unit].
type mark [3]int

// markEvery is about the number of bytes between two marks.
const markEvery = 256

func (m *mark) pass(text string) {
	r, size := utf8.DecodeRuneInString(text)
	m[Characters]++
	m[Bytes] += size
	m[UTF16] += utf16.RuneLen(r)
}

// markBefore returns the last mark that is no further than a distance from the text's start.
func (l *Lines) markBefore(distance int, unit Unit) mark {
	l.marksOnce.Do(func() {
		l.marks = []mark{{}}
		for m := (mark{}); m[Bytes] < len(l.source); {
			if m.pass(l.source[m[Bytes]:]); m[Bytes] >= len(l.marks)*markEvery {
				l.marks = append(l.marks, m)
			}
		}
	})
	return l.marks[sort.Search(len(l.marks), func(i int) bool { return l.marks[i][unit] > distance })-1]
}

// advance returns the place of an offset, counting on from an earlier one.
func (l *Lines) advance(m mark, offset int) mark {
	for m[Bytes] < offset {
		m.pass(l.source[m[Bytes]:offset])
	}
	return m
}

// distance returns how far an offset is from the text's start.
func (l *Lines) distance(offset int, unit Unit) int {
	return l.advance(l.markBefore(offset, Bytes), offset)[unit]
}

// NewLines returns the converter for a text.
func NewLines(source string) *Lines {
	starts := make([]int32, 1, strings.Count(source, "\n")+1)
	for at := 0; ; {
		i := strings.IndexByte(source[at:], '\n')
		if i < 0 {
			return &Lines{source: source, starts: starts}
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
	start, offset := int(l.starts[line-1]), min(offset, len(l.source))
	if offset-start > markEvery {
		return line, l.distance(offset, unit) - l.distance(start, unit) + 1
	}
	return line, l.advance(mark{Bytes: start}, offset)[unit] - mark{Bytes: start}[unit] + 1
}

// Offset returns the offset of a line and column, both from 1, and whether the
// text has that position. The end of a line is a position.
func (l *Lines) Offset(line, column int, unit Unit) (int, bool) {
	if line < 1 || line > len(l.starts) || column < 1 {
		return 0, false
	}
	s := l.Span(line)
	left := column - 1
	if unit == Bytes || left > s.End-s.Start {
		return s.Start + min(left, s.End-s.Start), left <= s.End-s.Start
	}
	at, goal := mark{Bytes: s.Start}, left
	if left > 2*markEvery {
		goal += l.distance(s.Start, unit)
		at = l.markBefore(goal, unit)
	}
	for at[unit] < goal && at[Bytes] < s.End {
		at.pass(l.source[at[Bytes]:s.End])
	}
	return min(at[Bytes], s.End), at[unit] == goal && at[Bytes] <= s.End
}
