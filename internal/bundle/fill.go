package bundle

import (
	"slices"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/internal/lang"
)

// filesPerBatch bounds the records that [Bundle.Fill] holds decoded.
const filesPerBatch = 256

// Fill writes the bundle into an empty store, which then answers with no checkout.
func (b *Bundle) Fill(store *index.Store) error {
	for paths := range slices.Chunk(b.Paths(), filesPerBatch) {
		var batch index.Batch
		for _, path := range paths {
			batch.Put(b.File(path))
		}
		if err := store.Commit(&batch); err != nil {
			return err
		}
	}
	var batch index.Batch
	lang.StoreManifests(&batch, b.Texts)
	return store.Commit(&batch)
}
