// Package typescript is TypeScript and JavaScript, with JSX, as ES modules or CommonJS.
//
// Package project gives each file to a program, package extract reads its
// syntax, and package checker asks a compiler where a name is declared. This
// package says what such an answer means, and what follows from the facts.
//
// What the compiler cannot type stays undecided: a member of an "any", or of a
// value that came through a dependency which is not installed. Structural typing
// is matched from syntax, and errs towards a possible caller.
package typescript

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/typescript/checker"
	"github.com/sextant-nav/sextant/internal/lang/typescript/extract"
	"github.com/sextant-nav/sextant/internal/lang/typescript/project"
	"github.com/sextant-nav/sextant/internal/toolchain"
)

type language struct {
	imports project.ImportCache
}

// New returns the language.
func New() lang.Language { return &language{} }

func (*language) Name() string { return extract.Language }
func (*language) Version() int { return 4 }

func (*language) Claims(file string) lang.Claim {
	switch {
	case project.IsSource(file):
		return lang.Source
	case project.IsManifest(file):
		return lang.Manifest
	}
	return lang.Unclaimed
}

func (l *language) Survey(tree lang.Tree, host *lang.Host) lang.Layout {
	set := project.Read(tree)
	return &layout{root: tree.Root(), host: host, set: set, unseen: set.Unseen(&l.imports)}
}

// layout implements [lang.Layout] and [lang.Compiler].
type layout struct {
	root string
	host *lang.Host
	set  *project.Set
	// unseen holds, by project, the JSON, ignored or absent files that its imports may lead to.
	unseen map[string][]string
	// chosen caches each source's workspace, by the file's path and hash.
	chosen sync.Map
	// packageNames caches the names of dependencies, by their absolute folders.
	packageNames sync.Map
}

// Programs implements [checker.Layout].
func (l *layout) Programs() *project.Set { return l.set }

func (l *layout) Projects() []lang.Project {
	var projects []lang.Project
	for _, p := range l.set.Programs {
		if slices.ContainsFunc(projects, func(known lang.Project) bool { return known.Root == p.Dir }) {
			continue
		}
		pkg := l.set.Package(path.Join(p.Dir, "-"))
		watch := slices.Concat(l.unseen[p.Dir], l.set.Bases(p.Dir))
		for _, modules := range l.set.Modules(p.Dir) {
			// Package managers write these last, also when the folder itself is unchanged.
			watch = append(watch, modules, filepath.Join(modules, ".package-lock.json"), filepath.Join(modules, ".modules.yaml"))
		}
		projects = append(projects, lang.Project{
			Root: p.Dir, Name: pkg.Name, Watch: watch, Trouble: cmp.Or(l.set.Troubles[p.Dir], l.set.Troubles[pkg.Dir]),
		})
	}
	return projects
}

func (l *layout) Place(file string) (fact.Place, bool) {
	p := l.set.Owner(file)
	if p == nil {
		return fact.Place{}, false
	}
	return fact.Place{
		Project: p.Dir, Container: l.set.Container(file), Inputs: l.set.Inputs(file),
		Detail: fact.Hash(p.Name, l.set.Package(file).Dir)[:8],
	}, true
}

func (l *layout) Extract(f *fact.File) { extract.File(f, l.set) }

// The workspaces are the two compilers. Each serves every program.
const (
	native  = "native"
	classic = "tsserver"
)

func (l *layout) Tools() []toolchain.Tool {
	switch l.host.Via() {
	case lang.ViaSCIP:
		return []toolchain.Tool{indexerTool}
	case lang.ViaLSP:
		return []toolchain.Tool{checker.ClassicTool}
	}
	return []toolchain.Tool{checker.NativeTool, checker.ClassicTool}
}

// Workspaces prefers the native compiler, but not for JavaScript or its direct
// importers: that one no longer infers classes from functions and prototypes.
func (l *layout) Workspaces(_ lang.Declarations, f *fact.File, _ *fact.Site) []string {
	key := [2]string{f.Path, f.Hash}
	chosen, ok := l.chosen.Load(key)
	if !ok {
		chosen = []string{native}
		importsJS := func(imp fact.Import) bool { return project.IsJavaScript(l.set.Resolve(f.Path, imp.Module)) }
		if project.IsJavaScript(f.Path) && !isPlainModule(f) || slices.ContainsFunc(f.Imports, importsJS) {
			chosen = []string{classic}
		}
		l.chosen.Store(key, chosen)
	}
	if l.host.Via() == lang.ViaLSP {
		return []string{classic}
	}
	return chosen.([]string)
}

// isPlainModule reports whether JavaScript has nothing that TypeScript would
// read otherwise, as a tool's config seldom has. It spares a second server.
func isPlainModule(f *fact.File) bool {
	return len(f.Imports) > 0 && !slices.ContainsFunc([]string{"this", "prototype", "require", "exports", "/**"}, func(word string) bool {
		return strings.Contains(f.Source, word)
	})
}

func (l *layout) Server(ctx context.Context, workspace string) (*lang.Server, error) {
	scratch := filepath.Join(l.host.Scratch, "typescript-"+workspace)
	// Where the native compiler cannot be had, the other gives the same answers.
	if workspace == native {
		if server, err := checker.Native(ctx, l.host.Tools, l.root, scratch, l.set); err == nil {
			return server, nil
		}
	}
	return checker.Classic(ctx, l.host.Tools, l.root, scratch, l.set)
}
