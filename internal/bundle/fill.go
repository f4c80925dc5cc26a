package bundle

import (
	"encoding/json"
	"slices"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

// filesPerBatch bounds the records that [Bundle.Fill] holds decoded.
const filesPerBatch = 256

// unlistedNote names the store's note of [Header.Unlisted].
const unlistedNote = "unlisted"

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
	if len(b.Unlisted) > 0 {
		data, _ := json.Marshal(b.Unlisted) // strings always encode
		batch.Note(unlistedNote, string(data))
	}
	return store.Commit(&batch)
}

// Unlisted returns the [Header.Unlisted] of the bundle that filled a store.
func Unlisted(snapshot *index.Snapshot) (gaps []fact.Gap) {
	_ = json.Unmarshal([]byte(snapshot.Note(unlistedNote)), &gaps) // most stores have no such note
	return gaps
}
