package golang

import (
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/modules"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
	"github.com/sextant-nav/sextant/scipimport"
)

// idOfSymbol returns the ID that a SCIP symbol's declaration would get, if that
// is a package's member or a named type's.
func (l *layout) idOfSymbol(text string) (id fact.ID, importPath string) {
	type result struct {
		id         fact.ID
		importPath string
	}
	if known, ok := l.symbols.Load(text); ok {
		return known.(result).id, known.(result).importPath
	}
	var folders, names []string
	symbol, _ := scipimport.ParseSymbol(text) // a malformed one has no descriptors
	for _, d := range symbol.Descriptors {
		if d.Suffix == scipimport.Namespace {
			folders = append(folders, d.Name)
		} else {
			names = append(names, d.Name)
		}
	}
	if len(folders) > 0 && len(names) > 0 && len(names) <= 2 {
		importPath = strings.Join(folders, "/")
		importPath = strings.TrimPrefix(strings.TrimPrefix(importPath, "cmd/vendor/"), "vendor/")
		id = fact.NewID(shape.Language, importPath, strings.Join(names, "."))
	}
	l.symbols.Store(text, result{id, importPath})
	return id, importPath
}

// referentOfSymbol reads a symbol that the index does not define. The source must
// bear it out: for a type defined by another, scip-go may name either as a
// field's owner.
func (l *layout) referentOfSymbol(in lang.Declarations, root *modules.Root, f *fact.File, s *fact.Site, symbol string) (referent, bool) {
	id, importPath := l.idOfSymbol(symbol)
	pkg, ok := root.Locate(importPath)
	if !ok || !strings.HasSuffix(string(id), s.Name) {
		return referent{}, false
	}
	if pkg.Dir != "" {
		_, _, namePath := id.Split()
		return l.declared(in, f, fact.NewID(shape.Language, pkg.Container, namePath))
	}
	id, kind, ok := l.readers[root].Declaration(id)
	return referent{fact.Target{ID: id}, kind}, ok
}
