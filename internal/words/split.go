// Package words turns identifiers and prose into the terms that search compares.
//
// The index stores these terms, and finds its old keys by deriving them again. So
// a change in what [Split] or [Term] returns needs a new index format. Stemming
// is for English; words of other languages are compared as they are written.
package words

import (
	"iter"
	"unicode"
	"unicode/utf8"
)

// longestWord keeps hashes and encoded data out of the index.
const longestWord = 24

type class uint8

const (
	separator class = iota
	lower
	upper
	digit
	// ideograph is a character of a script that puts no spaces between words.
	ideograph
)

func classAt(text string, i int) (class, int) {
	if i >= len(text) {
		return separator, 0
	}
	switch c := text[i]; {
	case 'a' <= c && c <= 'z':
		return lower, 1
	case 'A' <= c && c <= 'Z':
		return upper, 1
	case '0' <= c && c <= '9':
		return digit, 1
	case c < utf8.RuneSelf:
		return separator, 1
	}
	switch r, size := utf8.DecodeRuneInString(text[i:]); {
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
		return ideograph, size
	case unicode.IsUpper(r):
		return upper, size
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return lower, size
	default:
		return separator, size
	}
}

// run returns the end of the characters of one class that start at i, and how many they are.
func run(text string, i int, of class) (end, n int) {
	for c, size := classAt(text, i); c == of; c, size = classAt(text, i) {
		i, n = i+size, n+1
	}
	return i, n
}

// Split yields the words of a text with their offsets, as they are written. It
// cuts identifiers at underscores and humps: "parseHTTPHeader" has three words.
// Digits stay with the letters before them, as in "utf8".
func Split(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start := 0; start < len(text); {
			c, size := classAt(text, start)
			end := start + size
			switch {
			case text[start] == '\\' && end < len(text) && (text[end] == 'n' || text[end] == 't' || text[end] == 'r'):
				end++ // an escape, whose letter does not belong to the next word
			case c == lower || c == upper || c == digit:
				end = wordEnd(text, start)
			}
			if c != separator && end-start <= longestWord && !yield(start, text[start:end]) {
				return
			}
			start = end
		}
	}
}

func wordEnd(text string, start int) int {
	capitalsEnd, capitals := run(text, start, upper)
	end, small := run(text, capitalsEnd, lower)
	// The last capital starts the next word, except in "URLs" and "IPv4".
	if capitals > 2 && small > 1 {
		_, size := utf8.DecodeLastRuneInString(text[:capitalsEnd])
		return capitalsEnd - size
	}
	if capitals == 2 && small > 1 && text[start] != 'O' && text[start] != 'E' {
		_, size := utf8.DecodeRuneInString(text[start:])
		return start + size // a marker, as in "IUser" and "TKey", unlike "OAuth" and "ETag"
	}
	end, _ = run(text, end, digit)
	return end
}
