package source

import (
	"bytes"
	"strings"
)

// Outline returns a file's text without comments, function bodies and the
// contents of composite literals. It declares the same names with the same
// shapes, and parses several times faster.
func Outline(text string) string {
	out := make([]byte, 0, len(text)/4)
	skipping := 0 // the depth of braces within one whose contents are dropped
	for at := 0; at < len(text); {
		end := endOfToken(text, at)
		switch c := text[at]; {
		case skipping > 0:
			switch c {
			case '{':
				skipping++
			case '}':
				skipping--
			}
		case c == '/' && end > at+1:
			out = append(out, ' ')
		case c == '{' && !opensType(out):
			out, skipping = append(out, "{}"...), 1
		default:
			out = append(out, text[at:end]...)
		}
		at = end
	}
	return string(out)
}

// endOfToken passes over one comment or literal, or else over one byte.
func endOfToken(text string, at int) int {
	upTo := func(from int, closer string, keep int) int {
		if i := strings.Index(text[from:], closer); i >= 0 {
			return from + i + keep
		}
		return len(text)
	}
	switch c := text[at]; c {
	case '/':
		if strings.HasPrefix(text[at:], "//") {
			return upTo(at, "\n", 0)
		}
		if strings.HasPrefix(text[at:], "/*") {
			return upTo(at+2, "*/", 2)
		}
	case '`':
		return upTo(at+1, "`", 1)
	case '"', '\'':
		for at++; at < len(text) && text[at] != c && text[at] != '\n'; at++ {
			if text[at] == '\\' {
				at++
			}
		}
	}
	return min(at+1, len(text))
}

func opensType(before []byte) bool {
	before = bytes.TrimRight(before, " \t\r\n")
	word := string(before[len(bytes.TrimRightFunc(before, isNamePart)):])
	return word == "struct" || word == "interface"
}
