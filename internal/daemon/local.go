package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/tool"
)

// temporaryPrefix begins the name of a temporary state folder.
const temporaryPrefix = "sextant-index-"

// local owns an index in the client's own process: the worktree's if that can be had, else a
// temporary one.
type local struct {
	root string

	// mu is held for reading by requests, and for writing to open or close the index.
	mu        sync.RWMutex
	owner     *owner // nil until an index is open
	settings  []string
	state     state
	lock      *os.File
	temporary bool
}

func (l *local) do(ctx context.Context, request tool.Request, progress func(tool.Progress)) (response tool.Response) {
	work := func(progress func(tool.Progress)) {
		for {
			settings := readSettings(l.root)
			l.mu.RLock()
			if l.owner != nil && slices.Equal(settings, l.settings) {
				defer l.mu.RUnlock()
				response = l.owner.opened().Do(ctx, request, progress)
				return
			}
			l.mu.RUnlock()
			if err := l.open(ctx, settings, progress); err != nil {
				response = tool.Failure(err)
				return
			}
		}
	}
	forward(work, func(p *tool.Progress) {
		if p != nil {
			progress(*p)
		}
	})
	return response
}

// open opens the index under these settings, closing one that was opened under others.
func (l *local) open(ctx context.Context, settings []string, progress func(tool.Progress)) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.owner != nil && slices.Equal(settings, l.settings) {
		return nil
	}
	l.release()
	l.settings = settings

	s, cause := stateOf(l.root)
	if cause == nil {
		poll(ctx, lockPatience, func() bool {
			l.lock, cause = s.claim()
			// A daemon keeps the lock for long; another client, often only for one answer.
			return !errors.Is(cause, errLocked) || s.daemonPID() != 0
		})
	}
	if cause == nil {
		sweepBeside(s)
		if cause = l.openIn(s, false, progress); !isUnwritable(cause) {
			return cause
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}

	sweepTemporary()
	dir, err := os.MkdirTemp("", temporaryPrefix)
	s = state{dir: dir, root: l.root}
	if err == nil {
		l.lock, err = s.claim()
	}
	if err != nil {
		return fmt.Errorf("there is nowhere to keep an index (%w; %w): set %s to a folder that you can write to", cause, err, config.HomeVariable)
	}
	progress(tool.Progress{Notice: fmt.Sprintf("using a temporary index: %v", cause)})
	return l.openIn(s, true, progress)
}

// openIn opens the index of a state folder whose lock is l.lock.
func (l *local) openIn(s state, temporary bool, progress func(tool.Progress)) error {
	l.state, l.temporary = s, temporary
	l.owner = &owner{root: l.root, dir: s.path(storeName)}
	_, err := l.owner.open(progress)
	if err != nil {
		l.release()
	}
	return err
}

func (l *local) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.release()
}

// release reports no errors: the answers are given, and what isn't saved is indexed again.
func (l *local) release() {
	if l.owner == nil {
		return
	}
	_ = l.owner.close()
	if l.temporary {
		_ = l.state.discard()
	}
	_ = l.lock.Close()
	l.owner = nil
}
