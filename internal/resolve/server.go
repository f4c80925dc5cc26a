package resolve

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/toolchain"
	"github.com/sextant-nav/sextant/lspclient"
)

// The bounds on the files open in one server.
const (
	mostOpen = 128
	// mostPinned bounds the changed files shown to a server that does not follow
	// the disk. Past it, starting afresh is cheaper.
	mostPinned = 128
)

// server is one running language server and what it has been told.
type server struct {
	// asked counts the sites put to it.
	asked int

	spec   *lang.Server
	client *lspclient.Client
	// temporary is its own TMPDIR, so that restarts leave nothing to pile up.
	temporary string

	// These are guarded by the mutex of Servers.
	events   []lspclient.FileEvent
	outdated bool
	used     time.Time

	mu sync.Mutex
	// open lists the open files by absolute path, least recently used first.
	open []string
	// pinned files stay open, since the server's own copy may be older.
	pinned map[string]bool
	// fresh are the files opened by catchUp, which the next Opened must cover.
	fresh []*fact.File
	// replies holds, by [fact.Site.Same], the replies since the last change.
	replies map[string]*reply
}

func newServer(spec *lang.Server, tools *toolchain.Manager) *server {
	s := &server{spec: spec, used: time.Now(), pinned: map[string]bool{}, replies: map[string]*reply{}}
	// Without a folder of its own, it shares that of all the tools.
	if dir, err := tools.MkdirTemp("server-"); err == nil {
		s.temporary, spec.Config.Cmd.Env = dir, append(spec.Config.Cmd.Environ(), "TMPDIR="+dir)
	}
	return s
}

func (s *server) end() {
	if s.client != nil {
		_ = s.client.Close() // always nil
	}
	if s.spec.Closed != nil {
		s.spec.Closed()
	}
	_ = os.RemoveAll(s.temporary) // what is left goes when the workspace closes
}

// catchUp tells the server of changes, and reports false if it must be restarted instead.
func (s *server) catchUp(ctx context.Context, view View, events []lspclient.FileEvent) bool {
	if len(events) > 0 {
		clear(s.replies)
	}
	if s.spec.Channel != nil {
		return s.spec.Channel.CatchUp(ctx, s.client, view.Compiler, events)
	}
	if len(events) == 0 {
		return true
	}
	deleted := func(e lspclient.FileEvent) bool { return e.Kind == lspclient.Deleted }
	if !s.spec.FollowsDisk && (slices.ContainsFunc(events, deleted) || len(s.pinned)+len(events) > mostPinned) {
		return false
	}
	if s.client.Changed(ctx, events) != nil {
		return false
	}
	for _, e := range events {
		rel, _ := filepath.Rel(view.Root, e.Path)
		f := view.File(rel)
		switch {
		case f == nil || f.Skipped != "":
			if s.closeFile(ctx, e.Path) != nil {
				return false
			}
		case s.spec.Misses != nil && s.spec.Misses(f):
			return false
		case !s.spec.FollowsDisk || slices.Contains(s.open, e.Path):
			if !s.spec.FollowsDisk {
				s.pinned[e.Path] = true
			}
			if s.openFile(ctx, view, f) != nil {
				return false
			}
			s.fresh = append(s.fresh, f)
		}
	}
	return true
}

// show opens files, closes those not needed for longest, and waits until the
// server can answer for them.
func (s *server) show(ctx context.Context, view View, files []*fact.File) (lspclient.State, error) {
	if s.spec.Channel != nil {
		return s.client.Ready(ctx)
	}
	if s.spec.OpensWhenIdle {
		if state, err := s.client.Ready(ctx); err != nil {
			return state, err
		}
	}
	for _, f := range files {
		if err := s.openFile(ctx, view, f); err != nil {
			return lspclient.State{}, err
		}
	}
	surplus := len(s.open) - len(s.pinned) - mostOpen
	for _, path := range slices.Clone(s.open) {
		if surplus > 0 && !s.pinned[path] {
			surplus--
			if err := s.closeFile(ctx, path); err != nil {
				return lspclient.State{}, err
			}
		}
	}
	files, s.fresh = slices.Concat(s.fresh, files), nil
	if s.spec.Opened != nil {
		if err := s.spec.Opened(ctx, s.client, files); err != nil {
			return lspclient.State{}, err
		}
	}
	return s.client.Ready(ctx)
}

func (s *server) openFile(ctx context.Context, view View, f *fact.File) error {
	path := view.Abs(f)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open = append(slices.DeleteFunc(s.open, func(p string) bool { return p == path }), path)
	return s.client.Open(ctx, path, s.spec.LanguageID(path), f.Source)
}

func (s *server) closeFile(ctx context.Context, path string) error {
	s.open = slices.DeleteFunc(s.open, func(p string) bool { return p == path })
	delete(s.pinned, path)
	return s.client.CloseFile(ctx, path)
}

// serverSession is a [lang.Session] on a server.
type serverSession struct {
	View
	server  *server
	trouble string
}

func (s *serverSession) Client() *lspclient.Client { return s.server.client }
func (s *serverSession) Trouble() string           { return s.trouble }

func (s *serverSession) Indexed(*fact.File, int) bool { return false }

func (s *serverSession) Definition(ctx context.Context, f *fact.File, offset int) ([]lang.Landing, error) {
	if s.server.spec.Channel == nil {
		if err := s.server.openFile(ctx, s.View, f); err != nil {
			return nil, err
		}
	}
	return s.define(ctx, f, offset)
}

// define is like Definition, for a file that the server has been shown.
func (s *serverSession) define(ctx context.Context, f *fact.File, offset int) ([]lang.Landing, error) {
	if channel := s.server.spec.Channel; channel != nil {
		return channel.Define(ctx, s, f, offset)
	}
	locations, err := s.server.client.Definition(ctx, s.Abs(f), lang.Position(f, offset))
	return s.landAll(locations), err
}

func (s *serverSession) landAll(locations []lspclient.Location) []lang.Landing {
	landings := make([]lang.Landing, len(locations))
	for i, at := range locations {
		landings[i] = s.Land(at)
	}
	return landings
}

func (s *serverSession) Land(at lspclient.Location) lang.Landing {
	l := s.landing(at.Path)
	if l.File != nil {
		start, _ := l.File.Lines().Offset(at.Start.Line+1, at.Start.Character+1, fact.UTF16)
		end, _ := l.File.Lines().Offset(at.End.Line+1, at.End.Character+1, fact.UTF16)
		l.Span = fact.NewSpan(start, max(start, end))
	}
	return l
}
