package golang

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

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
			Cheaper: func() bool { return worthIndexing(root, files) },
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
	// Most of what it allocates stays in use, so collecting less often saves a third of its time for little memory.
	cmd.Env = append(cmd.Env, "GOGC=400")
	if err := l.wrapGo(cmd, filepath.Dir(output), map[string]string{"go": tiedGo, "cached-only": cachedOnly}); err != nil {
		return fmt.Errorf("preparing to run %s: %w", scipGo.Name, err)
	}
	return lang.RunTool(scipGo.Name, cmd)
}

// tiedGo runs the go command with [cachedOnly], and ends its process group if its parent goes
// first: scip-go gives it a group of its own, which could go on downloading after scip-go was killed.
const tiedGo = `#!/bin/sh
(while kill -0 $$; do kill -0 $PPID || kill -s TERM -- -$$; sleep 0.2; done) </dev/null >/dev/null 2>&1 &
GOFLAGS="$GOFLAGS -toolexec=cached-only" exec "$SEXTANT_GO" "$@"
`

// cachedOnly refuses to compile. scip-go then takes the types of packages from Go's build cache
// where they are in it, and checks the others' declarations from source, as it does for a package
// that does not compile. That takes a tenth of the time of compiling them.
const cachedOnly = `#!/bin/sh
case ${1##*/} in compile | asm | cgo) [ "$2" = -V=full ] || exit 1 ;; esac
exec "$@"
`

// leastSource is the size in bytes below which gopls is done as soon as scip-go, and is then
// running for the first edit.
const leastSource = 50_000

func worthIndexing(root *modules.Root, files []*fact.File) bool {
	size := 0
	for _, f := range files {
		size += len(f.Source)
	}
	return size >= leastSource && root.Env().Err == nil
}
