package golang

import (
	"go/token"
	"path"
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/modules"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
)

// deduce finds what a bare or qualified name means by Go's rules of scope, which
// need no types. It serves where a compiler is silent or would have to be
// started for a few sites, and gives the answer that the compiler would.
func (l *layout) deduce(in lang.Declarations, f *fact.File, s *fact.Site) (referent, bool) {
	if s.Is(source.Qualified) {
		return l.imported(in, f, source.PackageOf(s), s.Name)
	}
	containers := []string{source.PackageOf(s)}
	if header := source.HeaderOf(f); header.Constraint.Ignored() && header.Package != "main" {
		containers = append(containers, f.Place.Container)
	}
	for _, container := range containers {
		if to, ok := l.declared(in, f, fact.NewID(shape.Language, container, s.Name)); ok {
			return to, true
		}
	}
	for _, importPath := range source.DotImports(f) {
		if to, ok := l.imported(in, f, importPath, s.Name); ok {
			return to, true
		}
	}
	return referent{}, source.Predeclared(s.Name)
}

// deduceKey finds the field in pkg.T{Field: x} where pkg is a dependency. scip-go
// has no symbol for it when T is defined by a type of a third package.
func (l *layout) deduceKey(root *modules.Root, f *fact.File, s *fact.Site) (referent, bool) {
	brace := s.Start - 1
	for depth := 0; brace >= 0; brace-- {
		if c := f.Source[brace]; c != '{' && c != '}' || f.Strings.Contain(brace) || f.Comments.Contain(brace) {
			continue
		} else if c == '}' {
			depth++
		} else if depth--; depth < 0 {
			break
		}
	}
	_, before := f.SitesIn(fact.NewSpan(0, brace))
	if before == 0 || f.Sites[before-1].End != brace || !f.Sites[before-1].Is(source.Qualified) {
		return referent{}, false
	}
	typ := &f.Sites[before-1]
	id, kind, ok := l.readers[root].Declaration(fact.NewID(shape.Language, source.PackageOf(typ), typ.Name+"."+s.Name))
	_, importPath, _ := id.Split()
	pkg, _ := root.Locate(importPath)
	return referent{fact.Target{ID: id}, kind}, ok && kind == fact.Field && pkg.Dir == ""
}

func (l *layout) imported(in lang.Declarations, f *fact.File, importPath, name string) (referent, bool) {
	root := l.rootOf(f)
	pkg, ok := root.Locate(importPath)
	if !ok || !token.IsExported(name) {
		return referent{}, false
	}
	id := fact.NewID(shape.Language, pkg.Container, name)
	if pkg.Dir != "" {
		return l.declared(in, f, id)
	}
	kind, ok := l.readers[root].Kind(id)
	return referent{fact.Target{ID: id}, kind}, ok
}

// declared picks, among the declarations of an ID that a file can see, the one
// in its own build. Failing that the name is behind another tag, which it means
// whenever the file compiles.
func (l *layout) declared(in lang.Declarations, f *fact.File, id fact.ID) (referent, bool) {
	twins := slices.DeleteFunc(in.Declared(id), func(twin lang.Symbol) bool {
		return twin.File.Test && (!f.Test || path.Dir(twin.File.Path) != path.Dir(f.Path))
	})
	if len(twins) == 0 {
		return referent{}, false
	}
	chosen := twins[0]
	if len(twins) > 1 || chosen.File.Structure != "" {
		usual, own := l.rootOf(f).Env().Build, source.HeaderOf(f).Constraint
		build, built := usual.Nearest(own)
		i := slices.IndexFunc(twins, func(twin lang.Symbol) bool { return build.Includes(source.HeaderOf(twin.File).Constraint) })
		if i < 0 && built {
			i = slices.IndexFunc(twins, func(twin lang.Symbol) bool {
				_, together := usual.Nearest(own.And(source.HeaderOf(twin.File).Constraint))
				return together
			})
		}
		// A package's own "min" for old releases does not hide the builtin in new ones.
		if i < 0 && built || source.Predeclared(chosen.Name) && built && !build.Includes(source.HeaderOf(twins[i].File).Constraint) {
			return referent{}, false
		}
		chosen = twins[max(i, 0)]
	}
	return referent{fact.Target{ID: id, Path: chosen.File.Path}, chosen.Kind}, true
}
