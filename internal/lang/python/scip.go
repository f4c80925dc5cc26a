package python

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/python/extract"
	"github.com/sextant-nav/sextant/internal/lang/python/project"
	"github.com/sextant-nav/sextant/internal/toolchain"
	"github.com/sextant-nav/sextant/scipimport"
)

var scipPython = toolchain.Tool{
	Name: "scip-python", Version: "0.6.6", Probe: []string{"--version"}, NPM: []string{"@sourcegraph/scip-python@0.6.6"},
}

// Indexers returns a run for each environment. It checks every file whole, so it is never cheaper than the server.
func (l *layout) Indexers(files []*fact.File) []lang.Indexer {
	var byEnvironment lang.Groups[string, *fact.File]
	for _, f := range files {
		byEnvironment.Add(l.environments[f.Place.Project].Dir, f)
	}
	var indexers []lang.Indexer
	for _, dir := range byEnvironment.Keys {
		files := byEnvironment.Values[dir]
		indexers = append(indexers, lang.Indexer{Name: scipPython.Name, Root: ".", Files: files, Run: func(ctx context.Context, output string) error {
			return l.runIndexer(ctx, l.environments[files[0].Place.Project], output)
		}})
	}
	return indexers
}

// runIndexer indexes a copy of the sources, since scip-python takes its settings only from the folder that it indexes.
func (l *layout) runIndexer(ctx context.Context, env project.Environment, output string) error {
	program, err := l.host.Tools.Ensure(ctx, scipPython)
	if err != nil {
		return err
	}
	folder, err := l.scratchFolder()
	if err != nil {
		return unprepared(scipPython, err)
	}
	defer func() { _ = os.RemoveAll(folder) }() // at worst it goes with the index
	// An empty list of packages keeps it from running pip.
	packages := filepath.Join(folder, "packages.json")
	if err = l.copySources(folder); err == nil {
		err = os.WriteFile(packages, []byte("[]"), 0o600)
	}
	if err == nil {
		err = writeConfiguration(folder, l.configuration(".", env))
	}
	if err != nil {
		return unprepared(scipPython, err)
	}
	cmd := l.host.Tools.Command(ctx, program.Path, "index", "--cwd", folder, "--output", output, "--quiet",
		"--project-name", "repository", "--project-version", "0", "--environment", packages)
	cmd.Dir, cmd.Env = folder, append(cmd.Env, moreMemory)
	return lang.RunTool(scipPython.Name, cmd)
}

func (l *layout) copySources(folder string) error {
	for _, file := range l.set.Sources {
		data, err := l.tree.Read(file)
		if err != nil {
			continue // it is a gap already, or it went and the run is void
		}
		copied := filepath.Join(folder, file)
		if err := os.MkdirAll(filepath.Dir(copied), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(copied, config.DecodeText(data), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// mayBeUnion reports whether an index may have left out a class's member that a site
// means too. Of a union it names only the first, and does not say that there are more.
func (r *reading) mayBeUnion(f *fact.File, s *fact.Site, m meant) bool {
	isRival := func(other lang.Symbol) bool {
		return other.File.Language == extract.Language && other.Owner != "" && !has(m.symbols, other.ID)
	}
	isMember := func(sym lang.Symbol) bool { return len(sym.ID.Segments()) > 1 }
	return !s.Is(extract.Self|extract.Exact) && slices.ContainsFunc(m.symbols, isMember) &&
		slices.ContainsFunc(r.in.Named(s.Name), isRival) && !r.isOfClass(f, s)
}

// indexed returns what a symbol that an index does not define stands for. It
// spells the tree's modules now from the root and now as they are imported.
func (r *reading) indexed(f *fact.File, text string) meant {
	symbol, err := scipimport.ParseSymbol(text)
	if err != nil || symbol.Local || len(symbol.Descriptors) < 2 || symbol.Descriptors[0].Suffix != scipimport.Namespace {
		return meant{unsure: true}
	}
	module, names := symbol.Descriptors[0].Name, []string{}
	for _, d := range symbol.Descriptors[1:] {
		if d.Suffix == scipimport.Parameter || d.Suffix == scipimport.Meta {
			return meant{}
		}
		names = append(names, d.Name)
	}
	namePath := strings.Join(names, ".")
	stem, found := r.set.Guess(f.Path, module)
	if !found {
		stem = strings.ReplaceAll(module, ".", "/")
	}
	if container, ok := r.set.Container(r.set.File(stem)); ok {
		declared := lang.Distinct(r.in.Declared(fact.NewID(extract.Language, container, namePath)))
		return meant{symbols: declared, unsure: len(declared) == 0}
	}
	if !r.set.IsOutside(module, "") {
		return meant{unsure: true}
	}
	return meant{symbols: []lang.Symbol{lang.ExternalSymbol(fact.NewID(extract.Language, module, namePath))}}
}
