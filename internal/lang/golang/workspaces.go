package golang

import (
	"sync"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/builds"
	"github.com/sextant-nav/sextant/internal/lang/golang/modules"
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
	p := l.plannerFor(in)
	defer p.mu.Unlock()
	plan := p.planOf(f)
	names := p.namesFor(f, plan, s)
	if plan.aside || len(names) > 1 {
		l.needed.add(names, f.Path)
	}
	return names
}

// Escalate names the one other build that has a member of the name, for a selection that means
// nothing in the file's own: a program for one system need not say so in every file. With
// more such builds the site stays undecided, since it may mean something else in each.
func (l *layout) Escalate(workspace string, f *fact.File, s *fact.Site) string {
	p := l.planner.latest()
	if p == nil || !source.Selects(s) {
		return ""
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	plan := p.files[f.Path]
	if plan == nil {
		return ""
	}
	names := plan.selections[selector{name: s.Name, retyped: true}]
	if len(names) != 2 || names[0] != workspace {
		return ""
	}
	l.needed.add(names[1:], f.Path)
	return names[1]
}

// plannerFor returns the planner for a state of the facts, locked.
func (l *layout) plannerFor(in lang.Declarations) *planner {
	// Plans follow from syntax alone, and in a large tree cost far more than one round of questions.
	var state any = in
	if view, ok := in.(interface{ Edition() int }); ok {
		state = view.Edition()
	}
	p := l.planner.get(state, func() *planner {
		return &planner{
			layout: l, files: map[string]*filePlan{}, builds: map[buildKey]builds.Build{}, imports: map[unit]map[string]bool{},
			unsteady: map[unit]*unsteady{},
			variants: map[string]map[string][]variant{}, exported: map[string][]variant{}, selections: map[kin]map[selector][]string{},
		}
	})
	p.mu.Lock()
	p.in = in
	return p
}

func (p *planner) namesFor(f *fact.File, plan *filePlan, s *fact.Site) []string {
	switch {
	case plan.names == nil:
		return nil
	case s.Is(source.Qualified) && p.lacksPackage(plan.root, source.PackageOf(s)):
		return nil
	case source.Selects(s):
		return p.withVariants(f, plan, s)
	case plan.aside:
		if _, ok := p.deduce(p.in, f, s); ok {
			return nil
		}
	}
	return plan.names
}

// lacksPackage reports whether an import names a package of the root's own modules that is
// not there, such as one that was never generated. No server could find it either.
func (l *layout) lacksPackage(root *modules.Root, importPath string) bool {
	if _, found := root.Locate(importPath); found {
		return false
	}
	return root.Owns(importPath)
}

// planner chooses workspaces for one state of the syntax.
type planner struct {
	*layout

	mu sync.Mutex
	// in is that of the present call.
	in    lang.Declarations
	files map[string]*filePlan
	// selections holds the map that the plans of like files share.
	selections map[kin]map[selector][]string
	// builds holds what [planner.nearest] found; the zero build for none.
	builds map[buildKey]builds.Build
	// variants are by folder, and then by the name of a field or method.
	variants map[string]map[string][]variant
	// exported holds the variants of a name in all folders.
	exported map[string][]variant
	// imports holds the folders that each unit imports, directly or not.
	imports  map[unit]map[string]bool
	unsteady map[unit]*unsteady
}

// kin is what files have in common that are in the same builds and see the same declarations.
type kin struct {
	unit
	constraint string
}

type buildKey struct {
	root       *modules.Root
	constraint string
}

// nearest is [builds.Build.Nearest] from the root's default, which tries hundreds of builds before it gives up.
func (p *planner) nearest(root *modules.Root, c builds.Constraint) (builds.Build, bool) {
	key := buildKey{root, c.String()}
	build, known := p.builds[key]
	if !known {
		build, _ = root.Env().Build.Nearest(c)
		p.builds[key] = build
	}
	return build, build != builds.Build{}
}

// filePlan is how a file is compiled.
type filePlan struct {
	workspace
	header source.Header
	unit   unit
	// names holds the workspace's name; nil if no build includes the file.
	names []string
	// aside is set when the default build of "./..." leaves the file out.
	aside      bool
	selections map[selector][]string
	// retyped holds the result of [planner.mayBeRetyped] by the index of a top-level declaration.
	retyped map[int]bool
}

func (p *planner) planOf(f *fact.File) *filePlan {
	if plan := p.files[f.Path]; plan != nil {
		return plan
	}
	plan := &filePlan{header: source.HeaderOf(f), retyped: map[int]bool{}}
	plan.unit = unitOf(f, plan.header)
	p.files[f.Path] = plan
	if plan.root = p.rootOf(f); plan.root == nil {
		return plan
	}
	alike := kin{plan.unit, plan.header.Constraint.String()}
	if p.selections[alike] == nil {
		p.selections[alike] = map[selector][]string{}
	}
	plan.selections = p.selections[alike]
	usual := plan.root.Env().Build
	var built bool
	if plan.build, built = p.nearest(plan.root, plan.header.Constraint); plan.header.Standalone() {
		plan.build, built = usual, true
	}
	if built {
		plan.names = []string{p.name(plan.workspace)}
	}
	plan.aside = !usual.Includes(plan.header.Constraint) || source.Unlisted(p.modules.At(f.Place.Project).Rel(f.Path))
	return plan
}
