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
	var parts []string
	for line := range strings.Lines(sym.File.Text(sym.Doc)) {
		line = strings.TrimSpace(strings.TrimLeft(strings.TrimSuffix(strings.TrimSpace(line), "*/"), "/*! \t"))
		if line == "" || line[0] == '@' || line[0] == '#' || strings.HasPrefix(line, "go:") {
			if len(parts) > 0 {
				break
			}
			continue
		}
		if end := sentenceEnd(line); end >= 0 {
			parts = append(parts, line[:end])
			break
		}
		parts = append(parts, line)
	}
	return strings.Join(parts, " ")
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
