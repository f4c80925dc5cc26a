package extract

import (
	"regexp"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lexical"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// The grammar rejects some valid code. A repair rewrites such code into code of
// the same length that it accepts, with every name where it was.

// blanked matches, in its first group, what can be left out.
var blanked = []*regexp.Regexp{
	regexp.MustCompile(`\bexport\s+(type)\s+\*`),
	regexp.MustCompile(`[<,]\s*(in\s+out|in|out)\s+[A-Z]`),
	regexp.MustCompile(`\bkeyof\s+(readonly)\b`),
	regexp.MustCompile(`["'][ \t]+((?:with|assert)\s*\{\s*["']?(?:type|resolution-mode)["']?\s*:[^}]*\})`),
	regexp.MustCompile(`(?m)^\s*(?:(?:public|private|protected|static|abstract|declare)\s+)*((?:override\s+)?(?:accessor\s+)|override\s+)[#\w]`),
	regexp.MustCompile(`\b(await\s+)using\s+\w+\s*[=:]`),
	regexp.MustCompile("[\\w)](<[^<>`;=]*(?:<[^<>`]*>[^<>`]*)*>)`"),
}

var (
	// importType matches import("x") where it starts a type.
	importType = regexp.MustCompile(`typeof\s+(import\(\s*["']([^"'\n]*)["']\s*\))|(import\(\s*["']([^"'\n]*)["']\s*\))\.[A-Z]`)
	// leadingAngle matches a line that may start a generic call signature.
	leadingAngle = regexp.MustCompile(`(?m)^[ \t]+<(?:\s*$|(?:const )?\w+(?:>\(|,| extends| =))`)
	// usingDeclaration matches the keyword, which is as long as "const".
	usingDeclaration = regexp.MustCompile(`\busing\s+\w+\s*(?:[=:]|of\b)`)
)

// maskedImport fills the place of an import("x") that was repaired.
const maskedImport = '$'

// parse returns the tree of a text, or of its repair if that parses better.
func (x *extractor) parse(grammar *syntax.Grammar, text string) (syntax.Node, error) {
	tree, err := syntax.Parse(grammar, text)
	if err != nil {
		return syntax.Node{}, err
	}
	if !tree.Root().HasError() {
		return tree.Root(), nil
	}
	mended, imports := repair(text, grammar == syntax.TSX)
	if mended == text {
		return tree.Root(), nil
	}
	second, err := syntax.Parse(grammar, mended)
	if err != nil || damage(second.Root()) >= damage(tree.Root()) {
		return tree.Root(), nil
	}
	x.f.Imports = append(x.f.Imports, imports...)
	return second.Root(), nil
}

// damage measures what did not parse.
func damage(n syntax.Node) int {
	if n.IsError() || n.IsMissing() {
		return 1 + n.End() - n.Start()
	}
	sum := 0
	for child := range n.Children() {
		if child.HasError() || child.IsMissing() {
			sum += damage(child)
		}
	}
	return sum
}

// repair returns the mended text, and the imports that it hid.
func repair(text string, jsx bool) (string, []fact.Import) {
	out := []byte(text)
	for _, pattern := range blanked {
		for _, m := range pattern.FindAllStringSubmatchIndex(text, -1) {
			fill(out[m[2]:m[3]], ' ')
		}
	}
	for _, m := range usingDeclaration.FindAllStringIndex(text, -1) {
		copy(out[m[0]:], "const")
	}
	var imports []fact.Import
	for _, m := range importType.FindAllStringSubmatchIndex(text, -1) {
		if m[2] < 0 {
			m = m[4:]
		}
		fill(out[m[2]:m[3]], maskedImport)
		imports = append(imports, fact.Import{Module: text[m[4]:m[5]], Span: fact.NewSpan(m[4]-1, m[5]+1)})
	}
	for _, m := range leadingAngle.FindAllStringIndex(text, -1) {
		if endsMember(text[:m[0]]) {
			out[m[0]] = ';'
		}
	}
	for i, c := range out {
		// The grammar takes an ampersand in JSX text for an entity. A bar fits wherever else one can be.
		if jsx && c == '&' {
			out[i] = '|'
		}
	}
	return string(out), imports
}

// fill overwrites all but the line ends.
func fill(text []byte, with byte) {
	for i, c := range text {
		if c != '\n' || with != ' ' {
			text[i] = with
		}
	}
}

// endsMember reports whether the last line of code in a text could end a member
// of an interface that has no semicolon.
func endsMember(text string) bool {
	for text != "" {
		start := strings.LastIndexByte(text, '\n')
		line, _, _ := strings.Cut(text[start+1:], "//")
		line, text = strings.TrimSpace(line), text[:max(start, 0)]
		if line != "" && !strings.HasPrefix(line, "*") && !strings.HasPrefix(line, "/*") {
			last := line[len(line)-1]
			return !strings.HasSuffix(line, "=>") && (lexical.IsScriptWordByte(last) || strings.IndexByte(`])}>'"`, last) >= 0)
		}
	}
	return false
}
