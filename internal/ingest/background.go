package ingest

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sextant-nav/sextant/internal/lang"
)

const (
	// quietTime is how long after a request the background keeps out of the way,
	// since agents ask in bursts.
	quietTime = 750 * time.Millisecond
	// flushEvery bounds the work that a crash loses.
	flushEvery        = 3 * time.Second
	defaultServerIdle = 10 * time.Minute
)

// background is the state of the work that nobody waits for.
type background struct {
	unflushed atomic.Bool

	mu sync.Mutex
	// wake is nil unless [Engine.WorkInBackground] was called.
	wake     chan struct{}
	requests int
	lastEnd  time.Time
	busy     bool
	cancel   context.CancelFunc
}

// WorkInBackground has the engine, from now on, resolve what is pending after
// each request, flush the store and end idle servers.
func (e *Engine) WorkInBackground() {
	e.background.wake = make(chan struct{}, 1)
	e.spawn(e.resolveInBackground)
	e.spawn(e.keepHouse)
}

// Attend marks a request as under way until the returned function is called. The
// background waits meanwhile, and afterwards looks for work.
func (e *Engine) Attend() (done func()) {
	b := &e.background
	b.mu.Lock()
	defer b.mu.Unlock()
	b.requests++
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.requests--
		b.lastEnd = time.Now()
		select {
		case b.wake <- struct{}{}:
		default:
		}
	}
}

// Busy reports whether the background has work under way.
func (e *Engine) Busy() bool {
	e.background.mu.Lock()
	defer e.background.mu.Unlock()
	return e.background.busy
}

// pause makes passive work wait for a quiet moment, though not for ever: a
// client that polls must not starve it.
func (b *background) pause(ctx context.Context, passive bool) error {
	for deadline := time.Now().Add(2 * quietTime); passive && time.Now().Before(deadline); {
		b.mu.Lock()
		quiet := b.requests == 0 && time.Since(b.lastEnd) >= quietTime
		b.mu.Unlock()
		if quiet {
			break
		}
		select {
		case <-time.After(quietTime / 10):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return ctx.Err()
}

// interrupt ends the present round of background work.
func (b *background) interrupt() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cancel != nil {
		b.cancel()
	}
}

func (e *Engine) resolveInBackground() {
	b := &e.background
	// What failed under an earlier engine may work in this one's environment.
	for retry := true; ; retry = false {
		select {
		case <-b.wake:
		case <-e.ctx.Done():
			return
		}
		ctx, cancel := context.WithCancel(e.ctx)
		b.mu.Lock()
		b.cancel = cancel
		b.mu.Unlock()
		e.resolveRest(ctx, retry)
		cancel()
	}
}

// resolveRest reports no error: the next request meets the same one.
func (e *Engine) resolveRest(ctx context.Context, retry bool) {
	b := &e.background
	if b.pause(ctx, true) != nil {
		return
	}
	setBusy := func(busy bool) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.busy = busy
	}
	setBusy(true)
	defer setBusy(false)
	via, before := e.Via(), e.Counters().Resolved
	j := &job{via: via, passive: true, retry: retry && via != lang.ViaSCIP}
	if e.eachLanguage(func(l *language) error { return e.complete(ctx, l, j) }) == nil {
		_ = e.tidy(before)
	}
}

func (e *Engine) keepHouse() {
	idle := cmp.Or(e.ServerIdle, defaultServerIdle)
	tick := time.NewTicker(min(flushEvery, idle))
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
		case <-e.ctx.Done():
			return
		}
		if e.background.unflushed.Swap(false) {
			_ = e.Store.Flush() // a full disk is reported to the next request
		}
		for _, l := range e.languages {
			select {
			case l.turn <- struct{}{}:
				l.servers.EndIdle(idle)
				<-l.turn
			default:
			}
		}
	}
}
