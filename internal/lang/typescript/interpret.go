package typescript

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/typescript/checker"
	"github.com/sextant-nav/sextant/internal/lang/typescript/extract"
	"github.com/sextant-nav/sextant/internal/lang/typescript/project"
	"github.com/sextant-nav/sextant/internal/lexical"
)

// The reasons for undecided sites.
const (
	whyUntyped     = "the compiler has no type for a receiver here (it is any, or lacks the member); give it a type"
	whyUninstalled = "a name here is any, or has its type from a dependency that is not installed; install dependencies, or give it a type"
	whyImport      = "an import here leads to nothing that the compiler knows; fix it, generate the module, or add its alias to tsconfig.json"
	whyUndeclared  = "a name here is declared nowhere that the compiler knows; import or declare it"
)

// mostHops bounds a chain of names that pass for one another, which may be a cycle.
const mostHops = 16

// reading is the interpretation of one site.
type reading struct {
	*layout
	ctx     context.Context
	session lang.Session
	// unsure is set when some of what the name may mean is unknown.
	unsure bool
	// indirect is set when the compiler's first answer was not the whole one.
	indirect bool
	hops     int
	err      error
}

func (l *layout) Interpret(ctx context.Context, session lang.Session, f *fact.File, s *fact.Site, landings []lang.Landing) (lang.Verdict, error) {
	r := &reading{layout: l, ctx: checker.For(ctx, f.Path), session: session}
	var symbols []lang.Symbol
	switch {
	case s.Is(extract.Super) && s.Is(extract.Constructs):
		symbols = r.bases(enclosingClass(f, s))
	case s.Is(extract.Contextual):
		symbols = r.expected(f, s, landings)
	default:
		symbols = r.land(landings)
	}
	// An export that is made in a way which syntax does not know could be any function.
	if _, imported := extract.OriginOf(f, s); imported && s.Same != "" && len(symbols) == 0 {
		r.unsure = r.unsure || slices.ContainsFunc(landings, func(at lang.Landing) bool { return !at.Foreign && at.Span.End > 1 })
	}
	if s.Is(extract.Constructs) {
		symbols = append(symbols, r.constructors(symbols)...)
	}
	v := r.verdict(f, s, symbols)
	// An index leaves out or misplaces too much for any but its plainest answers to stand.
	v.Provisional = session.Client() == nil && (r.indirect || r.unsure || s.Is(^extract.Qualifier&^fact.Member) ||
		len(symbols) != 1 || !symbols[0].IsIndexed() || symbols[0].Name != s.Name || extract.ParseShape(symbols[0].Shape).Literal ||
		project.IsJavaScript(f.Path))
	return v, r.err
}

func (r *reading) verdict(f *fact.File, s *fact.Site, symbols []lang.Symbol) lang.Verdict {
	if r.unsure && len(symbols) == 0 {
		return lang.Verdict{Meaning: r.unknown(f, s)}
	}
	v := lang.Verdict{Meaning: fact.Meaning{State: fact.Resolved, Exact: s.Is(extract.Super)}}
	qualifies := s.Is(extract.Qualifier)
	for _, sym := range symbols {
		target := fact.Target{ID: sym.ID}
		if sym.IsIndexed() {
			target.Path = sym.File.Path
		} else if s.Role == fact.RoleExtends || s.Role == fact.RoleImplements {
			v.Foreign = append(v.Foreign, describe(sym, f)...)
		}
		v.Targets = append(v.Targets, target)
		qualifies = qualifies && sym.IsIndexed() && extract.Qualifies(sym.Decl)
	}
	if qualifies && len(symbols) > 0 {
		v.As = fact.RoleType
	}
	return v
}

// unknown says what can be said of a name for which the compiler has no declaration.
func (r *reading) unknown(f *fact.File, s *fact.Site) fact.Meaning {
	origin, imported := extract.OriginOf(f, s)
	why := whyUndeclared
	switch {
	case imported && r.set.IsThirdParty(f.Path, origin.Module):
		return fact.Meaning{State: fact.Resolved, Targets: []fact.Target{{ID: origin.ID()}}}
	case r.session.Client() == nil:
		why = whyUnindexed
	case imported && !strings.Contains(origin.Name, "."):
		why = whyImport
	case !r.isInstalled(f):
		why = whyUninstalled
	case s.Is(fact.Member):
		why = whyUntyped
	}
	return fact.Meaning{State: fact.Undecided, Why: why}
}

func (l *layout) isInstalled(f *fact.File) bool {
	return !l.set.HasDependencies(f.Path) || slices.ContainsFunc(l.set.Modules(filepath.Dir(f.Path)), func(modules string) bool {
		_, err := os.Stat(modules)
		return err == nil
	})
}

// land returns the symbols that are declared at some landings.
func (r *reading) land(landings []lang.Landing) []lang.Symbol {
	r.unsure = r.unsure || len(landings) == 0
	var symbols []lang.Symbol
	for _, at := range landings {
		if at.File == nil {
			symbols = append(symbols, r.named(at.Symbol)...)
			continue
		}
		offset := max(at.Span.End-1, 0)
		if d := declaredAt(at.File, offset); d != nil {
			symbols = append(symbols, r.withOriginal(lang.Symbol{Decl: d, File: at.File}, at.Foreign)...)
		} else if s := passedAt(at.File, offset); s != nil {
			symbols = append(symbols, r.follow(at.File, s)...)
		} else {
			// It has no symbol, unless it is in code that did not parse, or an index lost it.
			r.unsure = r.unsure || !at.Foreign && at.File.Broken.Contain(offset) || r.session.Client() == nil
		}
	}
	return lang.Distinct(symbols)
}

func (r *reading) withOriginal(sym lang.Symbol, foreign bool) []lang.Symbol {
	switch original, ok := r.original(r.session, sym); {
	case !ok:
		return []lang.Symbol{sym}
	case foreign:
		return []lang.Symbol{original}
	default:
		return []lang.Symbol{sym, original}
	}
}

// declaredAt returns the declaration whose name, or whose whole if the compiler
// knows it by no name, ends with the byte at an offset.
func declaredAt(f *fact.File, offset int) *fact.Decl {
	for i := f.Around(offset); i != fact.TopLevel; i = f.Decls[i].Parent {
		d := &f.Decls[i]
		quoted := d.NameSpan.Start > 0 && strings.ContainsRune(`"'`, rune(f.Source[d.NameSpan.Start-1]))
		switch {
		case d.Kind == fact.Test:
		case d.NameSpan.Contains(offset), quoted && d.NameSpan.End <= offset && offset <= d.NameSpan.End+len(`]`):
			return d
		case (d.Name == extract.Default || d.Name == "<class>" || d.Kind.IsCode() || d.Kind == fact.Class) && d.Body > 0 && offset > d.Body &&
			strings.Trim(f.Source[offset+1:d.Span.End], ";) ") == "" && !lexical.IsScriptWordByte(f.Source[offset]):
			return d
		case d.Name == extract.Default && offset == d.Span.End-1, d.Is(fact.Alias) && offset < d.NameSpan.Start:
			return d
		}
	}
	// "module.exports = function name() {}" is known by "exports".
	if i := f.Around(offset); i != fact.TopLevel && strings.HasSuffix(f.Source[f.Decls[i].Span.Start:offset+1], "exports") {
		return &f.Decls[i]
	}
	return nil
}

// passedAt returns the site for which the name at an offset stands: the value of
// a shorthand property or of an export, or the property that a pattern reads.
func passedAt(f *fact.File, offset int) *fact.Site {
	from, _ := f.SitesIn(fact.NewSpan(offset+1, offset+1))
	if from > 0 {
		if s := &f.Sites[from-1]; offset <= s.End && s.Is(extract.Shorthand|extract.Pattern|extract.Passes) {
			return s
		}
	}
	for i := from; i < len(f.Sites); i++ {
		switch s := &f.Sites[i]; {
		case strings.ContainsAny(f.Source[offset:s.Start], ",;{}"):
			return nil
		case s.Is(extract.Passes):
			return s
		case !s.Is(extract.Qualifier):
			return nil
		}
	}
	return nil
}

// follow returns what another site means. It never reads a meaning that a
// compiler gave earlier, which may be about to change.
func (r *reading) follow(f *fact.File, s *fact.Site) []lang.Symbol {
	r.indirect = true
	if r.hops++; r.hops > mostHops || r.err != nil {
		return nil
	}
	defer func() { r.hops-- }()
	if s.Is(fact.Fixed) {
		var symbols []lang.Symbol
		for i := range f.Decls {
			if s.Means(f.Decls[i].ID) {
				symbols = append(symbols, lang.Symbol{Decl: &f.Decls[i], File: f})
			}
		}
		return lang.Distinct(symbols)
	}
	landings, err := r.session.Definition(r.ctx, f, s.Start)
	if err != nil {
		r.err = err
	}
	// An index also lists the variable that a pattern declares.
	landings = slices.DeleteFunc(landings, func(at lang.Landing) bool {
		return at.File != nil && at.File.Path == f.Path && s.Contains(at.Span.Start)
	})
	if origin, ok := extract.OriginOf(f, s); ok && len(landings) == 0 && r.set.IsThirdParty(f.Path, origin.Module) {
		return []lang.Symbol{lang.ExternalSymbol(origin.ID())}
	}
	return r.land(landings)
}

// expected returns the members that a literal's method implements. Inference
// can make a literal its own expected type, or another literal's.
func (r *reading) expected(f *fact.File, s *fact.Site, landings []lang.Landing) []lang.Symbol {
	symbols := slices.DeleteFunc(r.land(landings), func(sym lang.Symbol) bool {
		return sym.IsIndexed() && (sym.File.Path == f.Path && sym.NameSpan == s.Span || sym.Owner == "" && !sym.Is(fact.Abstract))
	})
	r.unsure = r.session.Client() == nil && len(landings) == 0
	return symbols
}

func enclosingClass(f *fact.File, s *fact.Site) lang.Symbol {
	i := f.Around(s.Start)
	for i != fact.TopLevel && f.Decls[i].Kind != fact.Class {
		i = f.Decls[i].Parent
	}
	return lang.DeclOf(f, i)
}

// bases returns what a class or an interface extends.
func (r *reading) bases(of lang.Symbol) []lang.Symbol {
	var bases []lang.Symbol
	for _, s := range lang.HeritageSites(of) {
		if s.Role == fact.RoleExtends {
			bases = append(bases, r.follow(of.File, s)...)
		}
	}
	return bases
}

// constructors returns those that run when some classes are made.
func (r *reading) constructors(classes []lang.Symbol) []lang.Symbol {
	var found []lang.Symbol
	for range mostHops {
		var next []lang.Symbol
		for _, class := range classes {
			if class.Kind == fact.Constructor && class.IsIndexed() { // an index names it in place of its class
				found = append(found, r.session.Declared(class.Owner)...)
			}
			if class.Is(fact.Alias) && class.IsIndexed() {
				if from, to := class.File.SitesIn(class.Span); from < to {
					next = append(next, r.follow(class.File, &class.File.Sites[to-1])...)
				}
			}
			if class.File == nil || class.Kind != fact.Class {
				continue
			}
			own := func(d fact.Decl) bool { return d.Kind == fact.Constructor && d.Owner == class.ID }
			if i := slices.IndexFunc(class.File.Decls, own); i >= 0 {
				found = append(found, lang.Symbol{Decl: &class.File.Decls[i], File: class.File})
			} else if class.IsIndexed() {
				next = append(next, r.bases(class)...)
			}
		}
		classes = next
	}
	return found
}

// describe returns what joins need of a dependency's type or member that a file
// derives from: the member, or those of the type's that the file may override.
func describe(sym lang.Symbol, deriving *fact.File) []fact.Decl {
	if sym.File == nil {
		return nil
	}
	if !sym.Kind.IsType() {
		return []fact.Decl{outline(sym.Decl)}
	}
	declared := map[string]bool{}
	for i := range deriving.Decls {
		declared[deriving.Decls[i].Name] = true
	}
	var decls []fact.Decl
	for i := range sym.File.Decls {
		if d := &sym.File.Decls[i]; d.Owner == sym.ID && declared[d.Name] && d.Kind != fact.Constructor {
			decls = append(decls, outline(d))
		}
	}
	return decls
}

// outline keeps what every declaration of a symbol has in common.
func outline(d *fact.Decl) fact.Decl {
	return fact.Decl{ID: d.ID, Name: d.Name, Kind: fact.External, Owner: d.Owner, Flags: d.Flags & (fact.Abstract | fact.Static)}
}
