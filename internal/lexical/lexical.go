// Package lexical holds the rules of spelling that most programming languages share.
package lexical

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsWordByte reports whether a byte can be part of an identifier. Any byte beyond ASCII can.
func IsWordByte(c byte) bool {
	return c == '_' || c >= utf8.RuneSelf || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// IsScriptWordByte is like [IsWordByte], and takes $ too, as JavaScript does.
func IsScriptWordByte(c byte) bool { return c == '$' || IsWordByte(c) }

// IsCapitalized reports whether a name starts with a capital letter.
func IsCapitalized(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}

// Set is a set of keywords, names or kinds of nodes.
type Set map[string]bool

// SetOf returns the set of the words between a text's spaces.
func SetOf(words string) Set {
	set := Set{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
