package search

import (
	"strings"

	"github.com/sextant-nav/sextant/internal/lang"
)

// Summary returns the first sentence of a symbol's doc comment, without its
// markers, or "".
func Summary(sym lang.Symbol) string {
	if sym.File == nil {
		return ""
	}
	text := Paragraph(sym.File.Text(sym.Doc))
	if end := sentenceEnd(text); end >= 0 {
		return text[:end]
	}
	return text
}

// Paragraph returns the first paragraph of a comment or a docstring on one line,
// without markers, headings, tags or directives.
func Paragraph(comment string) string {
	var parts []string
	for line := range strings.Lines(unquoted(comment)) {
		line = strings.TrimSpace(line)
		if comment[0] == '#' {
			line = strings.TrimLeft(line, "#:")
		}
		line = strings.TrimSpace(strings.TrimLeft(strings.TrimSuffix(line, "*/"), "/*! \t"))
		if line != "" && line[0] != '@' && line[0] != '#' && !strings.HasPrefix(line, "go:") {
			parts = append(parts, line)
		} else if len(parts) > 0 {
			break
		}
	}
	return strings.Join(parts, " ")
}

// unquoted returns the text of a docstring, and any other comment as it is.
func unquoted(comment string) string {
	literal := strings.TrimLeft(comment, "rRuU")
	for _, quote := range []string{`"""`, "'''", `"`, "'"} {
		if text, ok := strings.CutPrefix(literal, quote); ok {
			return strings.TrimSuffix(text, quote)
		}
	}
	return comment
}

// sentenceEnd returns the offset of the full stop that ends a line's first sentence, or -1.
func sentenceEnd(line string) int {
	for i := range len(line) {
		if line[i] == '.' && (i+1 == len(line) || line[i+1] == ' ') && !strings.HasSuffix(line[:i], "e.g") && !strings.HasSuffix(line[:i], "i.e") {
			return i
		}
	}
	return -1
}
