package daemon

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/sextant-nav/sextant/internal/config"
)

// What a state folder holds.
const (
	lockName   = "lock"       // held by the owner: a daemon, or a client without one
	pidName    = "daemon.pid" // locked by a daemon, so that the kernel can name it
	socketName = "daemon.sock"
	logName    = "daemon.log"
	rootName   = "root" // the worktree's path
	storeName  = "index"

	// trashInfix marks a state folder that is being deleted.
	trashInfix = ".trash-"
)

var errLocked = errors.New("another process has the index open")

// state is the folder that belongs to one worktree. Only the user can enter it.
type state struct{ dir, root string }

func stateOf(root string) (state, error) {
	dir, err := config.StateDir(root)
	return state{dir: dir, root: config.Canonical(root)}, err
}

func (s state) path(name string) string { return filepath.Join(s.dir, name) }

// checkOwner refuses another user's folder, where the socket could be anyone's.
func (s state) checkOwner() error {
	info, err := os.Stat(s.dir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && int(stat.Uid) != os.Geteuid() {
		return fmt.Errorf("%s belongs to another user", s.dir)
	}
	return nil
}

// claim creates the folder if need be, and takes its lock or fails with errLocked. Closing the
// file releases the lock.
func (s state) claim() (*os.File, error) {
	for tries := 0; ; tries++ {
		if err := os.MkdirAll(filepath.Dir(s.dir), 0o755); err != nil {
			return nil, err
		}
		if err := os.Mkdir(s.dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		lock, err := s.lock()
		if err == nil {
			if err = errors.Join(os.Chmod(s.dir, 0o700), s.recordRoot()); err == nil {
				return lock, nil
			}
			_ = lock.Close()
		}
		// The folder can be discarded between any two of these steps.
		if !errors.Is(err, fs.ErrNotExist) || tries == 3 {
			return nil, err
		}
	}
}

func (s state) recordRoot() error {
	if root, _ := os.ReadFile(s.path(rootName)); string(root) == s.root {
		return nil
	}
	return os.WriteFile(s.path(rootName), []byte(s.root), 0o600)
}

// lock takes the lock of a folder that exists. It is a BSD lock, which a child can inherit.
func (s state) lock() (*os.File, error) {
	if err := s.checkOwner(); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(s.path(lockName), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	switch err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); {
	case errors.Is(err, syscall.EWOULDBLOCK):
		err = errLocked
	case err != nil:
		err = &fs.PathError{Op: "lock", Path: file.Name(), Err: err}
	case !s.isHeldBy(file):
		err = fs.ErrNotExist
	default:
		return file, nil
	}
	_ = file.Close()
	return nil, err
}

// isHeldBy reports whether lock is still the folder's: it is not once the folder was deleted.
func (s state) isHeldBy(lock *os.File) bool {
	held, err1 := lock.Stat()
	named, err2 := os.Stat(s.path(lockName))
	return err1 == nil && err2 == nil && os.SameFile(held, named)
}

// discard deletes the folder, whose lock the caller holds. It is moved away first, so that nobody
// finds half a store in it.
func (s state) discard() error {
	trash := s.dir + trashInfix + rand.Text()
	if err := os.Rename(s.dir, trash); err != nil {
		return err
	}
	return os.RemoveAll(trash)
}

// announce marks this process as the daemon, until the file is closed. It uses a POSIX lock, whose
// holder the kernel reports: a number in a file could be stale, or from another PID namespace.
func (s state) announce() (*os.File, error) {
	file, err := os.OpenFile(s.path(pidName), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	// The last daemon may hold this for an instant longer than the folder's lock.
	if err := syscall.FcntlFlock(file.Fd(), syscall.F_SETLKW, &syscall.Flock_t{Type: syscall.F_WRLCK}); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	_, _ = fmt.Fprintln(file, os.Getpid()) // only people read it
	return file, nil
}

// daemonPID returns the ID of the running daemon, or 0 if there is none that this process can see.
func (s state) daemonPID() int {
	file, err := os.Open(s.path(pidName))
	if err != nil {
		return 0
	}
	defer func() { _ = file.Close() }()
	holder := syscall.Flock_t{Type: syscall.F_WRLCK}
	if syscall.FcntlFlock(file.Fd(), syscall.F_GETLK, &holder) != nil || holder.Type == syscall.F_UNLCK {
		return 0
	}
	return max(int(holder.Pid), 0)
}

// killDaemon is for a daemon that took a connection, and so is on this machine, but doesn't respond.
func (s state) killDaemon() {
	if pid := s.daemonPID(); pid > 0 {
		_ = syscall.Kill(pid, syscall.SIGKILL) // it may have just ended
	}
}

// poll calls done, often at first, until it returns true or limit has passed. It returns the last result.
func poll(ctx context.Context, limit time.Duration, done func() bool) bool {
	deadline := time.Now().Add(limit)
	for pause := 250 * time.Microsecond; !done(); pause = min(2*pause, 20*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return false
		}
	}
	return true
}
