package impact

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/architecture"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/worktree"
)

// DependencyChange is a dependency that a manifest gained, lost or lists differently.
type DependencyChange struct {
	// Old is zero if it was added, and New if it was removed.
	Old, New lang.Requirement
	Users    []architecture.Import
}

// Requirement returns the dependency's last entry.
func (c DependencyChange) Requirement() lang.Requirement {
	if c.New.Name != "" {
		return c.New
	}
	return c.Old
}

// readOthers notes the changed dependencies. It returns the code on which the
// files that are no sources may bear, and says where that is a guess.
func (a *Assessment) readOthers(g *query.Graph, repo lang.Repository, edits []worktree.Edit) (touched []lang.Symbol, widened []string) {
	var imports *architecture.Imports
	var broad, named, near, unread []string
	for _, e := range edits {
		l, claim := query.ClaimOn(e.Name())
		if claim != lang.Manifest {
			readers, byName := readersOf(g, e.Name())
			switch touched = append(touched, readers...); {
			case byName:
				named = append(named, e.Name())
			case len(readers) > 0:
				near = append(near, e.Name())
			case !query.IsProse(e.Name()):
				unread = append(unread, e.Name())
			}
			continue
		}
		changes := dependencyChanges(g, repo, l, e)
		if len(changes) > 0 && imports == nil {
			imports = architecture.ReadImports(repo)
		}
		// A lock file follows the manifest beside it.
		traced := len(changes) > 0 || slices.ContainsFunc(edits, func(other worktree.Edit) bool {
			return other != e && path.Dir(other.Name()) == path.Dir(e.Name()) && l.Claims(other.Name()) == lang.Manifest &&
				len(dependencyChanges(g, repo, l, other)) > 0
		})
		for _, c := range changes {
			c.Users = imports.Users(c.Requirement())
			for _, user := range c.Users {
				touched = append(touched, lang.DeclOf(user.File, fact.TopLevel))
			}
			// What nothing imports may be used by another dependency, or by the build.
			traced = traced && (len(c.Users) > 0 || c.Old.Name == "" || c.New.Name == "")
			a.Dependencies = append(a.Dependencies, c)
		}
		if !traced {
			broad = append(broad, e.Name())
			touched = append(touched, filesUnder(g, path.Dir(e.Name()), l.Name())...)
		}
	}
	explain := func(paths []string, format string) {
		if len(paths) > 0 {
			widened = append(widened, fmt.Sprintf(format, some(paths)))
		}
	}
	explain(broad, "%s: can bear on any code in the same folder, so all tests that load that are in")
	explain(named, "%s: no source, so the code that names the file counts as changed")
	explain(near, "%s: no source, so the code in the nearest folder counts as changed")
	explain(unread, "%s: no source, and named by no code; a test that reads the file is not seen")
	return touched, widened
}

func dependencyChanges(g *query.Graph, repo lang.Repository, l lang.Language, e worktree.Edit) []DependencyChange {
	packager, ok := l.(lang.Packager)
	if !ok {
		return nil
	}
	var lists [2][]lang.Requirement
	for i, text := range []string{e.Old, e.New} {
		var err error
		if text != "" {
			lists[i], err = packager.Requirements(repo, e.Name(), []byte(text))
		}
		if i > 0 && err != nil && !errors.Is(err, errors.ErrUnsupported) {
			g.Doubt(architecture.MalformedManifest(e.Name(), err))
		}
		if err != nil {
			return nil
		}
	}
	gone := slices.DeleteFunc(slices.Clone(lists[0]), func(r lang.Requirement) bool { return slices.Contains(lists[1], r) })
	var changes []DependencyChange
	for _, now := range lists[1] {
		if slices.Contains(lists[0], now) {
			continue
		}
		c := DependencyChange{New: now}
		if i := slices.IndexFunc(gone, func(r lang.Requirement) bool { return r.Name == now.Name }); i >= 0 {
			c.Old = gone[i]
			gone = slices.Delete(gone, i, i+1)
		}
		changes = append(changes, c)
	}
	for _, old := range gone {
		changes = append(changes, DependencyChange{Old: old})
	}
	return changes
}

// filesUnder returns the top-level code of a language's files in a folder or below it.
func filesUnder(g *query.Graph, dir, language string) []lang.Symbol {
	var files []lang.Symbol
	for _, e := range g.Entries() {
		if e.Language == language && pathname.Within(e.Path, dir) {
			if f := g.File(e.Path); f != nil {
				files = append(files, lang.DeclOf(f, fact.TopLevel))
			}
		}
	}
	return files
}

// readersOf returns the code that may read a file that is no source: what has
// its name in a string or, failing that, the sources in the nearest folder around
// it. For a file beside or outside all code, that would be everything, and is nothing.
func readersOf(g *query.Graph, file string) (readers []lang.Symbol, byName bool) {
	name := path.Base(file)
	for f := range g.Files() {
		if !strings.Contains(f.Source, name) {
			continue
		}
		for _, literal := range f.Strings {
			if text := f.Text(literal); strings.Contains(text, "/"+name) || len(text) > 1 && strings.HasPrefix(text[1:], name) {
				readers = append(readers, lang.DeclOf(f, f.Owner(literal.Start)))
			}
		}
	}
	if len(readers) > 0 || query.IsProse(file) || strings.HasPrefix(file, ".") || strings.HasPrefix(name, ".git") {
		return readers, len(readers) > 0
	}
	for dir := path.Dir(file); len(readers) == 0 && path.Dir(file) != "."; dir = path.Dir(dir) {
		for _, e := range g.Entries() {
			if path.Dir(e.Path) == dir {
				if f := g.File(e.Path); f != nil {
					readers = append(readers, lang.DeclOf(f, fact.TopLevel))
				}
			}
		}
		if dir == "." {
			break
		}
	}
	return readers, false
}
