package search

import (
	"fmt"
	"iter"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/sextant-nav/sextant/index/fact"
)

// Pattern is a regular expression that matches within lines. It is safe for concurrent use.
type Pattern struct {
	re *regexp.Regexp
	// Every match holds one of the needles, if there are any. Finding those is
	// many times faster than running the expression.
	needles []string
	// folded is set when the needles are in lower case, and the text's case does not count.
	folded bool
}

// MaxPatternSize bounds the instructions that a pattern compiles to, about one for
// each character with repeats written out. Each byte searched may cost them all.
const MaxPatternSize = 20_000

// ErrPatternTooLarge is the cause when [Compile] refuses a valid expression.
var ErrPatternTooLarge = fmt.Errorf("the pattern is too large: with its repeats written out, it has over %d parts", MaxPatternSize)

// Compile returns the pattern for an expression in RE2's syntax.
func Compile(expression string) (*Pattern, error) {
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, err
	}
	if size(tree) > MaxPatternSize {
		return nil, ErrPatternTooLarge
	}
	p := &Pattern{}
	if p.needles = p.required(tree); p.folded {
		for i, needle := range p.needles {
			p.needles[i] = foldASCII(needle)
		}
	}
	p.re, err = regexp.Compile(expression)
	return p, err
}

// size estimates what an expression compiles to, without compiling it.
func size(re *syntax.Regexp) int {
	n := 0
	for _, sub := range re.Sub {
		n += size(sub)
	}
	switch re.Op {
	case syntax.OpLiteral:
		return len(re.Rune)
	case syntax.OpRepeat:
		return n * max(re.Min, re.Max, 1)
	}
	return n + 1
}

// required returns texts of which every match holds one, or nil.
func (p *Pattern) required(re *syntax.Regexp) []string {
	const mostNeedles = 16
	var needles []string
	switch re.Op {
	case syntax.OpLiteral:
		text, isFolded := string(re.Rune), re.Flags&syntax.FoldCase != 0
		// U+FFFD matches any byte that is not UTF-8, and only ASCII is folded here.
		if strings.ContainsRune(text, utf8.RuneError) || isFolded && len(text) != len(re.Rune) {
			return nil
		}
		p.folded = p.folded || isFolded
		return []string{text}
	case syntax.OpCapture, syntax.OpPlus:
		return p.required(re.Sub[0])
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if found := p.required(sub); shortest(found) > shortest(needles) {
				needles = found
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			found := p.required(sub)
			if needles = append(needles, found...); found == nil || len(needles) > mostNeedles {
				return nil
			}
		}
	}
	return needles
}

func shortest(texts []string) int {
	n := 0
	for i, text := range texts {
		if i == 0 || len(text) < n {
			n = len(text)
		}
	}
	return n
}

// foldASCII lowers a text's case without moving any offset.
func foldASCII(text string) string {
	b := []byte(text)
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			b[i] = c + 'a' - 'A'
		}
	}
	return string(b)
}

// Matches yields the first match of each line that has one.
func (p *Pattern) Matches(text string) iter.Seq[fact.Span] {
	return func(yield func(fact.Span) bool) {
		needles, haystack := p.needles, text
		if p.folded {
			// The Kelvin sign and the long s are the other cases of two ASCII letters.
			if haystack = foldASCII(text); strings.Contains(text, "\u212a") || strings.Contains(text, "\u017f") {
				needles = nil
			}
		}
		ahead := make([]int, len(needles))
		for start := 0; start < len(text); {
			if len(needles) > 0 {
				first := len(text)
				for i, needle := range needles {
					if ahead[i] <= start {
						ahead[i] = indexFrom(haystack, needle, start)
					}
					first = min(first, ahead[i])
				}
				if first == len(text) {
					return
				}
				start += strings.LastIndexByte(text[start:first], '\n') + 1
			}
			line, _, _ := strings.Cut(text[start:], "\n")
			if m := p.re.FindStringIndex(strings.TrimSuffix(line, "\r")); m != nil && !yield(fact.NewSpan(start+m[0], start+m[1])) {
				return
			}
			start += len(line) + 1
		}
	}
}

// indexFrom returns where a needle is next found, or the text's length.
func indexFrom(text, needle string, from int) int {
	if at := strings.Index(text[from:], needle); at >= 0 {
		return from + at
	}
	return len(text)
}
