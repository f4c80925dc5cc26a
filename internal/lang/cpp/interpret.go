package cpp

import (
	"context"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/tags"
	"github.com/sextant-nav/sextant/scipimport"
)

// Foreign reads nothing: the compiler's own name for a symbol gives its ID.
func (l *layout) Foreign(string, string) *fact.File { return nil }

func (l *layout) Interpret(_ context.Context, session lang.Session, f *fact.File, s *fact.Site, landings []lang.Landing) (lang.Verdict, error) {
	if len(landings) == 0 {
		if session.Client() == nil {
			return lang.Verdict{}, nil
		}
		return lang.Verdict{Meaning: fact.Meaning{State: fact.Undecided, Why: whyUndecided(s)}}, nil
	}
	v := lang.Verdict{Meaning: fact.Meaning{State: fact.Resolved, Exact: s.Is(qualified) && s.Role == fact.RoleCall}, Provisional: session.Client() == nil}
	for _, at := range landings {
		var d *fact.Decl
		if at.File != nil {
			d = at.File.DeclaredAt(at.Span.Start)
		}
		if d != nil && (d.Name == s.Name || d.Name == "~"+s.Name) {
			addDeclared(&v, s, at, d)
			continue
		}
		if session.Client() == nil {
			at.Symbol = scipName(at.Symbol)
		}
		if at.File != nil && at.File.Path == f.Path && at.Span.Start == s.Start {
			v.As = fact.RoleType // it is a declaration that syntax missed, and so no call
		}
		addNamed(&v, s, at.Symbol)
	}
	return v, nil
}

func whyUndecided(s *fact.Site) string {
	switch {
	case s.Is(inTemplate):
		return "what it means depends on a template's arguments; check these sites by eye"
	case s.Is(conditional):
		return "under an #if that " + databaseName + " leaves inactive, or it does not compile; configure the build to include it"
	}
	return "clangd cannot tell what it means: a macro drops it, or the file does not compile; build the generated headers, and check " + databaseName
}

// addDeclared adds a declaration of the repository to a verdict. Creating an
// object is a site of its class and of the constructor.
func addDeclared(v *lang.Verdict, s *fact.Site, at lang.Landing, d *fact.Decl) {
	v.Targets = append(v.Targets, at.Target(d))
	switch {
	case d.Kind == fact.Constructor:
		v.Targets = append(v.Targets, fact.Target{ID: d.Owner, Path: at.File.Path})
	case d.Kind.IsType() && s.Role == fact.RoleValue:
		v.As = fact.RoleType
	case d.Kind.IsType() && s.Role == fact.RoleCall:
		if i := slices.IndexFunc(at.File.Decls, func(m fact.Decl) bool { return m.Kind == fact.Constructor && m.Owner == d.ID }); i >= 0 {
			v.Targets = append(v.Targets, at.Target(&at.File.Decls[i]))
		}
	}
}

// addNamed adds a symbol of which syntax has no declaration: a dependency's, one
// that a macro declares, or a type that is only declared forward.
func addNamed(v *lang.Verdict, s *fact.Site, qualifiedName string) {
	var segments []string
	for _, segment := range fact.SplitNamePath(qualifiedName) {
		// The standard libraries keep their versions in inline namespaces.
		name, _, _ := strings.Cut(segment, "<")
		if name != "" && name[0] != '(' && name != "__1" && name != "__cxx11" {
			segments = append(segments, tags.Segment(name))
		}
	}
	if len(segments) == 0 {
		return
	}
	id := fact.NewID(languageName, global, strings.Join(segments, "::"))
	v.Targets = append(v.Targets, fact.Target{ID: id})
	if s.Role == fact.RoleCall && s.Is(fact.Member) && !s.Is(qualified) && len(segments) > 1 {
		owner := fact.NewID(languageName, global, strings.Join(segments[:len(segments)-1], "::"))
		v.Foreign = append(v.Foreign, fact.Decl{ID: id, Name: s.Name, Kind: fact.Method, Owner: owner})
	}
}

// scipName returns the qualified name of a SCIP symbol, or "" for a local or a namespace.
func scipName(text string) string {
	symbol, err := scipimport.ParseSymbol(text)
	if err != nil || symbol.Local {
		return ""
	}
	name := ""
	for _, d := range symbol.Descriptors {
		if name += "::" + d.Name; d.Suffix == scipimport.Namespace && d.Name == symbol.Name() {
			return ""
		}
	}
	return name
}
