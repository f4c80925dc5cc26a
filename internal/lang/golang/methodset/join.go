package methodset

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
)

// Supers returns the interface methods that a method implements, the interfaces
// that a type implements, or those that an interface embeds.
func Supers(facts lang.Facts, sym lang.Symbol) []lang.Symbol {
	j := newJoiner(facts)
	switch {
	case sym.Kind == fact.Method && !sym.Is(fact.Abstract):
		return ordered(j.methodSupers(sym))
	case !sym.Kind.IsType():
		return nil
	case j.setOf(sym).isInterface:
		return ordered(slices.DeleteFunc(j.setOf(sym).embedded, func(s lang.Symbol) bool { return s.Kind != fact.Interface }))
	}
	return ordered(j.typeSupers(sym))
}

// Subs returns the methods that implement an interface's method, or the types
// that implement or embed an interface.
func Subs(facts lang.Facts, sym lang.Symbol) []lang.Symbol {
	j := newJoiner(facts)
	switch {
	case sym.Kind == fact.Method && sym.Is(fact.Abstract):
		return ordered(j.methodSubs(sym))
	case sym.Kind.IsType() && j.setOf(sym).isInterface:
		return ordered(j.typeSubs(sym))
	}
	return nil
}

// Promoted returns the methods and fields of a name that a type has by embedding, or through an alias.
func Promoted(facts lang.Facts, typ lang.Symbol, name string) []lang.Symbol {
	j := newJoiner(facts)
	set := j.setOf(typ)
	var found []lang.Symbol
	for _, methods := range set.methods {
		for _, m := range methods {
			if m.Name == name {
				found = append(found, m.Symbol)
			}
		}
	}
	for i := 0; i < len(set.embedded) && len(found) == 0; i++ {
		found = slices.DeleteFunc(j.members(set.embedded[i]), func(m lang.Symbol) bool { return m.Kind != fact.Field || m.Name != name })
	}
	return ordered(found)
}

func ordered(symbols []lang.Symbol) []lang.Symbol {
	slices.SortStableFunc(symbols, func(a, b lang.Symbol) int {
		return cmp.Or(cmp.Compare(a.Path(), b.Path()), a.Span.Start-b.Span.Start, cmp.Compare(a.ID, b.ID))
	})
	return lang.Distinct(symbols)
}

func (j *joiner) methodSupers(m lang.Symbol) []lang.Symbol {
	var supers []lang.Symbol
	twins := j.facts.Declared(m.ID)
	if len(twins) == 0 {
		twins = []lang.Symbol{m}
	}
	for _, wanted := range j.abstractMethods(m.Name, j.mentioned(append(j.typesOf(m), m))) {
		if slices.ContainsFunc(twins, func(twin lang.Symbol) bool { return j.reaches(wanted, twin) }) {
			supers = append(supers, wanted)
		}
	}
	return supers
}

func (j *joiner) methodSubs(wanted lang.Symbol) []lang.Symbol {
	return slices.DeleteFunc(j.facts.Named(wanted.Name), func(m lang.Symbol) bool {
		return !isGo(m) || m.Kind != fact.Method || m.Is(fact.Abstract) || !j.reaches(wanted, m)
	})
}

func isGo(sym lang.Symbol) bool { return sym.ID.Language() == shape.Language }

// reaches reports whether a call of an interface's method can run m: some type
// has m among its methods, and implements that interface.
func (j *joiner) reaches(wanted, m lang.Symbol) bool {
	if !j.mayMatch(m, wanted) {
		return false
	}
	want := j.setOf(j.typesOf(wanted)[0])
	if len(want.methods) == 0 {
		return false
	}
	carries := func(typ lang.Symbol) bool {
		have := j.setOf(typ)
		return slices.ContainsFunc(have.methods[key(m)], func(own method) bool { return own.ID == m.ID }) && j.implements(have, want)
	}
	owners := j.typesOf(m)
	return slices.ContainsFunc(owners, carries) || slices.ContainsFunc(j.withHeirs(owners)[len(owners):], carries)
}

// withHeirs adds the types that embed, rename or are defined by the given ones,
// directly or not.
func (j *joiner) withHeirs(types []lang.Symbol) []lang.Symbol {
	types = slices.Clone(types)
	asked := map[fact.ID]bool{}
	for i := 0; i < len(types); i++ {
		if asked[types[i].ID] {
			continue
		}
		asked[types[i].ID] = true
		for _, use := range j.facts.Uses(types[i], fact.RoleExtends) {
			heir := lang.DeclOf(use.File, use.File.Around(use.Start))
			if heir.Kind == fact.Field {
				heir = lang.DeclOf(use.File, heir.Parent)
			}
			types = append(types, heir)
		}
	}
	return types
}

// abstractMethods returns the interface methods of a name: the repository's,
// those of dependencies that it calls, and those of the given interfaces and of
// the well-known ones.
func (j *joiner) abstractMethods(name string, interfaces []lang.Symbol) []lang.Symbol {
	found := j.facts.Named(name)
	seen := map[fact.ID]bool{}
	for _, use := range j.facts.Spelled(shape.Language, name, fact.RoleCall) {
		for _, t := range use.Targets {
			if t.Path == "" && !seen[t.ID] {
				seen[t.ID], found = true, append(found, j.facts.Symbol(t.ID))
			}
		}
	}
	for _, typ := range interfaces {
		for _, m := range j.setOf(typ).methods[name] {
			found = append(found, m.Symbol)
		}
	}
	found = append(found, wellKnownMethods(j.facts, name)...)
	return slices.DeleteFunc(found, func(m lang.Symbol) bool { return !isGo(m) || !m.Is(fact.Abstract) })
}

// mentioned returns the dependencies' interfaces that are named in the files of
// the given symbols outside functions, as in "var _ driver.Conn = (*T)(nil)",
// or as a function's result.
func (j *joiner) mentioned(symbols []lang.Symbol) []lang.Symbol {
	var interfaces []lang.Symbol
	files, seen := map[*fact.File]bool{nil: true}, map[string]bool{}
	for _, sym := range symbols {
		f := sym.File
		if files[f] {
			continue
		}
		files[f] = true
		for _, i := range j.facts.Sifted(f, mentions) {
			s := &f.Sites[i]
			if seen[s.Same] {
				continue
			}
			seen[s.Same] = true
			for _, t := range j.facts.Meaning(f, s).Targets {
				if typ, ok := describedIn(f, t.ID); ok && j.setOf(typ).isInterface {
					interfaces = append(interfaces, typ)
				}
			}
		}
	}
	return interfaces
}

// mentions keeps the sites that may name a dependency's interface in order to implement it.
var mentions = &lang.Sieve{Keeps: func(f *fact.File, s *fact.Site) bool {
	return s.Is(source.Qualified) && (s.Role == fact.RoleType || s.Role == fact.RoleExtends) && mayAssert(f, s)
}}

// mayAssert reports whether a site is outside all function bodies and methods.
func mayAssert(f *fact.File, s *fact.Site) bool {
	if s.In == fact.TopLevel {
		return false
	}
	d := &f.Decls[s.In]
	return d.Kind != fact.Method && (d.Body == 0 || s.Start < d.Body || d.Kind == fact.Interface)
}

func describedIn(f *fact.File, id fact.ID) (lang.Symbol, bool) {
	i, ok := slices.BinarySearchFunc(f.Foreign, id, func(d fact.Decl, id fact.ID) int { return cmp.Compare(d.ID, id) })
	if !ok {
		return lang.Symbol{}, false
	}
	return lang.Symbol{Decl: &f.Foreign[i]}, true
}

func (j *joiner) typeSupers(typ lang.Symbol) []lang.Symbol {
	have := j.setOf(typ)
	if have.doubt != nil {
		j.facts.Doubt(*have.doubt)
	}
	mentioned := j.mentioned([]lang.Symbol{typ})
	// An interface that the type implements declares one of its methods, or
	// embeds one that does and that it implements too.
	candidates := slices.Concat(mentioned, wellKnownTypes(j.facts))
	for _, k := range slices.Sorted(maps.Keys(have.methods)) {
		for _, wanted := range j.abstractMethods(have.methods[k][0].Name, mentioned) {
			candidates = append(candidates, j.typesOf(wanted)...)
		}
	}
	unmet := func(candidate lang.Symbol) bool {
		want := j.setOf(candidate)
		return !want.isInterface || len(want.methods) == 0 || !j.implements(have, want)
	}
	candidates = slices.DeleteFunc(lang.Distinct(candidates), unmet)
	all := slices.Concat(j.withHeirs(candidates), j.borrowers())
	return slices.DeleteFunc(all, func(s lang.Symbol) bool { return isAlias(s) || unmet(s) })
}

func (j *joiner) typeSubs(iface lang.Symbol) []lang.Symbol {
	want := j.setOf(iface)
	// A type gets any one of the methods from the repository's type that declares
	// it, or else from a dependency's type.
	var declarers []lang.Symbol
	if len(want.methods) > 0 {
		k := slices.MaxFunc(slices.Collect(maps.Keys(want.methods)), func(a, b string) int {
			return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) // a long name is a rare one
		})
		for _, m := range j.facts.Named(want.methods[k][0].Name) {
			if isGo(m) && m.Kind == fact.Method && j.mayMatch(m, want.methods[k][0].Symbol) {
				declarers = append(declarers, j.typesOf(m)...)
			}
		}
	}
	candidates := j.withHeirs(slices.Concat(declarers, j.borrowers(), []lang.Symbol{iface}))
	var subs []lang.Symbol
	for _, typ := range candidates {
		have := j.setOf(typ)
		// An alias stands for its type, on which it may declare methods.
		for i := 0; isAlias(typ) && i < len(have.embedded); i++ {
			typ = have.embedded[i]
		}
		switch {
		case typ.File == nil || typ.ID == iface.ID || isAlias(typ):
		case have.isInterface:
			if slices.ContainsFunc(have.embedded, func(s lang.Symbol) bool { return s.ID == iface.ID }) {
				subs = append(subs, typ)
			}
		case len(want.methods) > 0 && j.implements(have, want):
			subs = append(subs, typ)
		}
	}
	return subs
}

// borrowers returns the types that may get methods straight from a dependency's.
func (j *joiner) borrowers() []lang.Symbol {
	var types []lang.Symbol
	for _, f := range j.facts.Needing(source.Borrows) {
		for i := range f.Decls {
			if source.IsBorrower(&f.Decls[i]) {
				types = append(types, lang.DeclOf(f, i))
			}
		}
	}
	return types
}
