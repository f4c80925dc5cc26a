package ingest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/resolve"
	"github.com/sextant-nav/sextant/scipimport"
)

// runIndexers runs the indexers that the job calls for, and stores what they say.
func (e *Engine) runIndexers(ctx context.Context, fl *flight, j *job, guesses *guesses) error {
	var files []*fact.File
	for _, entry := range j.pending(fl) {
		if f := fl.snapshot.File(entry.Path); f != nil {
			// Planning needs no sites, which are most of a large tree's memory.
			files = append(files, &fact.File{
				Path: f.Path, Language: f.Language, Place: f.Place, Source: f.Source, Imports: f.Imports,
				Provides: f.Provides, Needs: f.Needs, Test: f.Test, Generated: f.Generated,
			})
		}
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, indexer := range fl.view.Compiler.Indexers(files) {
		group.Go(func() error {
			if j.via == lang.ViaSCIP || j.indexers || mostlyPending(fl, indexer) && indexer.Cheaper != nil && indexer.Cheaper() {
				return e.runIndexer(ctx, fl, j, indexer, guesses)
			}
			return nil
		})
	}
	return group.Wait()
}

// mostlyPending reports whether an indexer would answer for most of the projects
// that it must read whole.
func mostlyPending(fl *flight, indexer lang.Indexer) bool {
	projects := map[string]bool{}
	pending, sites := 0, 0
	for _, f := range indexer.Files {
		projects[f.Place.Project] = true
		pending += fl.snapshot.Entry(f.Path).Pending
	}
	for _, entry := range fl.snapshot.Entries() {
		if entry.Language == fl.Name() && projects[entry.Place.Project] {
			sites += entry.Sites
		}
	}
	return 4*pending >= sites
}

func (e *Engine) runIndexer(ctx context.Context, fl *flight, j *job, indexer lang.Indexer, guesses *guesses) error {
	e.Report(Progress{Stage: fmt.Sprintf("running %s in %s", indexer.Name, indexer.Root)})
	e.mu.Lock()
	e.counters.IndexerRuns++
	e.mu.Unlock()
	paths := map[string]bool{}
	for _, f := range indexer.Files {
		paths[f.Path] = true
	}
	ix, err := e.indexOf(ctx, j, indexer)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err == nil {
		return e.useIndex(ctx, fl, j, &imported{SCIP: resolve.NewSCIP(ix, indexer.Root), own: true, only: paths}, guesses)
	}
	if j.via != lang.ViaSCIP {
		j.note(fmt.Sprintf("%s: %v; the language server was asked instead", indexer.Root, err))
		return nil
	}
	j.fail(paths)
	var answers []resolve.Answer
	for path := range paths {
		if f := fl.snapshot.File(path); f != nil {
			answers = append(answers, resolve.Answer{File: f, Failure: fmt.Sprintf("%v; mend that, or run `sextant index --via lsp`", err)})
		}
	}
	return e.land(fl, answers)
}

func (e *Engine) indexOf(ctx context.Context, j *job, indexer lang.Indexer) (*scipimport.Index, error) {
	dir, err := e.Tools.MkdirTemp("scip-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // what is left goes when the workspace closes
	output := filepath.Join(dir, "index.scip")
	if err := indexer.Run(ctx, output); err != nil {
		return nil, err
	}
	ix, err := scipimport.Read(output)
	if err != nil {
		return nil, fmt.Errorf("%s wrote no usable index: %w", indexer.Name, err)
	}
	if j.keep != nil {
		return ix, j.keep(indexer.Root, output)
	}
	return ix, nil
}

// useIndex stores what an index says of the pending sites.
func (e *Engine) useIndex(ctx context.Context, fl *flight, j *job, im *imported, guesses *guesses) error {
	if im.changes != nil && im.changes[fl.language] != fl.changes {
		return nil // the tree has moved on since the index was checked against it
	}
	entries := slices.DeleteFunc(j.pending(fl), func(entry *index.Entry) bool {
		return !im.Covers(entry.Path) || im.only != nil && !im.only[entry.Path]
	})
	for part := range slices.Chunk(entries, filesPerBatch) {
		var questions []resolve.Question
		for _, entry := range part {
			if f := fl.snapshot.File(entry.Path); f != nil {
				questions = append(questions, resolve.PendingIn(f))
			}
		}
		answers, err := im.Resolve(ctx, fl.view, questions)
		if err != nil {
			return err
		}
		for i := range answers {
			answers[i].Unverified = im.unverified[answers[i].File.Path]
			if !im.own {
				answers[i].First = nil
			}
			guesses.take(answers[i])
		}
		if err := e.land(fl, answers); err != nil {
			return err
		}
	}
	return nil
}
