package golang

import (
	"maps"
	"path"
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
)

// unit is the files of a folder that are compiled together, in one build or another.
type unit struct {
	dir       string
	withTests bool
	// ignored is the one file behind the tag "ignore" that it has, if any. The imports
	// of such a generator are not those of the package beside it.
	ignored string
}

func unitOf(f *fact.File, header source.Header) unit {
	u := unit{dir: path.Dir(f.Path), withTests: f.Test}
	if header.Constraint.Ignored() {
		u.ignored = f.Path
	}
	return u
}

func (p *planner) filesOf(u unit) []*fact.File {
	var files []*fact.File
	for _, file := range p.sources[u.dir] {
		if source.IsTest(file) && !u.withTests {
			continue
		}
		if f := p.in.File(file); f != nil && (file == u.ignored || p.planOf(f).unit.ignored == "") {
			files = append(files, f)
		}
	}
	return files
}

// folderOf returns the folder of the tree that one of a file's imports leads to, or "". To other
// modules the standard library is a dependency, even where the tree holds it.
func (p *planner) folderOf(f *fact.File, importPath string) string {
	root := p.planOf(f).root
	if root == nil {
		return ""
	}
	pkg, _ := root.Locate(importPath)
	if root.HasStd() && pkg.Dir != "" && p.modules.Of(pkg.Dir+"/").IsStd() && !p.modules.At(f.Place.Project).IsStd() {
		return ""
	}
	return pkg.Dir
}

// importedBy lists the other folders of the tree that a unit imports.
func (p *planner) importedBy(u unit) []string {
	dirs := map[string]bool{}
	for _, f := range p.filesOf(u) {
		for _, i := range f.Imports {
			if dir := p.folderOf(f, i.Module); dir != "" && dir != u.dir {
				dirs[dir] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(dirs))
}

// importsOf returns the folders of the tree that a unit imports, directly or not.
func (p *planner) importsOf(u unit) map[string]bool {
	if found := p.imports[u]; found != nil {
		return found
	}
	found := map[string]bool{}
	p.imports[u] = found
	for _, dir := range p.importedBy(u) {
		if !found[dir] {
			found[dir] = true
			maps.Copy(found, p.importsOf(unit{dir: dir}))
		}
	}
	return found
}
