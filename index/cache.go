package index

import (
	"cmp"
	"math"
	"strings"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/sextant-nav/sextant/index/fact"
)

// fileCache holds decoded files by their entry. Each change of a file makes a
// new entry, so what is cached is never outdated.
type fileCache struct {
	mu    sync.Mutex
	files *simplelru.LRU[*Entry, *fact.File]
	// fixed is the room that the caller set, or 0.
	fixed      int
	room, used int
}

// The bounds on a cache whose size follows the tree's.
const (
	leastCache = 48 << 20
	mostCache  = 1 << 30
)

func newFileCache(bytes int) *fileCache {
	c := &fileCache{fixed: bytes, room: cmp.Or(bytes, leastCache)}
	// NewLRU fails only for a size below 1.
	c.files, _ = simplelru.NewLRU(math.MaxInt, func(_ *Entry, f *fact.File) { c.used -= weight(f) })
	return c
}

// fit makes room for about half of the files. Resolving reads those that sites land in over and
// over, so with a fixed size its cost would grow faster than the tree. The heaviest file must fit
// beside the others, or it would be decoded again whenever one of them is read.
func (c *fileCache) fit(entries map[string]*Entry) {
	if c.fixed > 0 {
		return
	}
	total, heaviest := 0, 0
	for _, e := range entries {
		weight := 40*e.Lines + siteWeight*e.Sites + declWeight*e.Decls
		total, heaviest = total+weight, max(heaviest, weight)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.room = min(max(total/2, leastCache+heaviest), mostCache)
}

// The memory of a decoded site and declaration.
const siteWeight, declWeight = 170, 350

// weight estimates a decoded file's memory.
func weight(f *fact.File) int {
	return 1024 + len(f.Source) + siteWeight*len(f.Sites) + declWeight*(len(f.Decls)+len(f.Foreign)) + 16*(len(f.Comments)+len(f.Strings))
}

func (c *fileCache) get(e *Entry) *fact.File {
	c.mu.Lock()
	defer c.mu.Unlock()
	f, _ := c.files.Get(e)
	return f
}

// put returns the file that is cached for the entry: f, unless another came first.
func (c *fileCache) put(e *Entry, f *fact.File) *fact.File {
	c.mu.Lock()
	defer c.mu.Unlock()
	if first, ok := c.files.Get(e); ok {
		return first
	}
	c.files.Add(e, f)
	c.used += weight(f)
	for c.used > c.room && c.files.Len() > 1 {
		c.files.RemoveOldest()
	}
	return f
}

func (c *fileCache) drop(e *Entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.files.Remove(e)
}

// pathCache holds the files that terms lead to in one state of the store. A query makes
// hundreds of such lookups, most of them the same as other queries'.
type pathCache struct {
	mu    sync.Mutex
	paths map[term][]string
	size  int
}

// pathCacheBytes is the size past which a [pathCache] starts over.
const pathCacheBytes = 2 << 20

func (c *pathCache) get(t term) ([]string, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	paths, ok := c.paths[t]
	return paths, ok
}

func (c *pathCache) put(t term, paths []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.paths == nil || c.size > pathCacheBytes {
		c.paths, c.size = map[term][]string{}, 0
	}
	t.text = strings.Clone(t.text) // it may be part of a whole source
	c.paths[t] = paths
	c.size += 64 + len(t.text) + 16*cap(paths)
}
