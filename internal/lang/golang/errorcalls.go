package golang

import (
	"slices"
	"sync"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
)

// isErrorCall reports whether a site that an index passes over means the method
// of the predeclared interface, for which scip-go has no symbol. It has none
// either for what does not compile, or for the members of an unnamed type in
// another file; so those must be ruled out. Gopls would take far longer.
func (l *layout) isErrorCall(session lang.Session, f *fact.File, s *fact.Site) bool {
	if s.Name != "Error" || !s.Is(fact.Member) || s.Role == fact.RoleCall && !s.Is(source.Niladic) || s.In == fact.TopLevel {
		return false
	}
	from, to := f.SitesIn(fact.NewSpan(f.Decls[s.In].Span.Start, s.Start))
	for i := from; i < to; i++ {
		if before := &f.Sites[i]; before.Name != s.Name && !indexed(session, f, before) {
			return false
		}
	}
	own := unitOf(f, source.HeaderOf(f))
	known := l.soundness.get(session, func() *sync.Map { return &sync.Map{} })
	verdict, _ := known.LoadOrStore(own, sync.OnceValue(func() bool {
		p := l.plannerFor(session)
		imported := p.importsOf(own)
		p.mu.Unlock()
		for dir := range imported {
			sound, _ := known.LoadOrStore(dir, sync.OnceValue(func() bool { return l.sound(session, dir, false) }))
			if !sound.(func() bool)() {
				return false
			}
		}
		return l.sound(session, own.dir, own.withTests)
	}))
	return verdict.(func() bool)()
}

// sound reports whether the index gives a type to all that a folder declares outside
// functions, and whether every Error declared there has a symbol.
func (l *layout) sound(session lang.Session, dir string, withTests bool) bool {
	for _, file := range l.sources[dir] {
		if source.IsTest(file) && !withTests {
			continue
		}
		f := session.File(file)
		if f == nil {
			continue
		}
		if slices.ContainsFunc(f.Decls, func(m fact.Decl) bool {
			return m.Name == "Error" && m.Is(fact.Closure) && !m.Is(fact.Local) && m.Is(fact.Abstract)
		}) {
			return false
		}
		if !covered(session, f) {
			continue
		}
		for i := range f.Sites {
			if s := &f.Sites[i]; !inBody(f, s) && !s.Is(source.Key) && s.Name != "Error" && !indexed(session, f, s) {
				return false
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
func covered(session lang.Session, f *fact.File) bool {
	i := slices.IndexFunc(f.Decls, func(d fact.Decl) bool { return d.Name != "_" && !d.Is(fact.Closure) })
	return i >= 0 && session.Indexed(f, f.Decls[i].NameSpan.Start)
}

func indexed(session lang.Session, f *fact.File, s *fact.Site) bool {
	// What the compiler itself declares has no symbol.
	own := !s.Is(fact.Member) && source.Predeclared(s.Name) || s.Is(source.Qualified) && source.PackageOf(s) == "unsafe"
	return own || s.Is(fact.Fixed) || session.Indexed(f, s.Start)
}
