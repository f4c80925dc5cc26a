package lang

import (
	"slices"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
)

// Stored gives the [Declarations] of a snapshot.
type Stored struct{ *index.Snapshot }

// Declared returns the declarations that share an ID.
func (s Stored) Declared(id fact.ID) []Symbol {
	return s.Select(index.Declarations, string(id), func(d *fact.Decl) bool { return d.ID == id })
}

// Named returns the declarations with the given own name.
func (s Stored) Named(name string) []Symbol {
	return s.Select(index.Names, name, func(d *fact.Decl) bool { return d.Name == name })
}

// Select returns the matching declarations of the files that a table has for a term.
func (s Stored) Select(table index.Table, term string, match func(*fact.Decl) bool) []Symbol {
	var found []Symbol
	for _, path := range s.Paths(table, term) {
		f := s.File(path)
		if f == nil {
			continue
		}
		for i := range f.Decls {
			if match(&f.Decls[i]) {
				found = append(found, Symbol{&f.Decls[i], f})
			}
		}
	}
	return found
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

// ModuleName is the name of the symbol for a file's top-level code.
const ModuleName = "<module>"

// Owner returns the declaration that the use is in.
func (u Use) Owner() Symbol { return DeclOf(u.File, u.In) }
