package index

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/fxamacker/cbor/v2"

	"github.com/sextant-nav/sextant/index/fact"
)

// Entry sums up a file's record. All entries are held in memory, so that
// deciding what is fresh reads no record. An Entry is shared: don't change it.
type Entry struct {
	Path       string     `cbor:"-"`
	Language   string     `cbor:"1,keyasint"`
	Extractor  int        `cbor:"2,keyasint,omitempty"`
	Place      fact.Place `cbor:"3,keyasint"`
	Hash       string     `cbor:"4,keyasint"`
	Surface    string     `cbor:"5,keyasint,omitempty"`
	Structure  string     `cbor:"6,keyasint,omitempty"`
	Provides   []string   `cbor:"7,keyasint,omitempty"`
	Test       bool       `cbor:"8,keyasint,omitempty"`
	Generated  bool       `cbor:"9,keyasint,omitempty"`
	Broken     bool       `cbor:"10,keyasint,omitempty"`
	Skipped    string     `cbor:"11,keyasint,omitempty"`
	Failure    string     `cbor:"12,keyasint,omitempty"`
	Unverified string     `cbor:"13,keyasint,omitempty"`

	Lines int `cbor:"14,keyasint,omitempty"`
	Decls int `cbor:"15,keyasint,omitempty"`
	// Sites counts those that need a compiler, and Pending those that still do.
	Sites     int `cbor:"16,keyasint,omitempty"`
	Pending   int `cbor:"17,keyasint,omitempty"`
	Undecided int `cbor:"18,keyasint,omitempty"`

	// Stale is set when the meanings in the record are void. The file then reads
	// as unsettled, so that a change to a much-used file need not rewrite the
	// records of all that depend on it.
	Stale bool `cbor:"19,keyasint,omitempty"`
	// Stamp is the writer's token for the version on disk that it read.
	Stamp string `cbor:"20,keyasint,omitempty"`
}

// Certain reports whether every site in the file has a meaning to rely on.
func (e *Entry) Certain() bool {
	return e.Pending == 0 && e.Undecided == 0 && !e.Broken && e.Skipped == "" && e.Unverified == ""
}

// SameSyntax reports whether a file was read from the entry's text, in its
// place and by its extractor. All that syntax says follows from those.
func (e *Entry) SameSyntax(f *fact.File) bool {
	return e.Hash == f.Hash && e.Place == f.Place && e.Language == f.Language &&
		e.Extractor == f.Extractor && e.Skipped == f.Skipped
}

func entryOf(f *fact.File, stamp string) *Entry {
	e := &Entry{
		Path: f.Path, Language: f.Language, Extractor: f.Extractor, Place: f.Place, Hash: f.Hash,
		Surface: f.Surface, Structure: f.Structure, Provides: f.Provides, Test: f.Test, Generated: f.Generated,
		Broken: len(f.Broken) > 0, Skipped: f.Skipped, Failure: f.Failure, Unverified: f.Unverified,
		Lines: f.Lines().Count(), Decls: len(f.Decls), Pending: f.Pending(), Undecided: f.Undecided(), Stamp: stamp,
	}
	for i := range f.Sites {
		if !f.Sites[i].Is(fact.Fixed) {
			e.Sites++
		}
	}
	return e
}

// unsettled returns the entry of the same record with its meanings void.
// Undecided stays as an upper bound, since some of those sites are fixed.
func (e Entry) unsettled() *Entry {
	e.Stale, e.Pending, e.Failure, e.Unverified = true, e.Sites, "", ""
	return &e
}

var (
	entryEncoder, _ = cbor.EncOptions{String: cbor.StringToByteString}.EncMode()
	entryDecoder, _ = cbor.DecOptions{ByteStringToString: cbor.ByteStringToStringAllowed}.DecMode()
)

// catalog is the entries of one state of the store. It never changes.
type catalog struct {
	entries map[string]*Entry
	paths   pathCache

	once   sync.Once
	sorted []*Entry
	flawed []*Entry
	memos  sync.Map
}

func (c *catalog) derive() {
	c.once.Do(func() {
		c.sorted = slices.SortedFunc(maps.Values(c.entries), func(a, b *Entry) int { return strings.Compare(a.Path, b.Path) })
		for _, e := range c.sorted {
			if e.Skipped != "" || e.Broken {
				c.flawed = append(c.flawed, e)
			}
		}
	})
}

func readCatalog(db pebble.Reader) (*catalog, error) {
	c := &catalog{entries: map[string]*Entry{}}
	var malformed error
	err := scan(db, []byte{entryPrefix}, func(key, value []byte) bool {
		e := &Entry{Path: string(key[1:])}
		if err := entryDecoder.Unmarshal(value, e); err != nil {
			malformed = fmt.Errorf("%w: the entry of %s: %w", ErrCorrupt, e.Path, err)
		}
		c.entries[e.Path] = e
		return malformed == nil
	})
	return c, errors.Join(err, malformed)
}
