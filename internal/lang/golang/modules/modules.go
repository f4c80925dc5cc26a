// Package modules finds a tree's Go modules and workspaces, and the folder that
// an import path leads to.
//
// Reading the tree runs no program. Finding a dependency asks the go command
// where it keeps them, and then reads go.mod rather than asking again.
package modules

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

// Module is a folder with a go.mod, or the sources that have none.
type Module struct {
	// Dir is relative to the tree's root.
	Dir  string
	Path string
	// Aliases are other paths that replace directives give it.
	Aliases []string
	// Loose is set when there is no go.mod, and Path is inferred.
	Loose bool
	// Trouble says what is wrong with its manifests.
	Trouble string
	// Root is what the go command loads it with.
	Root *Root

	file *modfile.File
	// twin is set when an earlier module has the same path.
	twin bool
}

// Set is the modules of a tree.
type Set struct {
	tree  lang.Tree
	byDir map[string]*Module
	roots map[string]*Root
	// std is set in Go's own tree.
	std *Module
}

// Survey reads the manifests of a tree.
func Survey(tree lang.Tree, host *lang.Host) *Set {
	s := &Set{tree: tree, byDir: map[string]*Module{}, roots: map[string]*Root{}}
	for _, file := range tree.Files() {
		if path.Base(file) == "go.mod" && !Vendored(file) {
			s.byDir[path.Dir(file)] = readModule(tree, path.Dir(file))
		}
	}
	var loose []string
	for _, file := range tree.Files() {
		if strings.HasSuffix(file, ".go") && !Vendored(file) && s.Of(file) == nil {
			loose = append(loose, file)
		}
	}
	if len(loose) > 0 {
		s.byDir["."] = looseModule(tree, loose)
	}
	all := s.All()
	slices.SortStableFunc(all, func(a, b *Module) int { return depth(a.Dir) - depth(b.Dir) })
	taken := map[string]bool{}
	for _, m := range all {
		m.twin, taken[m.Path] = taken[m.Path], true
		s.join(m, host)
		if m.IsStd() && !m.twin && tree.Has(path.Join(m.Dir, "builtin/builtin.go")) {
			s.std = m
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(s.roots)) {
		s.roots[dir].finish()
	}
	return s
}

func depth(dir string) int {
	if dir == "." {
		return 0
	}
	return 1 + strings.Count(dir, "/")
}

func readModule(tree lang.Tree, dir string) *Module {
	name := path.Join(dir, "go.mod")
	m := &Module{Dir: dir, file: &modfile.File{}}
	data, err := tree.Read(name)
	if err == nil {
		var file *modfile.File
		if file, err = modfile.Parse(name, data, nil); err != nil {
			// A newer go command may know directives that this parser doesn't.
			file, err = modfile.ParseLax(name, data, nil)
		}
		if err == nil {
			m.file = file
		}
	}
	switch m.Path = modfile.ModulePath(data); {
	case err != nil:
		first, _, _ := strings.Cut(err.Error(), "\n")
		m.Trouble = fmt.Sprintf("%s cannot be read (%s); correct it", name, first)
	case m.Path == "":
		m.Trouble = name + " has no module line; add one"
	}
	if m.Path == "" {
		m.Path = path.Join(unnamed, dir)
	}
	return m
}

// All returns the modules, ordered by folder.
func (s *Set) All() []*Module {
	return slices.SortedFunc(maps.Values(s.byDir), func(a, b *Module) int { return strings.Compare(a.Dir, b.Dir) })
}

// Of returns the module that a file of the tree is in, or nil.
func (s *Set) Of(file string) *Module {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if m := s.byDir[dir]; m != nil || dir == "." || dir == "/" {
			return m
		}
	}
}

// At returns the module whose Dir is the given one, or nil.
func (s *Set) At(dir string) *Module { return s.byDir[dir] }

// Vendored reports whether a file is a copy of a dependency.
func Vendored(file string) bool {
	_, rest, ok := strings.Cut("/"+file, "/vendor/")
	return ok && strings.Contains(rest, "/")
}

// Rel returns the path, from the module's folder, of something in it.
func (m *Module) Rel(name string) string {
	switch m.Dir {
	case ".":
		return name
	case name:
		return "."
	}
	return strings.TrimPrefix(name, m.Dir+"/")
}

// ImportPath returns the path of the package in a folder of the module.
func (m *Module) ImportPath(dir string) string {
	if m.IsStd() && dir != m.Dir {
		return m.Rel(dir)
	}
	return path.Join(m.Path, m.Rel(dir))
}

// Container is like [Module.ImportPath], but differs between modules that have
// the same path.
func (m *Module) Container(dir string) string {
	if m.twin {
		return m.ImportPath(dir) + "@" + m.Dir
	}
	return m.ImportPath(dir)
}

// IsStd reports whether the module is the standard library.
func (m *Module) IsStd() bool { return m.Path == "std" }

// inTree converts an absolute path, if it is in the tree.
func (s *Set) inTree(abs string) (string, bool) {
	rel, err := filepath.Rel(s.tree.Root(), abs)
	return rel, err == nil && filepath.IsLocal(rel)
}

// hash digests files of the tree, which need not exist.
func (s *Set) hash(files ...string) string {
	var texts []string
	for _, file := range files {
		if s.tree.Has(file) {
			data, _ := s.tree.Read(file) // an unreadable manifest is its module's Trouble
			texts = append(texts, file, strings.ReplaceAll(string(data), "\r\n", "\n"))
		}
	}
	return fact.Hash(texts...)
}
