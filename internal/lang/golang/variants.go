package golang

import (
	"bytes"
	"go/token"
	"path"
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/golang/builds"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
)

// variant is a declaration that some builds have, and that changes what a name
// can select.
type variant struct {
	file       string
	constraint builds.Constraint
	// twins are the constraints under which the name selects the same symbol.
	twins []builds.Constraint
	// shadows is set when the name can mean it and, in another build, a promoted member of the same type.
	shadows bool
}

// absence returns the variant for the builds that lack a member, where what it hides is promoted.
func (v variant) absence() variant {
	absent := variant{file: v.file, shadows: true}
	for _, twin := range v.twins {
		absent.constraint = absent.constraint.And(twin.Not())
	}
	return absent
}

// withVariants names the workspaces in which a selection could mean different things.
func (p *planner) withVariants(f *fact.File, plan *filePlan, s *fact.Site) []string {
	names := p.covering(f, plan, selector{name: s.Name, retyped: true})
	if len(names) > 1 && !p.mayBeRetyped(f, plan, s) {
		return p.covering(f, plan, selector{name: s.Name})
	}
	return names
}

// selector is a name, and whether what it is selected from may have another type in another build.
type selector struct {
	name    string
	retyped bool
}

// covering names the file's own workspace, and enough others to have each variant in one.
func (p *planner) covering(f *fact.File, plan *filePlan, s selector) []string {
	if names, ok := plan.selections[s]; ok {
		return names
	}
	names, chosen := plan.names, []builds.Build{plan.build}
	for _, v := range p.variantsFor(f, s.name) {
		covers := func(b builds.Build) bool { return b.Includes(v.constraint) || slices.ContainsFunc(v.twins, b.Includes) }
		if !s.retyped && !v.shadows || slices.ContainsFunc(chosen, covers) || !p.sees(f, v.file) {
			continue
		}
		if build, ok := p.nearest(plan.root, plan.header.Constraint.And(v.constraint)); ok {
			names, chosen = append(slices.Clip(names), p.name(workspace{plan.root, build})), append(chosen, build)
		}
	}
	plan.selections[s] = names
	return names
}

// variantsFor returns those of a name that are in f's folder, or exported by any.
func (p *planner) variantsFor(f *fact.File, name string) []variant {
	if !token.IsExported(name) {
		return p.variantsIn(path.Dir(f.Path))[name]
	}
	variants, known := p.exported[name]
	if !known {
		seen := map[string]bool{}
		for _, file := range p.in.Declaring(name) {
			if dir := path.Dir(file); !seen[dir] {
				seen[dir], variants = true, append(variants, p.variantsIn(dir)[name]...)
			}
		}
		p.exported[name] = variants
	}
	return variants
}

// variantsIn finds, by name, the two ways in which a build of a folder can change what a name
// selects: it declares a member that others don't, or it has a twin that leads to another
// type than its siblings do.
func (p *planner) variantsIn(dir string) map[string][]variant {
	variants, known := p.variants[dir]
	if known || len(p.constrainedIn(dir)) == 0 {
		return variants
	}
	folder := p.readFolder(unit{dir: dir, withTests: true})
	exposed, leading := folder.exposed(), p.leading(folder)
	variants = map[string][]variant{}
	for _, f := range folder.files {
		for i := range f.Decls {
			switch m := &f.Decls[i]; {
			case m.Owner == "" || m.Is(fact.Local):
			case f.Structure == "":
				variants[m.Name] = append(variants[m.Name], leading[m.Owner.Name()]...)
			case folder.exposes(m.Owner, f, exposed):
				v := variant{file: f.Path, constraint: p.planOf(f).header.Constraint, shadows: folder.shadows(m, f)}
				for _, twin := range folder.declared[m.ID] {
					v.twins = append(v.twins, p.planOf(twin.File).header.Constraint)
				}
				variants[m.Name] = append(variants[m.Name], v)
				if v.shadows && p.surelyHides(folder, m, f) {
					variants[m.Name] = append(variants[m.Name], v.absence())
				}
			}
		}
	}
	p.variants[dir] = variants
	return variants
}

// surelyHides reports whether the tree declares what a member shadows. A mere "may" would have
// a further build checked for most twins, since few are declared for every port.
func (p *planner) surelyHides(in folder, member *fact.Decl, f *fact.File) bool {
	return in.hides(member, f, func(base fact.Site) bool {
		return len(p.in.Declared(fact.NewID(shape.Language, source.PackageOf(&base), base.Name+"."+member.Name))) > 0
	})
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

// sees reports whether f can have a value of a type that another file declares.
func (p *planner) sees(f *fact.File, other string) bool {
	dir, otherDir := path.Dir(f.Path), path.Dir(other)
	if dir == otherDir {
		return f.Test || !source.IsTest(other)
	}
	return !source.IsTest(other) && p.importsOf(p.planOf(f).unit)[otherDir]
}
