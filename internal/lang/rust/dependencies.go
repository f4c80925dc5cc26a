package rust

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/sextant-nav/sextant/internal/lang/rust/cargo"
)

// mostResolved bounds the Cargo workspaces whose dependencies one server loads.
// The smaller ones beyond it get theirs from a server of their own.
const mostResolved = 6

// The reasons for which a server's answers may be thin. They are stored in facts,
// so they hold nothing of this machine.
const (
	noDependencies = "cargo could not get the dependencies of this code; run `cargo fetch` in its package"
	notBuilt       = "a build script or procedural macro that this code may need did not build; run `cargo check` in its package"
	notAllowed     = "the name may come from a build script or procedural macro, and run_repository_code is off"
)

// resolved is what cargo said of one workspace.
type resolved struct {
	packages map[string]*cargo.ResolvedPackage // by ID
	nodes    map[string]*cargo.Node
	ids      map[string]string // by absolute folder
	products map[string]*cargo.Product
	trouble  string
}

// cratesOf returns the crates that a workspace's server answers for.
func (l *layout) cratesOf(w workspace) []*crate {
	return slices.DeleteFunc(slices.Clone(l.crates), func(c *crate) bool {
		return c.scope() != w.scope || w.built != "" && w.built != cmp.Or(c.pkg.Workspace, ".")
	})
}

// cargoWorkspaces returns the folders that cargo is asked about for a server.
func (l *layout) cargoWorkspaces(w workspace) []string {
	sizes := map[string]int{}
	for _, c := range l.cratesOf(w) {
		sizes[c.pkg.Workspace]++
	}
	maps.DeleteFunc(sizes, func(dir string, _ int) bool { return dir == "" || w.built == "" && !l.needsCargo(dir) })
	dirs := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(sizes[b]-sizes[a], cmp.Compare(a, b)) })
	return dirs[:min(len(dirs), mostResolved)]
}

// resolve asks cargo about a server's workspaces, and builds them if it is to be.
func (l *layout) resolve(ctx context.Context, s *sysroot, w workspace) map[string]*resolved {
	all := map[string]*resolved{}
	var wg sync.WaitGroup
	for _, dir := range l.cargoWorkspaces(w) {
		r := &resolved{packages: map[string]*cargo.ResolvedPackage{}, nodes: map[string]*cargo.Node{}, ids: map[string]string{}}
		all[dir] = r
		wg.Go(func() {
			runner := l.runner(s, dir)
			resolution, err := runner.Resolve(ctx, l.builds[w.build].Target())
			if err != nil {
				r.trouble = noDependencies
				return
			}
			for i, p := range resolution.Packages {
				r.packages[p.ID], r.ids[filepath.Dir(p.Manifest)] = &resolution.Packages[i], p.ID
			}
			for i, n := range resolution.Resolve.Nodes {
				r.nodes[n.ID] = &resolution.Resolve.Nodes[i]
			}
			if w.built == "" {
				return
			}
			if !l.host.Settings.RunRepoCode {
				r.trouble = notAllowed
			} else if r.products, err = runner.Build(ctx, resolution); err != nil {
				r.trouble = notBuilt
			}
		})
	}
	wg.Wait()
	return all
}

// needsCargo reports whether a workspace depends on packages outside the tree.
func (l *layout) needsCargo(dir string) bool {
	seen := map[*cargo.Package]bool{}
	var needs func(p *cargo.Package) bool
	needs = func(p *cargo.Package) bool {
		if p == nil || seen[p] {
			return p == nil
		}
		seen[p] = true
		return slices.ContainsFunc(p.Dependencies, func(d cargo.Dependency) bool { return needs(l.packageAt[d.Dir]) })
	}
	return slices.ContainsFunc(l.packages, func(p *cargo.Package) bool { return p.Workspace == dir && needs(p) })
}
