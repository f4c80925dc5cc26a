package cargo

import (
	"regexp"

	"github.com/sextant-nav/sextant/internal/lang"
)

// renamed matches the package's name, with which [Requirements] starts the version of a renamed dependency.
var renamed = regexp.MustCompile(`^([A-Za-z_][\w-]*) `)

// PackageOf returns the name of the package that a requirement asks for.
func PackageOf(r lang.Requirement) string {
	if m := renamed.FindStringSubmatch(r.Version); m != nil {
		return m[1]
	}
	return r.Name
}

// NameAndVersion returns what a manifest says of its own package. A version that
// it inherits is empty, and so is all of a manifest that does not parse.
func NameAndVersion(text []byte) (name, version string) {
	manifest, _ := parse(text) // Requirements reports it
	return manifest.table("package").text("name"), manifest.table("package").text("version")
}
