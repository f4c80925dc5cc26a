package java

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lexical"
	"github.com/sextant-nav/sextant/scipimport"
)

// Foreign reads nothing: the compiler's own name for a symbol gives its ID.
func (l *layout) Foreign(string, string) *fact.File { return nil }

const unresolved = "the Java compiler cannot resolve it: a library, generated source or class in another language is missing, or the code has an error"

func (l *layout) Interpret(ctx context.Context, session lang.Session, f *fact.File, s *fact.Site, landings []lang.Landing) (lang.Verdict, error) {
	r := reading{in: session, site: s}
	r.State, r.Exact = fact.Resolved, s.Is(viaSuper)
	offset := s.Start
	if s.Is(reference) && session.Client() != nil {
		// Right after "::", the server means the method that the reference implements.
		_, size := utf8.DecodeRuneInString(s.Name)
		offset += size
		var err error
		if landings, err = session.Definition(ctx, f, offset); err != nil {
			return lang.Verdict{}, err
		}
	}
	isLocal := false
	for _, at := range landings {
		if !r.addLanding(at) && !r.addNamed(nameOfSymbol(at.Symbol)) {
			isLocal = isLocal || at.File != nil && (at.Symbol == "" || strings.HasPrefix(at.Symbol, "local "))
		}
	}
	if session.Client() == nil {
		// An index names members that the compiler makes up, and a server may name others for them.
		if len(r.Targets) == 0 && !r.isField && (!isLocal || s.Role == fact.RoleCall) {
			return lang.Verdict{}, nil
		}
		return r.Verdict, nil
	}
	isCall := s.Role == fact.RoleCall || s.Is(reference)
	if len(landings) == 0 || isCall && len(r.Targets) == 0 {
		// The server gives no place for what is in a library.
		label, err := lang.Hover(ctx, session.Client(), filepath.Join(l.tree.Root(), f.Path), lang.Position(f, offset))
		if !strings.Contains(label, s.Name) {
			return l.undecided(), err
		}
		r.addNamed(nameOfLabel(label))
	}
	if contradictsImport(f, s, r.Targets) {
		return l.undecided(), nil
	}
	return r.Verdict, nil
}

func (l *layout) undecided() lang.Verdict {
	why := unresolved + "; check these sites by eye"
	if trouble := l.libraries.trouble(); trouble != "" {
		why = unresolved + "; " + trouble
	}
	return lang.Verdict{Meaning: fact.Meaning{State: fact.Undecided, Why: why}}
}

// contradictsImport catches the server's guess, for a type that is missing, at another of its name.
func contradictsImport(f *fact.File, s *fact.Site, targets []fact.Target) bool {
	if len(targets) == 0 || s.Is(fact.Member) && s.Role != fact.RoleImport || targets[0].ID.Name() != s.Name || len(targets[0].ID.Segments()) > 1 {
		return false
	}
	_, container, _ := targets[0].ID.Split()
	imports := func(match func(string) bool) bool {
		return slices.ContainsFunc(f.Imports, func(i fact.Import) bool { return match(i.Module) })
	}
	return imports(func(m string) bool { return strings.HasSuffix(m, "."+s.Name) }) && !imports(func(m string) bool { return m == container+"."+s.Name })
}

// reading is a verdict in the making.
type reading struct {
	lang.Verdict
	in   lang.Declarations
	site *fact.Site
	// isField is set for a library's field, of which the server does not say the class.
	isField bool
}

func (r *reading) addLanding(at lang.Landing) bool {
	if at.File == nil {
		return false
	}
	d := at.File.DeclaredAt(at.Span.Start)
	if d == nil || d.Name != r.site.Name {
		return false
	}
	r.add(lang.Symbol{Decl: d, File: at.File})
	return true
}

// add adds a declaration. Creating an object is a site of its class and of the constructor.
func (r *reading) add(sym lang.Symbol) {
	class := sym.ID
	if sym.Kind == fact.Constructor {
		class = sym.Owner
	} else if !sym.Kind.IsType() {
		r.Targets = append(r.Targets, fact.Target{ID: sym.ID, Path: sym.Path()})
		return
	}
	r.Targets = append(r.Targets, fact.Target{ID: class, Path: sym.Path()})
	if !r.settleType() {
		return
	}
	for _, d := range sym.File.Decls {
		if d.Kind == fact.Constructor && d.Owner == class {
			r.Targets = append(r.Targets, fact.Target{ID: d.ID, Path: sym.Path()})
		}
	}
}

// settleType corrects the role of a site that means a type, and reports whether it creates an object.
func (r *reading) settleType() bool {
	creates := r.site.Role == fact.RoleCall || r.site.Is(reference)
	if r.site.Role == fact.RoleValue && !creates {
		r.As = fact.RoleType
	}
	return creates
}

// name is a compiler's name for a symbol.
type name struct {
	container string
	types     []string
	// member is empty for a type or a constructor.
	member   string
	isMethod bool
}

func (r *reading) addNamed(n name) bool {
	if len(n.types) == 0 {
		return false
	}
	owner := fact.NewID(languageName, n.container, strings.Join(n.types, "."))
	id := owner
	if n.member != "" {
		id += fact.ID("." + n.member)
	}
	if id.Name() != r.site.Name {
		return false
	}
	declared := r.in.Declared(id)
	if field := r.in.Declared(id.Nth(2)); len(field) > 0 && !n.isMethod {
		declared = field
	}
	switch {
	case len(declared) > 0:
		r.add(declared[0])
	case len(r.in.Declared(fact.NewID(languageName, n.container, n.types[0]))) > 0:
		return false
	case n.member == "":
		r.Targets = append(r.Targets, fact.Target{ID: id})
		r.settleType()
	case !n.isMethod:
		r.isField = true
	default:
		r.Targets = append(r.Targets, fact.Target{ID: id})
		r.Foreign = append(r.Foreign, fact.Decl{ID: id, Name: n.member, Kind: fact.Method, Owner: owner})
	}
	return true
}

// nameOfSymbol reads a SCIP symbol such as java/util/Map#Entry#getKey().
func nameOfSymbol(text string) name {
	symbol, err := scipimport.ParseSymbol(text)
	if err != nil || symbol.Local {
		return name{}
	}
	var n name
	var packages []string
	for _, d := range symbol.Descriptors {
		switch d.Suffix {
		case scipimport.Namespace:
			packages = append(packages, d.Name)
		case scipimport.Type:
			n.types = append(n.types, d.Name)
		case scipimport.Method, scipimport.Term:
			if d.Name != "<init>" {
				n.member, n.isMethod = d.Name, d.Suffix == scipimport.Method
			}
		default:
			return name{}
		}
	}
	switch n.container = strings.Join(packages, "."); n.container {
	case "", "_empty_":
		n.container = defaultPackage
	case "_root_":
		return name{}
	}
	return n
}

// nameOfLabel reads the server's label for a type or a method, such as
// "V java.util.Map<K, V>.get(Object key)". That of a field names no class.
func nameOfLabel(label string) name {
	var plain strings.Builder
	depth := 0
	for _, c := range label {
		switch {
		case c == '<':
			depth++
		case c == '>':
			depth--
		case depth == 0:
			plain.WriteRune(c)
		}
	}
	head, _, isMethod := strings.Cut(plain.String(), "(")
	words := strings.Fields(head)
	if len(words) == 0 || !isMethod && len(words) > 1 {
		return name{}
	}
	parts := strings.Split(words[len(words)-1], ".")
	first := slices.IndexFunc(parts, lexical.IsCapitalized)
	if first < 1 {
		return name{}
	}
	n := name{container: strings.Join(parts[:first], "."), types: parts[first:]}
	if last := len(n.types) - 1; isMethod && last > 0 {
		if n.types[last] != n.types[last-1] {
			n.member, n.isMethod = n.types[last], true
		}
		n.types = n.types[:last]
	}
	return n
}
