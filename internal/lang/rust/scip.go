package rust

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/rust/cargo"
	"github.com/sextant-nav/sextant/internal/lang/rust/extract"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
	"github.com/sextant-nav/sextant/internal/lexical"
	"github.com/sextant-nav/sextant/scipimport"
)

// Indexers describes one run for the crates of each scope, in the main build. A
// run is never cheaper than a server: it describes every token.
func (l *layout) Indexers(files []*fact.File) (runs []lang.Indexer) {
	for _, in := range []scope{inPackages, loose} {
		covered := slices.DeleteFunc(slices.Clone(files), func(f *fact.File) bool {
			return l.sources[f.Path] == nil || l.sources[f.Path].crates[0].scope() != in
		})
		if len(covered) > 0 {
			runs = append(runs, lang.Indexer{
				Name: analyzer.Name, Root: ".", Files: covered,
				Run: func(ctx context.Context, output string) error { return l.index(ctx, workspace{scope: in}, output) },
			})
		}
	}
	return runs
}

// index runs rust-analyzer's indexer. That reads the description of the crates from
// the folder that it indexes, so it is given a folder of links to the tree's.
func (l *layout) index(ctx context.Context, w workspace, output string) error {
	s, err := l.findSysroot(ctx)
	if err != nil {
		return err
	}
	crates, err := l.describe(ctx, s, w)
	if err != nil {
		return err
	}
	dir, err := l.host.Tools.MkdirTemp("rust-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }() // it holds only links and scratch files
	mirror := filepath.Join(dir, "tree")
	if err := l.mirror(mirror, crates); err != nil {
		return fmt.Errorf("preparing to run %s: %w", analyzer.Name, err)
	}
	settings := filepath.Join(dir, "settings.json")
	if err := writeJSON(settings, l.options(w)); err != nil {
		return err
	}
	cmd := l.host.Tools.Command(ctx, s.analyzer, "scip", mirror, "--output", output, "--config-path", settings, "--exclude-vendored-libraries")
	cmd.Dir = dir
	return lang.RunTool(analyzer.Name+" scip", cmd)
}

// copyMisread puts into a mirror, as plain UTF-8, the files that the indexer would misread or
// crash on, and links to all else in their folders. No offset in their stored texts moves.
func (l *layout) copyMisread(dir string) error {
	folders := map[string]bool{}
	for _, file := range l.misread {
		data, err := os.ReadFile(filepath.Join(l.root, file))
		if err != nil {
			continue // it went, so the run is void
		}
		text := config.DecodeText(data)
		for at := 0; at < len(text); {
			r, size := utf8.DecodeRune(text[at:])
			if r == utf8.RuneError && size == 1 {
				text[at] = '?'
			}
			at += size
		}
		copied := filepath.Join(dir, file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(copied), 0o755), os.WriteFile(copied, text, 0o644)); err != nil {
			return err
		}
		for folder := filepath.Dir(file); folder != "."; folder = filepath.Dir(folder) {
			folders[folder] = true
		}
	}
	for folder := range folders {
		entries, err := os.ReadDir(filepath.Join(l.root, folder))
		for _, entry := range entries {
			err = errors.Join(err, link(filepath.Join(l.root, folder), filepath.Join(dir, folder), []string{entry.Name()}))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// mirror links the tree's sources into a folder, and describes the crates there.
func (l *layout) mirror(dir string, crates *project) error {
	if err := l.copyMisread(dir); err != nil {
		return err
	}
	var entries []string
	for file := range l.sources {
		first, _, _ := strings.Cut(file, "/")
		entries = append(entries, first)
	}
	slices.Sort(entries)
	if err := link(l.root, dir, slices.Compact(entries)); err != nil {
		return err
	}
	move := func(path *string) {
		if *path == l.root || strings.HasPrefix(*path, l.root+"/") {
			*path = dir + strings.TrimPrefix(*path, l.root)
		}
	}
	for _, c := range crates.Crates {
		if !c.Member {
			continue
		}
		move(&c.Root)
		for _, paths := range [][]string{c.Source.Include, c.Source.Exclude} {
			for i := range paths {
				move(&paths[i])
			}
		}
	}
	return writeJSON(filepath.Join(dir, projectFile), crates)
}

func writeJSON(path string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}

// interpretIndex reads landings from a SCIP index. It is final only about a plain
// declaration in the tree. An index knows a dependency's symbol by another name,
// gives one symbol to several declarations, does not see through conversions, and
// does not say on what type a trait's method is called.
func (l *layout) interpretIndex(in lang.Declarations, use lang.Use, landings []lang.Landing) lang.Verdict {
	v := lang.Verdict{Meaning: fact.Meaning{State: fact.Resolved}}
	undecided := lang.Verdict{Meaning: fact.Meaning{State: fact.Undecided, Why: unindexed}, Provisional: true}
	if !l.builds[0].Holds(l.conditionAt(use.File, use.Start)) {
		return undecided // the index has only a guess from the code around
	}
	_, converts := conversions[use.Name]
	symbols := map[string]fact.ID{}
	for _, landing := range landings {
		target, d := l.target(in, use.Site, landing)
		if landing.File == nil {
			target.ID = idOfSymbol(landing.Symbol)
		}
		if other, ok := symbols[landing.Symbol]; ok && other != target.ID || use.Name == "Self" && d == nil {
			return undecided
		}
		symbols[landing.Symbol] = target.ID
		if d == nil && converts || d != nil && d.Is(fact.Optional) || d == nil && !isIndexedPlainly(landing, target.ID, in) {
			return undecided
		}
		if target.ID != "" {
			v.Targets = append(v.Targets, target)
		}
		v.Provisional = v.Provisional || d == nil || landing.Foreign || d.Is(fact.Abstract|fact.Local) || d.Kind == fact.Module
	}
	v.Provisional = v.Provisional || len(landings) > 1 || use.Name == "Self" || extract.FormOf(use.Site) == extract.Unparsed
	return v
}

// isIndexedPlainly reports whether a symbol for which an index has no declaration
// is surely not one of the tree's, nor dispatched to one.
func isIndexedPlainly(landing lang.Landing, id fact.ID, in lang.Declarations) bool {
	if id == "" || landing.File != nil {
		return true
	}
	_, container, path := id.Split()
	crate, _, _ := strings.Cut(container, "::")
	isTraitMethod := strings.HasSuffix(landing.Symbol, "().") && strings.Contains(path, "::") && !strings.Contains(landing.Symbol, "impl#")
	return !slices.ContainsFunc(in.Named(id.Name()), func(sym lang.Symbol) bool {
		_, own, _ := sym.ID.Split()
		ownCrate, _, _ := strings.Cut(own, "::")
		return sym.File.Language == extract.Language && (ownCrate == crate || isTraitMethod && strings.Contains(string(sym.Owner), " as "))
	})
}

// idOfSymbol returns the ID that the declaration of a SCIP symbol would have, or
// "" for a local, a parameter or a crate.
func idOfSymbol(text string) fact.ID {
	symbol, err := scipimport.ParseSymbol(text)
	if err != nil || symbol.Local || len(symbol.Descriptors) == 0 {
		return ""
	}
	container, path, rest := cargo.CrateName(symbol.Package), "", symbol.Descriptors
	for len(rest) > 1 && rest[0].Suffix == scipimport.Namespace {
		container, rest = container+"::"+rest[0].Name, rest[1:]
	}
	plain := func(d scipimport.Descriptor) string {
		stream := token.Scan(d.Name)
		return extract.PlainType(stream, stream.All())
	}
	for i := 0; i < len(rest); i++ {
		d, separator := rest[i], "::"
		switch {
		case d.Name == "impl" && i+2 < len(rest):
			typ, _, _ := strings.Cut(plain(rest[i+1]), "<")
			if i++; rest[i+1].Suffix == scipimport.TypeParameter {
				i++
				typ = "<" + typ + " as " + plain(rest[i]) + ">"
			} else if typ == "" || !lexical.IsWordByte(typ[0]) {
				typ = "<" + typ + ">"
			}
			d.Name = typ
		case d.Suffix == scipimport.Parameter || d.Suffix == scipimport.TypeParameter || d.Name == "crate":
			return ""
		case d.Suffix == scipimport.Term && !lexical.IsCapitalized(d.Name):
			separator = "."
		}
		if path != "" {
			path += separator
		}
		path += strings.TrimPrefix(d.Name, "r#")
	}
	return fact.NewID(extract.Language, container, path)
}
