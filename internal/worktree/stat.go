package worktree

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// A Stat is what the file system tells of a file's version. Times are Unix nanoseconds.
type Stat struct {
	Size, ModTime, ChangeTime int64
	Inode                     uint64
	// Racy is set when a timestamp is as new as the scan. A further write could then leave the Stat
	// as it is, so only the content can prove the file unchanged.
	Racy bool
}

// File systems stamp files from a clock that ticks every few milliseconds, or, where timestamps have
// no fraction, every one or two seconds.
const (
	fineTick   = 25 * time.Millisecond
	coarseTick = 2 * time.Second
)

func newStat(raw *unix.Stat_t, scanStart time.Time) Stat {
	stat := Stat{Size: raw.Size, ModTime: raw.Mtim.Nano(), ChangeTime: raw.Ctim.Nano(), Inode: raw.Ino}
	tick := fineTick
	if raw.Ctim.Nsec == 0 {
		tick = coarseTick
	}
	// A modification time in the future was set by hand, and a write would replace it.
	oldest, newest := scanStart.Add(-tick).UnixNano(), scanStart.Add(time.Minute).UnixNano()
	stat.Racy = stat.ChangeTime >= oldest || stat.ModTime >= oldest && stat.ModTime <= newest
	return stat
}

// proves reports whether a file that had the Stat s, and now has next, is surely unchanged.
func (s Stat) proves(next Stat) bool { return !s.Racy && s == next }

// statPath returns the zero Stat for a file that is missing.
func statPath(path string) Stat {
	var raw unix.Stat_t
	now := time.Now()
	if unix.Stat(path, &raw) != nil {
		return Stat{}
	}
	return newStat(&raw, now)
}

// statRoot returns the inode of the root folder.
func statRoot(root string) (uint64, error) {
	var raw unix.Stat_t
	err := unix.Stat(root, &raw)
	if err == nil && raw.Mode&unix.S_IFMT != unix.S_IFDIR {
		err = unix.ENOTDIR
	}
	if err != nil {
		return 0, fmt.Errorf("can't open the project's folder %s: %w", root, err)
	}
	return raw.Ino, nil
}
