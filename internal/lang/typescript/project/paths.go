package project

import (
	"iter"
	"path"
	"slices"
	"strings"
)

var (
	// extensions are in the order in which the compiler tries them.
	extensions = []string{".ts", ".tsx", ".mts", ".cts", ".d.ts", ".d.mts", ".d.cts", ".js", ".jsx", ".mjs", ".cjs"}
	embedders  = []string{".vue", ".svelte", ".astro", ".mdx"}
	// dependencyFolders hold other people's code, even when it is committed.
	dependencyFolders = []string{"node_modules", "bower_components", "jspm_packages", ".yarn"}
)

// IsSource reports whether a file is TypeScript or JavaScript, or embeds them.
func IsSource(file string) bool {
	return slices.Contains(extensions, path.Ext(file)) || IsEmbedded(file)
}

// IsEmbedded reports whether a file holds scripts that the compiler cannot read.
func IsEmbedded(file string) bool { return slices.Contains(embedders, path.Ext(file)) }

// IsJavaScript reports whether a file is JavaScript, with or without JSX.
func IsJavaScript(file string) bool {
	ext := path.Ext(file)
	return ext == ".js" || ext == ".jsx" || ext == ".mjs" || ext == ".cjs"
}

// IsDeclaration reports whether a file only declares what is elsewhere.
func IsDeclaration(file string) bool {
	return strings.HasSuffix(file, ".d.ts") || strings.HasSuffix(file, ".d.mts") || strings.HasSuffix(file, ".d.cts")
}

// IsManifest reports whether a file can bear on what sources mean.
func IsManifest(file string) bool {
	base := path.Base(file)
	return !isDependency(file) && (base == "package.json" || base == pnpmWorkspace || base == lernaWorkspace ||
		strings.HasSuffix(base, ".json") && (strings.Contains(file, "tsconfig") || strings.Contains(file, "jsconfig") ||
			strings.Contains(file, "ts-config") || strings.Contains(file, "typescript")))
}

func isConfig(file string) bool {
	base := path.Base(file)
	return (strings.HasPrefix(base, "tsconfig") || strings.HasPrefix(base, "jsconfig")) && strings.HasSuffix(base, ".json")
}

func isDependency(file string) bool {
	for part := range strings.SplitSeq(file, "/") {
		if slices.Contains(dependencyFolders, part) {
			return true
		}
	}
	return false
}

// Stem returns a path without its source extension, as an import may spell it.
func Stem(file string) string {
	if !slices.Contains(extensions, path.Ext(file)) {
		return file
	}
	stem := strings.TrimSuffix(file, path.Ext(file))
	if IsDeclaration(file) {
		return strings.TrimSuffix(stem, ".d")
	}
	return stem
}

// above yields the folders around a file, innermost first, ending with ".".
func above(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := path.Dir(file); yield(dir) && dir != "." && dir != "/"; {
			dir = path.Dir(dir)
		}
	}
}

// within returns a path relative to a folder, if it is in it.
func within(dir, file string) (string, bool) {
	if dir == "." {
		return file, true
	}
	return strings.CutPrefix(file, dir+"/")
}

// under returns the part of a sorted list that starts with prefix.
func under(files []string, prefix string) []string {
	from, _ := slices.BinarySearch(files, prefix)
	to, _ := slices.BinarySearch(files, prefix+"\xff")
	return files[from:to]
}

// find returns the tree's file that an import of a stem leads to, or "".
func (s *Set) find(stem string) string {
	for _, base := range []string{stem, path.Join(stem, "index")} {
		for _, ext := range extensions {
			if s.tree.Has(base + ext) {
				return base + ext
			}
		}
	}
	return ""
}
