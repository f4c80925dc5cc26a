package index

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/cockroachdb/pebble/v2"

	"github.com/sextant-nav/sextant/index/fact"
)

// Snapshot is one state of a store. It is safe for concurrent use.
//
// Its methods return no errors, so that joins read plainly: a failed read gives
// nothing, and is kept for [Snapshot.Err]. Check that before trusting a result.
type Snapshot struct {
	db      *pebble.Snapshot
	catalog *catalog
	cache   *fileCache

	mu  sync.Mutex
	err error
}

// Close releases the snapshot. What was read from it stays valid.
func (s *Snapshot) Close() { s.fail(s.db.Close()) }

// Err returns the first error of any read.
func (s *Snapshot) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

func (s *Snapshot) fail(err error) {
	if err == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil {
		s.err = err
	}
}

// Entry returns a file's entry, or nil.
func (s *Snapshot) Entry(path string) *Entry { return s.catalog.entries[path] }

// Entries returns all entries, ordered by path. The slice is shared.
func (s *Snapshot) Entries() []*Entry {
	s.catalog.derive()
	return s.catalog.sorted
}

// Flawed returns the entries of the files that were skipped or did not parse whole.
func (s *Snapshot) Flawed() []*Entry {
	s.catalog.derive()
	return s.catalog.flawed
}

// Skipped returns the entries of the files that could not be read.
func (s *Snapshot) Skipped() []*Entry {
	return slices.DeleteFunc(slices.Clone(s.Flawed()), func(e *Entry) bool { return e.Skipped == "" })
}

// File returns a file's facts, or nil.
func (s *Snapshot) File(path string) *fact.File {
	e := s.Entry(path)
	if e == nil {
		return nil
	}
	if f := s.cache.get(e); f != nil {
		return f
	}
	f := s.decode(path)
	if f == nil {
		return nil
	}
	if e.Stale {
		f = f.Unsettled()
	}
	return s.cache.put(e, f)
}

// stored returns the record as it was written, from which its keys derive.
func (s *Snapshot) stored(e *Entry) *fact.File {
	switch {
	case e == nil:
		return nil
	case e.Stale:
		return s.decode(e.Path)
	}
	return s.File(e.Path)
}

func (s *Snapshot) decode(path string) *fact.File {
	var f *fact.File
	err := errors.New("it is missing")
	s.get(plainKey(recordPrefix, path), func(record []byte) { f, err = fact.Decode(record) })
	if err != nil {
		s.fail(fmt.Errorf("%w: the record of %s: %w", ErrCorrupt, path, err))
	}
	return f
}

// Note returns what [Batch.Note] stored, or "".
func (s *Snapshot) Note(name string) (value string) {
	s.get(plainKey(notePrefix, name), func(v []byte) { value = string(v) })
	return value
}

func (s *Snapshot) get(key []byte, use func(value []byte)) {
	value, closer, err := s.db.Get(key)
	if err == nil {
		use(value)
		err = closer.Close()
	}
	if !errors.Is(err, pebble.ErrNotFound) {
		s.fail(readError(err))
	}
}

// Paths returns, in order, the files that a table has for a term. A stale
// file is still listed for what its sites meant.
func (s *Snapshot) Paths(table Table, text string) []string {
	paths, ok := s.catalog.paths.get(term{table, text})
	if !ok {
		for p := range s.Postings(table, text+"\x00") {
			if p.Term == text {
				paths = append(paths, p.Path)
			}
		}
		if s.Err() == nil {
			s.catalog.paths.put(term{table, text}, paths)
		}
	}
	return slices.Clone(paths)
}

// Posting is one derived key.
type Posting struct {
	Term, Path string
	// Value is valid until the next posting.
	Value []byte
}

// Postings yields, in order, the keys of a table that start with a prefix.
func (s *Snapshot) Postings(table Table, prefix string) iter.Seq[Posting] {
	return func(yield func(Posting) bool) {
		var p Posting
		s.fail(scan(s.db, plainKey(byte(table), prefix), func(key, value []byte) bool {
			end := max(bytes.LastIndexByte(key, 0), 1)
			if string(key[1:end]) != p.Term {
				p.Term = string(key[1:end])
			}
			e := s.catalog.entries[string(key[min(end+1, len(key)):])]
			if e == nil {
				s.fail(fmt.Errorf("%w: the key %q belongs to no file", ErrCorrupt, key))
				return false
			}
			p.Path, p.Value = e.Path, value
			return yield(p)
		}))
	}
}

// Terms yields, in order and once each, the terms of a table that start with a prefix.
func (s *Snapshot) Terms(table Table, prefix string) iter.Seq[string] {
	return func(yield func(string) bool) {
		last := ""
		for p := range s.Postings(table, prefix) {
			if p.Term != last && !yield(p.Term) {
				return
			}
			last = p.Term
		}
	}
}

// scan visits the keys with a prefix until visit returns false.
func scan(db pebble.Reader, prefix []byte, visit func(key, value []byte) bool) error {
	end := slices.Clone(prefix)
	for len(end) > 0 && end[len(end)-1] == 0xff {
		end = end[:len(end)-1]
	}
	bounds := &pebble.IterOptions{}
	if len(end) > 0 {
		end[len(end)-1]++
		bounds.LowerBound, bounds.UpperBound = prefix, end
	}
	it, err := db.NewIter(bounds)
	if err != nil {
		return readError(err)
	}
	for ok := it.First(); ok; ok = it.Next() {
		value, err := it.ValueAndErr()
		if err != nil || !visit(it.Key(), value) {
			break
		}
	}
	return readError(it.Close())
}
