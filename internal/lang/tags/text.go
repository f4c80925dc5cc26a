package tags

import (
	"iter"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/sextant-nav/sextant/index/fact"
)

// Words yields the identifiers in a part of a text.
func Words(text string, in fact.Span) iter.Seq[fact.Span] {
	return func(yield func(fact.Span) bool) {
		for at := in.Start; at < in.End; {
			end := at
			for end < in.End {
				r, size := utf8.DecodeRuneInString(text[end:in.End])
				if r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
					break
				}
				end += size
			}
			if end > at && (text[at] < '0' || text[at] > '9') && !yield(fact.NewSpan(at, end)) {
				return
			}
			at = max(end, at+1)
		}
	}
}

// Pattern returns a regular expression that is compiled when first used, so that
// a language costs nothing at the start.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	testPath = Pattern(`(^|/)([Tt]ests?|spec|unittests?|androidTest|[\w.]+\.Tests?|\w+Tests)/|(^|/)test_[^/]*$|([_.-](test|spec|unittest)s?|[a-z0-9](Tests?|Suite)|\.t)\.\w+$`)
	// generatedMark is what generators write near the top of a file.
	generatedMark = Pattern(`(?i)@generated|<auto-?generated|generated (code|by|from)\b[^\n]*\n?[^\n]*do not (edit|modify)|(auto-?|automatically )generated (file|by)`)
)

// IsTestPath reports whether a file is a test's by the usual conventions.
func IsTestPath(path string) bool {
	return !strings.Contains("/"+path, "/src/main/") && testPath().MatchString(path)
}

// IsGenerated reports whether a source says that a program wrote it.
func IsGenerated(source string) bool {
	head := source[:min(len(source), 1024)]
	return strings.Contains(strings.ToLower(head), "generated") && generatedMark().MatchString(head)
}
