package lang

import (
	"encoding/json"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/sextant-nav/sextant/index"
)

const manifestsNote = "manifests"

// StoreManifests keeps the text of manifests, by path, in an index that has no checkout.
func StoreManifests(batch *index.Batch, texts map[string]string) {
	if len(texts) > 0 {
		data, _ := json.Marshal(texts) // strings always encode
		batch.Note(manifestsNote, string(data))
	}
}

// WithoutCheckout returns the repository of an index alone. Its tree is the sources
// and the stored manifests, or nil if there are none of those.
func WithoutCheckout(stored *Stored) Repository {
	tree := &storedTree{stored: stored}
	if json.Unmarshal([]byte(stored.Note(manifestsNote)), &tree.manifests) != nil {
		return Repository{Stored: stored}
	}
	return Repository{Stored: stored, Tree: tree}
}

// Files returns the tree or, where there is none, the sources as one.
func (r Repository) Files() Tree {
	if r.Tree != nil {
		return r.Tree
	}
	return &storedTree{stored: r.Stored}
}

type storedTree struct {
	stored    *Stored
	manifests map[string]string

	once  sync.Once
	files []string
}

func (*storedTree) Root() string { return "/" }

func (t *storedTree) Files() []string {
	t.once.Do(func() {
		t.files = slices.Collect(maps.Keys(t.manifests))
		for _, e := range t.stored.Entries() {
			t.files = append(t.files, e.Path)
		}
		slices.Sort(t.files)
		t.files = slices.Compact(t.files)
	})
	return t.files
}

func (t *storedTree) Has(path string) bool {
	_, isManifest := t.manifests[path]
	return isManifest || t.stored.Entry(path) != nil
}

func (t *storedTree) Read(path string) ([]byte, error) {
	if text, ok := t.manifests[path]; ok {
		return []byte(text), nil
	}
	if f := t.stored.File(path); f != nil {
		return []byte(f.Source), nil
	}
	return nil, fs.ErrNotExist
}
