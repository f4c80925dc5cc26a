package search

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/index/fact"
)

// The needles only save time: the matches must be those of the expression on every line.
func TestPatternMatchesAsItsExpressionDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(n int, pieces ...string) string {
		var b strings.Builder
		for range 1 + random.IntN(n) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String()
	}
	for range 5000 {
		expression := pick(5, "a", "bk", "K", "é", "|", "(a|Bs)", "(?i)", "+", "?", "*", "^", "$", ".", `\b`, `\n`, `\x{FFFD}`)
		re, err := regexp.Compile(expression)
		p, ourErr := Compile(expression)
		if (err == nil) != (ourErr == nil) {
			t.Fatalf("%q: %v, but regexp says %v", expression, ourErr, err)
		} else if err != nil {
			continue
		}
		text := pick(30, "a", "A", "b", "B", "k", "K", "s", "\u212a", "\u017f", "é", "É", "\n", "\r\n", " ", "\xff")
		var want []fact.Span
		start := 0
		for line := range strings.Lines(text) {
			if m := re.FindStringIndex(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")); m != nil {
				want = append(want, fact.NewSpan(start+m[0], start+m[1]))
			}
			start += len(line)
		}
		if got := slices.Collect(p.Matches(text)); !slices.Equal(got, want) {
			t.Fatalf("%q in %q: got %v, want %v", expression, text, got, want)
		}
	}
}
