package storage

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/sextant-nav/sextant/index"
)

// Shelf keeps indexes open, and more of them on disk, each within a budget. Those
// used longest ago make room; one that is in use never does, so the budgets can be
// exceeded by the queries under way. It is safe for concurrent use.
type Shelf struct {
	bucket       *Bucket
	dir          string
	memory, disk int64

	mu    sync.Mutex
	items map[string]*item
	// idle holds the items that nobody uses, the last used in front.
	idle  list.List
	made  int
	usage Usage
}

// Usage is what a shelf holds.
type Usage struct {
	Open int
	// Memory is an estimate of the most that the open indexes will take.
	Memory, Disk int64
}

type item struct {
	key, dir string
	size     int64
	// The shelf's mutex guards these.
	users   int
	place   *list.Element
	damaged bool

	// loading is a semaphore that guards the rest while the item has users.
	loading chan struct{}
	onDisk  bool
	store   *index.Store
}

// fileCache returns the memory for an index's decoded files, which are several times its size.
func (it *item) fileCache() int64 { return min(48<<20, 1<<20+8*it.size) }

// weight adds what the store itself takes: tables, its cache of blocks, and the catalog.
func (it *item) weight() int64 { return it.fileCache() + 1<<20 + min(16<<20, 3*it.size) + it.size/16 }

// NewShelf returns an empty shelf in a folder, with its budgets in bytes.
func NewShelf(bucket *Bucket, dir string, memory, disk int64) *Shelf {
	return &Shelf{bucket: bucket, dir: dir, memory: memory, disk: disk, items: map[string]*item{}}
}

// Use calls a function with the index that is stored under a key, and is of the
// given size on disk. If that returns [index.ErrCorrupt], the copy is dropped.
func (s *Shelf) Use(ctx context.Context, key string, size int64, use func(*index.Store) error) (err error) {
	it := s.take(key, size)
	defer func() { s.putBack(it, errors.Is(err, index.ErrCorrupt)) }()
	if err := s.load(ctx, it); err != nil {
		return err
	}
	return use(it.store)
}

func (s *Shelf) take(key string, size int64) *item {
	s.mu.Lock()
	defer s.mu.Unlock()
	it := s.items[key]
	if it == nil {
		s.made++
		it = &item{key: key, dir: filepath.Join(s.dir, strconv.Itoa(s.made)), size: size, loading: make(chan struct{}, 1)}
		s.items[key] = it
		s.usage.Disk += size
	} else if it.users == 0 {
		s.idle.Remove(it.place)
	}
	it.users++
	return it
}

func (s *Shelf) load(ctx context.Context, it *item) error {
	select {
	case it.loading <- struct{}{}:
		defer func() { <-it.loading }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if it.store != nil {
		return nil
	}
	if !it.onDisk {
		archive := it.dir + ".archive"
		err := s.bucket.Get(ctx, it.key, archive)
		if err == nil {
			err = unpack(archive, it.dir)
		}
		if _ = os.Remove(archive); err != nil { // it may not exist
			return fmt.Errorf("fetching %s: %w", it.key, err)
		}
		it.onDisk = true
	}
	store, err := index.Open(it.dir, index.Options{CacheBytes: int(it.fileCache())})
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	it.store = store
	s.usage.Open++
	s.usage.Memory += it.weight()
	return nil
}

func (s *Shelf) putBack(it *item, damaged bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if damaged && !it.damaged {
		it.damaged = true
		delete(s.items, it.key)
	}
	if it.users--; it.users > 0 {
		return
	}
	if it.place = s.idle.PushFront(it); it.damaged || !it.onDisk {
		s.remove(it)
	}
	for place := s.idle.Back(); place != nil && (s.usage.Memory > s.memory || s.usage.Disk > s.disk); {
		oldest := place.Value.(*item)
		if place = place.Prev(); s.usage.Disk > s.disk {
			s.remove(oldest)
		} else {
			s.shut(oldest)
		}
	}
}

// shut closes an idle item's store.
func (s *Shelf) shut(it *item) {
	if it.store != nil {
		_ = it.store.Close() // nothing was written to it
		it.store = nil
		s.usage.Open--
		s.usage.Memory -= it.weight()
	}
}

// remove takes an idle item off the shelf.
func (s *Shelf) remove(it *item) {
	s.shut(it)
	s.idle.Remove(it.place)
	if !it.damaged {
		delete(s.items, it.key)
	}
	s.usage.Disk -= it.size
	_ = os.RemoveAll(it.dir) // what is left goes at the next start
}

// Usage returns what the shelf holds now.
func (s *Shelf) Usage() Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.usage
}

// Close empties the shelf. An index that is still in use follows when its use ends.
func (s *Shelf) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.memory, s.disk = -1, -1
	for s.idle.Len() > 0 {
		s.remove(s.idle.Back().Value.(*item))
	}
}
