package golang

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/modules"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
	"github.com/sextant-nav/sextant/internal/toolchain"
)

// scipGo is never taken from PATH: its symbols differ between versions.
var scipGo = toolchain.Tool{
	Name: "scip-go", Version: "v0.2.9", Go: "github.com/scip-code/scip-go/cmd/scip-go", Probe: []string{"--version"}, Private: true,
}

func (l *layout) Indexers(files []*fact.File) []lang.Indexer {
	byRoot := map[string][]*fact.File{}
	for _, f := range files {
		if root := l.rootOf(f); root != nil && !source.Unlisted(l.modules.At(f.Place.Project).Rel(f.Path)) {
			byRoot[root.Name] = append(byRoot[root.Name], f)
		}
	}
	var indexers []lang.Indexer
	for _, name := range slices.Sorted(maps.Keys(byRoot)) {
		root, files := l.modules.Root(name), byRoot[name]
		// For a module outside its folder, scip-go asks that module's host where it is kept.
		if root.Sprawls() {
			continue
		}
		indexers = append(indexers, lang.Indexer{
			Name: scipGo.Name, Root: root.Dir, Files: files,
			Cheaper: func(ctx context.Context) bool { return l.worthIndexing(ctx, root, files) },
			Run:     func(ctx context.Context, output string) error { return l.runIndexer(ctx, root, output) },
		})
	}
	return indexers
}

func (l *layout) runIndexer(ctx context.Context, root *modules.Root, output string) error {
	if err := root.Check(); err != nil {
		return err
	}
	program, err := l.host.Tools.Ensure(ctx, scipGo)
	if err != nil {
		return err
	}
	// Versions are no part of an ID, and implementations are joined from facts.
	args := []string{
		"index", "--quiet", "--skip-implementations", "--output", output, "--module-root", root.Abs(),
		"--module-path", root.Members[0].Path, "--module-version", "v0", "--go-version", "go1",
	}
	for _, m := range root.Members {
		args = append(args, filepath.Join(l.tree.Root(), m.Dir, "..."))
	}
	cmd := root.Command(ctx, root.Env().Build, program.Path, args...)
	if err := l.tieGoCommand(cmd, filepath.Dir(output)); err != nil {
		return fmt.Errorf("preparing to run %s: %w", scipGo.Name, err)
	}
	return lang.RunTool(scipGo.Name, cmd)
}

// tiedGo runs the go command, and ends its process group if its parent goes first.
const tiedGo = `#!/bin/sh
(while kill -0 $$; do kill -0 $PPID || kill -s TERM -- -$$; sleep 0.2; done) </dev/null >/dev/null 2>&1 &
exec "$SEXTANT_GO" "$@"
`

// tieGoCommand has cmd find [tiedGo] as "go". scip-go gives the go command a
// process group of its own, which would go on compiling for minutes after
// scip-go was killed.
func (l *layout) tieGoCommand(cmd *exec.Cmd, dir string) error {
	goPath, err := l.host.Tools.LookPath("go")
	if err != nil {
		return err
	}
	searchPath := ""
	for _, entry := range cmd.Env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			searchPath = value
		}
	}
	cmd.Env = append(cmd.Env, "SEXTANT_GO="+goPath, "PATH="+dir+string(filepath.ListSeparator)+searchPath)
	return os.WriteFile(filepath.Join(dir, "go"), []byte(tiedGo), 0o700)
}

// The bounds within which scip-go is tried.
const (
	// leastSource is in bytes. Below it gopls is done as soon, and is then running
	// for the first edit.
	leastSource = 50_000
	// samples is how many packages show whether the build cache is warm.
	samples = 4
)

// worthIndexing reports whether scip-go would beat gopls. It has the go command
// compile every package, so it does only when that is mostly done already.
func (l *layout) worthIndexing(ctx context.Context, root *modules.Root, files []*fact.File) bool {
	size := 0
	for _, f := range files {
		size += len(f.Source)
	}
	if size < leastSource || root.Env().Err != nil {
		return false
	}
	sample := sampleImports(root, files)
	if own := l.lightestPackage(root, files); own != "" {
		sample = append(sample, own)
	}
	if len(sample) == 0 {
		return true
	}
	args := append([]string{"list", "-e", "-f", "{{if or .Stale .Incomplete}}cold{{end}}", "--"}, sample...)
	output, err := root.Command(ctx, root.Env().Build, "go", args...).Output()
	return err == nil && !strings.Contains(string(output), "cold")
}

// lightestPackage returns the folder of the package that is quickest to check.
// The cache holds a checkout's packages only if that very checkout was built.
func (l *layout) lightestPackage(root *modules.Root, files []*fact.File) string {
	imports, sizes := map[string]int{}, map[string]int{}
	for _, f := range files {
		if h := source.HeaderOf(f); !f.Test && len(f.Imports) > 0 && h.Package != "main" && root.Env().Build.Includes(h.Constraint) {
			imports[path.Dir(f.Path)] += len(f.Imports)
			sizes[path.Dir(f.Path)] += len(f.Source)
		}
	}
	if len(imports) == 0 {
		return ""
	}
	return filepath.Join(l.tree.Root(), slices.MinFunc(slices.Collect(maps.Keys(imports)), func(a, b string) int {
		return cmp.Or(imports[a]-imports[b], sizes[a]-sizes[b], cmp.Compare(a, b))
	}))
}

// sampleImports picks the dependencies that most files import. Other modules'
// packages come first, since any project warms the standard library's.
func sampleImports(root *modules.Root, files []*fact.File) []string {
	importers := map[string]int{}
	for _, f := range files {
		if f.Test || !root.Env().Build.Includes(source.HeaderOf(f).Constraint) {
			continue
		}
		for _, i := range f.Imports {
			importers[i.Module]++
		}
	}
	weight := func(importPath string) int {
		if first, _, _ := strings.Cut(importPath, "/"); strings.Contains(first, ".") {
			return importers[importPath] + len(files)
		}
		return importers[importPath]
	}
	var sample []string
	for _, importPath := range slices.SortedFunc(maps.Keys(importers), func(a, b string) int {
		return cmp.Or(weight(b)-weight(a), cmp.Compare(a, b))
	}) {
		if len(sample) == samples {
			break
		}
		if pkg, ok := root.Locate(importPath); ok && pkg.Dir == "" && importPath != "unsafe" {
			sample = append(sample, importPath)
		}
	}
	return sample
}
