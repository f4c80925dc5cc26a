// Package fact is the vocabulary of an index: files, the declarations in them,
// and the sites that use names.
//
// Syntax says where a name is used and in what role; a compiler says what it
// means. A [File] holds both, and owns them: nothing that spans files is stored.
// Positions are byte offsets into [File.Source]; [Lines] converts them.
//
// The numbers in the struct tags are the stored format. Add new ones; never
// change or reuse one.
package fact

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"sort"
	"sync"
)

// File is everything known about one source file. A File that was read from an
// index is shared and must not be changed; see [File.Clone].
type File struct {
	// Path is relative to the root, with slashes.
	Path     string `cbor:"1,keyasint"`
	Language string `cbor:"2,keyasint"`
	// Extractor is the version of the code that read the syntax.
	Extractor int    `cbor:"3,keyasint,omitempty"`
	Place     Place  `cbor:"4,keyasint"`
	Source    string `cbor:"5,keyasint,omitempty"`
	// Hash is the [Hash] of Source.
	Hash string `cbor:"6,keyasint"`

	// Surface is a hash of all that can change the meaning of a site in another
	// file. While it stays the same, an edit unsettles this file alone.
	Surface string `cbor:"7,keyasint,omitempty"`
	// Structure is a hash of what the file says about the places of other
	// files, such as Rust's mod items. When it changes, the tree is surveyed again.
	Structure string `cbor:"8,keyasint,omitempty"`
	// Provides and Needs are keys that the language chooses. When a file comes,
	// goes or changes its surface, every file that needs a key it provides is
	// unsettled, and so on through what those provide. Needs may name keys that
	// nothing provides yet; too many cost time, too few give stale answers.
	Provides []string `cbor:"9,keyasint,omitempty"`
	Needs    []string `cbor:"10,keyasint,omitempty"`

	Test      bool `cbor:"11,keyasint,omitempty"`
	Generated bool `cbor:"12,keyasint,omitempty"`

	// Decls are ordered by start, outer before inner.
	Decls []Decl `cbor:"13,keyasint,omitempty"`
	// Sites are ordered by start.
	Sites   Sites    `cbor:"14,keyasint,omitempty"`
	Imports []Import `cbor:"15,keyasint,omitempty"`
	Renames []Rename `cbor:"16,keyasint,omitempty"`
	// Foreign describes the symbols of dependencies that the sites lead to, as
	// far as joins need them: a dependency's interface and its methods, say.
	// They have no spans, and are ordered by ID.
	Foreign []Decl `cbor:"17,keyasint,omitempty"`

	// Comments and Strings are the comments and string literals, in order.
	Comments Spans `cbor:"18,keyasint,omitempty"`
	Strings  Spans `cbor:"19,keyasint,omitempty"`
	// Broken are the stretches that did not parse, where a name may have been
	// missed or misread. An answer about a name spelled in one is incomplete.
	Broken Spans `cbor:"20,keyasint,omitempty"`

	// Skipped says why the file was not read at all, and what to do about it.
	// Such a file has no Source, and is a gap in every answer of its language.
	Skipped string `cbor:"21,keyasint,omitempty"`
	// Failure says why the pending sites could not be resolved when last tried.
	Failure string `cbor:"22,keyasint,omitempty"`
	// Unverified says why the meanings may not fit the tree: they came from an
	// index that cannot be tied to these sources.
	Unverified string `cbor:"23,keyasint,omitempty"`

	linesOnce sync.Once
	lines     *Lines

	sitesByName, sitesByMeaning, declsByID, declsByName, declsByOwner lookup
	// held remembers the answers of Holds.
	held sync.Map
}

// Place is all that a file's facts depend on besides its own text and the other
// sources. A file whose Place changes is read and resolved again. It is the same
// on every machine.
type Place struct {
	// Project is the folder of the manifest that governs the file; "." at the root.
	Project string `cbor:"1,keyasint,omitempty"`
	// Container is the middle part of the IDs declared in the file.
	Container string `cbor:"2,keyasint,omitempty"`
	// Inputs is a hash of the manifests and settings that bear on the file.
	Inputs string `cbor:"3,keyasint,omitempty"`
	// Detail is whatever else the language needs; nothing else reads it.
	Detail string `cbor:"4,keyasint,omitempty"`
}

// Import is one import of a module, package or crate.
type Import struct {
	// Module is the specifier as written.
	Module string `cbor:"1,keyasint"`
	Span   Span   `cbor:"2,keyasint"`
}

// Rename says that what is known as From may also be spelled To: a renamed or
// default import, a destructuring. It bounds the sites that a question about
// From must resolve, and proves nothing.
type Rename struct {
	From string `cbor:"1,keyasint"`
	To   string `cbor:"2,keyasint"`
	// Exported is set when other files can use the new name too.
	Exported bool `cbor:"3,keyasint,omitempty"`
}

// Hash returns a short, stable digest of the given texts.
func Hash(texts ...string) string {
	h := sha256.New()
	for _, text := range texts {
		h.Write([]byte(text))
		h.Write([]byte{0})
	}
	return hex.EncodeToString(h.Sum(nil)[:12])
}

// Lines returns the file's position converter.
func (f *File) Lines() *Lines {
	f.linesOnce.Do(func() { f.lines = NewLines(f.Source) })
	return f.lines
}

// Text returns the source in s.
func (f *File) Text(s Span) string { return f.Source[s.Start:s.End] }

// Arrange puts what an extractor found in order, and derives from the spans
// each declaration's Parent and each site's In.
func (f *File) Arrange() {
	slices.SortStableFunc(f.Decls, func(a, b Decl) int {
		return cmp.Or(a.Span.Start-b.Span.Start, b.Span.End-a.Span.End)
	})
	slices.SortStableFunc(f.Sites, func(a, b Site) int { return a.Start - b.Start })
	for _, spans := range []Spans{f.Comments, f.Strings, f.Broken} {
		slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	}
	for _, keys := range []*[]string{&f.Provides, &f.Needs} {
		slices.Sort(*keys)
		*keys = slices.Compact(*keys)
	}
	for i := range f.Decls {
		d := &f.Decls[i]
		d.Parent = i - 1
		for d.Parent != TopLevel && (f.Decls[d.Parent].Span == d.Span || !f.Decls[d.Parent].Span.Covers(d.Span)) {
			d.Parent = f.Decls[d.Parent].Parent
		}
	}
	for i := range f.Sites {
		f.Sites[i].In = f.Owner(f.Sites[i].Start)
	}
}

// Around returns the index of the innermost declaration that holds the offset,
// or [TopLevel].
func (f *File) Around(offset int) int {
	i := sort.Search(len(f.Decls), func(i int) bool { return f.Decls[i].Span.Start > offset }) - 1
	for i != TopLevel && !f.Decls[i].Span.Contains(offset) {
		i = f.Decls[i].Parent
	}
	return i
}

// Owner is like [File.Around], but passes over closures: code in one belongs to
// the declaration around it.
func (f *File) Owner(offset int) int {
	i := f.Around(offset)
	for i != TopLevel && f.Decls[i].Is(Closure) {
		i = f.Decls[i].Parent
	}
	return i
}

// DeclaredAt returns the innermost declaration whose name holds the offset, or nil.
func (f *File) DeclaredAt(offset int) *Decl {
	last := sort.Search(len(f.Decls), func(i int) bool { return f.Decls[i].Span.Start > offset }) - 1
	for i := last; i >= 0; i-- {
		d := &f.Decls[i]
		if d.NameSpan.Contains(offset) {
			return d
		}
		if d.Span.End <= offset {
			i = min(i, d.Parent+1) // those between it and its parent end no later
		}
	}
	return nil
}

// SitesIn returns the half-open range of indexes of the sites that start in s.
func (f *File) SitesIn(s Span) (from, to int) {
	first := func(offset int) int {
		return sort.Search(len(f.Sites), func(i int) bool { return f.Sites[i].Start >= offset })
	}
	return first(s.Start), first(s.End)
}

// Pending counts the sites that no compiler has answered for yet.
func (f *File) Pending() int { return f.count(Pending) }

// Undecided counts the sites that a compiler could not decide.
func (f *File) Undecided() int { return f.count(Undecided) }

func (f *File) count(state State) int {
	n := 0
	for i := range f.Sites {
		if f.Sites[i].State == state {
			n++
		}
	}
	return n
}

// Clone returns a copy whose Sites, Foreign and scalar fields may be changed.
func (f *File) Clone() *File {
	return &File{
		Path: f.Path, Language: f.Language, Extractor: f.Extractor, Place: f.Place,
		Source: f.Source, Hash: f.Hash, Surface: f.Surface, Structure: f.Structure,
		Provides: f.Provides, Needs: f.Needs, Test: f.Test, Generated: f.Generated,
		Decls: f.Decls, Sites: slices.Clone(f.Sites), Imports: f.Imports, Renames: f.Renames,
		Foreign: slices.Clone(f.Foreign), Comments: f.Comments, Strings: f.Strings, Broken: f.Broken,
		Skipped: f.Skipped, Failure: f.Failure, Unverified: f.Unverified,
	}
}

// Unsettled returns a copy that holds only what syntax said.
func (f *File) Unsettled() *File {
	c := f.Clone()
	c.Foreign, c.Failure, c.Unverified = nil, "", ""
	for i := range c.Sites {
		if !c.Sites[i].Is(Fixed) {
			c.Sites[i].Meaning = Meaning{}
		}
	}
	return c
}

// AddForeign merges descriptions of dependencies' symbols into f.Foreign.
func (f *File) AddForeign(decls []Decl) {
	for _, d := range decls {
		i, found := slices.BinarySearchFunc(f.Foreign, d.ID, func(e Decl, id ID) int { return cmp.Compare(e.ID, id) })
		if !found {
			d.Span, d.NameSpan, d.Doc, d.Parent = Span{}, Span{}, Span{}, TopLevel
			f.Foreign = slices.Insert(f.Foreign, i, d)
		}
	}
}
