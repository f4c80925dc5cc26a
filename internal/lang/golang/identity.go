package golang

import (
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/methodset"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
)

var _ lang.Distributor = language{}

func (language) ManifestName() string { return "go.mod" }

func (language) Package(text []byte) lang.Package {
	name := modfile.ModulePath([]byte(strings.TrimPrefix(string(text), fact.BOM)))
	return lang.Package{Name: name, Key: withoutMajor(name)}
}

func (language) Required(r lang.Requirement) string { return withoutMajor(r.Name) }

func withoutMajor(modulePath string) string {
	prefix, _, _ := module.SplitPathVersion(modulePath) // a malformed path comes back whole
	return prefix
}

// Identify joins the major versions of a module, which differ in their import
// paths, unless the repository holds several side by side.
func (language) Identify(facts lang.Facts, sym lang.Symbol, in lang.Package) lang.Identity {
	identity := lang.Identity{ID: sym.ID, Outline: methodset.Outline(facts, sym)}
	_, container, namePath := sym.ID.Split()
	folder, isInside := strings.CutPrefix(container, in.Name)
	if in.Name == "" || !isInside {
		return identity
	}
	identity.Prefix, identity.Aliases = in.Key, []fact.ID{fact.NewID(shape.Language, in.Key+folder, namePath)}
	for _, other := range lang.Distinct(facts.Named(sym.Name)) {
		if other.ID != sym.ID && isVersionOf(other.ID, identity) {
			identity.Rivals = append(identity.Rivals, other.ID)
		}
	}
	return identity
}

func (language) Recognize(seen fact.ID, of lang.Identity) lang.Likeness {
	switch {
	case slices.Contains(of.Rivals, seen) || !isVersionOf(seen, of):
		return lang.Unlike
	case len(of.Rivals) > 0: // a third version is as near to one as to another
		return lang.Alike
	}
	return lang.Same
}

// isVersionOf reports whether an ID is a symbol's under some major version.
func isVersionOf(id fact.ID, of lang.Identity) bool {
	start := shape.Language + " " + of.Prefix
	rest, isInside := strings.CutPrefix(string(id), start)
	if !isInside || len(of.Aliases) == 0 {
		return false
	}
	major, hasName := strings.CutSuffix(rest, strings.TrimPrefix(string(of.Aliases[0]), start))
	return hasName && withoutMajor(of.Prefix+major) == of.Prefix
}
