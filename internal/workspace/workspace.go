// Package workspace puts together all that serves one worktree in one process:
// its settings, files, store and engine. It also replaces a store that turns out
// to be corrupt. Who may open a store, and when, is the daemon's concern.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"time"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/ingest"
	"github.com/sextant-nav/sextant/internal/search"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/toolchain"
	"github.com/sextant-nav/sextant/internal/worktree"
)

// Options describe a workspace.
type Options struct {
	// Root is the worktree's absolute path.
	Root string
	// Dir is the store's folder. The servers' files, and a corrupt store, go beside it.
	Dir string
	// Watch is for a long life: changes are watched for, and the background
	// resolves what queries leave pending.
	Watch bool
	// Env is the environment of servers and indexers; nil means the process's.
	Env []string
	// Notify, if set, is told what opening has to say.
	Notify func(line string)
	// ServerIdle is for [ingest.Config].
	ServerIdle time.Duration
}

// Workspace is an open worktree. It is safe for concurrent use.
type Workspace struct {
	options   Options
	settings  *config.Settings
	tools     *toolchain.Manager
	listeners listeners
	semantic  *search.Semantic // nil without an embedder

	// mu is held for reading by requests, and for writing to replace the engine.
	mu     sync.RWMutex
	engine *ingest.Engine // nil once closed
}

// Open opens a worktree's index, creating it if need be.
func Open(o Options) (*Workspace, error) {
	settings, err := config.Load(o.Root)
	if err != nil {
		return nil, tool.Usagef("%v", err)
	}
	home, err := config.Home()
	if err != nil {
		return nil, err
	}
	collectEarly()
	w := &Workspace{options: o, settings: settings}
	w.tools = &toolchain.Manager{Dir: filepath.Join(home, "tools"), Env: o.Env, Programs: settings.Programs, Notify: w.listeners.notice}
	// Servers leave files in their TMPDIR, and in one inside the tree those would count as edits.
	w.tools.Temp = o.Dir + ".tmp"
	w.tools.NoInstall = config.IsOn(w.tools.Getenv(config.NoInstallVariable))

	if o.Notify != nil {
		defer w.listeners.add(func(p tool.Progress) { o.Notify(p.Notice) })()
	}
	for _, warning := range settings.Warnings {
		w.listeners.notice(warning)
	}
	if err = w.start(); errors.Is(err, index.ErrCorrupt) {
		err = w.startAfresh(err)
	}
	if err != nil {
		return nil, err
	}
	if settings.Embeddings.IsOn() {
		w.semantic = search.NewSemantic(settings.Embeddings, o.Dir+".vectors")
	}
	return w, nil
}

// collectEarly trades a few percent of indexing time for a quarter of its memory, unless the user has chosen.
var collectEarly = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
})

func (w *Workspace) start() error {
	o := w.options
	store, err := index.Open(o.Dir, index.Options{})
	if err != nil {
		return err
	}
	// The store's lock shows that nobody else uses the folder: what is in it, a crash left.
	_ = os.RemoveAll(w.tools.Temp) // a dying server may still write there
	if err := os.MkdirAll(w.tools.Temp, 0o700); err != nil {
		return errors.Join(err, store.Close())
	}
	tree, err := worktree.Open(o.Root, worktree.Options{
		Exclude: w.settings.Exclude, StateDir: filepath.Dir(o.Dir), Links: ingest.LinkRules(w.settings), Watch: o.Watch,
	})
	if err != nil {
		return errors.Join(err, store.Close())
	}
	w.engine, err = ingest.New(ingest.Config{
		Store: store, Tree: tree, Tools: w.tools, Settings: w.settings, Scratch: o.Dir + ".scratch", ServerIdle: o.ServerIdle,
		Report: func(p ingest.Progress) { w.listeners.tell(tool.Progress(p)) },
	})
	if err != nil {
		return errors.Join(err, w.stop())
	}
	if o.Watch {
		w.engine.WorkInBackground()
	}
	return nil
}

// startAfresh sets a corrupt store aside. Only the last one is kept.
func (w *Workspace) startAfresh(cause error) error {
	aside := w.options.Dir + ".corrupt"
	if err := errors.Join(os.RemoveAll(aside), os.Rename(w.options.Dir, aside)); err != nil {
		return fmt.Errorf("%w, and cannot be set aside (%w); drop it with `sextant clean`", cause, err)
	}
	w.listeners.notice("the index was corrupt: it was set aside as " + aside + " and is being rebuilt")
	return w.start()
}

func (w *Workspace) stop() error {
	e := w.engine
	if e == nil {
		return nil
	}
	w.engine = nil
	e.Close()
	e.Tree.Close()
	_ = os.RemoveAll(w.tools.Temp) // the next start tries again
	return e.Store.Close()
}

// Close ends the servers, and saves and closes the store.
func (w *Workspace) Close() error {
	if e := w.Engine(); e != nil {
		e.Close() // so that the requests under way end
	}
	if w.semantic != nil {
		w.semantic.Close()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.stop()
}

// Engine returns the present engine, or nil once the workspace is closed.
func (w *Workspace) Engine() *ingest.Engine {
	w.mu.RLock()
	defer w.mu.RUnlock()
	return w.engine
}

// Tools returns what finds and installs the workspace's servers.
func (w *Workspace) Tools() *toolchain.Manager { return w.tools }

// Busy reports whether work goes on in the background.
func (w *Workspace) Busy() bool {
	e := w.Engine()
	return e != nil && e.Busy()
}

// Listen has progress told of all work until the returned function is called. It must not block.
func (w *Workspace) Listen(progress func(tool.Progress)) (stop func()) {
	return w.listeners.add(progress)
}

// Do answers a request. Progress may be nil, and must not block.
func (w *Workspace) Do(ctx context.Context, request tool.Request, progress func(tool.Progress)) tool.Response {
	if progress != nil {
		defer w.Listen(progress)()
	}
	response, used, err := w.run(ctx, request)
	if errors.Is(err, index.ErrCorrupt) {
		if err = w.replace(used, err); err == nil {
			response, _, err = w.run(ctx, request)
		}
	}
	if err != nil {
		return tool.Failure(err)
	}
	return response
}

func (w *Workspace) run(ctx context.Context, request tool.Request) (_ tool.Response, used *ingest.Engine, err error) {
	w.mu.RLock()
	defer w.mu.RUnlock()
	if w.engine == nil {
		return tool.Response{}, nil, errors.New("the index was closed; ask again")
	}
	defer w.engine.Attend()()
	defer func() {
		// Other clients share this process.
		if p := recover(); p != nil {
			log.Printf("%s: %v\n%s", request.Op, p, debug.Stack())
			err = fmt.Errorf("%s failed inside Sextant (%v); please report it", request.Op, p)
		}
	}()
	response, err := tool.Run(ctx, tool.Target{Source: w.engine, Engine: w.engine, Semantic: w.semantic}, request)
	return response, w.engine, err
}

// replace starts afresh, unless another request has already done so.
func (w *Workspace) replace(corrupt *ingest.Engine, cause error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.engine != corrupt {
		return nil
	}
	_ = w.stop() // nothing in it is worth saving
	return w.startAfresh(cause)
}
