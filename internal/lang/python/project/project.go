// Package project lays out a tree of Python: which folders are projects, where
// their imports are looked for, and what each file is called as a module.
//
// It reads manifests as data and never runs one, so what only setup.py or a
// change to sys.path says is unknown to it.
package project

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang"
)

// Project is a folder with a manifest, or the tree's root.
type Project struct {
	Dir string
	// Name is the distribution's, if the manifest gives one.
	Name string
	// Path lists the folders in which the project's imports are looked for, in order.
	Path    []string
	Trouble string

	// roots are the project's own part of Path.
	roots []string
	// environment is the virtual environment that the manifest names, if any.
	environment string
}

// Set is the projects of one state of a tree. It is immutable.
type Set struct {
	// Projects are ordered by folder, so each comes after those around it.
	Projects []*Project
	// Sources are sorted, and hold no file of an installed package.
	Sources []string

	byDir map[string]*Project
	// files gives the source that an import of a stem reads; folders holds each one above a source.
	files   map[string]string
	folders map[string]bool
	// containers is by source.
	containers map[string]string
	// loose holds the names by which sources could be imported, were any folder on the path.
	loose map[string]bool
}

// IsSource reports whether a file is Python or a stub.
func IsSource(file string) bool {
	return strings.HasSuffix(file, ".py") || strings.HasSuffix(file, ".pyi")
}

// Stem returns the path of a source's module: the file without its extension,
// or the folder of an __init__.
func Stem(file string) string {
	stem := strings.TrimSuffix(file, path.Ext(file))
	if path.Base(stem) == "__init__" {
		return path.Dir(stem)
	}
	return stem
}

// Read lays out a tree.
func Read(tree lang.Tree) *Set {
	s := &Set{byDir: map[string]*Project{}, files: map[string]string{}, folders: map[string]bool{".": true}, loose: map[string]bool{}}
	s.listSources(tree)
	dirs := []string{"."}
	for _, file := range tree.Files() {
		if dir := path.Dir(file); marksProject(file) && s.folders[dir] && !s.isPackage(dir) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs[1:])
	for _, dir := range dirs {
		if s.byDir[dir] == nil {
			s.byDir[dir] = s.readProject(tree, dir)
			s.Projects = append(s.Projects, s.byDir[dir])
		}
	}
	for _, p := range s.Projects {
		p.Path = s.searchPath(p)
	}
	s.name()
	return s
}

func (s *Set) listSources(tree lang.Tree) {
	var environments []string
	for _, file := range tree.Files() {
		if dir, name := path.Split(file); name == environmentMark && dir != "" {
			environments = append(environments, dir)
		}
	}
	for _, file := range tree.Files() {
		if !IsSource(file) || strings.Contains("/"+file, "/site-packages/") || strings.Contains("/"+file, "/node_modules/") ||
			slices.ContainsFunc(environments, func(dir string) bool { return strings.HasPrefix(file, dir) }) {
			continue
		}
		s.Sources = append(s.Sources, file)
		// In the order of paths a stub follows its source, and a package a module of its name. Each hides the other.
		s.files[Stem(file)] = file
		for dir := path.Dir(file); !s.folders[dir]; dir = path.Dir(dir) {
			s.folders[dir] = true
		}
	}
}

// isPackage reports whether a folder has an __init__.
func (s *Set) isPackage(dir string) bool {
	file, ok := s.files[dir]
	return ok && path.Dir(file) == dir
}

// searchPath has a project see its own folders, those of the projects around it,
// and then what the tree's other distributions would install.
func (s *Set) searchPath(p *Project) []string {
	var found []string
	add := func(other *Project) {
		for _, root := range other.roots {
			if !slices.Contains(found, root) {
				found = append(found, root)
			}
		}
	}
	add(p)
	for outer := p; outer.Dir != "."; {
		outer = s.Owner(outer.Dir)
		add(outer)
	}
	for _, other := range s.Projects {
		if other.Name != "" {
			add(other)
		}
	}
	return found
}

// name gives each source its container: its module's name, or its path where
// two modules have one name.
func (s *Set) name() {
	s.containers = make(map[string]string, len(s.Sources))
	stems := map[string]string{}
	shared := map[string]bool{}
	for _, file := range s.Sources {
		name, stem := s.ModuleName(file), Stem(file)
		if other, taken := stems[name]; taken && other != stem {
			shared[name] = true
		}
		s.containers[file], stems[name] = name, stem
		for _, suffix := range Suffixes(stem) {
			if len(suffix) >= len(s.ShortName(file)) {
				s.loose[suffix] = true
			}
		}
	}
	for file, name := range s.containers {
		if shared[name] {
			s.containers[file] = Stem(file)
		}
	}
}

// Owner returns the innermost project around a path.
func (s *Set) Owner(file string) *Project {
	dir := path.Dir(file)
	for s.byDir[dir] == nil {
		dir = path.Dir(dir)
	}
	return s.byDir[dir]
}

// Container returns the middle part of the IDs in a source, or false for a file that is none.
func (s *Set) Container(file string) (string, bool) {
	container, ok := s.containers[file]
	return container, ok
}
