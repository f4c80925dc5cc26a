package lang

import (
	"path"

	"github.com/sextant-nav/sextant/index/fact"
)

// Distributor is a language whose packages other repositories depend on, and
// may know by other IDs than their own. Without it, equal IDs alone are joined.
type Distributor interface {
	// ManifestName is the name of the file that names a package.
	ManifestName() string
	// Package returns the package that such a file declares; its Name is empty if there is none.
	Package(text []byte) Package
	// Required returns the [Package.Key] of what a requirement asks for.
	Required(Requirement) string
	// Identify says how the users of a package may know one of its symbols.
	Identify(facts Facts, sym Symbol, in Package) Identity
	// Recognize says whether an ID that a user's compiler gave means a symbol.
	Recognize(seen fact.ID, of Identity) Likeness
}

// Package is what a repository offers to others under one name.
type Package struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	// Manifest is the path of the file that declares it.
	Manifest string `json:"manifest"`
	// Key is the same for all versions of the package.
	Key string `json:"key"`
}

// PackageOf returns the innermost package around a file.
func PackageOf(repo Repository, d Distributor, file string) (Package, bool) {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		manifest := path.Join(dir, d.ManifestName())
		if text := repo.Read(manifest); text != nil {
			if p := d.Package(text); p.Name != "" {
				p.Manifest = manifest
				return p, true
			}
		}
		if dir == "." || dir == "/" {
			return Package{}, false
		}
	}
}

// Identity is what another repository needs to find its uses of a symbol.
type Identity struct {
	ID fact.ID `json:"id"`
	// Prefix starts the container of every ID that may mean it. If it is empty, only ID does.
	Prefix string `json:"prefix,omitempty"`
	// Aliases are its other IDs, and Rivals those of the symbols that it could be mistaken for.
	Aliases []fact.ID `json:"aliases,omitempty"`
	Rivals  []fact.ID `json:"rivals,omitempty"`
	// Outline is set where types implement interfaces without naming them. It
	// describes the symbol as [fact.File.Foreign] would. Each declaration in it of
	// the symbol's name and kind stands for the symbol.
	Outline []fact.Decl `json:"outline,omitempty"`
}

// Likeness is how surely an ID means a symbol.
type Likeness uint8

// The degrees of likeness.
const (
	Unlike Likeness = iota
	// Alike may mean the symbol, or a namesake in its package.
	Alike
	Same
)
