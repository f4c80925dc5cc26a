package project

import (
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"
)

//go:embed stdlib.txt
var standardNames string

var standard = sync.OnceValue(func() []string { return strings.Fields(standardNames) })

// IsStandard reports whether a module is, or was, in the standard library.
func IsStandard(module string) bool {
	top, _, _ := strings.Cut(module, ".")
	_, found := slices.BinarySearch(standard(), top)
	return found
}

// Dotted returns the module name for a relative path without an extension.
func Dotted(stem string) string { return strings.ReplaceAll(stem, "/", ".") }

// Suffixes returns every name under which a stem could be imported, longest first.
func Suffixes(stem string) []string {
	var names []string
	for more := true; more; _, stem, more = strings.Cut(stem, "/") {
		names = append(names, Dotted(stem))
	}
	return names
}

// ModuleName returns the name by which a file's own project imports it.
func (s *Set) ModuleName(file string) string {
	stem := Stem(file)
	name := stem
	for _, root := range s.Owner(file).roots {
		if rest, ok := strings.CutPrefix(stem, root+"/"); ok && len(rest) < len(name) && !s.isPackage(root) {
			name = rest
		}
	}
	if name == "." {
		return "__init__"
	}
	return Dotted(name)
}

// ShortName returns a file's name as a module of its outermost package.
func (s *Set) ShortName(file string) string {
	stem := Stem(file)
	dir := path.Dir(stem)
	for dir != "." && s.isPackage(dir) {
		dir = path.Dir(dir)
	}
	return Dotted(strings.TrimPrefix(stem, dir+"/"))
}

// Relative returns the stem that a module with leading dots names from a file.
func Relative(from, module string) string {
	name := strings.TrimLeft(module, ".")
	ups := strings.Repeat("../", len(module)-len(name)-1)
	return path.Join(path.Dir(from), ups, strings.ReplaceAll(name, ".", "/"))
}

// Has reports whether a stem is a module, a package or a namespace package.
func (s *Set) Has(stem string) bool { return s.files[stem] != "" || s.folders[stem] }

// File returns the source that an import of a stem reads, or "" for a namespace package.
func (s *Set) File(stem string) string { return s.files[stem] }

// Find returns the stem that a module names on the path of a file's project. It
// finds nothing where only the environment can tell, as for a folder that has no
// __init__ and so yields to an installed package of its name.
func (s *Set) Find(from, module string) (string, bool) {
	if strings.HasPrefix(module, ".") {
		stem := Relative(from, module)
		return stem, s.Has(stem)
	}
	if IsStandard(module) {
		return "", false
	}
	top, _, _ := strings.Cut(module, ".")
	rest := strings.ReplaceAll(module, ".", "/")
	for _, root := range s.Owner(from).Path {
		if stem := path.Join(root, rest); s.files[stem] != "" || s.files[path.Join(root, top)] != "" {
			return stem, s.Has(stem)
		}
	}
	return "", false
}

// Guess is like [Set.Find], but also takes namespace packages, and looks in the
// folders around the file as a script's imports do.
func (s *Set) Guess(from, module string) (string, bool) {
	if stem, ok := s.Find(from, module); ok || strings.HasPrefix(module, ".") || IsStandard(module) {
		return stem, ok
	}
	roots := slices.Clone(s.Owner(from).Path)
	for dir := path.Dir(from); dir != "."; dir = path.Dir(dir) {
		if !s.isPackage(dir) {
			roots = append(roots, dir)
		}
	}
	for _, root := range roots {
		if stem := path.Join(root, strings.ReplaceAll(module, ".", "/")); s.Has(stem) && stem != Stem(from) {
			return stem, true
		}
	}
	return "", false
}

// IsOutside reports whether a name of a module cannot be the tree's, whatever is
// put on sys.path.
func (s *Set) IsOutside(module, name string) bool {
	top, _, _ := strings.Cut(module, ".")
	return top != "" && (IsStandard(top) || !s.loose[top] && !s.loose[module] && !s.loose[module+"."+name])
}
