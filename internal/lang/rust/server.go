package rust

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/lspclient"
)

type object = map[string]any

// options are rust-analyzer's settings for a workspace, apart from its crates.
func (l *layout) options(w workspace) object {
	expands := w.built != "" && l.host.Settings.RunRepoCode
	return object{
		"cargo": object{
			"target": l.builds[w.build].Target(), "cfgs": []string{},
			"buildScripts": object{"enable": false},
			// The server links its crates only on the reload that follows reading their files.
			"autoreload": true,
		},
		"cfg": object{"setTest": false},
		// Without this, an item under an attribute macro is read as it is written.
		"procMacro":    object{"enable": expands, "attributes": object{"enable": expands}},
		"numThreads":   threads,
		"checkOnSave":  false,
		"cachePriming": object{"enable": false},
		"diagnostics":  object{"enable": false},
		"hover": object{
			"documentation": object{"enable": false}, "links": object{"enable": false}, "memoryLayout": object{"enable": false},
			"dropGlue": object{"enable": false}, "maxSubstitutionLength": nil,
		},
	}
}

func (l *layout) Server(ctx context.Context, name string) (*lang.Server, error) {
	w, err := l.workspaceNamed(name)
	if err != nil {
		return nil, err
	}
	s, err := l.findSysroot(ctx)
	if err != nil {
		return nil, err
	}
	crates, err := l.describe(ctx, s, w)
	if err != nil {
		return nil, err
	}
	options := l.options(w)
	options["linkedProjects"] = []any{crates}
	// The server runs rustc in its root. Outside the repository, no file there
	// can have it run another program or toolchain.
	home := filepath.Dir(crates.SysrootSrc)
	cmd := l.host.Tools.Command(ctx, s.analyzer)
	cmd.Dir = home
	troubles, _ := json.Marshal(crates.troubles) // plain data
	return &lang.Server{
		Config: lspclient.Config{
			Name: analyzer.Name, Cmd: cmd, Folders: []string{home},
			Options: options, Settings: object{"rust-analyzer": options},
			Experimental: object{"serverStatusNotification": true},
			StartsBusy:   true,
			Loading: func(method string, params json.RawMessage, state *lspclient.State) {
				var status struct{ Quiescent bool }
				if method == "experimental/serverStatus" && json.Unmarshal(params, &status) == nil {
					state.Busy, state.Trouble = !status.Quiescent, string(troubles)
				}
			},
		},
		LanguageID: func(string) string { return "rust" },
		Opened:     (&preparer{l, crates, map[int]bool{}}).prepare,
	}, nil
}

// troubleOf returns why a server's answers about a file may be thin.
func troubleOf(session lang.Session, f *fact.File) string {
	var troubles map[string]string
	_ = json.Unmarshal([]byte(session.Trouble()), &troubles) // an index has none
	return troubles[f.Place.Project]
}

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
	dir, err := os.MkdirTemp(filepath.Join(l.host.Scratch, "rust"), "scip-")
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

// mirror links the tree's sources into a folder, and describes the crates there.
func (l *layout) mirror(dir string, crates *project) error {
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
	return writeJSON(filepath.Join(dir, "rust-project.json"), crates)
}

func writeJSON(path string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}
