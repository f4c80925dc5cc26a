package ingest

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

// filesPerBatch bounds the memory of a refresh.
const filesPerBatch = 128

// Refresh makes the index's syntax that of the tree, and every site pending
// whose meaning may have changed. It runs no server.
func (e *Engine) Refresh() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.refresh()
}

func (e *Engine) refresh() error {
	// A second round follows when a file that was read says that others have moved.
	for again := true; again; {
		if err := e.observe(); err != nil {
			return err
		}
		for _, l := range e.languages {
			if err := e.saveWatches(l); err != nil {
				return err
			}
		}
		paths := slices.Sorted(maps.Keys(e.drift))
		for done := 0; done < len(paths); done += filesPerBatch {
			if len(paths) > filesPerBatch {
				e.Report(Progress{Stage: "reading files", Done: done, Total: len(paths)})
			}
			if err := e.mend(paths[done:min(done+filesPerBatch, len(paths))]); err != nil {
				return err
			}
		}
		again = slices.ContainsFunc(e.languages, func(l *language) bool { return l.mustSurvey })
	}
	return nil
}

// mend replaces the records of drifted files in one batch, which also unsettles
// what depends on them.
func (e *Engine) mend(paths []string) error {
	var batch index.Batch
	files := make(map[string]*fact.File, len(paths))
	var mu sync.Mutex
	inParallel(paths, func(path string) {
		f := e.extract(path)
		if f == nil {
			batch.Delete(path)
		} else {
			batch.Put(f)
			batch.Stamp(path, stampOf(e.seen[path]))
		}
		mu.Lock()
		defer mu.Unlock()
		files[path] = f
	})
	if err := e.ctx.Err(); err != nil {
		return err
	}

	snapshot := e.Store.Snapshot()
	defer snapshot.Close()
	reach := newReach(snapshot)
	for path, f := range files {
		old := snapshot.Entry(path)
		if f != nil {
			e.counters.Extracted++
		}
		if old != nil && f != nil {
			if old.Structure != f.Structure {
				e.sourceOf(f.Path).mustSurvey = true
			}
			if f.Surface != "" && old.Surface == f.Surface && old.Place == f.Place && old.Extractor == f.Extractor {
				continue
			}
		}
		if old != nil {
			reach.keys(old.Provides)
		}
		if f != nil {
			reach.keys(f.Provides)
		}
	}
	if len(reach.queue) > 0 && slices.ContainsFunc(snapshot.Entries(), isSettled) {
		reach.unsettle(&batch)
	}
	if err := e.commit(&batch, snapshot); err != nil {
		return err
	}
	for _, path := range paths {
		delete(e.drift, path)
	}
	return nil
}

// commit applies a batch, unless the snapshot from which it was made misread.
func (e *Engine) commit(batch *index.Batch, from *index.Snapshot) error {
	if err := from.Err(); err != nil {
		return err
	}
	e.background.unflushed.Store(true)
	return e.Store.Commit(batch)
}

// extract reads a source from the disk. It returns nil for one that is gone or has no place.
func (e *Engine) extract(path string) *fact.File {
	if e.drift[path].Change == Deleted {
		return nil
	}
	l := e.sourceOf(path)
	place, ok := l.layout.Place(path)
	if !ok {
		return nil
	}
	source, skipped := e.read(path)
	return extractIn(l.Language, l.layout, path, place, source, skipped)
}

// ExtractText returns what syntax says of a text that stands, or once stood, at a
// path: an older version of a file, say. It returns nil for what is no source.
func (e *Engine) ExtractText(path, source string) *fact.File {
	e.mu.Lock()
	l := e.sourceOf(path)
	var layout lang.Layout
	if l != nil {
		if layout = l.layout; layout == nil {
			layout = l.Survey(e.Tree, e.host())
		}
	}
	e.mu.Unlock()
	if layout == nil {
		return nil
	}
	place, _ := layout.Place(path)
	if len(source) > MaxSourceSize {
		return extractIn(l.Language, layout, path, place, "", tooLarge)
	}
	return extractIn(l.Language, layout, path, place, source, "")
}

func extractIn(l lang.Language, layout lang.Layout, path string, place fact.Place, source, skipped string) (f *fact.File) {
	blank := func(source, skipped string) *fact.File {
		return &fact.File{
			Path: path, Language: l.Name(), Extractor: l.Version(), Place: place,
			Source: source, Hash: fact.Hash(source), Skipped: skipped,
		}
	}
	defer func() {
		// One file that an extractor cannot handle must not end the process.
		if p := recover(); p != nil {
			f = blank(source, fmt.Sprintf("Sextant failed on this file (%v); please report it, or exclude it in sextant.toml", p))
		}
	}()
	if f = blank(source, skipped); skipped == "" {
		layout.Extract(f)
		f = bothSides(layout, f)
		f.Arrange()
	}
	return f
}
