package index

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"golang.org/x/sync/errgroup"

	"github.com/sextant-nav/sextant/index/fact"
)

// Batch is a set of changes for [Store.Commit]. Its zero value is empty, and it
// may be filled from many goroutines. Put and Delete override other changes to
// the same file.
type Batch struct {
	mu      sync.Mutex
	changes map[string]*change
	notes   map[string]string
	err     error
}

type change struct {
	file     *fact.File
	record   []byte
	deleted  bool
	unsettle bool
	stamp    *string
}

func (b *Batch) change(path string, apply func(*change)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.changes == nil {
		b.changes = map[string]*change{}
	}
	if b.changes[path] == nil {
		b.changes[path] = &change{}
	}
	apply(b.changes[path])
}

// Put adds or replaces a file, which must not be changed afterwards.
func (b *Batch) Put(f *fact.File) {
	record, err := fact.Encode(f)
	b.change(f.Path, func(c *change) {
		c.file, c.record, c.deleted = f, record, false
		if err != nil {
			b.err = fmt.Errorf("encoding the facts of %s: %w", f.Path, err)
		}
	})
}

// Delete removes a file.
func (b *Batch) Delete(path string) {
	b.change(path, func(c *change) { *c = change{deleted: true} })
}

// Unsettle makes all of a file's sites pending again.
func (b *Batch) Unsettle(path string) { b.change(path, func(c *change) { c.unsettle = true }) }

// Stamp sets a file's [Entry.Stamp], which otherwise stays as it is.
func (b *Batch) Stamp(path, stamp string) { b.change(path, func(c *change) { c.stamp = &stamp }) }

// Note stores a value that belongs to no file.
func (b *Batch) Note(name, value string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.notes == nil {
		b.notes = map[string]string{}
	}
	b.notes[name] = value
}

// write turns the changes into Pebble's, and applies them to entries.
func (b *Batch) write(w *pebble.Batch, before *Snapshot, entries map[string]*Entry) error {
	var errs []error
	for name, value := range b.notes {
		errs = append(errs, w.Set(plainKey(notePrefix, name), []byte(value), nil))
	}
	for _, k := range b.keyChanges(before) {
		if err := k.write(w); err != nil {
			return err
		}
	}
	for path, c := range b.changes {
		old := entries[path]
		e := c.entry(old)
		if e == nil {
			delete(entries, path)
			errs = append(errs, w.Delete(plainKey(entryPrefix, path), nil))
			continue
		}
		entries[path] = e
		value, err := entryEncoder.Marshal(e)
		errs = append(errs, err, w.Set(plainKey(entryPrefix, path), value, nil))
	}
	return errors.Join(append(errs, before.Err())...)
}

// entry returns the file's entry after the change, or nil if it has none.
func (c *change) entry(old *Entry) *Entry {
	var e Entry
	switch {
	case c.file != nil && old != nil:
		e = *entryOf(c.file, old.Stamp)
	case c.file != nil:
		e = *entryOf(c.file, "")
	case c.deleted || old == nil:
		return nil
	case c.unsettle:
		e = *old.unsettled()
	default:
		e = *old
	}
	if c.stamp != nil {
		e.Stamp = *c.stamp
	}
	return &e
}

// keyChange sets or deletes one key.
type keyChange struct {
	key, value []byte
	deleted    bool
}

func (k keyChange) write(w *pebble.Batch) error {
	if k.deleted {
		return w.Delete(k.key, nil)
	}
	return w.Set(k.key, k.value, nil)
}

// keyChanges is most of the work of a commit, so it uses all cores. The keys are
// in order, which Pebble inserts faster.
func (b *Batch) keyChanges(before *Snapshot) []keyChange {
	var mu sync.Mutex
	var keys []keyChange
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for path, c := range b.changes {
		if c.file != nil || c.deleted {
			workers.Go(func() error {
				changed := c.keyChanges(path, before)
				mu.Lock()
				defer mu.Unlock()
				keys = append(keys, changed...)
				return nil
			})
		}
	}
	_ = workers.Wait() // a failed read is kept by the snapshot
	slices.SortFunc(keys, func(a, b keyChange) int { return bytes.Compare(a.key, b.key) })
	return keys
}

// keyChanges replaces the record, and those of its derived keys that differ.
func (c *change) keyChanges(path string, before *Snapshot) []keyChange {
	old := before.Entry(path)
	withSyntax := old == nil || c.deleted || !old.SameSyntax(c.file)
	was, is := termsOf(before.stored(old), withSyntax), termsOf(c.file, withSyntax)
	changes := []keyChange{{plainKey(recordPrefix, path), c.record, c.deleted}}
	for t := range was {
		if _, stays := is[t]; !stays {
			changes = append(changes, keyChange{key: t.key(path), deleted: true})
		}
	}
	for t, value := range is {
		if oldValue, had := was[t]; !had || oldValue != value {
			changes = append(changes, keyChange{key: t.key(path), value: []byte(value)})
		}
	}
	return changes
}

// remember caches the files just written, since they are about to be read.
func (b *Batch) remember(cache *fileCache, before *Snapshot, entries map[string]*Entry) {
	for path, c := range b.changes {
		cache.drop(before.Entry(path))
		if c.file != nil {
			cache.put(entries[path], c.file)
		}
	}
}
