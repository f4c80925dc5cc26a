package python

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/python/extract"
)

// The reasons for undecided sites.
const (
	whyUntyped    = "pyright has no type for a receiver here, or the code is off for this Python version; annotate the receiver"
	whyNoVenv     = "pyright has no type for a receiver here; annotate it, or install the project's dependencies in a .venv"
	whyImport     = "an import here leads to nothing that pyright knows; fix it, or add its folder to extraPaths under [tool.pyright]"
	whyUndeclared = "a name here is declared nowhere that pyright knows; import or declare it"
	whyFixture    = "a fixture here is in no class, module or conftest.py around its test; it may be a plugin's"
	whyUnindexed  = "the SCIP index does not say what a name here means; run `sextant index --via auto`"
)

// meant is what a name stands for.
type meant struct {
	symbols []lang.Symbol
	// modules are the stems of the tree's.
	modules []string
	// unsure is set when it may also be something unknown.
	unsure bool
}

func (m *meant) add(other meant) {
	m.symbols, m.modules = append(m.symbols, other.symbols...), append(m.modules, other.modules...)
	m.unsure = m.unsure || other.unsure
}

func (m *meant) empty() bool { return len(m.symbols)+len(m.modules) == 0 }

// reading is the interpretation of one site. It never reads a meaning that a
// compiler gave earlier, which may be about to change.
type reading struct {
	*layout
	in lang.Declarations
	// define asks the compiler. It is nil in a reading that only finds out whether it must.
	define func(*fact.File, *fact.Site) []lang.Landing
	asked  bool
	// byIndex is set when the compiler is a SCIP index.
	byIndex bool
	// following holds the sites on the way to the present one, which may form a cycle.
	following []lang.Use
	// deriving holds the classes on the way to the present base, likewise.
	deriving []fact.ID
}

func (l *layout) Interpret(ctx context.Context, session lang.Session, f *fact.File, s *fact.Site, landings []lang.Landing) (v lang.Verdict, err error) {
	r := &reading{layout: l, in: session, byIndex: session.Client() == nil}
	r.define = func(in *fact.File, site *fact.Site) (found []lang.Landing) {
		if in.Path == f.Path && site.Start == s.Start {
			return landings
		}
		if err == nil {
			found, err = session.Definition(ctx, in, site.Start)
		}
		return found
	}
	v.Meaning = r.verdict(f, s)
	if r.asked && !r.byIndex && err == nil {
		var partly bool
		if partly, err = l.isPartlyTyped(ctx, session, f, s, v.Meaning); partly {
			v.State, v.Why = fact.Undecided, whyPartlyTyped
		}
	}
	// scip-python is an older pyright, which infers less.
	v.Provisional = r.byIndex && r.asked
	return v, err
}

func (r *reading) verdict(f *fact.File, s *fact.Site) fact.Meaning {
	m := r.site(f, s)
	switch {
	case s.Is(extract.Keyword):
		m.symbols = slices.DeleteFunc(m.symbols, func(sym lang.Symbol) bool { return sym.Kind != fact.Field })
	case m.unsure && m.empty(), r.byIndex && r.asked && r.mayBeUnion(f, s, m):
		return fact.Meaning{State: fact.Undecided, Why: r.why(f, s)}
	}
	meaning := fact.Meaning{State: fact.Resolved, Exact: s.Is(extract.Exact)}
	symbols := m.symbols
	switch all := func(is func(lang.Symbol) bool) bool {
		return len(symbols) > 0 && !slices.ContainsFunc(symbols, func(sym lang.Symbol) bool { return !sym.IsIndexed() || !is(sym) })
	}; {
	case s.Role == fact.RoleExtends:
		symbols = append(symbols, r.unalias(symbols)...)
	case extract.Constructs(s) && slices.ContainsFunc(symbols, isClass):
		meaning.Exact = !s.Is(extract.OwnClass) && all(isClass)
		symbols = append(symbols, r.constructors(symbols)...)
	case s.Role == fact.RoleValue && all(isClass):
		meaning.As = fact.RoleType
	case s.Role == fact.RoleValue && s.Is(fact.Member) && slices.ContainsFunc(symbols, isProperty) && !r.isOfClass(f, s):
		meaning.As = fact.RoleCall
	case slices.ContainsFunc(symbols, func(sym lang.Symbol) bool { return sym.Kind.IsCode() && sym.Owner != "" }):
		meaning.Exact = meaning.Exact || r.isOfClass(f, s)
	}
	for _, sym := range lang.Distinct(symbols) {
		switch {
		case !sym.IsIndexed():
			meaning.Targets = append(meaning.Targets, fact.Target{ID: sym.ID})
		case sym.File.Path != f.Path || sym.NameSpan != s.Span: // the first assignment to an attribute declares it
			meaning.Targets = append(meaning.Targets, fact.Target{ID: sym.ID, Path: r.sourceOf(sym).File.Path})
		}
	}
	return meaning
}

func isClass(sym lang.Symbol) bool {
	return sym.Kind == fact.Class || sym.Kind == fact.Interface || sym.Kind == fact.Enum
}

func isProperty(sym lang.Symbol) bool {
	return sym.IsIndexed() && extract.ParseShape(sym.Shape).Property
}

// isOfClass reports whether a member's receiver is a class by name, so that no override is meant.
func (r *reading) isOfClass(f *fact.File, s *fact.Site) bool {
	if !s.Is(extract.Chained) {
		return false
	}
	// Asking about every receiver would double the questions.
	receiver := before(f, s)
	if name := strings.TrimLeft(receiver.Name, "_"); receiver.Is(fact.Member) && (name == "" || !unicode.IsUpper(rune(name[0]))) {
		return false
	}
	m := r.site(f, receiver)
	return len(m.symbols) > 0 && !slices.ContainsFunc(m.symbols, func(sym lang.Symbol) bool { return !isClass(sym) })
}

// before returns the receiver of a chained site.
func before(f *fact.File, s *fact.Site) *fact.Site {
	i, _ := f.SitesIn(s.Span)
	return &f.Sites[i-1]
}

// sourceOf returns the declaration that one in a stub gives types to, or else the symbol itself.
func (r *reading) sourceOf(sym lang.Symbol) lang.Symbol {
	if isStub(sym.File.Path) {
		return append(r.in.Declared(sym.ID), sym)[0]
	}
	return sym
}

func (r *reading) why(f *fact.File, s *fact.Site) string {
	switch {
	case s.Is(extract.Fixture):
		return whyFixture
	case r.byIndex:
		return whyUnindexed
	case s.Is(extract.Bound):
		return whyImport
	case !s.Is(fact.Member):
		return whyUndeclared
	case r.environments[f.Place.Project].Dir == "":
		return whyNoVenv
	}
	return whyUntyped
}

// mostHops bounds a chain of names that pass for one another.
const mostHops = 64

// site returns what a site of any file means.
func (r *reading) site(f *fact.File, s *fact.Site) meant {
	if r.isFollowing(f, s) || len(r.following) > mostHops {
		return meant{unsure: true}
	}
	r.following = append(r.following, lang.Use{Site: s, File: f})
	defer func() { r.following = r.following[:len(r.following)-1] }()
	switch {
	case s.Is(extract.Bound):
		return r.bound(f, s)
	case s.Is(fact.Fixed):
		var m meant
		for _, t := range s.Targets {
			m.symbols = append(m.symbols, r.declaredIn(f, t.ID))
		}
		return m
	case s.Is(extract.Fixture):
		return r.fixture(f, s)
	case s.Is(extract.Chained):
		return r.member(f, s)
	}
	return r.ask(f, s)
}

func (r *reading) isFollowing(f *fact.File, s *fact.Site) bool {
	return slices.ContainsFunc(r.following, func(u lang.Use) bool { return u.Start == s.Start && u.File.Path == f.Path })
}

// ask returns what the compiler says of a site.
func (r *reading) ask(f *fact.File, s *fact.Site) meant {
	if r.asked = true; r.define == nil {
		return meant{unsure: true}
	}
	landings := r.define(f, s)
	// With a library's stub comes its source, where this machine has that.
	if slices.ContainsFunc(landings, func(at lang.Landing) bool { return at.Foreign && isStub(at.Path) }) {
		landings = slices.DeleteFunc(slices.Clone(landings), func(at lang.Landing) bool { return at.Foreign && !isStub(at.Path) })
	}
	m := meant{unsure: len(landings) == 0}
	for _, at := range landings {
		m.add(r.land(f, at))
	}
	return m
}

// land returns what is declared at a landing: nothing for a module, a parameter or a local.
func (r *reading) land(from *fact.File, at lang.Landing) meant {
	f := at.File
	switch {
	case f == nil && at.Symbol != "":
		return r.indexed(from, at.Symbol)
	case f == nil:
		return meant{unsure: !at.Foreign}
	case at.Span.Empty():
		return meant{}
	}
	if d := f.DeclaredAt(at.Span.Start); d != nil {
		return meant{symbols: []lang.Symbol{{Decl: d, File: f}}}
	}
	i, end := f.SitesIn(at.Span)
	switch {
	case i == end || f.Sites[i].Role != fact.RoleWrite && f.Sites[i].Role != fact.RoleImport:
		return meant{unsure: r.byIndex || f.Broken.Contain(at.Span.Start)}
	case f.Sites[i].Is(extract.Self):
		// Any assignment to an attribute is a declaration to pyright.
		return meant{symbols: r.own(classAround(f, at.Span.Start), f.Sites[i].Name)}
	case f.Sites[i].Is(fact.Member):
		return meant{unsure: true}
	}
	return r.site(f, &f.Sites[i])
}
