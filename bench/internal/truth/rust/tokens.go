package rust

import (
	"regexp"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A token is a word, a literal, a lifetime, "::", "->" or one mark of punctuation.
type token struct {
	text        string
	start, line int
	// closer is, for an opening bracket, the index of the one that closes it.
	closer int
}

type tokens []token

var tokenPattern = regexp.MustCompile(`^(?s:[bc]?"(?:[^"\\]|\\.)*"|b?'(?:[^'\\]|\\.[^']*)'|(?:'|r#)?[\pL\pN_]+|::|->|.)`)
var rawStringPattern = regexp.MustCompile(`^[bc]?r(#*)"`)

func tokenize(text string) tokens {
	var all tokens
	var open []int
	for start, line := 0, 1; start < len(text); {
		length, blank := measure(text[start:])
		word := text[start : start+length]
		if !blank {
			switch word {
			case "(", "[", "{":
				open = append(open, len(all))
			case ")", "]", "}":
				if len(open) > 0 {
					all[open[len(open)-1]].closer = len(all)
					open = open[:len(open)-1]
				}
			}
			all = append(all, token{text: word, start: start, line: line})
		}
		start, line = start+length, line+strings.Count(word, "\n")
	}
	return all
}

// measure returns the length of the token, comment or space that text starts with.
func measure(text string) (length int, blank bool) {
	if first, size := utf8.DecodeRuneInString(text); unicode.IsSpace(first) {
		return size, true
	}
	if strings.HasPrefix(text, "//") {
		comment, _, _ := strings.Cut(text, "\n")
		return len(comment), true
	}
	if strings.HasPrefix(text, "/*") {
		depth := 1
		for length = 2; depth > 0 && length < len(text); length++ {
			if strings.HasPrefix(text[length:], "/*") {
				depth, length = depth+1, length+1
			} else if strings.HasPrefix(text[length:], "*/") {
				depth, length = depth-1, length+1
			}
		}
		return length, true
	}
	if raw := rawStringPattern.FindStringSubmatch(text); raw != nil {
		_, rest, _ := strings.Cut(text[len(raw[0]):], `"`+raw[1])
		return len(text) - len(rest), false
	}
	return len(tokenPattern.FindString(text)), false
}

// at returns a token's text, or "" beyond either end.
func (ts tokens) at(i int) string {
	if i < 0 || i >= len(ts) {
		return ""
	}
	return ts[i].text
}

// from returns the index of the first token that starts at or after the offset.
func (ts tokens) from(offset int) int {
	return sort.Search(len(ts), func(i int) bool { return ts[i].start >= offset })
}

// skip returns the index after a token, or after the group that it opens.
func (ts tokens) skip(i int) int { return max(i, ts[i].closer) + 1 }

// skipAngles returns the index after the "<...>" at i.
func (ts tokens) skipAngles(i int) int {
	for depth := 0; i < len(ts); i = ts.skip(i) {
		if ts.at(i) == "<" {
			depth++
		} else if ts.at(i) == ">" {
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return i
}

// find returns the index of the first of the words at or after i, outside
// brackets of all four kinds, or the length.
func (ts tokens) find(i int, words ...string) int {
	for i < len(ts) {
		for _, word := range words {
			if ts.at(i) == word {
				return i
			}
		}
		if ts.at(i) == "<" {
			i = ts.skipAngles(i)
		} else {
			i = ts.skip(i)
		}
	}
	return len(ts)
}

// afterName returns the index after the name at i and its turbofish.
func (ts tokens) afterName(i int) int {
	if ts.at(i+1) == "::" && ts.at(i+2) == "<" {
		return ts.skipAngles(i + 2)
	}
	return i + 1
}

// isCalled reports whether arguments follow the name at i.
func (ts tokens) isCalled(i int) bool { return ts.at(ts.afterName(i)) == "(" && ts.at(i-1) != "fn" }

func isWord(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return (first == '_' || unicode.IsLetter(first)) && !strings.ContainsAny(text, `"'`)
}
