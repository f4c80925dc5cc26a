package lang

import (
	"iter"
	"sync"
	"weak"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
)

// Stored gives the [Declarations] of a snapshot, and remembers what it was
// asked. It is safe for concurrent use.
type Stored struct {
	*index.Snapshot
	declared, named, sifted sync.Map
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

// Sieve picks sites by what their file alone says. Its address is its identity.
type Sieve struct {
	Keeps func(*fact.File, *fact.Site) bool
}

// Sifted returns the indexes, in order, of the sites that a sieve keeps in a file.
// The caller must not change them.
func (s *Stored) Sifted(f *fact.File, sieve *Sieve) []int {
	type sifting struct {
		file  weak.Pointer[fact.File] // not its path, which another version shares
		sieve *Sieve
	}
	if known, ok := s.sifted.Load(sifting{weak.Make(f), sieve}); ok {
		return known.([]int)
	}
	var kept []int
	for i := range f.Sites {
		if sieve.Keeps(f, &f.Sites[i]) {
			kept = append(kept, i)
		}
	}
	s.sifted.Store(sifting{weak.Make(f), sieve}, kept)
	return kept
}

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
