package index

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// Format is the version of the layout of keys and records. It stands in a file
// of its own, so that a newer store is refused before Pebble touches it.
const Format = 1

// What a store's folder holds.
const (
	formatFile = "FORMAT"
	dataFolder = "data"
)

func checkFormat(disk vfs.FS, dir string) error {
	name := disk.PathJoin(dir, formatFile)
	f, err := disk.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return writeFormat(disk, dir, name)
	} else if err != nil {
		return err
	}
	text, err := io.ReadAll(io.LimitReader(f, 64))
	if err = errors.Join(err, f.Close()); err != nil {
		return err
	}
	switch format, _ := strconv.Atoi(strings.TrimSpace(string(text))); {
	case format > Format:
		return fmt.Errorf("%w (%d, not %d); upgrade Sextant, or drop the index with `sextant clean`", ErrNewerFormat, format, Format)
	case format < 1:
		return fmt.Errorf("%w: %s holds no version", ErrCorrupt, formatFile)
	}
	return nil
}

func writeFormat(disk vfs.FS, dir, name string) error {
	if err := disk.MkdirAll(disk.PathJoin(dir, dataFolder), 0o700); err != nil {
		return err
	}
	f, err := disk.Create(name+".new", vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(f, Format)
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := disk.Rename(name+".new", name); err != nil {
		return err
	}
	return errors.Join(syncFolder(disk, dir), syncFolder(disk, disk.PathDir(dir)))
}

func syncFolder(disk vfs.FS, dir string) error {
	f, err := disk.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

func lockError(err error) error {
	var path *fs.PathError
	if errors.As(err, &path) && !errors.Is(err, syscall.EAGAIN) {
		return err // the lock file could not be made
	}
	return fmt.Errorf("%w (%w)", ErrLocked, err)
}

// openError blames the store for whatever the system is not to blame for. Pebble
// marks only some damage as corruption: a missing table, say, is a plain error.
func openError(err error) error {
	var errno syscall.Errno
	if errors.As(err, &errno) && errno != syscall.ENOENT {
		return err
	}
	return fmt.Errorf("%w: %w", ErrCorrupt, err)
}

func readError(err error) error {
	if pebble.IsCorruptionError(err) || errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	return err
}
