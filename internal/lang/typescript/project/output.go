package project

import (
	"path"
	"slices"
	"strings"
)

var (
	// outputFolders are where build tools write when no config says so.
	outputFolders = []string{"dist", "build", "out", "lib", "esm", "cjs", "es", "umd", "types", "typings", "dts", "mjs", "commonjs"}
	sourceFolders = []string{"src", "source", "lib", "."}
)

// origins returns the stems from which a path of a package could have been
// built, likeliest first. It is empty for a path that is in no output folder.
func (s *Set) origins(p *Package, file string) []string {
	stem := Stem(file)
	var stems []string
	for dir := range above(file) {
		for _, c := range s.configs[dir] {
			for _, out := range slices.Concat(c.folders("outDir"), c.folders("declarationDir")) {
				if rest, ok := within(out, stem); ok && out != path.Dir(c.path) {
					for _, root := range slices.Concat(c.folders("rootDir"), c.join(path.Dir(c.path), sourceFolders)) {
						stems = append(stems, path.Join(root, rest))
					}
				}
			}
		}
	}
	rest, _ := within(p.Dir, stem)
	for {
		first, after, ok := strings.Cut(rest, "/")
		if !ok || !slices.Contains(outputFolders, first) {
			return slices.DeleteFunc(stems, func(origin string) bool { return origin == stem })
		}
		rest = after
		for _, folder := range sourceFolders {
			stems = append(stems, path.Join(p.Dir, folder, rest))
		}
	}
}

// SourceOf returns the source that a file was built from, or "".
func (s *Set) SourceOf(file string) string {
	for _, stem := range s.origins(s.Package(file), file) {
		if source := s.find(stem); source != "" && !IsDeclaration(source) {
			return source
		}
	}
	return ""
}

// isBuilt reports whether a file of the tree is committed output of a source
// that is there too. Folders such as lib also hold what people write, so only
// the compiler's own kind of output counts in those.
func (s *Set) isBuilt(file string) bool {
	if !IsJavaScript(file) && !IsDeclaration(file) {
		return false
	}
	if s.tree.Has(Stem(file)+".ts") || s.tree.Has(Stem(file)+".tsx") {
		return path.Ext(file) == ".js" || IsDeclaration(file)
	}
	rest, _ := within(s.Package(file).Dir, file)
	source := s.SourceOf(file)
	if strings.HasPrefix(rest, "dist/") {
		return source != ""
	}
	return source != "" && !IsJavaScript(source) && Stem(path.Base(source)) == Stem(path.Base(file)) &&
		(IsJavaScript(file) || s.tree.Has(Stem(file)+".js"))
}

// entries returns what an alias should lead to, for the places that a manifest
// gives for one entry point. A place may hold a star.
func (s *Set) entries(p *Package, places []string) []string {
	var patterns []string
	for _, place := range places {
		if place == "" || strings.HasSuffix(place, ".json") {
			continue
		}
		place = path.Join(p.Dir, place)
		stems := s.origins(p, place)
		if strings.Contains(place, "*") {
			patterns = append(append(patterns, stems...), Stem(place))
			continue
		}
		if _, written := slices.BinarySearch(s.sources, place); written {
			return []string{place}
		}
		for _, stem := range slices.Concat(stems, s.origins(p, path.Join(place, "index")), []string{Stem(place)}) {
			if file := s.find(stem); file != "" {
				return []string{file}
			}
		}
	}
	return distinct(patterns)
}

func distinct(list []string) []string {
	var kept []string
	for _, item := range list {
		if !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// link adds the aliases that lead a name, and the paths under it, to a package's sources.
func (s *Set) link(to aliases, name string, p *Package) {
	if name == "" {
		return
	}
	exports := map[string]any{".": p.Exports}
	if table, ok := p.Exports.(map[string]any); ok {
		for key, value := range table {
			if strings.HasPrefix(key, ".") {
				exports[key] = value
			}
		}
		if len(exports) > 1 {
			exports["."] = table["."]
		}
	}
	main := append(leaves(exports["."]), p.Source, p.Types, p.Typings, p.Module, p.Main, "src/index", "index")
	to.add(name, s.entries(p, main))
	for key, value := range exports {
		if key != "." {
			to.add(name+key[1:], s.entries(p, leaves(value)))
		}
	}
	to.add(name+"/*", []string{path.Join(p.Dir, "*"), path.Join(p.Dir, "src/*")})
	for _, out := range []string{"dist", "lib", "build"} {
		to.add(name+"/"+out+"/*", []string{path.Join(p.Dir, "src/*"), path.Join(p.Dir, out, "*")})
	}
}
