package project

import (
	"path"
	"slices"
	"strings"
)

// aliases are a compiler's "paths", with targets from the root.
type aliases map[string][]string

// add sets an alias unless it is set already.
func (a aliases) add(pattern string, targets []string) {
	if _, set := a[pattern]; !set && len(targets) > 0 {
		a[pattern] = targets
	}
}

// expand returns the targets of every alias that matches a specifier.
func (a aliases) expand(specifier string) []string {
	var places []string
	for pattern, targets := range a {
		prefix, suffix, starred := strings.Cut(pattern, "*")
		rest, hasPrefix := strings.CutPrefix(specifier, prefix)
		rest, hasSuffix := strings.CutSuffix(rest, suffix)
		if hasPrefix && hasSuffix && (starred || rest == "") {
			for _, target := range targets {
				places = append(places, path.Clean(strings.Replace(target, "*", rest, 1)))
			}
		}
	}
	slices.Sort(places)
	return places
}

func isRelative(specifier string) bool {
	return specifier == "." || specifier == ".." || strings.HasPrefix(specifier, "./") || strings.HasPrefix(specifier, "../")
}

// SplitSpecifier returns the package that a specifier names, and the path in it.
func SplitSpecifier(specifier string) (pkg, rest string) {
	pkg, rest, _ = strings.Cut(specifier, "/")
	if strings.HasPrefix(pkg, "@") {
		name, after, _ := strings.Cut(rest, "/")
		return pkg + "/" + name, after
	}
	return pkg, rest
}

// Candidates returns the stems of all that an import in a file could lead to,
// whether or not they exist.
func (s *Set) Candidates(file, specifier string) []string {
	p := s.owners[file]
	var places []string
	switch {
	case p == nil:
	case isRelative(specifier):
		place := path.Join(path.Dir(file), specifier)
		places = []string{place}
		for _, root := range p.rootDirs {
			if rest, ok := within(root, place); ok {
				for _, other := range p.rootDirs {
					places = append(places, path.Join(other, rest))
				}
			}
		}
	case strings.HasPrefix(specifier, "#"):
		places = s.privateImports(s.Package(file)).expand(specifier)
		fallthrough
	default:
		places = append(places, p.paths.expand(specifier)...)
	}
	var stems []string
	for _, place := range places {
		stems = append(stems, Stem(place))
		if pkg := s.packages[place]; pkg != nil {
			for _, entry := range []string{pkg.Types, pkg.Typings, pkg.Main} {
				stems = append(stems, Stem(path.Join(place, entry)))
			}
		}
	}
	return distinct(stems)
}

// privateImports returns the aliases of a package's "imports".
func (s *Set) privateImports(p *Package) aliases {
	found := aliases{}
	for pattern, value := range p.Imports {
		places := slices.DeleteFunc(leaves(value), func(place string) bool { return !isRelative(place) })
		found.add(pattern, s.entries(p, places))
	}
	return found
}

// builtins are the modules of Node.js that can be imported without "node:".
var builtins = strings.Fields(`assert async_hooks buffer child_process cluster console constants crypto dgram
	diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process punycode
	querystring readline repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib`)

// IsThirdParty reports whether an import that the compiler could not follow is
// certainly of code from outside the repository: a runtime's module, or a
// package that a manifest depends on. Any other may be a bundler's alias.
func (s *Set) IsThirdParty(file, specifier string) bool {
	name, _ := SplitSpecifier(specifier)
	if p := s.owners[file]; p == nil || isRelative(specifier) || p.paths[name] != nil || p.paths[name+"/*"] != nil {
		return false
	}
	if strings.Contains(name, ":") && !strings.HasPrefix(name, "virtual:") || slices.Contains(builtins, name) || name == "bun" {
		return true
	}
	for dir := range above(file) {
		if p := s.packages[dir]; p != nil && p.dependsOn(name) {
			return true
		}
	}
	return false
}
