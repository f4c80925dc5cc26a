package lang

import (
	"path/filepath"
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
)

// Symbol is a declaration with its file. File is nil for a dependency's symbol.
type Symbol struct {
	*fact.Decl
	File *fact.File
}

// Use is a site with its file.
type Use struct {
	*fact.Site
	File *fact.File
}

// Distinct keeps the first declaration of each ID.
func Distinct(symbols []Symbol) []Symbol {
	seen := make(map[fact.ID]bool, len(symbols))
	return slices.DeleteFunc(slices.Clone(symbols), func(s Symbol) bool {
		again := seen[s.ID]
		seen[s.ID] = true
		return again
	})
}

// Line returns the line of the symbol's name, or 0 for a dependency's.
func (s Symbol) Line() int {
	if s.File == nil {
		return 0
	}
	return s.File.Lines().Line(s.NameSpan.Start)
}

// Path returns the symbol's file, or "" for a dependency's.
func (s Symbol) Path() string {
	if s.File == nil {
		return ""
	}
	return s.File.Path
}

// IsIndexed reports whether the symbol is declared in the index. One from [Compiler.Foreign] has a file, and is not.
func (s Symbol) IsIndexed() bool { return s.File != nil && !filepath.IsAbs(s.File.Path) }

// IsTest reports whether the symbol is test code.
func (s Symbol) IsTest() bool {
	if s.File == nil {
		return false
	}
	for d := s.Decl; !s.File.Test; d = &s.File.Decls[d.Parent] {
		if d.Is(fact.InTest | fact.TestCase) {
			return true
		}
		if d.Parent == fact.TopLevel {
			return false
		}
	}
	return true
}

// DeclOf returns a file's declaration by index. For [fact.TopLevel] it returns a
// symbol that stands for the code outside all declarations.
func DeclOf(f *fact.File, i int) Symbol {
	if i != fact.TopLevel {
		return Symbol{&f.Decls[i], f}
	}
	return Symbol{&fact.Decl{
		ID: fact.NewID(f.Language, f.Place.Container, ModuleName), Name: ModuleName, Kind: fact.Module,
		Span: fact.NewSpan(0, len(f.Source)), Parent: fact.TopLevel,
	}, f}
}

// ExternalSymbol returns a dependency's symbol of which only the ID is known.
func ExternalSymbol(id fact.ID) Symbol {
	return Symbol{Decl: &fact.Decl{ID: id, Name: id.Name(), Kind: fact.External, Parent: fact.TopLevel}}
}

// ModuleName is the name of the symbol for a file's top-level code.
const ModuleName = "<module>"

// Owner returns the declaration that the use is in.
func (u Use) Owner() Symbol { return DeclOf(u.File, u.In) }
