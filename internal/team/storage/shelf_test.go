package storage

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/internal/testkit/assert"
)

// putIndex stores an index that holds its own key.
func putIndex(t *testing.T, bucket *Bucket, key string) {
	dir := filepath.Join(t.TempDir(), "index")
	store, err := index.Open(dir, index.Options{})
	assert.NoError(t, err)
	var batch index.Batch
	batch.Note("key", key)
	assert.NoError(t, store.Commit(&batch), store.Close(), Pack(dir, dir+".archive"))
	archive, err := os.Open(dir + ".archive")
	assert.NoError(t, err)
	assert.NoError(t, bucket.Put(t.Context(), key, archive), archive.Close())
}

func TestTheShelfKeepsWithinItsBudgets(t *testing.T) {
	const indexes, size = 6, 1000
	bucket, err := OpenBucket(t.Context(), t.TempDir(), "")
	assert.NoError(t, err)
	for i := range indexes {
		putIndex(t, bucket, fmt.Sprint(i))
	}
	dir := t.TempDir()
	shelf := NewShelf(bucket, dir, 2*(&item{size: size}).weight(), 4*size)
	var users sync.WaitGroup
	for seed := range uint64(4) {
		users.Go(func() {
			for random, n := rand.New(rand.NewPCG(seed, 0)), 0; n < 15; n++ {
				key, damaged := fmt.Sprint(random.IntN(indexes)), random.IntN(8) == 0
				err := shelf.Use(t.Context(), key, size, func(store *index.Store) error {
					snapshot := store.Snapshot()
					defer snapshot.Close()
					if got := snapshot.Note("key"); got != key {
						t.Errorf("asked for %s, and got %q", key, got)
					} else if damaged {
						return index.ErrCorrupt
					}
					return nil
				})
				if err != nil && !damaged {
					t.Error(err)
				}
			}
		})
	}
	users.Wait()
	if err := shelf.Use(t.Context(), "absent", size, nil); !errors.Is(err, ErrLost) {
		t.Errorf("an index that is not stored: %v", err)
	}
	folders, _ := os.ReadDir(dir)
	if usage := shelf.Usage(); usage.Open > 2 || len(folders) > 4 || usage.Disk != int64(len(folders))*size {
		t.Errorf("%+v, in %d folders", usage, len(folders))
	}
	shelf.Close()
	if folders, _ = os.ReadDir(dir); shelf.Usage() != (Usage{}) || len(folders) > 0 {
		t.Errorf("when closed: %+v, in %d folders", shelf.Usage(), len(folders))
	}
}
