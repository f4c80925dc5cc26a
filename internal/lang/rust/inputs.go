package rust

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/rust/cargo"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
)

// This file finds what resolution reads besides the tree's sources and manifests.

// mostInputs bounds the watched paths of a build script, and of a dependency outside the tree.
const mostInputs = 2000

func (l *layout) absolute(file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(l.root, file)
}

// buildInputs returns what a package's build script may read, if code comes of it: the files
// and folders that its strings name or, with none, the package's files as cargo assumes.
func (l *layout) buildInputs(tree lang.Tree, p *cargo.Package) []string {
	var script *crate
	generates := false
	for _, c := range l.crates {
		if c.pkg == p {
			if generates = generates || c.hasGeneratedCode; c.Kind == cargo.BuildScript {
				script = c
			}
		}
	}
	if script == nil || !generates {
		return nil
	}
	var inputs []string
	writes := slices.ContainsFunc(p.Dependencies, func(d cargo.Dependency) bool { return d.Kind == cargo.ForBuild })
	for _, file := range slices.Sorted(maps.Keys(l.sources)) {
		if !slices.Contains(l.sources[file].crates, script) {
			continue
		}
		stream, _ := scan(tree, file)
		for i := range stream.Len() {
			if stream.Kind(i) == token.String {
				inputs = append(inputs, l.namedBy(stream.Unquoted(i), p)...)
				writes = writes || stream.Unquoted(i) == "OUT_DIR"
			}
		}
	}
	if len(inputs) == 0 && writes {
		for _, file := range tree.Files() {
			if cargo.Within(file, p.Dir) && l.sources[file] == nil && path.Ext(file) != ".md" && !strings.Contains("/"+file, "/.") {
				inputs = append(inputs, l.absolute(file))
			}
		}
	}
	return inputs[:min(len(inputs), mostInputs)]
}

// namedBy returns the files, other than sources of the tree, that a build script's string names.
func (l *layout) namedBy(text string, p *cargo.Package) []string {
	if _, watched, ok := strings.Cut(text, "rerun-if-changed="); ok {
		text = watched
	}
	// A format or a concatenation may put the package's folder first, and a pattern last.
	if strings.HasPrefix(text, "{") {
		_, text, _ = strings.Cut(text, "}")
	}
	if pattern := strings.IndexAny(text, "*{"); pattern >= 0 {
		text = path.Dir(text[:pattern])
	}
	if strings.Trim(text, "./") == "" {
		return nil
	}
	named := path.Join(p.Dir, text)
	if s := l.sources[named]; s != nil && !s.runsInBuild() {
		return []string{l.absolute(named)}
	}
	return filesUnder(l.absolute(named), func(file string) bool {
		inTree, _ := filepath.Rel(l.root, file) // both are absolute
		return l.sources[inTree] == nil
	})
}

// outsideInputs returns the manifests, sources and folders of a dependency by
// path that is not in the tree, and of those that it depends on so.
func (l *layout) outsideInputs(dir string) []string {
	var inputs []string
	dirs := []string{l.absolute(dir)}
	for i := 0; i < len(dirs) && len(inputs) < mostInputs; i++ {
		more, manifests := cargo.PathDependencies(dirs[i])
		inputs = slices.Concat(inputs, manifests, filesUnder(dirs[i], func(file string) bool {
			inTree, _ := filepath.Rel(l.root, file) // both are absolute
			return filepath.Ext(file) == ".rs" && l.sources[inTree] == nil
		}))
		for _, dir := range more {
			if !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return inputs[:min(len(inputs), mostInputs)]
}

// filesUnder returns a file, or the files in a folder, that are wanted. The folders
// that hold some come with them, since their stats change when another is added.
func filesUnder(top string, wanted func(file string) bool) []string {
	var found []string
	visited := 0
	if info, err := os.Stat(top); err == nil && info.IsDir() {
		top += "/" // so that a link to a folder is walked
	}
	_ = filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
		switch visited++; {
		case visited > 10*mostInputs:
			return filepath.SkipAll
		case err != nil: // what cannot be read is no input
		case entry.IsDir() && file != top && (entry.Name() == "target" || entry.Name() == "node_modules" || strings.HasPrefix(entry.Name(), ".")):
			return filepath.SkipDir
		case entry.IsDir() || !wanted(file):
		case file == top:
			found = append(found, file)
		default:
			found = append(found, file, filepath.Dir(file))
		}
		return nil
	})
	slices.Sort(found)
	return slices.Compact(found)
}
