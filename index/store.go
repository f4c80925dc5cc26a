// Package index keeps the facts of a tree in Pebble.
//
// A file owns its facts: it has one record, and every other key is derived from
// that record and ends in the file's path. A [Batch] replaces records and their
// keys atomically, so nothing is left behind, and [Snapshot.Verify] can derive
// it all again.
//
// There is no write-ahead log. An index can be rebuilt from its sources, so a
// crash may lose the batches since the last [Store.Flush], though never part of
// one. One process at a time can have a store open.
package index

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// The causes for which a store cannot be used. Test for them with errors.Is.
var (
	ErrLocked      = errors.New("the index is open in another process")
	ErrNewerFormat = errors.New("the index has a newer format than this program reads")
	ErrCorrupt     = errors.New("the index is corrupt")
	ErrDiskFull    = errors.New("the disk that holds the index is full; free some space and ask again")
)

// Options are the optional settings of [Open].
type Options struct {
	// FS is the file system; nil means the real one.
	FS vfs.FS
	// CacheBytes bounds the memory of decoded files. With 0 it follows the size of the
	// index, from 48 MiB to 1 GiB.
	CacheBytes int
}

// Store is an open index. It is safe for concurrent use.
type Store struct {
	dir   string
	disk  *patientFS
	lock  *pebble.Lock
	db    *pebble.DB
	cache *fileCache

	writing sync.Mutex // held for a whole commit

	mu      sync.Mutex // keeps the database and the catalog in step for a new snapshot
	catalog *catalog
}

// Open opens the store in a folder, creating it if need be. It changes nothing
// in a store that it refuses.
func Open(dir string, o Options) (_ *Store, err error) {
	if o.FS == nil {
		o.FS = vfs.Default
	}
	s := &Store{dir: dir, disk: newPatientFS(o.FS), cache: newFileCache(o.CacheBytes)}
	defer func() {
		// Pebble ends a failed start with Fatalf, which panics.
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
		if err != nil {
			err = fmt.Errorf("opening %s: %w", dir, errors.Join(err, s.release()))
		}
	}()
	if err := checkFormat(o.FS, dir); err != nil {
		return nil, err
	}
	data := o.FS.PathJoin(dir, dataFolder)
	if err := o.FS.MkdirAll(data, 0o700); err != nil {
		return nil, err
	}
	if s.lock, err = pebble.LockDirectory(data, s.disk); err != nil {
		return nil, lockError(err)
	}
	if s.db, err = pebble.Open(data, s.pebbleOptions()); err != nil {
		return nil, openError(err)
	}
	if s.catalog, err = readCatalog(s.db); err != nil {
		return nil, err
	}
	s.cache.fit(s.catalog.entries)
	s.disk.bePatient()
	return s, nil
}

func (s *Store) pebbleOptions() *pebble.Options {
	o := &pebble.Options{
		FS:                 s.disk,
		Lock:               s.lock,
		Logger:             quietLogger{},
		FormatMajorVersion: pebble.FormatTableFormatV6,
		DisableWAL:         true,
		MemTableSize:       8 << 20,
		CacheSize:          8 << 20,
		MaxOpenFiles:       128,
		// Each flush spans the whole key space, so each compaction rewrites most of a large index.
		// The default has one follow every second flush.
		L0CompactionThreshold: 12,
		L0StopWritesThreshold: 36,
		// The default listener ends the process; the reader gets the error anyway.
		EventListener: &pebble.EventListener{DataCorruption: func(pebble.DataCorruptionInfo) {}},
	}
	o.Levels[0].BlockSize = 16 << 10
	o.Levels[0].Compression = func() *sstable.CompressionProfile { return sstable.SnappyCompression }
	return o
}

type quietLogger struct{}

func (quietLogger) Infof(string, ...any)  {}
func (quietLogger) Errorf(string, ...any) {}
func (quietLogger) Fatalf(format string, args ...any) {
	panic(fmt.Sprintf(format, args...))
}

// Snapshot returns the store as it is now. The caller must close it.
func (s *Store) Snapshot() *Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &Snapshot{db: s.db.NewSnapshot(), catalog: s.catalog, cache: s.cache}
}

// Commit applies a batch, whole or not at all.
func (s *Store) Commit(b *Batch) error {
	if b.err != nil || len(b.changes)+len(b.notes) == 0 {
		return b.err
	}
	select {
	case <-s.disk.full():
		return fmt.Errorf("writing to %s: %w", s.dir, ErrDiskFull)
	default:
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	before := s.Snapshot()
	defer before.Close()

	writes := s.db.NewBatch()
	entries := maps.Clone(before.catalog.entries)
	err := b.write(writes, before, entries)
	if err == nil {
		s.mu.Lock()
		if err = writes.Commit(pebble.NoSync); err == nil {
			s.catalog = &catalog{entries: entries}
		}
		s.mu.Unlock()
	}
	if err == nil {
		s.cache.fit(entries)
		b.remember(s.cache, before, entries)
	}
	return errors.Join(err, writes.Close())
}

// Flush makes all committed batches durable.
func (s *Store) Flush() error {
	done, err := s.db.AsyncFlush()
	if err != nil {
		return err
	}
	select {
	case <-done:
		return nil
	case <-s.disk.full():
		return fmt.Errorf("writing to %s: %w", s.dir, ErrDiskFull)
	}
}

// Compact flushes the store and frees the space of replaced records.
func (s *Store) Compact(ctx context.Context) error {
	if err := s.Flush(); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- s.db.Compact(ctx, []byte{0}, []byte{0xff}, false) }()
	select {
	case err := <-done:
		return readError(err)
	case <-s.disk.full():
		return fmt.Errorf("writing to %s: %w", s.dir, ErrDiskFull)
	}
}

// Size returns the bytes that the store takes on disk.
func (s *Store) Size() int64 { return int64(s.db.Metrics().DiskSpaceUsage()) }

// Close flushes and closes the store. All snapshots must be closed first. On a
// full disk it gives up what was not flushed.
func (s *Store) Close() error {
	err := s.Flush()
	return errors.Join(err, s.release())
}

func (s *Store) release() error {
	var err error
	if db := s.db; db != nil {
		done := make(chan error, 1)
		go func() { done <- db.Close() }()
		select {
		case err = <-done:
		case <-s.disk.full():
			// Pebble cannot be closed in the middle of a write. Stopping all its
			// writes for good leaves the folder as a crash would.
			return s.disk.abandon()
		}
	}
	if s.lock != nil {
		err = errors.Join(err, s.lock.Close())
	}
	return err
}
