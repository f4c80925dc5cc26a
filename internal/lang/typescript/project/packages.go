package project

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sextant-nav/sextant/index/fact"
)

const (
	pnpmWorkspace  = "pnpm-workspace.yaml"
	lernaWorkspace = "lerna.json"
)

// Package is a folder with a package.json, or the root.
type Package struct {
	Dir string
	manifest
	hash string
}

type manifest struct {
	Name                                 string
	Source, Types, Typings, Module, Main string
	Exports, Workspaces                  any
	Imports                              map[string]any

	Dependencies, DevDependencies, PeerDependencies, OptionalDependencies map[string]string
}

func (s *Set) readPackage(file string) {
	data, _ := s.tree.Read(file) // one that just went is as good as an empty one
	p := &Package{Dir: path.Dir(file), hash: fact.Hash(string(data))}
	s.decode(file, data, &p.manifest)
	s.packages[p.Dir] = p
	if p.Name != "" {
		s.named[p.Name] = append(s.named[p.Name], p)
	}
}

// Package returns the package that a file is in.
func (s *Set) Package(file string) *Package {
	for dir := range above(file) {
		if p := s.packages[dir]; p != nil {
			return p
		}
	}
	return &Package{Dir: "."}
}

// Container returns the middle part of the IDs declared in a file: its package's
// name and its path in that package. Where the name is missing, or belongs to a
// package nearer the root too, it is the path in the tree.
func (s *Set) Container(file string) string {
	for dir := range above(file) {
		if p := s.packages[dir]; p != nil && p.Name != "" {
			if s.bearer(p.Name) != p {
				break
			}
			rest, _ := within(dir, file)
			return p.Name + "/" + rest
		}
	}
	return file
}

// bearer returns the package of a name that is nearest the root.
func (s *Set) bearer(name string) *Package {
	depth := func(p *Package) int { return strings.Count(path.Join(p.Dir, "-"), "/") }
	return slices.MinFunc(s.named[name], func(a, b *Package) int { return depth(a) - depth(b) })
}

// dependencies returns all that the package depends on, with the versions asked for.
func (p *Package) dependencies() map[string]string {
	all := map[string]string{}
	for _, some := range []map[string]string{p.PeerDependencies, p.OptionalDependencies, p.DevDependencies, p.Dependencies} {
		maps.Copy(all, some)
	}
	return all
}

// HasPackage reports whether a package of the tree has the name.
func (s *Set) HasPackage(name string) bool { return len(s.named[name]) > 0 }

// HasDependencies reports whether a package around a file depends on any other.
func (s *Set) HasDependencies(file string) bool {
	for dir := range above(file) {
		if p := s.packages[dir]; p != nil && len(p.Dependencies)+len(p.DevDependencies) > 0 {
			return true
		}
	}
	return false
}

// dependsOn reports whether the package lists another, or that one's types.
func (p *Package) dependsOn(name string) bool {
	for _, some := range []map[string]string{p.Dependencies, p.DevDependencies, p.PeerDependencies, p.OptionalDependencies} {
		if _, ok := some[name]; ok || some["@types/"+name] != "" {
			return true
		}
	}
	return false
}

// linkWorkspaces leads the name of every package that a package manager would
// link to that package's sources.
func (s *Set) linkWorkspaces() {
	s.links = aliases{}
	dirs := slices.Sorted(maps.Keys(s.packages))
	roots := dirs
	if s.packages["."] == nil {
		roots = append([]string{"."}, dirs...)
	}
	for _, root := range roots {
		patterns := s.workspacePatterns(root)
		for _, dir := range dirs {
			if rest, ok := within(root, dir); ok && isMember(patterns, rest) {
				s.link(s.links, s.packages[dir].Name, s.packages[dir])
			}
		}
	}
	for _, dir := range dirs {
		dependencies := s.packages[dir].dependencies()
		for _, name := range slices.Sorted(maps.Keys(dependencies)) {
			switch protocol, place, _ := strings.Cut(dependencies[name], ":"); {
			case protocol != "workspace" && protocol != "file" && protocol != "link" && protocol != "portal":
			case s.packages[path.Join(dir, place)] != nil:
				s.link(s.links, name, s.packages[path.Join(dir, place)])
			case protocol == "workspace" && len(s.named[name]) > 0:
				s.link(s.links, name, s.bearer(name))
			}
		}
	}
}

var yamlItem = regexp.MustCompile(`(?m)(?:^\s*-\s+|[\[,]\s*)["']?([^"'\s#,\]]+)`)

func (s *Set) workspacePatterns(dir string) []string {
	var patterns []string
	if p := s.packages[dir]; p != nil {
		patterns = leaves(p.Workspaces)
	}
	if file := path.Join(dir, pnpmWorkspace); s.tree.Has(file) {
		data, _ := s.tree.Read(file)
		// The file's other lists hold names of packages, which match no folder.
		for _, item := range yamlItem.FindAllSubmatch(data, -1) {
			patterns = append(patterns, string(item[1]))
		}
	}
	if file := path.Join(dir, lernaWorkspace); s.tree.Has(file) {
		data, _ := s.tree.Read(file)
		lerna := struct{ Packages []string }{[]string{"packages/*"}}
		s.decode(file, data, &lerna)
		patterns = append(patterns, lerna.Packages...)
	}
	return patterns
}

func isMember(patterns []string, dir string) bool {
	member := false
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if ok, _ := doublestar.Match(path.Clean(pattern), dir); ok {
			member = !negated
		}
	}
	return member
}

// conditions are the keys of an export map that are read first.
var conditions = []string{"source", "types", "import", "default", "require"}

// leaves returns the strings in a JSON value.
func leaves(value any) []string {
	var found []string
	switch v := value.(type) {
	case string:
		found = []string{v}
	case []any:
		for _, item := range v {
			found = append(found, leaves(item)...)
		}
	case map[string]any:
		others := slices.DeleteFunc(slices.Sorted(maps.Keys(v)), func(key string) bool { return slices.Contains(conditions, key) })
		for _, key := range slices.Concat(conditions, others) {
			found = append(found, leaves(v[key])...)
		}
	}
	return found
}
