package ingest

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/scipimport"
)

// importedNote lists the languages of [lang.Host.Imported].
const importedNote = "imported"

// uncompiled returns a source's language if only the user can bring what resolves that, or else nil.
func (e *Engine) uncompiled(path string) *language {
	if l := e.sourceOf(path); l != nil && lang.LevelOf(l.Language, fact.Place{}) != lang.Exact {
		return l
	}
	return nil
}

// admit readies for an index's meanings those of its languages that lack a
// compiler. Until then their sites wait for nothing, which spares all upkeep.
func (e *Engine) admit(ix *scipimport.Index, file string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	snapshot := e.Store.Snapshot()
	defer snapshot.Close()
	root, imported := e.rootOf(ix, file, snapshot), slices.Clone(e.imported)
	for _, doc := range ix.Documents {
		if entry := snapshot.Entry(path.Join(root, doc.Path)); entry != nil {
			if l := e.uncompiled(entry.Path); l != nil && !slices.Contains(imported, l.Name()) {
				imported = append(imported, l.Name())
				l.reload()
			}
		}
	}
	if len(imported) == len(e.imported) {
		return nil
	}
	var batch index.Batch
	batch.Note(importedNote, strings.Join(imported, " "))
	if err := e.commit(&batch, snapshot); err != nil {
		return err
	}
	e.imported = imported
	return e.refresh()
}

// reopen makes pending again the files of such languages for which there is now a new index.
// Unlike [Engine.admit], it must wait until all the indexes have been checked, since it drops meanings.
func (e *Engine) reopen(imports []*imported, snapshot *index.Snapshot, batch *index.Batch) {
	for _, entry := range snapshot.Entries() {
		covers := func(im *imported) bool { return im.Covers(entry.Path) }
		if slices.ContainsFunc(imports, covers) && e.uncompiled(entry.Path) != nil {
			batch.Unsettle(entry.Path)
		}
	}
}
