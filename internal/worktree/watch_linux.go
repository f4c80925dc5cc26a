package worktree

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// A watcher marks the folders in which inotify saw a change.
//
// The kernel queues an event before the call that caused it returns, and only drain reads the queue.
// Reading until the queue is empty is therefore a barrier: every change that was complete before
// drain began has been seen when it ends.
//
// inotify can't see a write through a memory map until the file is closed, nor one through a hard
// link that was made after the file's folder was last read.
type watcher struct {
	fd     int
	buffer []byte

	mu      sync.Mutex
	folders map[int32]*folder
	blind   bool // some folder can't be watched
}

const watchMask = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE |
	unix.IN_MOVE | unix.IN_DELETE_SELF | unix.IN_MOVE_SELF | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW | unix.IN_EXCL_UNLINK

// localFileSystems are those on which every change goes through this kernel. On any other (NFS, SMB,
// FUSE, a folder shared with a virtual machine) a file can change without an event.
var localFileSystems = []uint32{
	unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
	unix.BCACHEFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfsMagic,
}

const zfsMagic = 0x2fc12fc1

// maxReads bounds a drain while files are written faster than their events are read.
const maxReads = 256

// newWatcher returns nil when the user may have no more inotify instances.
func newWatcher() *watcher {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	return &watcher{fd: fd, buffer: make([]byte, 64<<10), folders: map[int32]*folder{}}
}

// add watches the directory that is now at f's path.
func (w *watcher) add(f *folder, dir string) {
	var system unix.Statfs_t
	remote := unix.Statfs(dir, &system) == nil && !slices.Contains(localFileSystems, uint32(system.Type))

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.blind = w.blind || remote; w.blind {
		return
	}
	watch, err := unix.InotifyAddWatch(w.fd, dir, watchMask)
	if err != nil {
		// After other errors the folder can't be listed either, so it is tried again at every scan.
		w.blind = errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.ENOMEM)
		return
	}
	if f.watch != int32(watch) {
		w.release(f)
	}
	f.watch = int32(watch)
	w.folders[f.watch] = f
}

func (w *watcher) remove(f *folder) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.release(f)
}

// release ends f's watch, unless it has passed to the folder that the directory was moved to.
func (w *watcher) release(f *folder) {
	if w.folders[f.watch] == f {
		delete(w.folders, f.watch)
		_, _ = unix.InotifyRmWatch(w.fd, uint32(f.watch)) // fails if the directory is gone
	}
	f.watch = 0
}

// drain marks the folders that had events, and reports whether it has seen them all.
func (w *watcher) drain() bool {
	complete := true
	for range maxReads {
		n, err := unix.Read(w.fd, w.buffer)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return complete && errors.Is(err, unix.EAGAIN)
		}
		for events := w.buffer[:n]; len(events) > 0; {
			watch, mask := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
			name := bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")
			events = events[end:]

			complete = complete && mask&unix.IN_Q_OVERFLOW == 0
			if f := w.folders[watch]; f != nil {
				markEvent(f, mask, name)
			}
		}
	}
	return false
}

func markEvent(f *folder, mask uint32, name []byte) {
	if len(name) == 0 { // it concerns f itself
		f.mark(staleTree)
		return
	}
	f.mark(staleFolder)
	// Another directory may have taken the place of the one that was scanned.
	if sub := f.subs[string(name)]; sub != nil && mask&unix.IN_ISDIR != 0 {
		sub.mark(staleTree)
	}
}

// failed reports whether changes may go unseen, so that the watcher must be given up.
func (w *watcher) failed() bool { return w.blind }

func (w *watcher) close() { _ = unix.Close(w.fd) }
