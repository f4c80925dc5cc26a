package golang

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/modules"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
	"github.com/sextant-nav/sextant/internal/phrase"
)

// builtin is the container of what the language itself declares.
const builtin = "builtin"

// referent is what a site was found to mean. Its zero value has no symbol, as a
// local variable or a builtin function has none.
type referent struct {
	fact.Target
	kind fact.Kind
}

func (l *layout) Interpret(_ context.Context, session lang.Session, f *fact.File, s *fact.Site, landings []lang.Landing) (lang.Verdict, error) {
	root := l.rootOf(f)
	if root == nil {
		return lang.Verdict{}, nil
	}
	fromServer := session.Client() != nil
	to, ok := l.landed(session, root, f, s, landings)
	if !ok && !source.Selects(s) {
		to, ok = l.deduce(session, f, s)
	} else if !ok && s.Is(source.Key) {
		to, ok = l.deduceKey(root, f, s)
	}
	switch {
	case ok:
		return l.verdict(root, s, to), nil
	case fromServer || !isBuilt(root, f) || s.Is(source.Qualified) && l.lacksPackage(root, source.PackageOf(s)):
		return lang.Verdict{Meaning: fact.Meaning{State: fact.Undecided, Why: l.whyUndecided(root, f)}, Personal: true}, nil
	case len(landings) == 0 && l.isErrorCall(session, f, s):
		return l.verdict(root, s, referent{fact.Target{ID: errorMethod}, fact.Method}), nil
	}
	return lang.Verdict{}, nil
}

const errorMethod = shape.ErrorType + ".Error"

// landed returns the one thing that the landings name.
func (l *layout) landed(in lang.Declarations, root *modules.Root, f *fact.File, s *fact.Site, landings []lang.Landing) (referent, bool) {
	var found []referent
	for _, landing := range landings {
		to, ok := l.referentAt(in, root, f, s, landing)
		// An index gives an embedded type both as a type and as the field it declares.
		if ok && (to.kind != fact.Field || source.Selects(s)) && !slices.Contains(found, to) {
			found = append(found, to)
		}
	}
	if len(found) != 1 {
		return referent{}, false
	}
	return found[0], true
}

func (l *layout) referentAt(in lang.Declarations, root *modules.Root, f *fact.File, s *fact.Site, landing lang.Landing) (referent, bool) {
	if strings.HasSuffix(landing.Symbol, "/") { // a package whose name syntax did not guess
		return referent{}, !source.Selects(s)
	}
	if landing.File == nil {
		return l.referentOfSymbol(in, root, f, s, landing.Symbol)
	}
	d := landing.File.DeclaredAt(landing.Span.Start)
	switch {
	case d == nil || d.Name != s.Name:
		// A map's key may be a local variable, and a bare name an import.
		return referent{}, !s.Is(fact.Member) && landing.File.Path == f.Path && !f.Broken.Contain(landing.Span.Start)
	case landing.Foreign && landing.File.Place.Container == builtin && d.ID != errorMethod:
		return referent{}, true
	case landing.Foreign && root.HasStd():
		if own, ok := l.declared(in, f, d.ID); ok {
			return own, true
		}
	}
	return referent{landing.Target(d), d.Kind}, true
}

// verdict corrects the site's role by what it turned out to mean.
func (l *layout) verdict(root *modules.Root, s *fact.Site, to referent) lang.Verdict {
	v := lang.Verdict{Meaning: fact.Meaning{State: fact.Resolved}}
	if to.ID == "" {
		return v
	}
	v.Targets = []fact.Target{to.Target}
	// Sites that share a question may differ in role.
	v.Personal = !to.kind.IsCode()
	switch {
	case to.kind.IsType() && s.Role != fact.RoleType && s.Role != fact.RoleExtends:
		v.As = fact.RoleType
	case s.Is(source.Indexed) && !to.kind.IsCode(), s.Is(source.Key) && to.kind != fact.Field:
		v.As = fact.RoleValue
	}
	reader := l.readers[root]
	if to.Path == "" && (to.kind == fact.Method || to.kind.IsType() && (s.Role == fact.RoleExtends || reader.Matters(to.ID))) {
		v.Foreign = reader.Describe(to.ID)
	}
	return v
}

// whyUndecided gives the likeliest cause of a compiler's silence about a file.
func (l *layout) whyUndecided(root *modules.Root, f *fact.File) string {
	if !isBuilt(root, f) {
		return "no build with the installed Go includes this file; exclude it in sextant.toml if it is not in use"
	}
	if len(f.Broken) > 0 {
		return "has a syntax error, so uses may be missed; fix it and ask again"
	}
	for _, i := range f.Imports {
		if _, ok := root.Locate(i.Module); ok || i.Module == "C" {
			continue
		}
		if root.Members[0].Loose {
			return "imports " + i.Module + ", which cannot be found without a go.mod; run `go mod init` and `go mod tidy`"
		}
		return "imports " + i.Module + ", which is missing; run `go mod download`, or generate it"
	}
	return "does not compile, or uses a package that is missing; `" + phrase.Shell("go", "vet", "./"+path.Dir(f.Path)) + "` says why"
}

// isBuilt reports whether some build includes the file.
func isBuilt(root *modules.Root, f *fact.File) bool {
	if f.Structure == "" {
		return true
	}
	header := source.HeaderOf(f)
	_, built := root.Env().Build.Nearest(header.Constraint)
	return built || header.Standalone()
}
