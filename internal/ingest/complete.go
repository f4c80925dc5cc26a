package ingest

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/resolve"
)

// mostPasses bounds how often indexing starts over on a tree that keeps changing.
const mostPasses = 20

// job is one attempt to leave nothing pending.
type job struct {
	via lang.Via
	// indexers has the indexers run even where a server would be cheaper.
	indexers bool
	// retry includes the files that failed before.
	retry   bool
	passive bool
	// only, if set, selects the files.
	only func(*index.Entry) bool
	// imports are indexes from elsewhere, used before anything is run.
	imports []*imported
	// keep, if set, is shown each SCIP index that is used.
	keep func(root, path string) error

	mu    sync.Mutex
	notes []string
	// failed holds the files whose indexer failed, and that have that as their reason.
	failed map[string]bool
}

func (j *job) note(text string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.notes = append(j.notes, text)
}

func (j *job) fail(paths map[string]bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.failed == nil {
		j.failed = map[string]bool{}
	}
	maps.Copy(j.failed, paths)
}

// pending returns the entries of a flight's language that the job is to resolve.
func (j *job) pending(fl *flight) []*index.Entry {
	var entries []*index.Entry
	for _, e := range fl.snapshot.Entries() {
		if e.Pending > 0 && e.Language == fl.Name() && (j.retry || e.Failure == "") && (j.only == nil || j.only(e)) {
			entries = append(entries, e)
		}
	}
	return entries
}

// complete resolves all that is pending in a language, or stores why it cannot.
func (e *Engine) complete(ctx context.Context, l *language, j *job) error {
	release, err := acquire(ctx, l.bulk)
	if err != nil {
		return err
	}
	defer release()
	for passes := 1; ; passes++ {
		err := e.pass(ctx, l, j)
		if !errors.Is(err, errMoved) {
			return err
		}
		if j.passive || passes == mostPasses {
			return nil
		}
	}
}

// pass asks each source of meanings in turn for what is still pending: imported
// indexes, indexers, servers, and last what an index could only guess.
func (e *Engine) pass(ctx context.Context, l *language, j *job) error {
	fl, err := e.takeOff(l, j.passive, false)
	if err != nil {
		return err
	}
	defer fl.snapshot.Close()
	pending := j.pending(fl)
	if len(pending) == 0 || fl.view.Compiler == nil {
		return nil
	}
	if len(j.imports) == 0 && download(ctx, fl, pending) {
		return e.pass(ctx, l, j)
	}
	guesses := newGuesses()
	for _, im := range j.imports {
		if err := e.useIndex(ctx, fl, j, im, guesses); err != nil {
			return err
		}
	}
	if j.via != lang.ViaLSP && len(j.imports) == 0 {
		if err := e.runIndexers(ctx, fl, j, guesses); err != nil {
			return err
		}
	}
	if j.via == lang.ViaSCIP {
		if err := e.land(fl, guesses.list()); err != nil {
			return err
		}
		return e.giveUp(fl, j)
	}
	if err := e.fill(ctx, fl, j, guesses); err != nil {
		return err
	}
	return e.land(fl, guesses.list())
}

// download gets the dependencies that the files' projects lack, and reports whether any may have arrived.
func download(ctx context.Context, fl *flight, files []*index.Entry) bool {
	downloader, ok := fl.view.Compiler.(lang.Downloader)
	if !ok {
		return false
	}
	projects := map[string]bool{}
	for _, f := range files {
		projects[f.Place.Project] = true
	}
	return downloader.Download(ctx, slices.Sorted(maps.Keys(projects)))
}

// stillPending is like [job.pending], for the store as it is now.
func (e *Engine) stillPending(fl *flight, j *job) []*index.Entry {
	now := *fl
	now.snapshot = e.Store.Snapshot()
	defer now.snapshot.Close()
	return j.pending(&now)
}

// giveUp stores why what no index spoke for stays pending.
func (e *Engine) giveUp(fl *flight, j *job) error {
	var answers []resolve.Answer
	j.mu.Lock()
	failed := maps.Clone(j.failed)
	j.mu.Unlock()
	for _, entry := range e.stillPending(fl, j) {
		if f := fl.snapshot.File(entry.Path); f != nil && !failed[entry.Path] {
			answers = append(answers, resolve.Answer{
				File: f, Failure: "the SCIP index leaves out names here; run `sextant index` to have a language server fill them in",
			})
		}
	}
	return e.land(fl, answers)
}
