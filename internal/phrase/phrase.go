// Package phrase writes what many messages and answers have: counts, short lists,
// and commands to paste into a shell. It writes English only.
package phrase

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Count returns "1 call" or "2 calls". The noun's plural must end in a plain s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// FirstOf lists the first few items, and counts the rest.
func FirstOf(items []string, most int) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// LastWords shortens a program's output to one line that ends as the output does.
func LastWords(output string) string {
	const limit = 400
	line := []rune(strings.Join(strings.Fields(output), " "))
	if len(line) > limit {
		return "…" + string(line[len(line)-limit:])
	}
	return string(line)
}

// plainWord matches what needs no quotes. To zsh, a leading = is special.
var plainWord = regexp.MustCompile(`^[\w./:@+,-][\w./:@+,=-]*$`)

// Shell returns the line from which a POSIX shell reads just these words.
func Shell(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
