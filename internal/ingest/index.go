package ingest

import (
	"cmp"
	"context"
	"slices"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/internal/lang"
)

// IndexOptions steer [Engine.Index].
type IndexOptions struct {
	// Via also holds for the refreshes that follow. Empty means auto.
	Via lang.Via
	// SCIP lists indexes to use before anything is run, by absolute path.
	SCIP []string
	// SCIPCommit is the commit from which those were made, if known.
	SCIPCommit string
	// NoReuse drops all that is stored first.
	NoReuse bool
	// Indexers has the SCIP indexers run even where a server would be cheaper.
	Indexers bool
	// Only, if set, selects the files to resolve.
	Only func(*index.Entry) bool
	// Keep, if set, is shown each SCIP index that is used, with the folder
	// at which its paths start, before the file is deleted. Calls may overlap.
	Keep func(root, path string) error
}

// Index refreshes, and returns when every site is resolved or has a stored reason
// why not. It returns notes on what it skipped or worked around. When ctx ends
// first, the work goes on.
func (e *Engine) Index(ctx context.Context, o IndexOptions) (notes []string, err error) {
	j := &job{via: cmp.Or(o.Via, lang.ViaAuto), indexers: o.Indexers, retry: true, only: o.Only, keep: o.Keep}
	e.background.interrupt()
	if err := e.Refresh(); err != nil {
		return nil, err
	}
	for _, file := range o.SCIP {
		im, err := e.readImport(ctx, file, o.SCIPCommit, j)
		if err != nil {
			return nil, err
		}
		j.imports = append(j.imports, im)
	}
	if err := e.prepare(j, o.NoReuse); err != nil {
		return nil, err
	}
	before := e.Counters().Resolved
	err = e.detach(ctx, func() error {
		if err := e.eachLanguage(func(l *language) error { return e.complete(e.ctx, l, j) }); err != nil {
			return err
		}
		return e.tidy(before)
	})
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Sorted(slices.Values(j.notes)), err
}

// prepare records the way to resolve, and drops what is not to be reused.
func (e *Engine) prepare(j *job, noReuse bool) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	snapshot := e.Store.Snapshot()
	defer snapshot.Close()
	changed := j.via != e.host().Via()
	for _, l := range e.languages {
		l.servers.Forgive()
		if changed || noReuse {
			for _, im := range j.imports {
				if im.changes[l] == l.changes {
					im.changes[l]++
				}
			}
			l.reload()
		}
	}
	var batch index.Batch
	if changed {
		batch.Note(viaNote, string(j.via))
	}
	if noReuse {
		for _, entry := range snapshot.Entries() {
			batch.Delete(entry.Path)
		}
	} else {
		e.reopen(j.imports, snapshot, &batch)
	}
	if err := e.commit(&batch, snapshot); err != nil {
		return err
	}
	e.via = j.via
	return e.refresh()
}

// tidy makes the work durable and, if much was resolved since the count stood at
// before, frees the space of the records that it replaced.
func (e *Engine) tidy(before int) error {
	snapshot := e.Store.Snapshot()
	files := len(snapshot.Entries())
	snapshot.Close()
	if resolved := e.Counters().Resolved - before; resolved > filesPerBatch/2 && 2*resolved > files {
		return e.Store.Compact(e.ctx)
	}
	if e.background.unflushed.Swap(false) {
		return e.Store.Flush()
	}
	return nil
}
