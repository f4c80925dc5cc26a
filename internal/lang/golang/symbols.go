package golang

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/modules"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
	"github.com/sextant-nav/sextant/scipimport"
)

// idOfSymbol returns the ID that a SCIP symbol's declaration would get, if that
// is a package's member or a named type's.
func (l *layout) idOfSymbol(text string) (id fact.ID, importPath string) {
	type result struct {
		id         fact.ID
		importPath string
	}
	if known, ok := l.symbols.Load(text); ok {
		return known.(result).id, known.(result).importPath
	}
	var folders, names []string
	symbol, _ := scipimport.ParseSymbol(text) // a malformed one has no descriptors
	for _, d := range symbol.Descriptors {
		if d.Suffix == scipimport.Namespace {
			folders = append(folders, d.Name)
		} else {
			names = append(names, d.Name)
		}
	}
	if len(folders) > 0 && len(names) > 0 && len(names) <= 2 {
		importPath = strings.Join(folders, "/")
		importPath = strings.TrimPrefix(strings.TrimPrefix(importPath, "cmd/vendor/"), "vendor/")
		id = fact.NewID(shape.Language, importPath, strings.Join(names, "."))
	}
	l.symbols.Store(text, result{id, importPath})
	return id, importPath
}

// referentOfSymbol reads a symbol that the index does not define. The source must
// bear it out: for a type defined by another, scip-go may name either as a
// field's owner.
func (l *layout) referentOfSymbol(in lang.Declarations, root *modules.Root, f *fact.File, s *fact.Site, symbol string) (referent, bool) {
	id, importPath := l.idOfSymbol(symbol)
	pkg, ok := root.Locate(importPath)
	if !ok || !strings.HasSuffix(string(id), s.Name) {
		return referent{}, false
	}
	if pkg.Dir != "" {
		_, _, namePath := id.Split()
		return l.declared(in, f, fact.NewID(shape.Language, pkg.Container, namePath))
	}
	id, kind, ok := l.readers[root].Declaration(id)
	return referent{fact.Target{ID: id}, kind}, ok
}

// isErrorCall reports whether a site that an index passes over means the method
// of the predeclared interface, for which scip-go has no symbol. It has none
// either for what does not compile, or for the members of an unnamed type in
// another file; so those must be ruled out. Gopls would take far longer.
func (l *layout) isErrorCall(ctx context.Context, session lang.Session, f *fact.File, s *fact.Site) bool {
	if s.Name != "Error" || !s.Is(fact.Member) || s.Role == fact.RoleCall && !s.Is(source.Niladic) || s.In == fact.TopLevel {
		return false
	}
	from, to := f.SitesIn(fact.NewSpan(f.Decls[s.In].Span.Start, s.Start))
	for i := from; i < to; i++ {
		if before := &f.Sites[i]; before.Name != s.Name && !indexed(ctx, session, f, before) {
			return false
		}
	}
	return l.soundness.get(session, func() func() bool {
		return sync.OnceValue(func() bool { return l.sound(ctx, session) })
	})()
}

// sound reports whether the index gives a type to all that is declared outside
// functions, and whether every Error declared there has a symbol.
func (l *layout) sound(ctx context.Context, session lang.Session) bool {
	if slices.ContainsFunc(session.Named("Error"), func(m lang.Symbol) bool {
		return m.File.Language == shape.Language && m.Is(fact.Closure) && !m.Is(fact.Local) && m.Is(fact.Abstract)
	}) {
		return false
	}
	for _, files := range l.sources {
		for _, file := range files {
			f := session.File(file)
			if f == nil || !covered(ctx, session, f) {
				continue
			}
			for i := range f.Sites {
				if s := &f.Sites[i]; !inBody(f, s) && !s.Is(source.Key) && s.Name != "Error" && !indexed(ctx, session, f, s) {
					return false
				}
			}
		}
	}
	return true
}

func inBody(f *fact.File, s *fact.Site) bool {
	return s.In != fact.TopLevel && f.Decls[s.In].Body > 0 && s.Start >= f.Decls[s.In].Body && !f.Decls[s.In].Kind.IsType() &&
		(f.Decls[s.In].Kind.IsCode() || source.Selects(s))
}

// covered reports whether the index has the file, by its first declaration.
func covered(ctx context.Context, session lang.Session, f *fact.File) bool {
	i := slices.IndexFunc(f.Decls, func(d fact.Decl) bool { return d.Name != "_" && !d.Is(fact.Closure) })
	return i >= 0 && hasOccurrence(ctx, session, f, f.Decls[i].NameSpan.Start)
}

func indexed(ctx context.Context, session lang.Session, f *fact.File, s *fact.Site) bool {
	return s.Is(fact.Fixed) || !s.Is(fact.Member) && source.Predeclared(s.Name) || hasOccurrence(ctx, session, f, s.Start)
}

func hasOccurrence(ctx context.Context, session lang.Session, f *fact.File, offset int) bool {
	landings, err := session.Definition(ctx, f, offset)
	return err == nil && len(landings) > 0
}
