package worktree

import (
	"os"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sextant-nav/sextant/internal/config"
)

// rules holds the patterns of one ignore file, in front of those that it overrides. The nil *rules
// matches nothing.
type rules struct {
	outer    *rules
	patterns []pattern
	// A path from the root becomes one from the file's folder by removing strip and adding lead.
	strip, lead string
}

type pattern struct {
	glob     string
	negated  bool
	dirOnly  bool
	anchored bool // it is matched against the whole path, not the last name
	// Most patterns are "name" or "*.suffix", and need no glob matcher.
	literal, suffix bool
}

func newRules(outer *rules, strip, lead string, lines []string) *rules {
	var patterns []pattern
	for _, line := range lines {
		if p, ok := parsePattern(line); ok {
			patterns = append(patterns, p)
		}
	}
	if len(patterns) == 0 {
		return outer
	}
	return &rules{outer: outer, patterns: patterns, strip: strip, lead: lead}
}

// match reports whether the last pattern that matches path, in the nearest file that has one, ignores it.
func (r *rules) match(path string, isDir bool) bool {
	name := path[strings.LastIndexByte(path, '/')+1:]
	for ; r != nil; r = r.outer {
		rel := r.lead + path[len(r.strip):]
		for _, p := range slices.Backward(r.patterns) {
			if (isDir || !p.dirOnly) && p.match(rel, name) {
				return !p.negated
			}
		}
	}
	return false
}

func (p pattern) match(rel, name string) bool {
	if p.anchored {
		name = rel
	}
	switch {
	case p.literal:
		return name == p.glob
	case p.suffix:
		return strings.HasSuffix(name, p.glob[1:])
	default:
		return doublestar.MatchUnvalidated(p.glob, name)
	}
}

// toDoublestar bridges the two glob dialects: git has no {a,b}, and doublestar has no named classes.
var toDoublestar = strings.NewReplacer(
	`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`,
	"[:alnum:]", "a-zA-Z0-9", "[:alpha:]", "a-zA-Z", "[:digit:]", "0-9", "[:lower:]", "a-z",
	"[:upper:]", "A-Z", "[:xdigit:]", "0-9a-fA-F", "[:space:]", " \t", "[:blank:]", " \t",
)

// parsePattern reads one line as gitignore(5) describes.
func parsePattern(line string) (p pattern, ok bool) {
	glob := strings.TrimRight(line, " ")
	if glob != line && strings.HasSuffix(glob, `\`) {
		glob += " "
	}
	if strings.HasPrefix(glob, "#") {
		return p, false
	}
	glob, p.negated = strings.CutPrefix(glob, "!")
	glob, p.dirOnly = strings.CutSuffix(glob, "/")
	p.anchored = strings.Contains(glob, "/")
	glob = strings.TrimPrefix(glob, "/")
	if strings.HasSuffix(glob, "/**") {
		glob += "/*" // what is in the folder, but not the folder itself
	}

	const special = `*?[\`
	p.literal = !strings.ContainsAny(glob, special)
	p.suffix = !p.anchored && strings.HasPrefix(glob, "*") && !strings.ContainsAny(glob[1:], special)
	if p.literal || p.suffix {
		p.glob = glob
		return p, glob != ""
	}
	p.glob = toDoublestar.Replace(glob)
	return p, doublestar.ValidatePattern(p.glob)
}

// readText returns "" for a file that can't be read, which is how git takes such an ignore file.
func readText(file string) string {
	data, err := readRegular(os.OpenFile, file)
	if err != nil {
		return ""
	}
	return string(config.DecodeText(data))
}

func splitLines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}
