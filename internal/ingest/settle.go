package ingest

import (
	"context"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/resolve"
)

// errMoved means that the tree changed under a piece of work, whose results were dropped.
var errMoved = errors.New("files changed while they were being resolved")

// flight is one round of questions to a compiler, about one state of the tree.
type flight struct {
	*language
	snapshot *index.Snapshot
	view     resolve.View
	changes  int
	// passive is set for work that nobody waits for. It never refreshes, so
	// that drift stays to be seen until someone asks.
	passive bool
}

// takeOff returns a flight over the tree as it is now. The caller closes its
// snapshot. With servers set the caller holds the language's turn, and the
// servers learn of the changes so far.
func (e *Engine) takeOff(l *language, passive, servers bool) (*flight, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.catchUp(passive); err != nil {
		return nil, err
	}
	if servers {
		l.servers.Changed(l.events)
		l.events = nil
	}
	snapshot := e.Store.Snapshot()
	compiler, _ := l.layout.(lang.Compiler)
	return &flight{
		language: l, snapshot: snapshot, changes: l.changes, passive: passive,
		view: resolve.View{
			Root: e.Tree.Root(), Compiler: compiler, Declarations: lang.NewStored(snapshot), Foreigners: l.foreigners, Changes: l.changes,
		},
	}, nil
}

func (e *Engine) catchUp(passive bool) error {
	if !passive {
		return e.refresh()
	}
	if err := e.observe(); err != nil || !e.hasDrift() {
		return err
	}
	return errMoved
}

// land stores a flight's answers, unless the language's files have changed since it took off.
func (e *Engine) land(fl *flight, answers []resolve.Answer) error {
	if err := errors.Join(e.ctx.Err(), fl.snapshot.Err()); err != nil {
		return err
	}
	for part := range slices.Chunk(answers, filesPerBatch) {
		if err := e.store(fl, part); err != nil {
			return err
		}
	}
	return nil
}

func (e *Engine) store(fl *flight, answers []resolve.Answer) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.observe(); err != nil {
		return err
	}
	if fl.language.changes != fl.changes {
		return errMoved
	}
	e.counters.Resolved += len(answers)
	// Another flight may have settled other sites of these files meanwhile.
	snapshot := e.Store.Snapshot()
	defer snapshot.Close()
	var batch index.Batch
	inParallel(answers, func(a resolve.Answer) {
		if entry := snapshot.Entry(a.File.Path); entry == nil || !entry.SameSyntax(a.File) {
			return
		}
		if f := snapshot.File(a.File.Path); f != nil {
			if f = a.Apply(f); f != nil {
				batch.Put(f)
			}
		}
	})
	return e.commit(&batch, snapshot)
}

// askServers puts to a language's servers the questions that pick finds.
func (e *Engine) askServers(ctx context.Context, l *language, passive bool, pick func(*flight) []resolve.Question) error {
	release, err := acquire(ctx, l.turn)
	if err != nil {
		return err
	}
	defer release()
	fl, err := e.takeOff(l, passive, true)
	if err != nil {
		return err
	}
	defer fl.snapshot.Close()
	questions := pick(fl)
	if len(questions) == 0 || fl.view.Compiler == nil {
		return fl.snapshot.Err()
	}
	return e.land(fl, l.servers.Resolve(e.ctx, fl.view, questions))
}

// Settle resolves the sites that a query wants. If files change meanwhile it
// leaves them pending, for the query to want again.
func (e *Engine) Settle(ctx context.Context, wants query.Wants) error {
	snapshot := e.Store.Snapshot()
	wanted := map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(wants.Sites)) {
		if entry := snapshot.Entry(path); entry != nil {
			wanted[entry.Language] = append(wanted[entry.Language], path)
		}
	}
	snapshot.Close()
	via := e.Via()
	if wants.All {
		e.background.interrupt() // it would hold the work back, pausing for this very request
	}
	return e.detach(ctx, func() error {
		return e.eachLanguage(func(l *language) error {
			paths := wanted[l.Name()]
			switch {
			case wants.All || via == lang.ViaSCIP && len(paths) > 0:
				return e.complete(e.ctx, l, &job{via: via, retry: via != lang.ViaSCIP})
			case len(paths) == 0:
				return nil
			}
			e.Report(Progress{Stage: "resolving " + l.Name()})
			err := e.askServers(e.ctx, l, false, func(fl *flight) []resolve.Question { return wantedQuestions(fl, paths, wants) })
			if errors.Is(err, errMoved) {
				return nil
			}
			return err
		})
	})
}

func wantedQuestions(fl *flight, paths []string, wants query.Wants) []resolve.Question {
	var questions []resolve.Question
	for _, path := range paths {
		f := fl.snapshot.File(path)
		if f == nil {
			continue
		}
		q := resolve.Question{File: f}
		for i := range f.Sites {
			if s := &f.Sites[i]; s.State == fact.Pending && wants.Sites[path][s.Start] {
				q.Sites = append(q.Sites, i)
			}
		}
		if len(q.Sites) > 0 {
			questions = append(questions, q)
		}
	}
	return questions
}

// eachLanguage runs work for all of the tree's languages at once, since each has its own servers.
func (e *Engine) eachLanguage(work func(*language) error) error {
	e.mu.Lock()
	present := slices.DeleteFunc(slices.Clone(e.languages), func(l *language) bool { return l.layout == nil && !l.mustSurvey })
	e.mu.Unlock()
	var group errgroup.Group
	for _, l := range present {
		group.Go(func() error { return work(l) })
	}
	return group.Wait()
}
