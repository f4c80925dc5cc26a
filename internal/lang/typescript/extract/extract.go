// Package extract reads the declarations, imports and sites of one TypeScript or
// JavaScript file from its syntax.
//
// It tracks scopes, so that a compiler is asked little: a parameter or a local
// variable has no site, a name declared in the same file is resolved here, and
// all uses of one import share a question. Names are bound only after the walk,
// when every scope is full, which is all that hoisting needs.
package extract

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/typescript/project"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// Language is the first part of the IDs that the package mints.
const Language = "typescript"

// Modules knows where imports can lead.
type Modules interface {
	Candidates(file, specifier string) []string
	IsThirdParty(file, specifier string) bool
}

type extractor struct {
	f       *fact.File
	modules Modules // nil when only declarations are wanted
	js      bool

	module *scope
	scope  *scope
	// around is the declaration being read; nil at the top level.
	around *declaration
	// class is the one that "this" is an instance of, if any.
	class *declaration

	declarations []*declaration
	references   []*reference
	exports      []export
	// subscripts are the a[key] so far, and origins the values and types that names
	// of the file are declared with. computes is set when a key leads to a declaration.
	subscripts []subscript
	origins    map[string][]syntax.Node
	computes   bool
	// sealed are the bodies that no other file's types depend on.
	sealed fact.Spans
	// elements counts the JSX elements so far.
	elements int
	// isModule is set by an import or export; isGlobal by what other files see without one.
	isModule, isGlobal bool
}

// File fills in what syntax says of f, whose Path, Place and Source are set.
func File(f *fact.File, modules Modules) {
	f.Test, f.Generated = testPath.MatchString(f.Path), isGenerated(f)
	if isMinified(f) {
		f.Surface, f.Provides = fact.Hash(f.Source), provided(f.Path)
		return
	}
	x := newExtractor(f, modules)
	if err := x.read(); err != nil {
		f.Skipped = fmt.Sprintf("was not read, because %v; exclude it in sextant.toml", err)
		return
	}
	x.publish()
	x.bind()
	x.emit()
	x.summarize()
}

// Declarations reads a file outside the index. Of its sites it keeps those by
// which one name passes for another, such as a class's base.
func Declarations(f *fact.File) error {
	x := newExtractor(f, nil)
	if err := x.read(); err != nil {
		return err
	}
	x.bind()
	x.emit()
	f.Comments, f.Strings = nil, nil
	return nil
}

func newExtractor(f *fact.File, modules Modules) *extractor {
	top := &scope{function: true, public: true}
	return &extractor{f: f, modules: modules, js: project.IsJavaScript(f.Path), module: top, scope: top, origins: map[string][]syntax.Node{}}
}

func (x *extractor) read() error {
	script, grammar := x.script()
	if project.IsEmbedded(x.f.Path) {
		x.template(script)
	}
	root, err := x.parse(grammar, script)
	if err != nil {
		return err
	}
	x.survey(root)
	x.children(root)
	x.name()
	return nil
}

// survey notes the comments, the strings and what did not parse.
func (x *extractor) survey(n syntax.Node) {
	f := x.f
	if n.IsError() || n.IsMissing() {
		span := n.Span()
		if n.IsMissing() {
			span = f.Lines().Span(f.Lines().Line(span.Start))
		}
		if last := len(f.Broken) - 1; last >= 0 && span.Start <= f.Broken[last].End {
			f.Broken[last].End = max(f.Broken[last].End, span.End)
		} else {
			f.Broken = append(f.Broken, span)
		}
	}
	switch kind := n.Kind(); {
	case kind == "comment":
		f.Comments = append(f.Comments, n.Span())
	case kind == "string" && n.Named():
		f.Strings = append(f.Strings, n.Span())
	case kind == "template_string":
		from := n.Start()
		for part := range n.NamedChildren() {
			if part.Kind() == "template_substitution" {
				f.Strings = append(f.Strings, fact.NewSpan(from, part.Start()))
				x.survey(part)
				from = part.End()
			}
		}
		f.Strings = append(f.Strings, fact.NewSpan(from, n.End()))
	default:
		for child := n.FirstChild(); child.Valid(); child = child.Next() {
			x.survey(child)
		}
	}
}

var (
	testPath = regexp.MustCompile(
		`(^|/)(__tests__|__mocks__|tests?|specs?|e2e|cypress)/|[._-](test|spec|test-d|cy|e2e)\.[cm]?[jt]sx?$|(^|/)tests?\.[cm]?[jt]sx?$`)
	generatedPath = regexp.MustCompile(`(^|/)(__generated__|generated)/|\.(gen|generated)\.[^/]+$`)
	generatedMark = regexp.MustCompile(`(?im)^\s*(//|/?\*).*(@generated|do not edit|auto-?generated|code generated)`)
)

func isGenerated(f *fact.File) bool {
	const header = 500
	return generatedPath.MatchString(f.Path) || generatedMark.MatchString(f.Source[:min(header, len(f.Source))])
}

// isMinified tells a bundle by its long lines, dense with statements. A long line
// of data is not that.
func isMinified(f *fact.File) bool {
	const least, longLine, perStatement = 5000, 500, 200
	size := len(f.Source)
	return project.IsJavaScript(f.Path) && size > least && size/(strings.Count(f.Source, "\n")+1) > longLine &&
		strings.Count(f.Source, "){")+strings.Count(f.Source, "=>") > size/perStatement/2
}
