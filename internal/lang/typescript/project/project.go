// Package project reads a tree's package.json and tsconfig.json files, and gives
// every source to exactly one program.
//
// An editor picks a file's project by what happens to be open, leaves excluded
// files without their path aliases, and reaches a sibling package only through
// its build output. Answers must depend on none of that, so compilers are never
// shown the repository's own configs. They are shown a [Program]: the options
// that bear on what names mean, a list of files, and aliases that lead each
// sibling package to its source.
package project

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/jsonc"
	"github.com/sextant-nav/sextant/internal/lang"
)

// Set is the packages and programs of one state of a tree. Its paths are
// relative to the root. It does not change once read.
type Set struct {
	// Programs are ordered by name.
	Programs []*Program
	// Troubles says, by folder, which manifest could not be read.
	Troubles map[string]string

	tree     lang.Tree
	sources  []string
	packages map[string]*Package // by folder
	named    map[string][]*Package
	configs  map[string][]*config // by folder, the preferred first
	loaded   map[string]*config   // by path
	owners   map[string]*Program
	// links lead the names of workspace packages to their sources.
	links aliases
}

// Read surveys a tree.
func Read(tree lang.Tree) *Set {
	s := &Set{
		tree: tree, Troubles: map[string]string{}, packages: map[string]*Package{}, named: map[string][]*Package{},
		configs: map[string][]*config{}, loaded: map[string]*config{}, owners: map[string]*Program{},
	}
	var configs []string
	for _, file := range tree.Files() {
		switch {
		case isDependency(file):
		case path.Base(file) == "package.json":
			s.readPackage(file)
		case isConfig(file):
			configs = append(configs, file)
		case IsSource(file) && !strings.Contains(path.Base(file), ".min."):
			s.sources = append(s.sources, file)
		}
	}
	s.readConfigs(configs)
	s.sources = slices.DeleteFunc(s.sources, s.isBuilt)
	s.linkWorkspaces()
	s.assign()
	return s
}

// Owner returns the program that answers for a source, or nil for a file that
// is not to be indexed.
func (s *Set) Owner(file string) *Program { return s.owners[file] }

// OwnersFirst returns the programs that have files, those with the fewest that
// others answer for first: an indexer takes a file from the first that lists it.
func (s *Set) OwnersFirst() []*Program {
	borrowed := map[*Program]int{}
	for _, p := range s.Programs {
		for _, file := range p.Files {
			if s.owners[file] != p {
				borrowed[p]++
			}
		}
	}
	programs := slices.DeleteFunc(slices.Clone(s.Programs), func(p *Program) bool { return len(p.Files) == 0 })
	slices.SortStableFunc(programs, func(a, b *Program) int { return borrowed[a] - borrowed[b] })
	return programs
}

// Fingerprint is the same for two sets that show a compiler the same programs.
func (s *Set) Fingerprint() string {
	var texts []string
	for _, p := range s.Programs {
		texts = append(append(texts, p.Name, p.Inputs), p.Files...)
	}
	return fact.Hash(texts...)
}

// assign makes a program of each config that owns a source, and of each group
// of sources that no config includes.
func (s *Set) assign() {
	programs := map[string]*Program{}
	for _, file := range s.sources {
		c, included := s.configFor(file)
		name, dir := "", s.Package(file).Dir
		switch {
		case included:
			name, dir = c.path, path.Dir(c.path)
		case c != nil && len(path.Dir(c.path)) >= len(dir):
			dir = path.Dir(c.path)
			fallthrough
		default:
			name = path.Join(dir, "other-ts")
			if IsJavaScript(file) {
				name = path.Join(dir, "other-js")
			}
		}
		p := programs[name]
		if p == nil {
			p = s.newProgram(name, dir, c)
			p.Files = c.context(!included && IsJavaScript(file))
			programs[name] = p
		}
		if !included && !IsEmbedded(file) {
			p.Files = append(p.Files, file)
		}
		s.owners[file] = p
	}
	s.Programs = slices.SortedFunc(maps.Values(programs), func(a, b *Program) int { return cmp.Compare(a.Name, b.Name) })
	for _, p := range s.Programs {
		slices.Sort(p.Files)
	}
}

// configFor returns the config that includes a file or, failing that, the one
// whose options suit it best, which may be nil.
func (s *Set) configFor(file string) (c *config, included bool) {
	var nearest []*config
	for dir := range above(file) {
		if nearest = s.configs[dir]; len(nearest) > 0 {
			break
		}
	}
	for _, c := range nearest {
		if c.members[file] {
			return c, true
		}
	}
	if len(nearest) > 0 {
		return slices.MaxFunc(nearest, func(a, b *config) int { return a.weight(nearest[0]) - b.weight(nearest[0]) }), false
	}
	for _, dir := range slices.Sorted(maps.Keys(s.configs)) {
		for _, c := range s.configs[dir] {
			if c.members[file] {
				return c, true
			}
		}
	}
	return nil, false
}

// decode reads a manifest, which may have comments and trailing commas. A field
// of an unexpected type is left out.
func (s *Set) decode(file string, data []byte, into any) {
	data, err := jsonc.Standardize([]byte(strings.TrimPrefix(string(data), fact.BOM) + "\n"))
	if err != nil {
		dir := path.Dir(file)
		s.Troubles[dir] = cmp.Or(s.Troubles[dir], fmt.Sprintf("%s is not valid JSON (%v); fix it", file, err))
		return
	}
	_ = json.Unmarshal(data, into) // it fills all that fits
}
