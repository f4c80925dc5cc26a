package daemon

import (
	"context"
	"errors"
	"io/fs"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/toolchain"
	"github.com/sextant-nav/sextant/internal/workspace"
)

// index is what this package needs of a workspace.
type index interface {
	Do(context.Context, tool.Request, func(tool.Progress)) tool.Response
	// Busy reports whether work goes on in the background.
	Busy() bool
	Tools() *toolchain.Manager
	Close() error
}

// openIndex is a variable so that tests can provoke faults.
var openIndex = func(o *owner, notify func(line string)) (index, error) {
	return workspace.Open(workspace.Options{Root: o.root, Dir: o.dir, Watch: o.longLived, Notify: notify})
}

// owner opens a worktree's index for its first request, so that somebody hears what opening it has
// to say. Whoever makes one holds the lock of the folder that dir is in.
type owner struct {
	root, dir string
	longLived bool

	opening sync.Mutex
	index   atomic.Pointer[index]
}

func (o *owner) open(progress func(tool.Progress)) (index, error) {
	o.opening.Lock()
	defer o.opening.Unlock()
	if x := o.opened(); x != nil {
		return x, nil
	}
	x, err := openIndex(o, func(line string) { progress(tool.Progress{Notice: line}) })
	if err != nil {
		return nil, err
	}
	o.index.Store(&x)
	return x, nil
}

// opened returns the index, or nil. It never waits.
func (o *owner) opened() index {
	if x := o.index.Load(); x != nil {
		return *x
	}
	return nil
}

func (o *owner) busy() bool {
	x := o.opened()
	return x != nil && x.Busy()
}

func (o *owner) tools() *toolchain.Manager {
	if x := o.opened(); x != nil {
		return x.Tools()
	}
	return nil
}

func (o *owner) close() error {
	if x := o.index.Swap(nil); x != nil {
		return (*x).Close()
	}
	return nil
}

// isUnwritable reports whether opening an index failed for where it is, so that one elsewhere would do.
func isUnwritable(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) ||
		errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}
