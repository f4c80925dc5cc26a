package modules

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/sextant-nav/sextant/internal/lang"
)

// Root is what one run of the go command loads: a go.work with the modules that
// it uses, or one module.
type Root struct {
	// Name is the path of its go.work or go.mod.
	Name string
	// Dir is the folder of that file, relative to the tree's root.
	Dir     string
	Members []*Module
	// Inputs is a hash of all the manifests that bear on its builds.
	Inputs string

	set  *Set
	host *lang.Host
	work *modfile.WorkFile
	// providers are the modules whose packages it can import, longest path first.
	providers []provider

	envMu sync.Mutex
	env   *Env
	// located holds the Package of each import path that was looked for.
	located  sync.Map
	download sync.Once
}

// provider is a module that a build takes packages from.
type provider struct {
	path string
	// dir is absolute; empty for a module in the cache.
	dir     string
	version module.Version
}

// Root returns the root with the given Name, or nil.
func (s *Set) Root(name string) *Root { return s.roots[name] }

// join gives a module the nearest go.work if that uses it, and else a root of
// its own.
func (s *Set) join(m *Module, host *lang.Host) {
	root := &Root{Name: path.Join(m.Dir, "go.mod"), Dir: m.Dir, set: s, host: host}
	dir := m.Dir
	for dir != "." && !s.tree.Has(path.Join(dir, "go.work")) {
		dir = path.Dir(dir)
	}
	if name := path.Join(dir, "go.work"); s.tree.Has(name) && !m.Loose {
		data, _ := s.tree.Read(name) // unreadable, it uses no module
		work, err := modfile.ParseWork(name, data, nil)
		if err != nil {
			first, _, _ := strings.Cut(err.Error(), "\n")
			m.Trouble = fmt.Sprintf("%s cannot be read (%s); correct it", name, first)
		} else if slices.ContainsFunc(work.Use, func(u *modfile.Use) bool { return s.abs(dir, u.Path) == s.abs(m.Dir, ".") }) {
			root.Name, root.Dir, root.work = name, dir, work
		}
	}
	if s.roots[root.Name] == nil {
		s.roots[root.Name] = root
	}
	m.Root = s.roots[root.Name]
	m.Root.Members = append(m.Root.Members, m)
}

// abs resolves a folder named by a manifest in dir.
func (s *Set) abs(dir, named string) string {
	if filepath.IsAbs(named) {
		return filepath.Clean(named)
	}
	return filepath.Join(s.tree.Root(), dir, named)
}

// Abs returns the root's absolute folder.
func (r *Root) Abs() string { return r.set.abs(r.Dir, ".") }

// finish selects the providers as the go command does: the highest version that
// a member requires, unless that is replaced.
func (r *Root) finish() {
	selected := map[string]provider{}
	for _, m := range r.Members {
		for _, required := range m.file.Require {
			if p := selected[required.Mod.Path]; semver.Compare(required.Mod.Version, p.version.Version) > 0 {
				selected[required.Mod.Path] = provider{path: required.Mod.Path, version: required.Mod}
			}
		}
	}
	required := func(old module.Version) bool {
		p, ok := selected[old.Path]
		return ok && (old.Version == "" || old == p.version)
	}
	replace := func(dir string, directives []*modfile.Replace) {
		for _, d := range directives {
			if required(d.Old) && d.New.Version == "" {
				selected[d.Old.Path] = provider{path: d.Old.Path, dir: r.set.abs(dir, d.New.Path)}
			} else if required(d.Old) {
				selected[d.Old.Path] = provider{path: d.Old.Path, version: d.New}
			}
		}
	}
	for _, m := range r.Members {
		replace(m.Dir, m.file.Replace)
	}
	if r.work != nil {
		replace(r.Dir, r.work.Replace)
		for _, use := range r.work.Use {
			dir := r.set.abs(r.Dir, use.Path)
			if data, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
				selected[modfile.ModulePath(data)] = provider{path: modfile.ModulePath(data), dir: dir}
			}
		}
	}
	for _, m := range r.Members {
		selected[m.Path] = provider{path: m.Path, dir: r.set.abs(m.Dir, ".")}
	}
	for _, p := range selected {
		r.providers = append(r.providers, p)
	}
	slices.SortFunc(r.providers, func(a, b provider) int { return strings.Compare(b.path, a.path) })

	manifests := []string{r.Name, r.Name + ".sum", path.Join(r.Dir, "vendor/modules.txt")}
	for _, p := range r.providers {
		if dir, ok := r.set.inTree(p.dir); ok && r.set.byDir[dir] != nil {
			manifests = append(manifests, path.Join(dir, "go.mod"), path.Join(dir, "go.sum"))
			if m := r.set.byDir[dir]; m.Path != p.path && !slices.Contains(m.Aliases, p.path) {
				m.Aliases = append(m.Aliases, p.path)
			}
		}
	}
	r.Inputs = r.set.hash(manifests...)
}

// Sprawls reports whether the root's go.work uses a module outside its folder.
func (r *Root) Sprawls() bool {
	return r.work != nil && slices.ContainsFunc(r.work.Use, func(u *modfile.Use) bool { return !filepath.IsLocal(u.Path) })
}

func (r *Root) vendors() bool { return exists(filepath.Join(r.Abs(), "vendor", "modules.txt")) }

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
