// Package worktree knows which files belong to a project, and which of them changed.
//
// A [Tree] lists what git would: tracked files, and untracked ones that no ignore file matches. It
// leaves out dependencies, caches and other worktrees, follows a symlink only to a file that it lists
// anyway, and needs git only to learn which files are tracked.
//
// Changes are found by comparing stats. On Linux a watcher narrows that to the folders in which
// something happened; it never decides what changed, only where to look.
//
// Paths are relative to the root, with "/".
package worktree

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/sextant-nav/sextant/internal/config"
)

// MaxFileSize is the size in bytes of the largest file that Read returns.
const MaxFileSize = 64 << 20

// MaxFiles is the most files that a Tree may have when it is first read.
const MaxFiles = 1_000_000

// ErrTooLarge is the cause when Read refuses a file for its size.
var ErrTooLarge = errors.New("file is larger than 64 MiB")

// Options configures a Tree.
type Options struct {
	// Exclude holds gitignore-style patterns. Unlike an ignore file's, they apply to tracked files too.
	Exclude []string
	// StateDir is left out if it lies under the root, as Sextant's home always is.
	StateDir string
	// Links gives the rule for a path that a symlink leads to a file. Without it no such path is listed.
	Links func(path string) LinkRule
	// Watch makes Changes cheap where the system allows it. It is for a Tree that lives long.
	Watch bool
}

// A Tree is the set of a project's files. It is safe for concurrent use.
type Tree struct {
	root      string
	exclude   *rules
	own       []string // Sextant's own folders under the root
	linkRule  func(path string) LinkRule
	mostFiles int

	scanning  sync.Mutex // held by Changes and Close; guards the fields down to mu
	top       *folder
	rootInode uint64
	watcher   *watcher         // nil when every Changes scans
	polled    map[*folder]bool // folders whose changes raise no event
	linking   map[*folder]bool // folders that have symlinks
	repos     map[*folder]*repository

	mu         sync.RWMutex
	files      map[string]struct{}
	sorted     []string // nil when it has to be made again
	unreadable map[string]error
	links      map[string]link // those of files that symlinks lead to
	nested     []string        // the folders of submodules and other repositories, sorted
	generation int
}

// Open returns the Tree at root. Nothing is read before the first Changes.
func Open(root string, o Options) (*Tree, error) {
	root = config.Canonical(root)
	if _, err := statRoot(root); err != nil {
		return nil, err
	}
	t := &Tree{
		root:       root,
		exclude:    newRules(nil, "", "", o.Exclude),
		mostFiles:  MaxFiles,
		top:        &folder{},
		polled:     map[*folder]bool{},
		linking:    map[*folder]bool{},
		linkRule:   o.Links,
		repos:      map[*folder]*repository{},
		files:      map[string]struct{}{},
		unreadable: map[string]error{},
	}
	if o.Links == nil {
		t.linkRule = func(string) LinkRule { return LinkRule{} }
	}
	home, _ := config.Home() // without a home there is none to leave out
	for _, dir := range []string{home, o.StateDir} {
		if rel, err := filepath.Rel(root, config.Canonical(dir)); dir != "" && err == nil && filepath.IsLocal(rel) {
			t.own = append(t.own, filepath.ToSlash(rel))
		}
	}
	if o.Watch {
		t.watcher = newWatcher()
	}
	return t, nil
}

// Root returns the absolute path of the root, free of symlinks.
func (t *Tree) Root() string { return t.root }

// Changes returns the files that were added or changed since the last call, and, sorted, those that
// were removed or became ignored. The first call returns every file. Whatever was written before the
// call is seen by it.
//
// A file whose last Stat was Racy may be returned again, although nothing in its Stat differs.
func (t *Tree) Changes() (changed map[string]Stat, removed []string, err error) {
	t.scanning.Lock()
	defer t.scanning.Unlock()

	inode, err := statRoot(t.root)
	if err != nil {
		return nil, nil, err
	}
	// Events don't tell when a folder above the root is replaced.
	if t.watcher == nil || !t.watcher.drain() || inode != t.rootInode {
		t.top.mark(staleTree)
	}
	t.rootInode = inode
	for f := range t.polled {
		f.mark(staleFolder)
	}
	for f, repo := range t.repos {
		repo.markChanges(f)
	}
	if t.top.stale == fresh {
		return nil, nil, nil
	}

	s := t.scan()
	if s.overflowed() {
		s.drop(t.top)
		t.top = &folder{stale: staleTree}
		return nil, nil, fmt.Errorf("%s has more than %d files; exclude some folders in %s, or make each project a root by giving it such a file",
			t.root, t.mostFiles, config.FileName)
	}
	if t.watcher != nil && t.watcher.failed() {
		t.stopWatching()
	}
	t.record(s)
	return s.changed, s.removed, nil
}

// record makes the outcome of a scan visible to Files, Has and Unreadable.
func (t *Tree) record(s *scanner) {
	slices.Sort(s.removed)
	t.mu.Lock()
	defer t.mu.Unlock()
	before := len(t.files)
	for path := range s.changed {
		t.files[path] = struct{}{}
	}
	if len(t.files) != before || len(s.removed) > 0 {
		t.sorted = nil
	}
	for _, path := range s.removed {
		delete(t.files, path)
	}
	t.unreadable, t.links, t.nested = s.unreadable, s.links, nil
	for f := range t.repos {
		if f.parent != nil {
			t.nested = append(t.nested, f.path)
		}
	}
	slices.Sort(t.nested)
	if len(s.changed)+len(s.removed) > 0 {
		t.generation++
	}
}

// Generation counts the calls of Changes that returned a file.
func (t *Tree) Generation() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.generation
}

// Files returns all files as of the last Changes, sorted. The caller must not modify the slice.
func (t *Tree) Files() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.sorted == nil {
		t.sorted = slices.Clip(slices.Sorted(maps.Keys(t.files)))
	}
	return t.sorted
}

// Has reports whether path is one of Files.
func (t *Tree) Has(path string) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	_, ok := t.files[path]
	return ok
}

// Unreadable returns the folders that the last Changes could not list, and the links to folders
// that are not the Tree's, each with the cause. Their files are missing from the Tree.
func (t *Tree) Unreadable() map[string]error {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return maps.Clone(t.unreadable)
}

// Read returns the present content of a regular file under the root. It also reads ignored files, so
// check Has before showing the content to anyone.
func (t *Tree) Read(path string) ([]byte, error) {
	t.mu.RLock()
	l := t.links[path]
	t.mu.RUnlock()
	if l.refusal != nil {
		return nil, l.refusal
	}
	root, err := os.OpenRoot(t.root)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	return readRegular(root.OpenFile, filepath.FromSlash(cmp.Or(l.target, path)))
}

// Close releases the watcher.
func (t *Tree) Close() {
	t.scanning.Lock()
	defer t.scanning.Unlock()
	t.stopWatching()
}

func (t *Tree) stopWatching() {
	if t.watcher != nil {
		t.watcher.close()
		t.watcher = nil
	}
}

// readRegular reads a file without ever waiting on a FIFO or a device.
func readRegular(open func(string, int, fs.FileMode) (*os.File, error), path string) ([]byte, error) {
	file, err := open(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("read %s: not a regular file", path)
	case info.Size() > MaxFileSize:
		return nil, fmt.Errorf("read %s: %w", path, ErrTooLarge)
	}
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(file, MaxFileSize+1)); err != nil {
		return nil, err
	}
	if content.Len() > MaxFileSize {
		return nil, fmt.Errorf("read %s: %w", path, ErrTooLarge)
	}
	return content.Bytes(), nil
}
