package lang

import (
	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
)

// The interfaces in this file are optional for a [Language]. They run no program.

// Repository is what they may read.
type Repository struct {
	*Stored
	// Tree is nil for an index that has no checkout.
	Tree Tree
}

// Read returns the content of one of the tree's files, or nil.
func (r Repository) Read(path string) []byte {
	if r.Tree == nil || !r.Tree.Has(path) {
		return nil
	}
	data, _ := r.Tree.Read(path) // one that just went is as good as none
	return data
}

// Sources returns the entries of one language's files.
func (r Repository) Sources(language string) []*index.Entry {
	var entries []*index.Entry
	for _, e := range r.Entries() {
		if e.Language == language {
			entries = append(entries, e)
		}
	}
	return entries
}

// Packager knows a language's manifests, and what its imports name.
type Packager interface {
	// Requirements returns the dependencies that a manifest lists. For one that
	// lists none by its nature, such as a lock file, it returns [errors.ErrUnsupported].
	Requirements(repo Repository, path string, text []byte) ([]Requirement, error)
	// Module returns the file or folder that an import of a source names.
	Module(path string) string
	// Linker returns a function that says what the imports of a file name.
	Linker(repo Repository, required []Requirement) func(*fact.File) []Link
}

// Requirement is one dependency in a manifest.
type Requirement struct {
	// Manifest is the path of the file that lists it.
	Manifest string `json:"manifest"`
	Name     string `json:"name"`
	Version  string `json:"version"`
	// Kind is "direct", "indirect", or the ecosystem's word for another: "dev", "build", "peer".
	Kind string `json:"kind"`
	// Replaced is what stands in for it, if anything does.
	Replaced string `json:"replaced,omitempty"`
	// Options are whatever else changes what is built, such as features.
	Options string `json:"options,omitempty"`
}

// The kinds of requirements that all ecosystems have.
const (
	DirectRequirement   = "direct"
	IndirectRequirement = "indirect"
)

// WorkspaceRequirement is the kind of one that a root lists for its members to inherit.
const WorkspaceRequirement = "workspace"

// Origin is where an imported module comes from.
type Origin string

// The origins of modules.
const (
	Standard Origin = "standard"
	Internal Origin = "internal"
	External Origin = "external"
	// Unknown is an import that leads to no source and is no dependency's.
	Unknown Origin = "unknown"
)

// Link is an import, with what it names.
type Link struct {
	fact.Import
	Origin Origin
	// Name is the [Packager.Module] of an internal module, and the
	// [Requirement.Name] of an external one where a manifest lists it.
	Name string
	// Weak is set where a cycle does no harm: an import of types alone, or of
	// the module that holds this one.
	Weak bool
	// ForTests is set for an import that is only compiled for tests, outside any test.
	ForTests bool
}

// Tester knows how a language's tests are run.
type Tester interface {
	// RunsWhole reports whether a runner takes the file as a test by its name,
	// whatever it declares.
	RunsWhole(f *fact.File) bool
	// Launchers returns the test files that may run, as a process, the program
	// that starts at an entry point.
	Launchers(repo Repository, entry Symbol) []string
	// TestCommands returns commands that run at least the given tests, those
	// for the first of them first.
	TestCommands(repo Repository, tests []Symbol, grain Grain) []Command
}

// Grain is how closely commands select tests. Coarser ones are shorter.
type Grain uint8

// The grains, finest first.
const (
	ByTest Grain = iota
	ByFolder
	ByProject
)

// Command is a program and its arguments, to be run in a folder of the tree.
// No argument that comes from the repository may start with a dash.
type Command struct {
	Dir  string
	Args []string
}

// Publisher knows more of what other repositories can use than [fact.Exported] says.
type Publisher interface {
	// Publishes returns a function that reports whether an exported symbol can be
	// named from another repository.
	Publishes(repo Repository) func(Symbol) bool
}

// EnteredByFile is a language whose packages name files, not functions, as their entry points.
type EnteredByFile interface {
	EntryFiles(repo Repository) []string
}

// Exporter is a language in which a file can stop offering a name that is still declared,
// and whose importers need a key that the file provides.
type Exporter interface {
	// Exports returns a function that gives the names that a version of a file offers
	// to others, its own and those that it passes on: each once for every way in which it does.
	Exports(repo Repository) func(*fact.File) []string
	// Takes reports whether a site is written so that it may take its name from a module.
	Takes(use Use) bool
}

// Indented is a language in which a line's indentation, outside brackets, is part of the program.
type Indented interface {
	IndentationMatters()
}

// Directives is a language in which some comments change the program.
type Directives interface {
	IsDirective(comment string) bool
}
