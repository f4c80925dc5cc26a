package worktree

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// skippedNames are never part of a project, at any depth.
var skippedNames = []string{".git", ".hg", ".jj", ".svn", "node_modules"}

func isSkipped(name string) bool { return slices.Contains(skippedNames, name) }

// markers are the files that show their folder to hold only dependencies or build output.
var markers = []struct{ file, folder string }{
	{file: "CACHEDIR.TAG"},
	{file: "pyvenv.cfg"},
	{file: "modules.txt", folder: "vendor"},
}

// A scanner reads the stale folders of a Tree, in parallel, and collects the differences.
type scanner struct {
	tree  *Tree
	start time.Time
	group errgroup.Group

	mu         sync.Mutex // also guards the Tree's polled, linking and repos
	changed    map[string]Stat
	removed    []string
	unreadable map[string]error
	links      map[string]link
}

func (t *Tree) scan() *scanner {
	s := &scanner{tree: t, start: time.Now(), changed: map[string]Stat{}, unreadable: map[string]error{}}
	s.group.SetLimit(min(runtime.GOMAXPROCS(0), 16))
	s.visit(t.top, scope{})
	_ = s.group.Wait() // visits return no error
	s.resolveLinks()
	return s
}

// overflowed reports whether a first scan has found too many files. A later one goes
// on, since its changes would be lost to those who know the earlier files.
func (s *scanner) overflowed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.changed) > s.tree.mostFiles && s.tree.Generation() == 0
}

// visit brings f and the stale folders under it up to date. outer is the scope that f's parent gives it.
func (s *scanner) visit(f *folder, outer scope) {
	if s.overflowed() {
		return
	}
	if f.stale >= staleFolder {
		s.read(f, outer)
	}
	for _, sub := range f.subs {
		if f.stale == staleTree {
			sub.stale = staleTree
		}
		if sub.stale == fresh {
			continue
		}
		inner := f.scope
		inner.ignored = inner.ignores(sub.path, true)
		if !s.group.TryGo(func() error { s.visit(sub, inner); return nil }) {
			s.visit(sub, inner)
		}
	}
	f.stale = fresh
}

// A listing is the part of a directory that belongs to the project.
type listing struct {
	files      map[string]Stat
	subs       map[string]*folder
	links      []string
	hardLinked bool
}

// read lists f again, and records how it differs.
func (s *scanner) read(f *folder, outer scope) {
	now, err := s.list(f, outer)
	gone := errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP)

	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil && !gone {
		s.unreadable[cmp.Or(f.path, ".")] = err
	}
	// A write through another link to a file raises no event in this folder.
	if err != nil || now.hardLinked {
		s.tree.polled[f] = true
	} else {
		delete(s.tree.polled, f)
	}
	if len(now.links) > 0 {
		s.tree.linking[f] = true
	} else {
		delete(s.tree.linking, f)
	}
	if f.repo != nil {
		s.tree.repos[f] = f.repo
	} else {
		delete(s.tree.repos, f)
	}
	for path, stat := range now.files {
		if before, known := f.files[path]; !known || !before.proves(stat) {
			s.changed[path] = stat
		}
	}
	for path := range f.files {
		if _, kept := now.files[path]; !kept {
			s.removed = append(s.removed, path)
		}
	}
	for name, sub := range f.subs {
		if now.subs[name] == nil {
			s.drop(sub)
		}
	}
	f.files, f.subs, f.links = now.files, now.subs, now.links
}

// drop forgets a folder that is no longer part of the project.
func (s *scanner) drop(f *folder) {
	s.removed = slices.AppendSeq(s.removed, maps.Keys(f.files))
	delete(s.tree.polled, f)
	delete(s.tree.linking, f)
	delete(s.tree.repos, f)
	if s.tree.watcher != nil {
		s.tree.watcher.remove(f)
	}
	for _, sub := range f.subs {
		s.drop(sub)
	}
}

func (s *scanner) list(f *folder, outer scope) (listing, error) {
	t := s.tree
	dir := filepath.Join(t.root, f.path)
	// The watch comes first, so that a change is either in the listing or in the queue.
	if t.watcher != nil {
		t.watcher.add(f, dir)
	}
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return listing{}, err
	}
	handle := os.NewFile(uintptr(fd), dir)
	defer func() { _ = handle.Close() }()
	entries, err := handle.ReadDir(-1)
	if err != nil {
		return listing{}, err
	}
	if !f.enter(dir, entries, outer) {
		return listing{}, nil
	}

	now := listing{files: make(map[string]Stat, len(entries)), subs: map[string]*folder{}}
	prefix := f.prefix()
	for _, entry := range entries {
		name, isDir := entry.Name(), entry.IsDir()
		path := prefix + name
		if !t.includes(f.scope, name, path, isDir) {
			continue
		}
		if entry.Type() == fs.ModeSymlink {
			now.links = append(now.links, path)
			continue
		}
		if isDir {
			if now.subs[name] = f.subs[name]; now.subs[name] == nil {
				now.subs[name] = &folder{path: path, parent: f, stale: staleTree}
			}
			continue
		}
		var raw unix.Stat_t
		switch err := unix.Fstatat(fd, name, &raw, unix.AT_SYMLINK_NOFOLLOW); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return listing{}, err
		case raw.Mode&unix.S_IFMT == unix.S_IFREG:
			now.files[path] = newStat(&raw, s.start)
			now.hardLinked = now.hardLinked || raw.Nlink > 1
		}
	}
	return now, nil
}

func (t *Tree) includes(in scope, name, path string, isDir bool) bool {
	if isSkipped(name) || slices.Contains(t.own, path) || t.exclude.match(path, isDir) {
		return false
	}
	return !in.ignores(path, isDir) || in.repo.tracks(path, isDir)
}

// enter sets f's scope from its entries, and reports whether its content belongs to the project. If
// the scope is not what it was, everything under f becomes stale.
func (f *folder) enter(dir string, entries []fs.DirEntry, outer scope) bool {
	var gitDir, ignoreText string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == ".git":
			gitDir = gitDirOf(dir)
		case name == ".gitignore" && entry.Type().IsRegular():
			ignoreText = readText(filepath.Join(dir, name))
		case f.parent != nil && isMarker(name, path.Base(f.path)):
			return false
		}
	}
	if f.parent != nil && isLinkedWorktree(gitDir) {
		return false
	}

	before := f.repo
	switch {
	case gitDir == "" && f.parent != nil:
		f.repo = nil
	case f.repo == nil || f.repo.ownGitDir != gitDir:
		f.repo = openRepository(dir, f.prefix(), gitDir)
	}
	if f.repo != nil {
		outer = scope{repo: f.repo, rules: f.repo.rules} // git applies no outer pattern in another repository
	}
	if f.repo != before || ignoreText != f.ignoreText {
		f.stale = staleTree
	}
	outer.rules = newRules(outer.rules, f.prefix(), "", splitLines(ignoreText))
	f.scope, f.ignoreText = outer, ignoreText
	return true
}

func isMarker(file, folder string) bool {
	for _, marker := range markers {
		if marker.file == file && (marker.folder == "" || marker.folder == folder) {
			return true
		}
	}
	return false
}
