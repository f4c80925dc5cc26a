package tool

// Tokens estimates what a text costs a model, erring high. Tokenizers cut code
// into words, the humps of words, groups of up to three digits and short runs of
// punctuation, with a single space joined to what follows.
func Tokens(text string) int {
	type class uint8
	const (
		space class = iota
		lower
		upper
		digit
		other
		wide
	)
	// longest is the usual length of a token of each class.
	longest := [...]int{space: 16, lower: 7, upper: 3, digit: 3, other: 2, wide: 2}
	tokens, run, last := 0, 0, space
	for i := range len(text) {
		c, now := text[i], other
		switch {
		case c >= 'a' && c <= 'z':
			now = lower
		case c >= 'A' && c <= 'Z':
			now = upper
		case c >= '0' && c <= '9':
			now = digit
		case c == ' ' || c == '\t':
			now = space
		case c >= 0x80:
			now = wide
		}
		switch {
		case now == last && run < longest[now] && i > 0, now == lower && last == upper && run == 1:
			run++
		case last == space && run == 1 && now != digit && i > 0:
			run = 1 // the space was counted, and belongs to this token
		default:
			tokens, run = tokens+1, 1
		}
		last = now
	}
	return tokens
}
