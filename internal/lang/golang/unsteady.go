package golang

import (
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
)

// unsteady holds the names whose type may differ between builds, as one folder sees them: twins
// that name different types, and all whose type comes from one of those. Code that spells none
// has the same types in every build. Without this, a Close for Windows in a package that all
// others import would have the whole tree checked again for Windows.
type unsteady struct {
	// own are declared at the folder's top level.
	own map[string]bool
	// members are fields and methods: the folder's, and the exported ones of all that it imports.
	members map[string]bool
}

// mayBeRetyped reports whether the top-level declaration around a site spells an unsteady name.
func (p *planner) mayBeRetyped(f *fact.File, plan *filePlan, s *fact.Site) bool {
	top := s.In
	for top != fact.TopLevel && f.Decls[top].Parent != fact.TopLevel {
		top = f.Decls[top].Parent
	}
	retyped, known := plan.retyped[top]
	if !known {
		from, to := f.SitesIn(lang.DeclOf(f, top).Span)
		retyped = p.spellsUnsteady(p.unsteadyIn(plan.unit), f, f.Sites[from:to])
		plan.retyped[top] = retyped
	}
	return retyped
}

// spellsUnsteady reports whether any of some sites of a file has a name that is unsteady in its folder.
func (p *planner) spellsUnsteady(names *unsteady, f *fact.File, sites []fact.Site) bool {
	dotImports := source.DotImports(f)
	from := func(importPath, name string) bool {
		dir := p.folderOf(f, importPath)
		if dir == path.Dir(f.Path) { // from its external tests
			return names.own[name]
		}
		return dir != "" && p.unsteadyIn(unit{dir: dir}).own[name]
	}
	for i := range sites {
		switch s := &sites[i]; {
		case s.Is(source.Qualified):
			if from(source.PackageOf(s), s.Name) {
				return true
			}
		case source.Selects(s) && names.members[s.Name]:
			return true
		case s.Is(fact.Member):
		case names.own[s.Name] || slices.ContainsFunc(dotImports, func(importPath string) bool { return from(importPath, s.Name) }):
			return true
		}
	}
	return false
}

func (p *planner) unsteadyIn(at unit) *unsteady {
	if names := p.unsteady[at]; names != nil {
		return names
	}
	names := &unsteady{own: map[string]bool{}, members: map[string]bool{}}
	p.unsteady[at] = names
	in := p.readFolder(at)
	for _, dir := range p.importedBy(at) {
		for member := range p.unsteadyIn(unit{dir: dir}).members {
			if token.IsExported(member) {
				names.members[member] = true
			}
		}
	}

	var queue []typed
	users := map[string][]typed{}
	twins := map[fact.ID][]fact.Site{}
	for _, f := range in.files {
		for _, d := range typedIn(f) {
			first, isTwin := twins[d.ID]
			twins[d.ID] = d.sites
			alone := len(in.declared[d.ID]) == 1
			if isTwin && !slices.EqualFunc(first, d.sites, sameName) || alone && f.Structure != "" && d.Owner != "" && in.shadows(d.Decl, f) ||
				p.spellsUnsteady(names, f, d.sites) {
				queue = append(queue, d)
			}
			for _, s := range d.sites {
				if listed := users[s.Name]; len(listed) == 0 || listed[len(listed)-1].Decl != d.Decl {
					users[s.Name] = append(listed, d)
				}
			}
		}
	}
	for i := 0; i < len(queue); i++ {
		d, set := queue[i], names.own
		if d.Owner != "" {
			set = names.members
		}
		if set[d.Name] {
			continue
		}
		set[d.Name] = true
		for _, user := range users[d.Name] {
			if p.spellsUnsteady(names, user.File, user.sites) {
				queue = append(queue, user)
			}
		}
	}
	return names
}

// typed is a declaration with the sites that decide its type.
type typed struct {
	lang.Symbol
	sites []fact.Site
}

// typedIn returns a file's declarations that other files can use.
func typedIn(f *fact.File) []typed {
	var all []typed
	var valued []fact.Site // a constant without a value repeats the last one
	for i := range f.Decls {
		d := typed{Symbol: lang.DeclOf(f, i)}
		switch {
		case d.Is(fact.Local) || d.Parent != fact.TopLevel && d.Owner == "":
			continue
		case (d.Kind == fact.Struct || d.Kind == fact.Interface) && !embedsInstance(d.Symbol):
			d.sites = basesOf(d.Symbol) // its members answer for themselves
		case d.Kind == fact.Constant && d.Body == 0:
			d.sites = valued
		default:
			d.sites = surfaceSites(d.Symbol)
		}
		if d.Kind == fact.Constant {
			valued = d.sites
		}
		all = append(all, d)
	}
	return all
}

// embedsInstance reports whether a type has a base with type arguments, which decide the types of what it promotes.
func embedsInstance(typ lang.Symbol) bool {
	return slices.ContainsFunc(basesOf(typ), func(base fact.Site) bool {
		return strings.HasPrefix(strings.TrimLeft(typ.File.Source[base.End:], " \t"), "[")
	})
}

func sameName(a, b fact.Site) bool {
	return a.Name == b.Name && a.Is(source.Qualified) == b.Is(source.Qualified) &&
		(!a.Is(source.Qualified) || source.PackageOf(&a) == source.PackageOf(&b))
}
