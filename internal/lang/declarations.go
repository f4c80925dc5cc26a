package lang

import (
	"sync"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
)

// Stored gives the [Declarations] of a snapshot, and remembers what it was
// asked. It is safe for concurrent use.
type Stored struct {
	*index.Snapshot
	declared, named sync.Map
}

// NewStored returns the declarations of a snapshot.
func NewStored(snapshot *index.Snapshot) *Stored { return &Stored{Snapshot: snapshot} }

// Declared returns the declarations that share an ID.
func (s *Stored) Declared(id fact.ID) []Symbol {
	return s.recall(&s.declared, index.Declarations, string(id), func(d *fact.Decl) bool { return d.ID == id })
}

// Named returns the declarations with the given own name.
func (s *Stored) Named(name string) []Symbol {
	return s.recall(&s.named, index.Names, name, func(d *fact.Decl) bool { return d.Name == name })
}

// Declaring returns the files that have a declaration with the given own name.
func (s *Stored) Declaring(name string) []string { return s.Paths(index.Names, name) }

// declarationPlace finds a declaration again without keeping its file in memory.
type declarationPlace struct {
	path  string
	index int
}

func (s *Stored) recall(memory *sync.Map, table index.Table, term string, match func(*fact.Decl) bool) []Symbol {
	places, ok := memory.Load(term)
	if !ok {
		places = s.places(table, term, match)
		memory.Store(term, places)
	}
	return s.symbols(places.([]declarationPlace))
}

// Select returns the matching declarations of the files that a table has for a term.
func (s *Stored) Select(table index.Table, term string, match func(*fact.Decl) bool) []Symbol {
	return s.symbols(s.places(table, term, match))
}

func (s *Stored) places(table index.Table, term string, match func(*fact.Decl) bool) []declarationPlace {
	var found []declarationPlace
	for _, path := range s.Paths(table, term) {
		if f := s.File(path); f != nil {
			for i := range f.Decls {
				if match(&f.Decls[i]) {
					found = append(found, declarationPlace{path, i})
				}
			}
		}
	}
	return found
}

func (s *Stored) symbols(places []declarationPlace) []Symbol {
	var found []Symbol
	for _, at := range places {
		if f := s.File(at.path); f != nil {
			found = append(found, DeclOf(f, at.index))
		}
	}
	return found
}
