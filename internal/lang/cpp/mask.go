package cpp

import (
	"bytes"
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/tags"
)

// The parser knows no macros, and loses its way at those that stand for
// attributes. The first group of each pattern is such a macro, by its capitals
// and its position.
const (
	macro     = `(?:[A-Z][A-Z0-9]*_[A-Z0-9_]*|_+[A-Z][A-Z0-9_]+|[A-Z]*(?:API|EXPORT|EXTERN|INLINE|CALL|DECL))`
	arguments = `\((?:[^()\n]|\([^()\n]*\))*\)`
)

var attributeMacros = []func() *regexp.Regexp{
	// class EXPORT Name {
	tags.Pattern(`\b(?:class|struct) +([A-Z_][A-Z0-9_]+(?:` + arguments + `)?) +\w+\s*(?:final\s*)?[:{]`),
	// EXPORT int name
	tags.Pattern(`(?m)^[ \t]*(?:(?:static|inline|extern|virtual|friend|explicit|template *<[^>\n]*>) +)*(` + macro + `)\s+[A-Za-z_][\w:]*(?:<[^\n;]*>)?[ \t*&]+[A-Za-z_(]`),
	// int CALL name(
	tags.Pattern(`(?m)^[ \t]*(?:\w+ +)*(?:void|int|char|long|bool|double)[ *]+(` + macro + `) +\*?\w+\(`),
	// void (CALL *name)(
	tags.Pattern(`\((` + macro + `) +\*\w+\)\(`),
	// BEGIN_NAMESPACE, on a line of its own
	tags.Pattern(`(?m)^(` + macro + `)[ \t\r]*$`),
	// void name() LOCKS(mutex);
	tags.Pattern(`\)(?: const)?\s+(` + macro + `(?:` + arguments + `)?)\s*[;{=]`),
	// int name GUARDED_BY(mutex);
	tags.Pattern(`(?m)^[ \t]*[\w:<>,*& ]*[\w>*&] +\w+\s+(` + macro + arguments + `)\s*[;={]`),
}

var (
	// typeMacro is EXPORT(int) name(, of which all but the type is masked.
	typeMacro = tags.Pattern(`(?m)^(?:static )?(` + macro + `\()[\w *]+(\)) *\w+\(`)
	// linkageGuard opens or closes extern "C", and so has a brace with no partner.
	linkageGuard = tags.Pattern(`#\s*if[^\n]*__cplusplus[^\n]*\n\s*(extern\s+"C"\s*\{|\})[^\n]*\n\s*#\s*endif`)
	inert        = tags.Pattern(`(?m)//.*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|^[ \t]*#(?:.*\\\r?\n)*.*`)
)

// mask returns a source with such macros blanked, and the stretches that were.
func mask(source string) (string, []fact.Span) {
	text, code := []byte(source), []byte(source)
	for _, m := range inert().FindAllStringIndex(source, -1) {
		blank(code[m[0]:m[1]])
	}
	var masked []fact.Span
	hide := func(from, to int) {
		blank(text[from:to])
		blank(code[from:to])
		masked = append(masked, fact.NewSpan(from, to))
	}
	for _, m := range linkageGuard().FindAllStringSubmatchIndex(source, -1) {
		blank(text[m[2]:m[3]])
	}
	for _, run := range slices.Collect(candidates(code)) {
		lines := code[run.Start:run.End]
		for _, m := range typeMacro().FindAllSubmatchIndex(lines, -1) {
			hide(run.Start+m[2], run.Start+m[3])
			hide(run.Start+m[4], run.Start+m[5])
		}
		for _, pattern := range attributeMacros {
			for _, m := range pattern().FindAllSubmatchIndex(lines, -1) {
				if !isStatement(string(lines[bytes.LastIndexByte(lines[:m[0]+1], '\n')+1 : m[2]])) {
					hide(run.Start+m[2], run.Start+m[3])
				}
			}
		}
	}
	return string(text), masked
}

// candidates yields the runs of lines that have a word in capitals, each with a
// line more on both sides. The patterns are too slow for all of a text.
func candidates(code []byte) iter.Seq[fact.Span] {
	return func(yield func(fact.Span) bool) {
		var run fact.Span
		previous, at, follows := 0, 0, false
		for line := range bytes.Lines(code) {
			has := hasCapitals(line)
			if has && previous > run.End {
				if !yield(run) {
					return
				}
				run.Start = previous
			}
			if previous, at = at, at+len(line); has || follows {
				run.End = at
			}
			follows = has
		}
		yield(run)
	}
}

func hasCapitals(line []byte) bool {
	run := 0
	for _, c := range line {
		if run++; c != '_' && (c < 'A' || c > 'Z') {
			run = 0
		} else if run == 3 {
			return true
		}
	}
	return false
}

// includeMasked starts each declaration at the macros that were masked before it on its line.
func includeMasked(f *fact.File, masked []fact.Span) {
	starts := map[int]int{}
	for _, m := range masked {
		starts[len(f.Source)-len(strings.TrimLeft(f.Source[m.End:], " \t"))] = m.Start
	}
	for i := range f.Decls {
		d := &f.Decls[i]
		if start, ok := starts[d.Span.Start]; ok {
			d.Span.Start, d.Doc = start, tags.DocBefore(f.Source, f.Comments, start)
			d.Signature = tags.Signature(f, fact.NewSpan(start, cmp.Or(d.Body, d.Span.End)))
		}
	}
}

// isStatement reports whether the text before a macro makes it an expression or a statement.
func isStatement(before string) bool {
	word, _, _ := strings.Cut(strings.TrimLeft(before, " \t}"), " ")
	word, _, _ = strings.Cut(word, "(")
	return word == "if" || word == "while" || word == "for" || word == "else" || word == "return" || strings.Contains(before, "=")
}

func blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}
