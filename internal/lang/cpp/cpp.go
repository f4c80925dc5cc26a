// Package cpp is C and C++, by clangd. They are one language here, since they
// share headers and link together.
//
// An ID follows linkage: what the linker can see is in one global container, so
// that a header's declaration and its definition are one symbol, and what is
// static belongs to its file.
//
// clangd is asked only what it knows from a file's own syntax tree, never from
// its index or by matching text, so its answers do not depend on what was opened
// before. It sees each file in one configuration, that of the compilation
// database: code that this leaves out, and a macro's body, are known by name only.
package cpp

import (
	"path"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

const (
	languageName = "cpp"
	// global is the container of what has external linkage.
	global = "global"
)

type language struct{}

// New returns the language.
func New() lang.Language { return language{} }

func (language) Name() string { return languageName }

func (language) Version() int { return 1 }

func (language) Claims(file string) lang.Claim {
	switch name := path.Base(file); {
	case isUnit(file) || isHeader(file):
		return lang.Source
	case name == databaseName, name == flagsName, name == ".clangd":
		return lang.Manifest
	}
	return lang.Unclaimed
}

// Level implements [lang.Limited].
func (language) Level(place fact.Place) lang.Level {
	if place.Detail == unlisted {
		return lang.Outline
	}
	return lang.Exact
}

// isUnit reports whether a file is compiled by itself.
func isUnit(file string) bool {
	switch path.Ext(file) {
	case ".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cppm", ".ixx":
		return true
	}
	return false
}

func isHeader(file string) bool {
	switch path.Ext(file) {
	case ".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".tpp":
		return true
	}
	return isFragment(file)
}

// isFragment reports whether a file's extension is one that other languages use too.
func isFragment(file string) bool { return path.Ext(file) == ".inc" || path.Ext(file) == ".def" }
