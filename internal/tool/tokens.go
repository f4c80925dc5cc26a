package tool

import "unicode/utf8"

// Tokens estimates what a text costs a model, erring high. Tokenizers cut code
// into words, the humps of words, groups of up to three digits and short runs of
// punctuation, with a single space joined to what follows. A test holds it to the
// counts of real ones.
func Tokens(text string) int {
	type class uint8
	const (
		space class = iota
		other
		lower
		upper
		digit
	)
	// longest is the usual length of a token of each class.
	longest := [...]int{space: 16, other: 2, lower: 7, upper: 3, digit: 3}
	tokens, run, last := 0, 0, space
	// The present word's start, and the count there.
	wordStart, before := 0, 0
	endWord := func(i int) {
		// A long word in many pieces is a hash or encoded data, whose pieces no tokenizer knows.
		if length := i - wordStart; length >= 12 && (tokens-before)*10 > length*3 {
			tokens = max(tokens, before+length*4/5)
		}
	}
	for i, c := range text {
		now := other
		switch {
		case c >= 'a' && c <= 'z':
			now = lower
		case c >= 'A' && c <= 'Z':
			now = upper
		case c >= '0' && c <= '9':
			now = digit
		case c == ' ' || c == '\t':
			now = space
		}
		if now < lower && last >= lower {
			endWord(i)
		} else if now >= lower && last < lower {
			wordStart, before = i, tokens
		}
		switch {
		case c >= utf8.RuneSelf:
			tokens, run = tokens+utf8.RuneLen(c)-1, longest[other]
		case now == last && run < longest[now] && i > 0, now == lower && last == upper && run == 1:
			run++
		case last == space && run == 1 && now != digit && i > 0:
			run = 1 // the space was counted, and belongs to this token
		default:
			tokens, run = tokens+1, 1
		}
		last = now
	}
	if last >= lower {
		endWord(len(text))
	}
	return tokens
}
