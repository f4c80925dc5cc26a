package daemon

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
)

// maxSocketPath is what an address holds on macOS; Linux allows four bytes more.
const maxSocketPath = 103

// dial connects to the folder's socket.
func (s state) dial() (conn net.Conn, err error) {
	if err := s.checkOwner(); err != nil {
		return nil, err
	}
	err = s.withSocketAddress(func(address *net.UnixAddr) error {
		c, err := net.DialUnix("unix", nil, address)
		if err == nil {
			conn = c
		}
		return err
	})
	return conn, err
}

// nobodyListens tells a failure of dial that a new daemon would mend from one that it would not,
// such as a sandbox's refusal.
func nobodyListens(err error) bool {
	for _, cause := range []error{fs.ErrNotExist, syscall.ECONNREFUSED, syscall.ECONNRESET, syscall.ENOTSOCK, syscall.EAGAIN} {
		if errors.Is(err, cause) {
			return true
		}
	}
	return false
}

// listen replaces the socket file. The caller holds the lock.
func (s state) listen() (listener *net.UnixListener, err error) {
	if err := os.Remove(s.path(socketName)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	err = s.withSocketAddress(func(address *net.UnixAddr) (err error) {
		listener, err = net.ListenUnix("unix", address)
		return err
	})
	if err != nil {
		return nil, err
	}
	// By the time this listener closes, the file may be a successor's.
	listener.SetUnlinkOnClose(false)
	if err := os.Chmod(s.path(socketName), 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// withSocketAddress calls use with an address for the socket. A path too long to be one is reached
// through a short link that lasts for the call, so the socket itself stays in the state folder,
// where every client looks, whatever its environment.
func (s state) withSocketAddress(use func(*net.UnixAddr) error) error {
	path := s.path(socketName)
	if len(path) > maxSocketPath {
		short, err := os.MkdirTemp("/tmp", "sextant-")
		if err != nil {
			if short, err = os.MkdirTemp("", ""); err != nil {
				return err
			}
		}
		defer func() { _ = os.RemoveAll(short) }()
		if err := os.Symlink(s.dir, filepath.Join(short, "s")); err != nil {
			return err
		}
		path = filepath.Join(short, "s", socketName)
	}
	return use(&net.UnixAddr{Net: "unix", Name: path})
}
