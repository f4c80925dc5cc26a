package architecture

import (
	"path"
	"strings"

	"github.com/sextant-nav/sextant/internal/pathname"
)

// Itself is the grouping in which each module stands alone.
func Itself(module string) string { return module }

// Grouping returns the finest way to join modules into at most so many nodes:
// each alone, by folder, or by ever shorter folders. A folder that stands for
// all that is in it ends in a slash.
func (im *Imports) Grouping(modules []string, most int) func(module string) string {
	isFile := map[string]bool{}
	for _, i := range im.All {
		isFile[i.From] = i.From == i.File.Path
	}
	folder := func(module string) string {
		if file, known := isFile[module]; file || !known && path.Ext(module) != "" && module != "." {
			return path.Dir(module)
		}
		return module
	}
	deepest := 1
	for _, module := range modules {
		deepest = max(deepest, strings.Count(module, "/")+1)
	}
	group := Itself
	for depth := deepest; depth >= 1 && countGroups(modules, group) > most; depth-- {
		group = func(module string) string {
			parts := strings.Split(folder(module), "/")
			return strings.Join(parts[:min(depth, len(parts))], "/") + "/"
		}
	}
	return group
}

func countGroups(modules []string, group func(string) string) int {
	seen := map[string]bool{}
	for _, module := range modules {
		seen[group(module)] = true
	}
	return len(seen)
}

// governs reports whether a file is in a manifest's folder, or below it.
func governs(manifest, file string) bool { return pathname.Within(file, path.Dir(manifest)) }
