package source

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sextant-nav/sextant/index/fact"
)

// piece is declarations that were parsed together.
type piece struct {
	decls    []ast.Decl
	comments []*ast.CommentGroup
	// base is the position that offset 0 of the source would have.
	base token.Pos
	// span is the part of the source that the parser saw.
	span   fact.Span
	broken bool
}

// parse returns a file's declarations, and the stretches that have errors.
//
// After an error the parser may take the rest of a file for the body of one
// function. So each such stretch is parsed again, a declaration at a time.
func parse(text string) (pieces []piece, broken fact.Spans) {
	text = withValidBytes(text)
	whole, faults, headerEnd := parsePiece("", text, fact.NewSpan(0, len(text)))
	if len(faults) == 0 {
		return []piece{whole}, nil
	}
	offset := func(p token.Pos) int { return max(0, min(int(p-whole.base), len(text))) }
	faultIn := func(from, to int) bool {
		i, _ := slices.BinarySearch(faults, from)
		return i < len(faults) && faults[i] <= to
	}
	var sound []ast.Decl
	from := headerEnd
	closeGap := func(to int) {
		if from < to && faultIn(from, to) {
			broken = append(broken, fact.NewSpan(from, to))
		}
	}
	for i, d := range whole.decls {
		start, end := offset(d.Pos()), offset(d.End())
		// What follows a stray brace is the rest of the function before it.
		cutShort := i+1 < len(whole.decls) && isBad(whole.decls[i+1])
		if !isBad(d) && !cutShort && start >= from && start < end && !faultIn(start, end) {
			closeGap(start)
			sound, from = append(sound, d), end
		}
	}
	closeGap(len(text))
	whole.decls = sound
	whole.comments = slices.DeleteFunc(whole.comments, func(g *ast.CommentGroup) bool { return broken.Contain(offset(g.Pos())) })

	pieces = []piece{whole}
	for _, stretch := range broken {
		for _, span := range splitDeclarations(text, stretch) {
			p, _, _ := parsePiece("package p;", text, span)
			p.broken = true
			pieces = append(pieces, p)
		}
	}
	return pieces, broken
}

// withValidBytes replaces what is not UTF-8, and keeps all offsets. Latin-1 in a
// comment or a string hides no name, but near the top it makes the parser give up.
func withValidBytes(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	valid := []byte(text)
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			valid[i] = '?'
		}
	}
	return string(valid)
}

func isBad(d ast.Decl) bool {
	_, bad := d.(*ast.BadDecl)
	return bad
}

// parsePiece returns also the sorted offsets of the errors, and that of the
// end of the package clause.
func parsePiece(prefix, text string, span fact.Span) (p piece, faults []int, headerEnd int) {
	const mode = parser.ParseComments | parser.AllErrors | parser.SkipObjectResolution
	file, err := parser.ParseFile(token.NewFileSet(), "", prefix+text[span.Start:span.End], mode)
	shift := span.Start - len(prefix)
	list, _ := errors.AsType[scanner.ErrorList](err)
	for _, e := range list {
		faults = append(faults, e.Pos.Offset+shift)
	}
	slices.Sort(faults)
	p = piece{decls: file.Decls, comments: file.Comments, base: file.FileStart - token.Pos(shift), span: span}
	if file.Package.IsValid() {
		headerEnd = min(int(file.Name.End()-p.base), span.End)
	}
	return p, faults, headerEnd
}

// declarationStart matches a keyword in the first column, with the comment above it.
var declarationStart = regexp.MustCompile(`(?m)^(//.*\n)*(func|type|var|const|import)\b`)

func splitDeclarations(text string, stretch fact.Span) []fact.Span {
	var spans []fact.Span
	start := stretch.Start
	for _, match := range declarationStart.FindAllStringIndex(text[stretch.Start:stretch.End], -1) {
		if at := stretch.Start + match[0]; at > start {
			spans, start = append(spans, fact.NewSpan(start, at)), at
		}
	}
	return append(spans, fact.NewSpan(start, stretch.End))
}
