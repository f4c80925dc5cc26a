// Package publish is the CI step: it indexes a checkout into a bundle, and sends
// that to a Sextant server, or its SCIP to Sourcegraph.
//
// It uses the same engine as a developer's machine, in a temporary store, so a
// bundle holds exactly the facts that a local index would.
package publish

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/internal/bundle"
	"github.com/sextant-nav/sextant/internal/ingest"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/toolchain"
	"github.com/sextant-nav/sextant/internal/workspace"
)

// Build describes what to index.
type Build struct {
	// Root is the checkout's absolute path.
	Root   string
	Commit string
	// Projects, if any, are the folders whose projects make up a part.
	Projects []string
	// SCIP lists indexes to use in place of running the indexers.
	SCIP []string
	// Reuse is a bundle to start from. One that cannot be used is passed over.
	Reuse string
	// WantSCIP asks for the indexers' output too.
	WantSCIP bool
	// Notify is given the lines meant for the log.
	Notify func(line string)
}

// Built is the result of a [Build].
type Built struct {
	Bundle *bundle.Bundle
	// SCIP is nil unless it was wanted.
	SCIP     *MergedSCIP
	Outcomes []Outcome
}

// Outcome is how indexing one project went.
type Outcome struct {
	tool.ProjectStatus
	// Failure is why the project is not wholly indexed, if it is not.
	Failure string
}

func (o *Outcome) String() string {
	if o.Failure != "" {
		return fmt.Sprintf("FAILED  %s %s: %s: %s", o.Language, o.Root, &o.Counts, o.Failure)
	}
	return fmt.Sprintf("ok      %s %s: %s", o.Language, o.Root, &o.Counts)
}

// Run indexes the checkout. A project that fails is an outcome, not an error.
func (b Build) Run(ctx context.Context) (_ *Built, err error) {
	dir, remove, err := toolchain.GuardedTempDir("scip-index-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, remove()) }()
	w, err := workspace.Open(workspace.Options{Root: b.Root, Dir: filepath.Join(dir, "index"), Notify: b.Notify})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	defer w.Listen(func(p tool.Progress) {
		if p.Notice != "" {
			b.Notify(p.Notice)
		}
	})()
	engine := w.Engine()

	built := new(Built)
	options := ingest.IndexOptions{SCIP: b.SCIP, Indexers: !b.reuse(engine)}
	if options.Only, err = b.selection(engine); err != nil {
		return nil, err
	}
	if b.WantSCIP {
		built.SCIP = new(MergedSCIP)
		options.Keep = built.SCIP.add
	}
	notes, err := engine.Index(ctx, options)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	for _, note := range notes {
		b.Notify(note)
	}
	if built.Bundle, err = engine.Pack(b.Commit, options.Only); err != nil {
		return nil, err
	}
	built.Outcomes = outcomes(engine, built)
	return built, nil
}

// reuse starts from a cached bundle, and reports whether it did.
func (b Build) reuse(engine *ingest.Engine) bool {
	if b.Reuse == "" {
		return false
	}
	if b.WantSCIP {
		b.Notify("not reusing " + b.Reuse + ": a SCIP file needs every indexer to run")
		return false
	}
	cached, err := bundle.Load(b.Reuse)
	differing := 0
	if err == nil {
		differing, err = engine.Adopt(cached)
	}
	if err != nil {
		b.Notify(fmt.Sprintf("not reusing %s: %v", b.Reuse, err))
		return false
	}
	b.Notify(fmt.Sprintf("reusing %s, from which %d of the files differ", b.Reuse, differing))
	return true
}

// selection returns the test for the files of a part, or nil for a whole bundle.
func (b Build) selection(engine *ingest.Engine) (func(*index.Entry) bool, error) {
	if err := engine.Refresh(); err != nil {
		return nil, err
	}
	snapshot := engine.Snapshot()
	defer snapshot.Close()
	var roots []string
	for _, e := range snapshot.Entries() {
		roots = append(roots, e.Place.Project)
	}
	slices.Sort(roots)
	if roots = slices.Compact(roots); len(roots) == 0 {
		return nil, tool.Usagef("%s has no source files of a supported language; run this in a checkout", b.Root)
	}
	if len(b.Projects) == 0 {
		return nil, nil
	}
	selected := map[string]bool{}
	for _, folder := range b.Projects {
		folder, found := path.Clean(folder), false
		for _, root := range roots {
			if pathname.Within(root, folder) {
				selected[root], found = true, true
			}
		}
		if !found {
			return nil, tool.Usagef("there is no project in %s; the projects are in %s", folder, strings.Join(roots, ", "))
		}
	}
	return func(e *index.Entry) bool { return selected[e.Place.Project] }, nil
}

func outcomes(engine *ingest.Engine, built *Built) []Outcome {
	snapshot := engine.Snapshot()
	defer snapshot.Close()
	var all []Outcome
	for _, p := range built.Bundle.Projects {
		if p.Omitted {
			continue
		}
		o := Outcome{ProjectStatus: tool.ProjectStatus{Language: p.Language, Root: p.Root, Name: p.Name}}
		inSCIP := false
		for _, e := range snapshot.Entries() {
			if e.Language == p.Language && e.Place.Project == p.Root {
				o.Add(e)
				inSCIP = inSCIP || built.SCIP.has(e.Path)
				if e.Pending > 0 && o.Failure == "" {
					o.Failure = e.Failure
				}
			}
		}
		switch trouble := troubleOf(engine, p); {
		case trouble != "":
			o.Failure = trouble
		case o.Failure != "":
		case o.Pending > 0:
			o.Failure = "files kept changing while they were indexed"
		case built.SCIP != nil && !inSCIP && o.Sites > 0:
			o.Failure = "no indexer covered it, so it is in the bundle but not in the SCIP file"
		}
		all = append(all, o)
	}
	return all
}

func troubleOf(engine *ingest.Engine, project bundle.Project) string {
	for _, survey := range engine.Surveys() {
		for _, p := range survey.Projects {
			if survey.Language == project.Language && p.Root == project.Root {
				return p.Trouble
			}
		}
	}
	return ""
}
