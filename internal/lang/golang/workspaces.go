package golang

import (
	"go/token"
	"path"
	"slices"
	"sync"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/builds"
	"github.com/sextant-nav/sextant/internal/lang/golang/modules"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
)

// workspace is what one gopls sees: one build of one root.
type workspace struct {
	root  *modules.Root
	build builds.Build
}

// name registers the workspace for [layout.Server].
func (l *layout) name(w workspace) string {
	name := w.root.Name
	if w.build != w.root.Env().Build {
		name += " (" + w.build.String() + ")"
	}
	l.workspaces.Store(name, w)
	return name
}

// Workspaces names the first build that includes the site's file, and then those
// in which a selection could mean something else. It names none where no build
// includes the file, or where scopes spare a server that the rest of the tree
// does not need.
func (l *layout) Workspaces(in lang.Declarations, f *fact.File, s *fact.Site) []string {
	p := l.planner.get(in, func() *planner {
		return &planner{layout: l, in: in, files: map[string]*filePlan{}, variants: map[string][]variant{}, imports: map[string]map[string]bool{}}
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	plan := p.planOf(f)
	switch {
	case plan.names == nil:
		return nil
	case source.Selects(s):
		return p.withVariants(f, plan, s.Name)
	case plan.aside:
		if _, ok := l.deduce(in, f, s); ok {
			return nil
		}
	}
	return plan.names
}

// planner chooses workspaces for one state of the facts.
type planner struct {
	*layout
	in lang.Declarations

	mu    sync.Mutex
	files map[string]*filePlan
	// variants are by the name of a field or method.
	variants map[string][]variant
	// imports holds the folders that each folder's package imports, directly or not.
	imports map[string]map[string]bool
}

// filePlan is how a file is compiled.
type filePlan struct {
	workspace
	header source.Header
	// names holds the workspace's name; nil if no build includes the file.
	names []string
	// aside is set when the default build of "./..." leaves the file out.
	aside bool
	// selections holds the workspaces for each name that is selected.
	selections map[string][]string
}

func (p *planner) planOf(f *fact.File) *filePlan {
	if plan := p.files[f.Path]; plan != nil {
		return plan
	}
	plan := &filePlan{header: source.HeaderOf(f), selections: map[string][]string{}}
	p.files[f.Path] = plan
	if plan.root = p.rootOf(f); plan.root == nil {
		return plan
	}
	usual := plan.root.Env().Build
	var built bool
	if plan.build, built = usual.Nearest(plan.header.Constraint); plan.header.Standalone() {
		plan.build, built = usual, true
	}
	if built {
		plan.names = []string{p.name(plan.workspace)}
	}
	plan.aside = !usual.Includes(plan.header.Constraint) || source.Unlisted(p.modules.At(f.Place.Project).Rel(f.Path))
	return plan
}

// variant is a declaration that some builds have, and that changes what a name
// can select.
type variant struct {
	file       *fact.File
	constraint builds.Constraint
	// twins are the constraints under which the name selects the same symbol.
	twins []builds.Constraint
}

func (p *planner) withVariants(f *fact.File, plan *filePlan, name string) []string {
	if names, ok := plan.selections[name]; ok {
		return names
	}
	names, chosen := plan.names, []builds.Build{plan.build}
	for _, v := range p.variantsOf(name) {
		covered := slices.ContainsFunc(chosen, func(b builds.Build) bool {
			return b.Includes(v.constraint) || slices.ContainsFunc(v.twins, b.Includes)
		})
		if covered || !p.sees(f, v.file, name) {
			continue
		}
		if build, ok := plan.root.Env().Build.Nearest(plan.header.Constraint.And(v.constraint)); ok {
			names, chosen = append(slices.Clip(names), p.name(workspace{plan.root, build})), append(chosen, build)
		}
	}
	plan.selections[name] = names
	return names
}

// variantsOf finds the two ways in which a build can change what a name selects:
// it declares a member that others don't, or it has a twin that leads to another
// type than its siblings do.
func (p *planner) variantsOf(name string) []variant {
	if variants, ok := p.variants[name]; ok {
		return variants
	}
	var variants []variant
	members := slices.DeleteFunc(p.in.Named(name), func(m lang.Symbol) bool {
		return m.File.Language != shape.Language || m.Owner == "" || m.Is(fact.Local)
	})
	for _, m := range members {
		if m.File.Structure == "" {
			variants = append(variants, p.leadingTo(m)...)
			continue
		}
		v := variant{file: m.File, constraint: p.planOf(m.File).header.Constraint}
		for _, twin := range members {
			if twin.ID == m.ID {
				v.twins = append(v.twins, p.planOf(twin.File).header.Constraint)
			}
		}
		variants = append(variants, v)
	}
	p.variants[name] = variants
	return variants
}

// leadingTo returns the twins, in a member's package, that name its type where
// a sibling does not: "func open() *epoll" beside "func open() *kqueue".
func (p *planner) leadingTo(member lang.Symbol) []variant {
	typeName := member.Owner.Name()
	var variants []variant
	for _, file := range p.constrainedIn(path.Dir(member.File.Path)) {
		f := p.in.File(file)
		for i := 0; f != nil && i < len(f.Decls); i++ {
			d := lang.DeclOf(f, i)
			if d.Parent != fact.TopLevel || !leadsTo(d, typeName) {
				continue
			}
			if slices.ContainsFunc(p.in.Declared(d.ID), func(twin lang.Symbol) bool { return !leadsTo(twin, typeName) }) {
				variants = append(variants, variant{file: f, constraint: p.planOf(f).header.Constraint})
				break
			}
		}
	}
	return variants
}

// leadsTo reports whether a declaration spells a type where other files see it.
func leadsTo(d lang.Symbol, typeName string) bool {
	span := fact.NewSpan(d.NameSpan.End, d.Span.End)
	if d.Kind.IsCode() && d.Body > 0 {
		span.End = d.Body
	}
	from, to := d.File.SitesIn(span)
	return slices.ContainsFunc(d.File.Sites[from:to], func(s fact.Site) bool { return s.Name == typeName })
}

// constrainedIn lists the files of a folder that have a build constraint. A
// change to one changes a file's Structure, and so ends the layout.
func (l *layout) constrainedIn(dir string) []string {
	if files, ok := l.constrained.Load(dir); ok {
		return files.([]string)
	}
	files := slices.DeleteFunc(slices.Clone(l.sources[dir]), func(file string) bool {
		data, _ := l.tree.Read(file) // one that has gone has only its name
		return source.ReadHeader(file, string(data)).Constraint.String() == ""
	})
	l.constrained.Store(dir, files)
	return files
}

// sees reports whether f can select a name on a type of another file.
func (p *planner) sees(f, other *fact.File, name string) bool {
	dir, otherDir := path.Dir(f.Path), path.Dir(other.Path)
	switch {
	case dir == otherDir:
		return f.Test || !other.Test
	case other.Test || !token.IsExported(name):
		return false
	}
	return p.importsOf(dir, f.Test)[otherDir]
}

// importsOf returns the folders of the tree that a package imports in any build,
// directly or not.
func (p *planner) importsOf(dir string, withTests bool) map[string]bool {
	key := dir
	if withTests {
		key += "/_test.go"
	}
	if found := p.imports[key]; found != nil {
		return found
	}
	found := map[string]bool{}
	p.imports[key] = found
	for _, file := range p.sources[dir] {
		f := p.in.File(file)
		if f == nil || f.Test && !withTests || p.planOf(f).root == nil {
			continue
		}
		for _, i := range f.Imports {
			if pkg, _ := p.planOf(f).root.Locate(i.Module); pkg.Dir != "" && !found[pkg.Dir] {
				found[pkg.Dir] = true
				for indirect := range p.importsOf(pkg.Dir, false) {
					found[indirect] = true
				}
			}
		}
	}
	return found
}
