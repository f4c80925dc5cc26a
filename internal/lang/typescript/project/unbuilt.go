package project

import (
	"slices"
	"strings"
)

// ModuleName returns what a path in a package has in common with its source, its
// build outputs and the specifier that imports it: "a/b" for src/a/b.ts,
// dist/esm/a/b/index.d.ts and a/b. It is empty for the package's index.
func ModuleName(file string) string {
	parts := strings.Split(Stem(file), "/")
	for len(parts) > 1 && (slices.Contains(outputFolders, parts[0]) || slices.Contains(sourceFolders, parts[0])) {
		parts = parts[1:]
	}
	if parts[len(parts)-1] == "index" {
		parts = parts[:len(parts)-1]
	}
	return strings.Join(parts, "/")
}
