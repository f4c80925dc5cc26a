package resolve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sextant-nav/sextant/internal/toolchain"
	"github.com/sextant-nav/sextant/lspclient"
)

// The bounds on a language's servers.
const (
	mostServers = 4
	// A server that failed is started again at once, twice; then after a wait
	// that doubles up to the longest.
	freeRestarts   = 2
	longestBackOff = 30 * time.Second
)

// Servers are the language servers of one language, each started when first
// asked. Only one [Servers.Resolve] may run at a time.
type Servers struct {
	// ctx bounds the life of the servers.
	ctx     context.Context
	tools   *toolchain.Manager
	timeout time.Duration

	mu       sync.Mutex
	running  map[string]*server
	starting *server
	failures map[string]*failure
	starts   int
}

type failure struct {
	err   error
	count int
	until time.Time
}

// NewServers returns a set of servers that end with ctx. A timeout other than
// zero replaces each one's [lspclient.Config.Timeout].
func NewServers(ctx context.Context, tools *toolchain.Manager, timeout time.Duration) *Servers {
	return &Servers{ctx: ctx, tools: tools, timeout: timeout, running: map[string]*server{}, failures: map[string]*failure{}}
}

func (p *Servers) all() []*server {
	all := slices.Collect(maps.Values(p.running))
	if p.starting != nil {
		all = append(all, p.starting)
	}
	return all
}

// Changed notes changes on disk, which each server learns of before its next question.
func (p *Servers) Changed(events []lspclient.FileEvent) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.all() {
		s.events = append(s.events, events...)
	}
}

// Outdate has every server replaced before its next question, and forgets failures.
func (p *Servers) Outdate() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.failures)
	for _, s := range p.all() {
		s.outdated = true
	}
}

// Forgive lets servers that failed be started again at once.
func (p *Servers) Forgive() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.failures)
}

// Running returns the process ID of each running server, by its name and workspace.
func (p *Servers) Running() map[string]int {
	p.mu.Lock()
	defer p.mu.Unlock()
	pids := map[string]int{}
	for workspace, s := range p.running {
		if s.client.Err() == nil {
			pids[s.spec.Config.Name+" "+workspace] = s.client.PID()
		}
	}
	return pids
}

// Starts counts the servers started so far.
func (p *Servers) Starts() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.starts
}

// EndIdle ends the servers that have not been asked for so long. It must not run
// during [Servers.Resolve], unless that is to fail.
func (p *Servers) EndIdle(idle time.Duration) {
	p.mu.Lock()
	var ended []*server
	maps.DeleteFunc(p.running, func(_ string, s *server) bool {
		if time.Since(s.used) >= idle {
			ended = append(ended, s)
			return true
		}
		return false
	})
	p.mu.Unlock()
	var wg sync.WaitGroup
	for _, s := range ended {
		wg.Go(s.end)
	}
	wg.Wait()
}

// get returns a workspace's server, which has seen all changes so far.
func (p *Servers) get(ctx context.Context, view View, workspace string) (*server, error) {
	p.mu.Lock()
	s, failed := p.running[workspace], p.failures[workspace]
	var events []lspclient.FileEvent
	usable := false
	if s != nil {
		events, s.events, s.used = s.events, nil, time.Now()
		usable = !s.outdated && s.client.Err() == nil
	}
	p.mu.Unlock()
	if usable && s.catchUp(ctx, view, events) {
		return s, nil
	}
	p.drop(workspace)
	if failed != nil && time.Now().Before(failed.until) {
		return nil, failed.err
	}
	return p.start(view, workspace)
}

func (p *Servers) start(view View, workspace string) (*server, error) {
	p.makeRoom()
	spec, err := view.Compiler.Server(p.ctx, workspace)
	if err != nil {
		return nil, p.failed(workspace, err)
	}
	spec.Config.Timeout = cmp.Or(p.timeout, spec.Config.Timeout)
	// The server is listed before it starts reading the disk, so that it misses no change.
	s := newServer(spec, p.tools)
	p.mu.Lock()
	p.starting = s
	p.starts++
	p.mu.Unlock()
	client, err := lspclient.Start(p.ctx, spec.Config)
	p.mu.Lock()
	p.starting = nil
	if err == nil {
		s.client, p.running[workspace] = client, s
	}
	p.mu.Unlock()
	if err != nil {
		s.end()
		return nil, p.failed(workspace, withRemedy(err))
	}
	return s, nil
}

// makeRoom ends the server that was asked longest ago, if there are too many. It spares the one
// that was asked most, which the next edit is likely to need.
func (p *Servers) makeRoom() {
	p.mu.Lock()
	names := slices.SortedFunc(maps.Keys(p.running), func(a, b string) int { return p.running[a].used.Compare(p.running[b].used) })
	if len(names) < mostServers {
		p.mu.Unlock()
		return
	}
	busiest := slices.MaxFunc(names, func(a, b string) int { return p.running[a].asked - p.running[b].asked })
	p.mu.Unlock()
	p.drop(slices.DeleteFunc(names, func(name string) bool { return name == busiest })[0])
}

func (p *Servers) drop(workspace string) {
	p.mu.Lock()
	s := p.running[workspace]
	delete(p.running, workspace)
	p.mu.Unlock()
	if s != nil {
		s.end()
	}
}

// failed records a failure for the back-off, and returns it.
func (p *Servers) failed(workspace string, err error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	f := &failure{err: err, count: 1}
	if before := p.failures[workspace]; before != nil {
		f.count += before.count
	}
	if errors.Is(err, lspclient.ErrHung) {
		// Each new try would cost whoever asks the whole timeout.
		f.until = time.Now().Add(longestBackOff)
	} else if f.count > freeRestarts {
		f.until = time.Now().Add(min(time.Second<<min(f.count-freeRestarts-1, 10), longestBackOff))
	}
	p.failures[workspace] = f
	return err
}

func (p *Servers) succeeded(workspace string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.failures, workspace)
}

func withRemedy(err error) error {
	if errors.Is(err, lspclient.ErrHung) {
		return fmt.Errorf("%w; run `sextant index` to restart it, and raise server_timeout in your own sextant.toml if it is only slow", err)
	}
	return fmt.Errorf("%w; ask again to restart it, or run `sextant doctor`", err)
}
