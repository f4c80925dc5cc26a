package daemon

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/sextant-nav/sextant/internal/config"
)

// A client that starts a daemon takes the lock and listens on its behalf, and hands both over as
// file descriptors. So of many clients only one starts a process, and none has to wait for it to
// come up: their connections queue until it accepts.
const (
	inheritVariable = "SEXTANT_DAEMON_INHERITS"
	lockFD          = 3
	listenerFD      = 4
)

// lockPatience is how long to wait for an owner that takes no connections, before making do without
// the store. A daemon that is ending is given longer.
var lockPatience = 2 * time.Second

const maxLogSize = 1 << 20

// errNoDaemon means that no daemon can serve this client, which should answer by itself.
var errNoDaemon = errors.New("no daemon can run")

// connect returns a connection to the worktree's daemon, starting one if there is none.
func connect(ctx context.Context, s state) (conn net.Conn, started bool, err error) {
	settled := func() bool {
		if conn, err = s.dial(); !nobodyListens(err) {
			return true
		}
		conn, err = startDaemon(s)
		started = err == nil
		return !errors.Is(err, errLocked)
	}
	if !poll(ctx, lockPatience, settled) {
		poll(ctx, 2*shutdownGrace, func() bool {
			ending := s.daemonPID() != 0
			return settled() || !ending
		})
	}
	if err != nil {
		return nil, false, errors.Join(errNoDaemon, err)
	}
	return conn, started, nil
}

// startDaemon starts a daemon and returns the first connection to it.
func startDaemon(s state) (net.Conn, error) {
	lock, err := s.claim()
	if err != nil {
		return nil, err
	}
	defer func() { _ = lock.Close() }()
	listener, err := s.listen()
	if err != nil {
		return nil, err
	}
	defer func() { _ = listener.Close() }()
	// Connecting first spares a process where a sandbox forbids it.
	conn, err := s.dial()
	if err != nil {
		return nil, err
	}
	if err := spawn(s, lock, listener); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func spawn(s state, lock *os.File, listener *net.UnixListener) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	socket, err := listener.File()
	if err != nil {
		return err
	}
	defer func() { _ = socket.Close() }()
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if info, err := os.Stat(s.path(logName)); err == nil && info.Size() > maxLogSize {
		flags |= os.O_TRUNC
	}
	log, err := os.OpenFile(s.path(logName), flags, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()

	cmd := exec.Command(program, "-C", s.root, "daemon")
	cmd.Dir = "/"
	cmd.Env = daemonEnvironment(s)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.ExtraFiles = []*os.File{lock, socket}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	withholdInheritedFiles()
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // so that a long-lived client leaves no zombie
	return nil
}

// daemonEnvironment is the client's, less what is meant for one request only.
func daemonEnvironment(s state) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "SEXTANT_NO_REFRESH=") })
	if os.Getenv(config.HomeVariable) != "" {
		// The client's may be relative.
		env = append(env, config.HomeVariable+"="+filepath.Dir(filepath.Dir(s.dir)))
	}
	return append(env, inheritVariable+"=1")
}

// withholdInheritedFiles keeps from the daemon whatever the client's own parent left open. That
// parent may be waiting for the other end of a pipe to close.
func withholdInheritedFiles() {
	entries, _ := os.ReadDir("/dev/fd") // without it there is no way to list them
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}

// takeOver returns the lock and listener that a client handed down, or else takes them itself.
func takeOver(s state) (*os.File, net.Listener, error) {
	if os.Getenv(inheritVariable) == "" {
		lock, err := s.claim()
		if err != nil {
			return nil, nil, err
		}
		listener, err := s.listen()
		if err != nil {
			return nil, nil, errors.Join(err, lock.Close())
		}
		return lock, listener, nil
	}
	// A language server that inherited these would keep the lock after the daemon's death.
	syscall.CloseOnExec(lockFD)
	lock, socket := os.NewFile(lockFD, s.path(lockName)), os.NewFile(listenerFD, s.path(socketName))
	listener, err := net.FileListener(socket)
	if err = errors.Join(err, socket.Close(), os.Unsetenv(inheritVariable)); err != nil {
		return nil, nil, errors.Join(err, lock.Close())
	}
	return lock, listener, nil
}
