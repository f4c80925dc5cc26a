package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/sextant-nav/sextant/internal/tool"
)

// Stop ends the daemon of the worktree at root, and returns once it and its servers are gone.
// Requests that it was answering fail.
func Stop(ctx context.Context, root string) (wasRunning bool, err error) {
	s, err := stateOf(root)
	if err != nil {
		return false, err
	}
	conn, err := s.dial()
	pid := s.daemonPID()
	switch {
	case nobodyListens(err), errors.Is(err, syscall.ENOTDIR):
		// One that is already ending is still worth waiting for.
		poll(ctx, 2*shutdownGrace, func() bool { return pid == 0 || s.daemonPID() != pid })
		return pid != 0, ctx.Err()
	case err != nil:
		return false, fmt.Errorf("can't reach the daemon: %w", err)
	}

	asking, cancel := context.WithTimeout(ctx, 3*heartbeat)
	defer cancel()
	_, heard, _ := exchange(asking, conn, call{Stop: true}, func(tool.Progress) {})
	if pid == 0 {
		pid = s.daemonPID() // it had only just been started
	}
	if pid == 0 {
		return true, ctx.Err()
	}
	ended := func() bool { return s.daemonPID() != pid }
	if (!heard || !poll(ctx, 2*shutdownGrace, ended)) && ctx.Err() == nil && !ended() {
		s.killDaemon()
	}
	if !poll(ctx, shutdownGrace, ended) {
		return true, errors.Join(ctx.Err(), fmt.Errorf("the daemon (process %d) won't end", pid))
	}
	// It has let go of everything, and is exiting. The wait is short because a process stays listed
	// until its parent collects it, which in a container may be never.
	poll(ctx, 100*time.Millisecond, func() bool { return syscall.Kill(pid, 0) != nil })
	return true, nil
}

// Clean stops the daemon of the worktree at root and deletes its index. Installed servers stay.
func Clean(ctx context.Context, root string) error {
	s, err := stateOf(root)
	if err != nil {
		return err
	}
	var lock *os.File
	// Another client can start a daemon between the two steps.
	poll(ctx, lockPatience, func() bool {
		_, stopErr := Stop(ctx, root)
		if lock, err = s.lock(); errors.Is(err, errLocked) && stopErr != nil {
			err = stopErr
		}
		return !errors.Is(err, errLocked)
	})
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil
	case errors.Is(err, errLocked):
		return fmt.Errorf("can't delete the index: %w without a daemon: end that process first", err)
	case err == nil:
		err = errors.Join(s.discard(), lock.Close())
		sweepBeside(s)
	}
	if err != nil {
		return fmt.Errorf("can't delete the index: %w", err)
	}
	return nil
}
