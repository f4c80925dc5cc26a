// Package lang declares what Sextant needs from a language, and holds what
// languages share.
//
// A language answers three kinds of question, each behind its own interface:
// how a tree is laid out and what a file says ([Layout]), what a compiler's
// reply means ([Compiler]), and what follows from the stored facts
// ([Semantics]). The first never runs a program, and the last reads only facts,
// so it works the same on a machine that has no toolchain and no checkout.
package lang

import (
	"cmp"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/toolchain"
)

// Language is all that is particular to one language.
type Language interface {
	// Name is the first part of the language's IDs.
	Name() string
	// Version is raised when the same tree would give other facts than before.
	Version() int
	// Claims says from a path alone what a file is to the language.
	Claims(path string) Claim
	// Survey reads the manifests. It runs at start when the tree has sources in
	// the language, and again when one of its files comes or goes, a manifest
	// or a watched path changes, or a file's Structure does. What it cannot
	// read, it reports in a project's Trouble.
	Survey(tree Tree, host *Host) Layout
	Semantics
}

// Claim is what a file is to a language.
type Claim uint8

// The claims on a file.
const (
	Unclaimed Claim = iota
	Source
	// Manifest is a file that bears on what sources mean: go.mod, tsconfig.json,
	// a lock file.
	Manifest
)

// Tree is the files of a worktree that are not ignored.
type Tree interface {
	// Root is absolute.
	Root() string
	// Files are relative to the root, and sorted.
	Files() []string
	Has(path string) bool
	Read(path string) ([]byte, error)
}

// Host is the machine on which servers and indexers run.
type Host struct {
	Tools    *toolchain.Manager
	Settings *config.Settings
	// Scratch is a folder outside the repository that lasts as long as its index.
	Scratch string
	// Mode is the way in which the index is resolved.
	Mode Via
	// Imported lists the [Limited] languages for which the user has brought a SCIP index.
	Imported []string
}

// Via is a way to resolve sites.
type Via string

// The ways to resolve.
const (
	ViaAuto Via = "auto" // the cheapest exact way for each project
	ViaLSP  Via = "lsp"  // language servers alone
	ViaSCIP Via = "scip" // SCIP indexers alone
)

// Via returns the way in which the index is resolved.
func (h *Host) Via() Via { return cmp.Or(h.Mode, ViaAuto) }

// Layout is a language's view of one state of a tree. It is safe for concurrent
// use. A layout that also implements [Compiler] gives exact answers.
type Layout interface {
	Projects() []Project
	// Place returns the place of a source, or false for one that is not to be
	// indexed, such as a minified bundle or a copy of a dependency.
	Place(path string) (fact.Place, bool)
	// Extract fills in what syntax says of f, whose Path, Language, Place and
	// Source are set. The result depends on those alone. It takes what it can
	// from a file that does not parse. The caller arranges the result.
	Extract(f *fact.File)
}

// Project is a folder that one manifest governs, or that none does.
type Project struct {
	// Root is relative to the tree's; it is the Project of the files' places.
	Root string
	// Name is the module's, package's or crate's name, if it has one.
	Name string
	// Watch lists absolute paths outside the tree's files that resolution
	// reads: installed dependencies, ignored build output. When one comes, goes
	// or changes its stat, the project is resolved again. Each is checked before
	// every answer, so there should be few.
	Watch []string
	// Folders lists absolute folders in which such a path may yet appear. When
	// one changes its stat, the tree is surveyed again.
	Folders []string
	// Build says what on this machine steers resolution, such as GOFLAGS or the
	// toolchain's version. Status shows it; when it changes, the project is
	// resolved again.
	Build string
	// Trouble says what is wrong with the manifest, and how to mend it.
	Trouble string
}
