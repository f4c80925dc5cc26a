package project

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Published returns the sources that other packages can import: those that the
// manifests' entry points lead to, unless a manifest says that it is private.
func (s *Set) Published() []string {
	var files []string
	for _, dir := range slices.Sorted(maps.Keys(s.packages)) {
		p := s.packages[dir]
		var about struct{ Private bool }
		data, _ := s.tree.Read(strings.TrimPrefix(dir+"/package.json", "./")) // as in readPackage
		if _ = json.Unmarshal(data, &about); about.Private || p.Name == "" {
			continue
		}
		places := append(leaves(p.Exports), p.Source, p.Types, p.Typings, p.Module, p.Main)
		if strings.Join(places, "") == "" {
			places = []string{"index", "src/index"}
		}
		for _, place := range distinct(places) {
			for _, entry := range s.entries(p, []string{place}) {
				prefix, _, starred := strings.Cut(entry, "*")
				if starred {
					files = append(files, under(s.sources, prefix)...)
				} else {
					files = append(files, entry)
				}
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// IsBuiltin reports whether a specifier names a module of the runtime.
func IsBuiltin(specifier string) bool {
	name, _ := SplitSpecifier(specifier)
	return strings.HasPrefix(name, "node:") || strings.HasPrefix(name, "bun:") || name == "bun" || slices.Contains(builtins, name)
}
