// Package architecture derives the shape of a repository from its index: which
// module imports which, the cycles and layers that this makes, and the functions
// on which much or nothing depends.
//
// A module is what an import names: a folder in one language, a file in another.
// Imports are read from syntax alone, so they need no compiler.
package architecture

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
)

// Import is one import in a file.
type Import struct {
	lang.Link
	File *fact.File
	// From is the module of the file.
	From string
	// Test is set for an import that only tests make.
	Test bool
}

// Imports are the modules of a repository, and what they depend on.
type Imports struct {
	// Modules holds the number of files of each module that is not all tests.
	Modules      map[string]int
	All          []Import
	Requirements []lang.Requirement
	// Gaps are the manifests and sources that could not be read, and the imports that lead nowhere.
	Gaps []fact.Gap
}

// ReadImports reads every manifest, and the imports of every source.
func ReadImports(repo lang.Repository) *Imports {
	im := &Imports{Modules: map[string]int{}, Requirements: []lang.Requirement{}}
	for _, l := range all.Languages() {
		packager, ok := l.(lang.Packager)
		if !ok {
			continue
		}
		required := im.readManifests(repo, l, packager)
		im.Requirements = append(im.Requirements, required...)
		links := packager.Linker(repo, required)
		for _, e := range repo.Sources(l.Name()) {
			if e.Skipped != "" {
				im.Gaps = append(im.Gaps, fact.Gap{Path: e.Path, Reason: e.Skipped})
			} else if f := repo.File(e.Path); f != nil {
				im.add(f, packager.Module(f.Path), links(f))
			}
		}
	}
	return im
}

const leadsNowhere = "an import leads to no source or listed dependency; declare the dependency, or the alias in the compiler's settings"

func (im *Imports) add(f *fact.File, module string, links []lang.Link) {
	if !f.Test {
		im.Modules[module]++
	}
	for _, link := range links {
		if link.Origin == lang.Internal && link.Name == module {
			continue
		}
		test := link.ForTests || lang.DeclOf(f, f.Around(link.Span.Start)).IsTest()
		if link.Origin == lang.Unknown && !test {
			im.Gaps = append(im.Gaps, fact.Gap{Path: f.Path, Reason: leadsNowhere})
		}
		im.All = append(im.All, Import{Link: link, File: f, From: module, Test: test})
	}
}

func (im *Imports) readManifests(repo lang.Repository, l lang.Language, packager lang.Packager) []lang.Requirement {
	if repo.Tree == nil {
		return nil
	}
	var required []lang.Requirement
	for _, file := range repo.Tree.Files() {
		if l.Claims(file) != lang.Manifest {
			continue
		}
		listed, err := packager.Requirements(repo, file, repo.Read(file))
		if err != nil && !errors.Is(err, errors.ErrUnsupported) {
			im.Gaps = append(im.Gaps, MalformedManifest(file, err))
		}
		required = append(required, listed...)
	}
	return required
}

// MalformedManifest returns the gap for a manifest that does not parse.
func MalformedManifest(path string, err error) fact.Gap {
	return fact.Gap{Path: path, Reason: fmt.Sprintf("its dependencies cannot be read (%v); fix it", err)}
}

// Users returns the imports of a dependency in the files that a manifest governs. A
// manifest below it that lists the dependency too takes over, unless this one dictates to all.
func (im *Imports) Users(r lang.Requirement) []Import {
	var nearer []string
	for _, other := range im.Requirements {
		if other.Name == r.Name && r.Replaced == "" && r.Kind != lang.WorkspaceRequirement &&
			path.Dir(other.Manifest) != path.Dir(r.Manifest) && governs(r.Manifest, other.Manifest) {
			nearer = append(nearer, other.Manifest)
		}
	}
	var users []Import
	for _, i := range im.All {
		if i.isOf(r.Name) && governs(r.Manifest, i.File.Path) && !slices.ContainsFunc(nearer, func(m string) bool { return governs(m, i.File.Path) }) {
			users = append(users, i)
		}
	}
	return users
}

// isOf reports whether an import is of a dependency, which may be a package of the same repository.
func (i Import) isOf(dependency string) bool {
	if i.Origin != lang.Internal {
		return i.Origin == lang.External && i.Name == dependency
	}
	crate, _, _ := strings.Cut(i.Module, "::")
	return strings.HasPrefix(i.Module+"/", dependency+"/") || crate == strings.ReplaceAll(dependency, "-", "_")
}

// Edge is all the imports of one module by another.
type Edge struct {
	From, To string
	Imports  []Import
}

// Edges joins the imports that pass a test, ordered by their ends. group names
// the node that stands for a module.
func (im *Imports) Edges(group func(module string) string, keep func(Import) bool) []Edge {
	var joined lang.Groups[[2]string, Import]
	for _, i := range im.All {
		from, to := group(i.From), i.Name
		if i.Origin == lang.Internal {
			to = group(to)
		}
		if keep(i) && (from != to || i.Origin != lang.Internal) {
			joined.Add([2]string{from, to}, i)
		}
	}
	edges := make([]Edge, len(joined.Keys))
	for n, ends := range joined.Keys {
		edges[n] = Edge{ends[0], ends[1], joined.Values[ends]}
	}
	slices.SortFunc(edges, func(a, b Edge) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
	return edges
}

// IsOwn reports whether an import is of the repository's own code, and not made for tests.
func IsOwn(i Import) bool { return i.Origin == lang.Internal && !i.Test }
