package fact

import (
	"sort"
	"unicode/utf16"
	"unicode/utf8"
)

// Units converts between byte offsets and offsets in UTF-16 units from the start
// of a text. As for [Lines], a byte that is not UTF-8 is one character.
type Units struct {
	// marks are the ends of the characters that take several bytes.
	marks []unitMark
	size  int
}

type unitMark struct{ bytes, units int }

// NewUnits returns the converter for a text.
func NewUnits(source string) *Units {
	u := &Units{marks: []unitMark{{}}, size: len(source)}
	for at, units := 0, 0; at < len(source); {
		if source[at] < utf8.RuneSelf {
			at, units = at+1, units+1
			continue
		}
		r, size := utf8.DecodeRuneInString(source[at:])
		at, units = at+size, units+utf16.RuneLen(r)
		u.marks = append(u.marks, unitMark{at, units})
	}
	return u
}

// FromBytes returns the units before a byte offset.
func (u *Units) FromBytes(offset int) int {
	m := u.marks[sort.Search(len(u.marks)-1, func(i int) bool { return u.marks[i+1].bytes > offset })]
	return m.units + offset - m.bytes
}

// ToBytes returns the byte offset after so many units, or the text's end.
func (u *Units) ToBytes(units int) int {
	m := u.marks[sort.Search(len(u.marks)-1, func(i int) bool { return u.marks[i+1].units > units })]
	return min(m.bytes+units-m.units, u.size)
}
