package lang

import (
	"iter"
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
	return s.recall(&s.declared, index.Declarations, string(id), func(f *fact.File) iter.Seq[int] { return f.DeclsOf(id) })
}

// Named returns the declarations with the given own name.
func (s *Stored) Named(name string) []Symbol {
	return s.recall(&s.named, index.Names, name, func(f *fact.File) iter.Seq[int] { return f.DeclsNamed(name) })
}

// Declaring returns the files that have a declaration with the given own name.
func (s *Stored) Declaring(name string) []string { return s.Paths(index.Names, name) }

// declarationPlace finds a declaration again without keeping its file in memory.
type declarationPlace struct {
	path  string
	index int
}

func (s *Stored) recall(memory *sync.Map, table index.Table, term string, find func(*fact.File) iter.Seq[int]) []Symbol {
	places, ok := memory.Load(term)
	if !ok {
		places = s.places(table, term, find)
		memory.Store(term, places)
	}
	return s.symbols(places.([]declarationPlace))
}

// OwnedBy returns the declarations whose Owner is the given one.
func (s *Stored) OwnedBy(owner fact.ID) []Symbol {
	return s.symbols(s.places(index.Members, string(owner), func(f *fact.File) iter.Seq[int] { return f.DeclsOwnedBy(owner) }))
}

func (s *Stored) places(table index.Table, term string, find func(*fact.File) iter.Seq[int]) []declarationPlace {
	var found []declarationPlace
	for _, path := range s.Paths(table, term) {
		if f := s.File(path); f != nil {
			for i := range find(f) {
				found = append(found, declarationPlace{path, i})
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
