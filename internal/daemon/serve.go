package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net"
	"os"
	"sync"
	"time"
)

// IdleVariable holds the time without requests after which a daemon ends, such as "10m".
const IdleVariable = "SEXTANT_IDLE_TIMEOUT"

const (
	defaultIdle = 30 * time.Minute
	// shutdownGrace bounds an orderly end. Ending abruptly loses only unfinished work.
	shutdownGrace = 5 * time.Second
)

// Why a daemon ends, where that changes how it does.
var (
	errStopped      = errors.New("the daemon was stopped before it answered: ask again")
	errWorktreeGone = errors.New("the worktree is gone")
	errStateGone    = errors.New("the state folder is gone")
)

// server is a running daemon.
type server struct {
	state   state
	profile profile
	owner   *owner
	ctx     context.Context
	end     context.CancelCauseFunc

	mu       sync.Mutex
	active   int // requests being answered
	lastUsed time.Time
}

// Serve runs the daemon of the worktree at root. It returns when ctx is cancelled, when the daemon
// is stopped, replaced or idle, or when its worktree or state folder is gone. The process must then
// exit: work that would not end in time is left running.
func Serve(ctx context.Context, root string) error {
	state, err := stateOf(root)
	if err != nil {
		return err
	}
	lock, listener, err := takeOver(state)
	if err != nil {
		return fmt.Errorf("can't run a daemon for %s: %w", root, err)
	}
	defer func() { _ = listener.Close() }()
	pid, err := state.announce()
	if err != nil {
		return errors.Join(err, lock.Close())
	}

	s := &server{state: state, profile: currentProfile(state.root), lastUsed: time.Now()}
	s.owner = &owner{root: state.root, dir: state.path(storeName), longLived: true}
	s.ctx, s.end = context.WithCancelCause(ctx)
	defer s.end(nil)
	log.Printf("daemon %d serves %s", os.Getpid(), state.root)
	go s.watch(lock)
	go sweepBeside(state)

	closed := make(chan error, 1)
	go func() {
		s.accept(listener)
		// Closing writes to the store by its path, which may by now be a successor's.
		if !state.isHeldBy(lock) {
			closed <- nil
			return
		}
		closed <- s.owner.close()
	}()
	<-s.ctx.Done()
	log.Printf("daemon %d ends: %v", os.Getpid(), context.Cause(s.ctx))
	_ = listener.Close()
	select {
	case err = <-closed:
	case <-time.After(shutdownGrace):
		// The store is still open, so the lock stays held until the process exits.
		return errors.New("the daemon's work did not end in time")
	}
	if state.isHeldBy(lock) {
		_ = os.Remove(state.path(socketName)) // the next daemon replaces it anyway
		if isGone(state.root) {
			err = errors.Join(err, state.discard())
		}
	}
	return errors.Join(err, pid.Close(), lock.Close())
}

// accept serves connections until the listener closes, and then waits for them.
func (s *server) accept(listener net.Listener) {
	var connections sync.WaitGroup
	defer connections.Wait()
	for {
		conn, err := listener.Accept()
		switch {
		case err == nil:
			connections.Go(func() { s.serve(conn) })
		case errors.Is(err, net.ErrClosed):
			return
		default:
			// Most likely out of file descriptors, which a successor won't be.
			s.end(err)
			return
		}
	}
}

// watch ends the daemon when nobody needs it, or nobody could reach it.
func (s *server) watch(lock *os.File) {
	idle, err := time.ParseDuration(os.Getenv(IdleVariable))
	if err != nil || idle <= 0 {
		idle = defaultIdle
	}
	ticker := time.NewTicker(heartbeat / 2)
	defer ticker.Stop()
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-ticker.C:
		}
		switch {
		case !s.state.isHeldBy(lock), isGone(s.state.path(socketName)):
			s.end(errStateGone)
		case isGone(s.state.root):
			s.end(errWorktreeGone)
		}
		busy := s.owner.busy()
		s.mu.Lock()
		if s.active > 0 || busy {
			s.lastUsed = time.Now()
		} else if time.Since(s.lastUsed) > idle {
			s.end(fmt.Errorf("idle for %v", idle))
		}
		s.mu.Unlock()
	}
}

func isGone(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}
