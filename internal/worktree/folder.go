package worktree

import "strings"

// staleness says how much of a folder the next scan has to read. Each level includes those before it.
type staleness uint8

const (
	fresh       staleness = iota
	staleBelow            // some folder under it is stale
	staleFolder           // its own entries
	staleTree             // everything under it
)

// A folder is what the last scan found in one directory. During a scan, only the goroutine that
// visits it touches it.
type folder struct {
	path   string // "" for the root
	parent *folder
	files  map[string]Stat    // by path
	subs   map[string]*folder // by name
	links  []string           // the paths of its symlinks
	stale  staleness

	scope      scope  // decides which of its entries are ignored
	ignoreText string // its .gitignore, as in scope
	repo       *repository
	watch      int32 // 0 if it has none
}

// mark has the next scan come to f and read that much of it.
func (f *folder) mark(level staleness) {
	f.stale = max(f.stale, level)
	for p := f.parent; p != nil && p.stale == fresh; p = p.parent {
		p.stale = staleBelow
	}
}

// nearest returns the deepest known folder above the entry at rel, a path from f.
func (f *folder) nearest(rel string) *folder {
	for {
		name, rest, more := strings.Cut(rel, "/")
		if !more || f.subs[name] == nil {
			return f
		}
		f, rel = f.subs[name], rest
	}
}

// prefix is what the paths of f's entries start with.
func (f *folder) prefix() string {
	if f.path == "" {
		return ""
	}
	return f.path + "/"
}

// A scope is git's view from inside one folder.
type scope struct {
	repo    *repository
	rules   *rules
	ignored bool // the folder itself is ignored, so only tracked files count
}

// ignores reports whether git's patterns leave out an entry, were it not tracked.
func (s scope) ignores(path string, isDir bool) bool {
	return s.ignored || s.rules.match(path, isDir)
}
