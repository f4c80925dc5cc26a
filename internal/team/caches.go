package team

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/sextant-nav/sextant/internal/across"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/search"
	"github.com/sextant-nav/sextant/internal/team/records"
)

// digests holds the digests of the indexes used last, within a number of bytes.
type digests struct {
	mu    sync.Mutex
	byKey *simplelru.LRU[string, sizedDigest]
	free  int64
}

type sizedDigest struct {
	*across.Digest
	size int64
}

func newDigests(room int64) *digests {
	d := &digests{free: room}
	// NewLRU fails only for a size below 1.
	d.byKey, _ = simplelru.NewLRU(math.MaxInt, func(_ string, old sizedDigest) { d.free += old.size })
	return d
}

// of returns a revision's digest, or nil if it has none that this version reads.
func (d *digests) of(ctx context.Context, db *records.DB, v records.Revision) (*across.Digest, error) {
	d.mu.Lock()
	known, ok := d.byKey.Get(v.Key)
	d.mu.Unlock()
	if ok {
		return known.Digest, nil
	}
	data, err := db.Digest(ctx, v)
	if err != nil {
		return nil, err
	}
	digest, err := across.ParseDigest(data)
	if err != nil {
		digest = nil // so the index itself is asked
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.byKey.Contains(v.Key) {
		const overhead = 256
		size := int64(len(data) + overhead)
		d.byKey.Add(v.Key, sizedDigest{digest, size})
		for d.free -= size; d.free < 0 && d.byKey.Len() > 0; {
			d.byKey.RemoveOldest()
		}
	}
	return digest, nil
}

// rankers holds the embedded declarations of the repositories searched last. A
// repository's commits share them, and they stay on the replica's disk.
type rankers struct {
	settings config.Embeddings
	dir      string

	mu     sync.Mutex
	byRepo *simplelru.LRU[records.ID, *search.Semantic]
}

func newRankers(settings config.Embeddings, dir string) *rankers {
	const most = 256
	byRepo, _ := simplelru.NewLRU(most, func(_ records.ID, old *search.Semantic) { old.Close() }) // the size is valid
	return &rankers{settings: settings, dir: dir, byRepo: byRepo}
}

func (r *rankers) of(repo records.ID) *search.Semantic {
	r.mu.Lock()
	defer r.mu.Unlock()
	ranker, ok := r.byRepo.Get(repo)
	if !ok {
		ranker = search.NewSemantic(r.settings, filepath.Join(r.dir, repo.String()))
		r.byRepo.Add(repo, ranker)
	}
	return ranker
}

// sweep deletes the vectors of the repositories that no longer exist.
func (r *rankers) sweep(ctx context.Context, db *records.DB) error {
	entries, _ := os.ReadDir(r.dir) // there is none until a search has needed it
	for _, entry := range entries {
		repo := records.ParseID(entry.Name())
		if _, err := db.RepositoryByID(ctx, repo); err == nil {
			continue
		} else if !errors.Is(err, records.ErrNotFound) {
			return err
		}
		r.mu.Lock()
		r.byRepo.Remove(repo)
		r.mu.Unlock()
		if err := os.RemoveAll(filepath.Join(r.dir, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (r *rankers) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.byRepo.Purge()
}
