package extract

import (
	"path"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/typescript/project"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// Parse returns the tree of a file's code, or no node if it has none. It leaves the file as it is.
func Parse(f *fact.File) syntax.Node {
	x := newExtractor(&fact.File{Path: f.Path, Source: f.Source}, nil)
	script, grammar := x.script()
	root, _ := x.parse(grammar, script) // such a file was skipped when it was indexed
	return root
}

// script returns the file's code, and the grammar to read it with.
func (x *extractor) script() (string, *syntax.Grammar) {
	if project.IsEmbedded(x.f.Path) {
		return x.scripts()
	}
	if ext := path.Ext(x.f.Path); ext == ".ts" || ext == ".mts" || ext == ".cts" {
		return x.f.Source, syntax.TypeScript
	}
	return x.f.Source, syntax.TSX
}
