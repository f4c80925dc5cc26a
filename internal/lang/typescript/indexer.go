package typescript

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/typescript/extract"
	"github.com/sextant-nav/sextant/internal/lang/typescript/project"
	"github.com/sextant-nav/sextant/internal/toolchain"
	"github.com/sextant-nav/sextant/scipimport"
)

var indexerTool = toolchain.Tool{
	Name: "scip-typescript", Version: "0.4.0", Probe: []string{"--version"}, NPM: []string{"@sourcegraph/scip-typescript@0.4.0"},
}

const whyUnindexed = "the SCIP index does not say what a name here means; run `sextant index --via auto`"

// Indexers returns one run for all programs. It is never cheaper than the native compiler.
func (l *layout) Indexers(files []*fact.File) []lang.Indexer {
	files = slices.DeleteFunc(slices.Clone(files), func(f *fact.File) bool {
		return project.IsEmbedded(f.Path) || l.set.Owner(f.Path) == nil
	})
	if len(files) == 0 {
		return nil
	}
	return []lang.Indexer{{Name: indexerTool.Name, Root: ".", Files: files, Run: l.runIndexer}}
}

func (l *layout) runIndexer(ctx context.Context, output string) error {
	program, err := l.host.Tools.Ensure(ctx, indexerTool)
	if err != nil {
		return err
	}
	folder := filepath.Join(l.host.Scratch, "typescript-scip")
	if err := l.set.Write(folder, false); err != nil {
		return fmt.Errorf("writing configs for %s: %w; check that SEXTANT_HOME can be written", indexerTool.Name, err)
	}
	args := []string{"index", "--cwd", l.root, "--output", output, "--no-progress-bar", "--max-file-byte-size", "64mb"}
	for _, p := range l.set.OwnersFirst() {
		args = append(args, l.set.ConfigPath(folder, p))
	}
	cmd := l.host.Tools.Command(ctx, program.Path, args...)
	cmd.Dir = folder
	return lang.RunTool(indexerTool.Name, cmd)
}

// named returns the symbol of a dependency that an index names, with the ID that
// its declaration would get.
func (r *reading) named(text string) []lang.Symbol {
	symbol, err := scipimport.ParseSymbol(text)
	file := slices.IndexFunc(symbol.Descriptors, func(d scipimport.Descriptor) bool {
		return d.Suffix == scipimport.Namespace && project.IsSource(d.Name)
	})
	if err != nil || file < 0 || symbol.Package == "" || r.set.HasPackage(symbol.Package) {
		// A server names a JSON file so. An index has lost the definition.
		r.unsure = r.unsure || text != ""
		return nil
	}
	var folders, segments []string
	for _, d := range symbol.Descriptors[:file+1] {
		folders = append(folders, d.Name)
	}
	container := dependencyContainer(symbol.Package, strings.Join(folders, "/"))
	for _, d := range symbol.Descriptors[file+1:] {
		name := strings.TrimPrefix(strings.TrimPrefix(d.Name, "<get>"), "<set>")
		switch {
		case d.Suffix == scipimport.Namespace && strings.Trim(name, `"'`) != name:
			container = strings.TrimPrefix(strings.Trim(name, `"'`), "node:")
		case d.Suffix == scipimport.Namespace && name == "global":
			segments = nil
		case name == "<constructor>" || strings.HasPrefix(name, "typeLiteral"):
		default:
			segments = append(segments, extract.Segment(name))
		}
	}
	if len(segments) == 0 {
		return nil
	}
	return []lang.Symbol{lang.ExternalSymbol(fact.NewID(extract.Language, container, strings.Join(segments, ".")))}
}
