// Package ingest keeps an index true to its tree.
//
// Two things change the index. [Engine.Refresh] brings the syntax up to date, and
// in the same batch makes pending every site whose meaning may have changed.
// Settling resolves pending sites: those that a query wants, or all of them.
//
// Resolving is slow and runs without a lock, while servers read a disk that may be
// changing under them. So each language counts the changes seen in its files, and
// answers are stored only if the count stood still while they were made.
package ingest

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/resolve"
	"github.com/sextant-nav/sextant/internal/toolchain"
	"github.com/sextant-nav/sextant/internal/worktree"
	"github.com/sextant-nav/sextant/lspclient"
)

// Config is what an engine works with. It owns none of it.
type Config struct {
	Store    *index.Store
	Tree     *worktree.Tree
	Tools    *toolchain.Manager
	Settings *config.Settings
	// Scratch is a folder for the servers' and indexers' own files.
	Scratch string
	// Report is told how long work is going. It must not block.
	Report func(Progress)
	// ServerIdle is how long a server may go unused; 0 means ten minutes.
	ServerIdle time.Duration
}

// Progress is a notice for the user, or a count of work done.
type Progress struct {
	Notice      string
	Stage       string
	Done, Total int
}

// Engine keeps one index. It is safe for concurrent use.
type Engine struct {
	Config
	// ctx ends when the engine closes, and work counts what runs under it.
	ctx    context.Context
	cancel context.CancelFunc
	work   sync.WaitGroup

	languages  []*language
	background background

	// mu is held to look at the tree and to write to the store, never to resolve.
	mu sync.Mutex
	// seen is the last stat of each source, and manifests the hash of each manifest.
	seen      map[string]worktree.Stat
	manifests map[string]string
	// scripts holds the languages of the sources that have no extension.
	scripts map[string]*language
	// drift holds the sources that differ from the index.
	drift    map[string]Drift
	started  bool
	closed   bool
	via      lang.Via
	imported []string
	counters Counters
}

// language is the state of one language in the tree. The fields after servers
// are guarded by the engine's mutex.
type language struct {
	lang.Language
	// turn is held while the servers are asked, and bulk while all is resolved.
	turn, bulk chan struct{}
	servers    *resolve.Servers

	// layout is nil when the tree has no source in the language.
	layout     lang.Layout
	projects   []lang.Project
	mustSurvey bool
	foreigners *resolve.Foreigners
	watched    watches
	// changes counts the changes seen, and events lists those that the servers
	// have yet to be told of.
	changes int
	events  []lspclient.FileEvent
}

// Counters count the work done since an engine started.
type Counters struct {
	// Extracted counts the files parsed, and Resolved the times that a file was
	// put to a server or an index.
	Extracted, Resolved int
	ServerStarts        int
	IndexerRuns         int
}

const viaNote = "via"

// New returns an engine that has not looked at the tree yet.
func New(c Config) (*Engine, error) {
	e := &Engine{Config: c, seen: map[string]worktree.Stat{}, manifests: map[string]string{}, drift: map[string]Drift{}, scripts: map[string]*language{}}
	e.ctx, e.cancel = context.WithCancel(context.Background())
	if e.Report == nil {
		e.Report = func(Progress) {}
	}
	snapshot := c.Store.Snapshot()
	defer snapshot.Close()
	e.via, e.imported = lang.Via(snapshot.Note(viaNote)), strings.Fields(snapshot.Note(importedNote))
	serverTimeout := time.Duration(c.Settings.ServerTimeout) * time.Second
	for _, l := range all.Configured(c.Settings) {
		e.languages = append(e.languages, &language{
			Language: l, turn: make(chan struct{}, 1), bulk: make(chan struct{}, 1), servers: resolve.NewServers(e.ctx, c.Tools, serverTimeout),
			mustSurvey: true, foreigners: resolve.NewForeigners(), watched: readWatches(snapshot, l.Name()),
		})
	}
	return e, snapshot.Err()
}

// Close ends all work and all servers.
func (e *Engine) Close() {
	e.mu.Lock()
	e.closed = true
	e.mu.Unlock()
	e.cancel()
	e.work.Wait()
	for _, l := range e.languages {
		l.servers.EndIdle(0)
	}
}

// Snapshot returns the index as it is now.
func (e *Engine) Snapshot() *index.Snapshot { return e.Store.Snapshot() }

// Via returns the way in which the index is resolved: what the last
// [Engine.Index] was told.
func (e *Engine) Via() lang.Via {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.host().Via()
}

func (e *Engine) host() *lang.Host {
	return &lang.Host{Tools: e.Tools, Settings: e.Settings, Scratch: e.Scratch, Mode: e.via, Imported: e.imported}
}

// Counters returns the work done so far.
func (e *Engine) Counters() Counters {
	e.mu.Lock()
	defer e.mu.Unlock()
	c := e.counters
	for _, l := range e.languages {
		c.ServerStarts += l.servers.Starts()
	}
	return c
}

// Survey is what was found of one language when the tree was last looked at.
type Survey struct {
	Language string
	Projects []lang.Project
	// Tools are the programs that the language would run.
	Tools []toolchain.Tool
	// Servers are the process IDs of those running, by name and workspace.
	Servers map[string]int
}

// Surveys returns a survey for each language that has sources in the tree.
func (e *Engine) Surveys() []Survey {
	e.mu.Lock()
	defer e.mu.Unlock()
	var surveys []Survey
	for _, l := range e.languages {
		if l.layout == nil {
			continue
		}
		s := Survey{Language: l.Name(), Projects: l.projects, Servers: l.servers.Running()}
		if compiler, ok := l.layout.(lang.Compiler); ok {
			s.Tools = compiler.Tools()
		}
		surveys = append(surveys, s)
	}
	return surveys
}

// detach runs work under the engine's own context, so that it goes on, and its
// results are kept, when the caller stops waiting.
func (e *Engine) detach(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	if !e.spawn(func() { done <- work() }) {
		return context.Canceled
	}
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return nil
	}
}

// spawn starts work that Close waits for, unless the engine has closed.
func (e *Engine) spawn(work func()) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.closed {
		e.work.Go(work)
	}
	return !e.closed
}

// acquire takes a semaphore, and returns how to give it back.
func acquire(ctx context.Context, semaphore chan struct{}) (release func(), err error) {
	select {
	case semaphore <- struct{}{}:
		return func() { <-semaphore }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
