package rust

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/rust/cargo"
	"github.com/sextant-nav/sextant/internal/lang/rust/extract"
)

var _ lang.Distributor = language{}

func (language) ManifestName() string { return cargo.ManifestName }

func (language) Package(text []byte) lang.Package {
	name, version := cargo.NameAndVersion(text)
	return lang.Package{Name: name, Version: version, Key: cargo.CrateName(name)}
}

func (language) Required(r lang.Requirement) string { return cargo.CrateName(cargo.PackageOf(r)) }

// Identify adds the ID that users get, who tell a module from its file's path. A
// re-export needs none: the compiler sees through it.
func (language) Identify(facts lang.Facts, sym lang.Symbol, in lang.Package) lang.Identity {
	_, container, namePath := sym.ID.Split()
	identity := lang.Identity{ID: sym.ID, Prefix: crateOf(container)}
	file := strings.TrimPrefix(sym.File.Path, path.Dir(in.Manifest)+"/")
	inline := strings.TrimPrefix(container, sym.File.Place.Container)
	if byPath := fact.NewID(extract.Language, moduleIn(identity.Prefix, strings.TrimPrefix(file, "src/"))+inline, namePath); byPath != sym.ID {
		identity.Aliases = []fact.ID{byPath}
	}
	for _, other := range lang.Distinct(facts.Named(sym.Name)) {
		if other.ID != sym.ID && inAnyModule(other.ID, identity) {
			identity.Rivals = append(identity.Rivals, other.ID)
		}
	}
	return identity
}

// Recognize doubts the same name in another module, where it may have been in another version.
func (language) Recognize(seen fact.ID, of lang.Identity) lang.Likeness {
	switch {
	case slices.Contains(of.Rivals, seen) || !inAnyModule(seen, of):
		return lang.Unlike
	case slices.Contains(of.Aliases, seen):
		return lang.Same
	}
	return lang.Alike
}

func inAnyModule(id fact.ID, of lang.Identity) bool {
	language, container, namePath := id.Split()
	_, _, wanted := of.ID.Split()
	return namePath == wanted && language == extract.Language && crateOf(container) == of.Prefix
}
