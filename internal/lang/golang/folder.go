package golang

import (
	"go/token"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
)

// folder is the declarations of one folder, in all builds.
type folder struct {
	files, constrained []*fact.File
	declared           map[fact.ID][]lang.Symbol
	// bases holds, by a type's name, the sites that name what any of its twins embeds or is defined by.
	bases map[string][]fact.Site
	// embedders is the converse, for the folder's own types.
	embedders map[string][]string
	// members holds each field and method as Type.Name.
	members map[string]bool
}

func (p *planner) readFolder(u unit) folder {
	in := folder{
		files: p.filesOf(u), declared: map[fact.ID][]lang.Symbol{},
		bases: map[string][]fact.Site{}, embedders: map[string][]string{}, members: map[string]bool{"error.Error": true},
	}
	for _, f := range in.files {
		if slices.Contains(p.constrainedIn(u.dir), f.Path) {
			in.constrained = append(in.constrained, f)
		}
		for i := range f.Decls {
			d := lang.DeclOf(f, i)
			in.declared[d.ID] = append(in.declared[d.ID], d)
			if d.Owner != "" {
				in.members[d.Owner.Name()+"."+d.Name] = true
			}
			if d.Kind.IsType() {
				for _, base := range basesOf(d) {
					in.bases[d.Name], in.embedders[base.Name] = append(in.bases[d.Name], base), append(in.embedders[base.Name], d.Name)
				}
				if strings.Contains(d.Shape, "error") { // an embedded error has no site
					in.bases[d.Name] = append(in.bases[d.Name], fact.Site{Name: "error"})
				}
			}
		}
	}
	return in
}

// shadows reports whether a build without a member from f has its type, and may promote another
// in its place: into that type, or into one that embeds it.
func (in folder) shadows(member *fact.Decl, f *fact.File) bool {
	return in.hides(member, f, func(fact.Site) bool { return token.IsExported(member.Name) })
}

// hides is [folder.shadows] for a caller who says which bases of other packages have such a member.
func (in folder) hides(member *fact.Decl, f *fact.File, lends func(base fact.Site) bool) bool {
	if !isOpening(in.declared[member.Owner], f) {
		return false
	}
	holders := []string{member.Owner.Name()}
	seen := map[string]bool{holders[0]: true}
	var promotes func(base fact.Site) bool
	promotes = func(base fact.Site) bool {
		if base.Is(source.Qualified) {
			return lends(base)
		}
		again := seen[base.Name]
		seen[base.Name] = true
		return !again && (in.members[base.Name+"."+member.Name] || slices.ContainsFunc(in.bases[base.Name], promotes))
	}
	for i := 0; i < len(holders); i++ {
		if slices.ContainsFunc(in.bases[holders[i]], promotes) {
			return true
		}
		for _, embedder := range in.embedders[holders[i]] {
			if !slices.Contains(holders, embedder) {
				holders = append(holders, embedder)
			}
		}
	}
	return false
}

// exposes reports whether a file that is also in a build without a member from f can have a value
// of the member's type. To compile there, it can name what only some builds declare only if
// the others have a twin of it; so the type must be reached from a twin, or from another package.
func (in folder) exposes(typ fact.ID, f *fact.File, exposed map[string]bool) bool {
	owners := in.declared[typ]
	return isOpening(owners, f) || owners[0].Parent != fact.TopLevel || token.IsExported(owners[0].Name) || exposed[owners[0].Name]
}

// isOpening reports whether other builds' files may reach a declaration directly: it is a twin, or
// under another constraint than the file. An alias counts, since its methods are another type's.
func isOpening(declared []lang.Symbol, f *fact.File) bool {
	return len(declared) != 1 || declared[0].File.Structure != f.Structure ||
		declared[0].Kind == fact.Type && shape.Parse(declared[0].Shape).Head == shape.Alias
}

// exposed returns the names that the constrained files export or declare as twins,
// and all that those lead to.
func (in folder) exposed() map[string]bool {
	// A method counts as part of its type, and a constant's value as part of those that repeat it.
	parts := map[string][]lang.Symbol{}
	var roots []string
	for _, f := range in.constrained {
		var valued lang.Symbol
		for i := range f.Decls {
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
			if token.IsExported(name) || isOpening(in.declared[id], f) {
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
	return exposed
}

// leading returns, by a type's name, the files with a twin that names the type where
// a sibling does not: "func open() *epoll" beside "func open() *kqueue".
func (p *planner) leading(in folder) map[string][]variant {
	variants := map[string][]variant{}
	for _, f := range in.constrained {
		found := map[string]bool{}
		for i := range f.Decls {
			twins := in.declared[f.Decls[i].ID]
			if f.Decls[i].Parent != fact.TopLevel || len(twins) < 2 {
				continue
			}
			for _, s := range surfaceSites(lang.DeclOf(f, i)) {
				if !found[s.Name] && slices.ContainsFunc(twins, func(twin lang.Symbol) bool { return !leadsTo(twin, s.Name) }) {
					found[s.Name] = true
					variants[s.Name] = append(variants[s.Name], variant{file: f.Path, constraint: p.planOf(f).header.Constraint})
				}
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

// basesOf returns the sites that name what a type embeds, renames or is defined by.
func basesOf(typ lang.Symbol) []fact.Site {
	var bases []fact.Site
	for _, s := range surfaceSites(typ) {
		if s.Role == fact.RoleExtends {
			bases = append(bases, s)
		}
	}
	return bases
}
