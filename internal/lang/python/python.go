// Package python is Python, with its stubs.
//
// Package project says where imports lead, and package extract binds each bare
// name. This package follows those bindings through the tree's modules, which
// takes no compiler, and asks pyright about all else: members, and what comes
// from outside the tree.
//
// Most Python has no annotations. A member of a receiver whose type pyright
// cannot infer stays undecided, and so is listed by name.
package python

import (
	"path"
	"sync"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/python/extract"
	"github.com/sextant-nav/sextant/internal/lang/python/project"
)

type language struct{}

// New returns the language.
func New() lang.Language { return language{} }

func (language) Name() string { return extract.Language }
func (language) Version() int { return 3 }

// Interpreters implements [lang.Scripted].
func (language) Interpreters() []string { return []string{"python", "pypy", "uv"} }

// IndentationMatters says that moving a line sideways can change the program.
func (language) IndentationMatters() {}

func (language) Claims(file string) lang.Claim {
	switch {
	case project.IsSource(file):
		return lang.Source
	case project.IsManifest(file):
		return lang.Manifest
	}
	return lang.Unclaimed
}

func (language) Survey(tree lang.Tree, host *lang.Host) lang.Layout {
	l := &layout{root: tree.Root(), tree: tree, host: host, set: project.Read(tree), environments: map[string]project.Environment{}}
	getenv := func(string) string { return "" }
	if host.Tools != nil {
		getenv = host.Tools.Getenv
	}
	for _, p := range l.set.Projects {
		l.environments[p.Dir] = l.set.Environment(l.root, p, getenv)
	}
	return l
}

// layout implements [lang.Layout] and [lang.Compiler].
type layout struct {
	root string
	tree lang.Tree
	host *lang.Host
	set  *project.Set
	// environments is by project.
	environments map[string]project.Environment
	// namespaces caches each source's top-level names, by path.
	namespaces sync.Map
	// paths is a hash of all import paths.
	paths     string
	pathsOnce sync.Once
}

func (l *layout) Projects() []lang.Project {
	var projects []lang.Project
	for _, p := range l.set.Projects {
		env := l.environments[p.Dir]
		build := "the Python on PATH"
		if env.Dir != "" {
			build = "Python " + env.Version + " in " + env.Dir
		}
		projects = append(projects, lang.Project{Root: p.Dir, Name: p.Name, Watch: env.Watch, Build: build, Trouble: p.Trouble})
	}
	return projects
}

func (l *layout) Place(file string) (fact.Place, bool) {
	container, ok := l.set.Container(file)
	if path.Ext(file) == "" { // a script, which nothing can import
		container, ok = "./"+file, true
	}
	if !ok {
		return fact.Place{}, false
	}
	p := l.set.Owner(file)
	return fact.Place{Project: p.Dir, Container: container, Inputs: fact.Hash(p.Path...), Detail: l.set.ShortName(file)}, true
}

func (*layout) Extract(f *fact.File) { extract.File(f) }

func isStub(file string) bool { return path.Ext(file) == ".pyi" }
