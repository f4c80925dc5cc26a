package golang

import (
	"bytes"
	"go/token"
	"path"
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/builds"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
)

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
		if !p.isExposed(m) {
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

// isExposed reports whether a file that is also in a build without a member can have a value
// of the member's type. To compile there, it can name what only some builds declare only if
// the others have a twin of it; so the type must be reached from a twin, or from another package.
func (p *planner) isExposed(member lang.Symbol) bool {
	owners := p.in.Declared(member.Owner)
	if isOpening(owners, member.File) || owners[0].Parent != fact.TopLevel || token.IsExported(owners[0].Name) {
		return true
	}
	return p.exposedIn(path.Dir(member.File.Path))[owners[0].Name]
}

// isOpening reports whether other builds' files may reach a declaration directly: it is a twin, or
// under another constraint than the file. An alias counts, since its methods are another type's.
func isOpening(declared []lang.Symbol, f *fact.File) bool {
	return len(declared) != 1 || declared[0].File.Structure != f.Structure ||
		declared[0].Kind == fact.Type && shape.Parse(declared[0].Shape).Head == shape.Alias
}

// exposedIn returns the names that a folder's constrained files export or declare as twins,
// and all that those lead to.
func (p *planner) exposedIn(dir string) map[string]bool {
	if p.exposed[dir] != nil {
		return p.exposed[dir]
	}
	// A method counts as part of its type, and a constant's value as part of those that repeat it.
	parts := map[string][]lang.Symbol{}
	var roots []string
	for _, file := range p.constrainedIn(dir) {
		f := p.in.File(file)
		var valued lang.Symbol
		for i := 0; f != nil && i < len(f.Decls); i++ {
			d := lang.DeclOf(f, i)
			if d.Parent != fact.TopLevel {
				continue
			}
			name, id := d.Name, d.ID
			if d.Owner != "" {
				name, id = d.Owner.Name(), d.Owner
			}
			parts[name] = append(parts[name], d)
			if d.Kind == fact.Constant && d.Body > 0 {
				valued = d
			} else if d.Kind == fact.Constant && valued.Decl != nil {
				parts[name] = append(parts[name], valued)
			}
			if token.IsExported(name) || isOpening(p.in.Declared(id), f) {
				roots = append(roots, name)
			}
		}
	}
	exposed := map[string]bool{}
	for i := 0; i < len(roots); i++ {
		if exposed[roots[i]] {
			continue
		}
		exposed[roots[i]] = true
		for _, d := range parts[roots[i]] {
			for _, s := range surfaceSites(d) {
				roots = append(roots, s.Name)
			}
		}
	}
	p.exposed[dir] = exposed
	return exposed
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
	return slices.ContainsFunc(surfaceSites(d), func(s fact.Site) bool { return s.Name == typeName })
}

// surfaceSites returns the sites that bear on a declaration's type.
func surfaceSites(d lang.Symbol) []fact.Site {
	span := fact.NewSpan(d.NameSpan.End, d.Span.End)
	if d.Kind.IsCode() && d.Body > 0 {
		span.End = d.Body
	}
	from, to := d.File.SitesIn(span)
	return d.File.Sites[from:to]
}

// constrainedIn lists the files of a folder that have a build constraint, or may import "C". A
// change to one changes a file's Structure, and so ends the layout.
func (l *layout) constrainedIn(dir string) []string {
	if files, ok := l.constrained.Load(dir); ok {
		return files.([]string)
	}
	files := slices.DeleteFunc(slices.Clone(l.sources[dir]), func(file string) bool {
		data, _ := l.tree.Read(file) // one that has gone has only its name
		return source.ReadHeader(file, string(data)).Constraint.String() == "" && !bytes.Contains(data, []byte(`"C"`))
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
