package rust

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang/rust/cargo"
	"github.com/sextant-nav/sextant/internal/lang/rust/cfg"
)

// project is the description of crates that rust-analyzer reads.
type project struct {
	Sysroot    string          `json:"sysroot,omitempty"`
	SysrootSrc string          `json:"sysroot_src,omitempty"`
	Library    *project        `json:"sysroot_project,omitempty"`
	Crates     []*projectCrate `json:"crates"`

	// troubles say why a package's answers may be thin, by its folder.
	troubles map[string]string
}

type projectCrate struct {
	Name      string            `json:"display_name"`
	Root      string            `json:"root_module"`
	Edition   string            `json:"edition"`
	Deps      []projectDep      `json:"deps"`
	Cfg       []string          `json:"cfg,omitempty"`
	Env       map[string]string `json:"env"`
	Member    bool              `json:"is_workspace_member"`
	ProcMacro bool              `json:"is_proc_macro"`
	Library   string            `json:"proc_macro_dylib_path,omitempty"`
	Source    struct {
		Include []string `json:"include_dirs"`
		Exclude []string `json:"exclude_dirs"`
	} `json:"source"`
}

type projectDep struct {
	Crate int    `json:"crate"`
	Name  string `json:"name"`
}

// grapher builds a project.
type grapher struct {
	*layout
	*project
	build    *cfg.Build
	resolved map[string]*resolved // by the workspace's folder
	// numbers are by a crate's root file; a dependency's is preceded by its workspace.
	numbers   map[string]int
	libraries map[string]*crate // by absolute folder
	oneRoot   bool
	// forTests are the edges that may close a circle, and so are added last.
	forTests []func()
}

// describe returns the crates of a workspace, with all that they depend on.
func (l *layout) describe(ctx context.Context, s *sysroot, w workspace) (*project, error) {
	p, err := l.standardLibrary(s, w.built != "")
	if err != nil {
		return nil, err
	}
	g := grapher{
		layout: l, build: l.builds[w.build], oneRoot: l.sharesSources(), numbers: map[string]int{}, libraries: map[string]*crate{},
		project:  p,
		resolved: l.resolve(ctx, s, w),
	}
	for _, c := range l.crates {
		if c.Kind == cargo.Library {
			g.libraries[filepath.Join(l.root, c.pkg.Dir)] = c
		}
	}
	for _, c := range l.cratesOf(w) {
		g.member(c, nil)
	}
	for i := 0; i < len(g.forTests); i++ {
		g.forTests[i]()
	}
	return g.project, ctx.Err()
}

func (g *grapher) add(key string, c *projectCrate, dir, name, version string, product *cargo.Product) int {
	c.Deps, c.Env = []projectDep{}, map[string]string{
		"CARGO_MANIFEST_DIR": dir, "CARGO_CRATE_NAME": c.Name, "CARGO_PKG_NAME": name, "CARGO_PKG_VERSION": version,
	}
	c.Source.Exclude = append([]string{}, c.Source.Exclude...)
	if product != nil {
		maps.Copy(c.Env, product.Env)
		c.Library = product.Library
		if product.OutDir != "" {
			c.Source.Include = append(c.Source.Include, product.OutDir)
		}
	}
	g.numbers[key] = len(g.Crates)
	g.Crates = append(g.Crates, c)
	return g.numbers[key]
}

// member adds a crate of the tree, which a resolution may have led to.
func (g *grapher) member(c *crate, from *resolved) int {
	root, dir := filepath.Join(g.root, c.Root), filepath.Join(g.root, c.pkg.Dir)
	if n, ok := g.numbers[root]; ok {
		return n
	}
	r := cmp.Or(g.resolved[c.pkg.Workspace], from, &resolved{})
	id := r.ids[dir]
	pc := &projectCrate{
		Name: cargo.CrateName(cmp.Or(c.Name, "loose")), Root: root, Edition: c.pkg.Edition,
		Member: true, ProcMacro: c.ProcMacro, Cfg: g.atomsOf(c),
	}
	if !slices.Contains([]string{"2015", "2018", "2021"}, pc.Edition) {
		pc.Edition = "2024" // the server rejects a whole project for an edition that it doesn't know
	}
	pc.Source.Include, pc.Source.Exclude = g.sourceRoot(c.pkg)
	product := r.products[id]
	if product != nil && c.Kind != cargo.Library {
		product = &cargo.Product{OutDir: product.OutDir, Env: product.Env}
	}
	n := g.add(root, pc, dir, c.pkg.Name, "0.0.0", product)

	if library := g.libraries[dir]; library != nil && library != c && c.Kind != cargo.BuildScript {
		g.depend(n, library.Name, g.member(library, r))
	}
	trouble := r.trouble
	if node := r.nodes[id]; node != nil {
		g.dependencies(n, c.Kind, r, node)
	} else if !g.pathDependencies(n, c) {
		trouble = noDependencies
	}
	g.troubles[c.pkg.Dir] = cmp.Or(c.pkg.Trouble, g.troubles[c.pkg.Dir], trouble)
	return n
}

// atomsOf returns the atoms that are set in a crate besides its platform's.
func (g *grapher) atomsOf(c *crate) []string {
	atoms := append([]string{"test", "debug_assertions"}, g.switches...)
	for feature := range c.pkg.Features {
		atoms = append(atoms, `feature="`+feature+`"`)
	}
	slices.Sort(atoms)
	return slices.DeleteFunc(slices.Compact(atoms), func(atom string) bool { return !g.build.IsSet(atom) || !cfg.IsAtom(atom) })
}

// sourceRoot returns the folders from which a package's files are loaded. The
// server finds a module only in its crate's root, and prepares all crates of a
// root for a question about one, so each package has its own where that can be.
func (g *grapher) sourceRoot(p *cargo.Package) (include, exclude []string) {
	dir := p.Dir
	if g.oneRoot {
		dir = "."
	}
	needed := map[string]bool{"src": true}
	need := func(file string) {
		if cargo.Within(file, dir) {
			first, _, _ := strings.Cut(strings.TrimPrefix(file, dir+"/"), "/")
			needed[first] = true
		}
	}
	for file := range g.sources {
		need(file)
	}
	for _, file := range g.absent[p] {
		need(file)
	}
	entries, _ := os.ReadDir(filepath.Join(g.root, dir)) // then nothing is left out
	for _, entry := range entries {
		if !needed[entry.Name()] && !entry.Type().IsRegular() {
			exclude = append(exclude, filepath.Join(g.root, dir, entry.Name()))
		}
	}
	for _, other := range g.packages {
		if !g.oneRoot && other != p && cargo.Within(other.Dir, dir) {
			exclude = append(exclude, filepath.Join(g.root, other.Dir))
		}
	}
	return []string{filepath.Join(g.root, dir)}, exclude
}

// dependencies adds what cargo says that a crate depends on.
func (g *grapher) dependencies(n int, kind cargo.TargetKind, r *resolved, node *cargo.Node) {
	for _, d := range node.Deps {
		for _, k := range d.Kinds {
			if kind.Sees(k.Kind) && (k.Kind != cargo.ForTests || g.Crates[n].Member) {
				g.dependLater(k.Kind == cargo.ForTests, func() { g.depend(n, d.Name, g.dependency(r, d.Pkg)) })
			}
		}
	}
}

// pathDependencies adds a crate's dependencies in the tree, and reports whether it has no others.
func (g *grapher) pathDependencies(n int, c *crate) (complete bool) {
	complete = true
	for _, d := range c.pkg.Dependencies {
		library := g.libraries[filepath.Join(g.root, d.Dir)]
		switch {
		case d.Dir == "" || library == nil:
			complete = false
		case c.Kind.Sees(d.Kind):
			name := library.Name
			if d.Key != d.Package {
				name = cargo.CrateName(d.Key)
			}
			g.dependLater(d.Kind == cargo.ForTests, func() { g.depend(n, name, g.member(library, nil)) })
		}
	}
	return complete
}

func (g *grapher) dependLater(later bool, add func()) {
	if later {
		g.forTests = append(g.forTests, add)
	} else {
		add()
	}
}

// depend adds an edge, unless it leads nowhere or in a circle.
func (g *grapher) depend(from int, name string, to int) {
	edge := projectDep{to, name}
	if to >= 0 && name != "" && !slices.Contains(g.Crates[from].Deps, edge) && !g.leads(to, from, map[int]bool{}) {
		g.Crates[from].Deps = append(g.Crates[from].Deps, edge)
	}
}

func (g *grapher) leads(from, to int, seen map[int]bool) bool {
	if from == to || seen[from] {
		return from == to
	}
	seen[from] = true
	return slices.ContainsFunc(g.Crates[from].Deps, func(d projectDep) bool { return g.leads(d.Crate, to, seen) })
}

// dependency adds the library of a package that cargo named, and returns its
// number, or -1 if it has none.
func (g *grapher) dependency(r *resolved, id string) int {
	p, node := r.packages[id], r.nodes[id]
	if p == nil || node == nil {
		return -1
	}
	dir := filepath.Dir(p.Manifest)
	if library := g.libraries[dir]; library != nil {
		return g.member(library, r)
	}
	for _, t := range p.Targets {
		if !slices.ContainsFunc(t.Kind, func(kind string) bool { return strings.HasSuffix(kind, "lib") || kind == "proc-macro" }) {
			continue
		}
		if n, ok := g.numbers[t.Root]; ok {
			// Another workspace has it too, perhaps with fewer features.
			g.Crates[n].Cfg = append(g.Crates[n].Cfg, newFeatures(g.Crates[n].Cfg, node)...)
			return n
		}
		c := &projectCrate{
			Name: cargo.CrateName(t.Name), Root: t.Root, Edition: t.Edition,
			ProcMacro: slices.Contains(t.Kind, "proc-macro"), Cfg: append(newFeatures(nil, node), "debug_assertions"),
		}
		c.Source.Include = []string{dir}
		for _, folder := range []string{"tests", "benches", "examples", "target", ".git"} {
			if !strings.HasPrefix(t.Root, path.Join(dir, folder)+"/") {
				c.Source.Exclude = append(c.Source.Exclude, filepath.Join(dir, folder))
			}
		}
		product := r.products[id]
		if product != nil {
			c.Cfg = append(c.Cfg, slices.DeleteFunc(slices.Clone(product.Cfgs), func(atom string) bool { return !cfg.IsAtom(atom) })...)
		}
		n := g.add(t.Root, c, dir, p.Name, p.Version, product)
		// All that shows of a procedural macro is its name, and its dependencies are large.
		if !c.ProcMacro {
			g.dependencies(n, cargo.Library, r, node)
		}
		return n
	}
	return -1
}

func newFeatures(have []string, node *cargo.Node) (atoms []string) {
	for _, feature := range node.Features {
		if atom := `feature="` + feature + `"`; !slices.Contains(have, atom) {
			atoms = append(atoms, atom)
		}
	}
	return atoms
}
