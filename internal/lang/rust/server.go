package rust

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/lspclient"
)

// projectFile is the name by which rust-analyzer knows a description of crates.
const projectFile = "rust-project.json"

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
	// The server runs rustc in its root. Outside the repository, no file there
	// can have it run another program or toolchain.
	home, err := l.host.Tools.MkdirTemp("rust-")
	// Given in the settings, the crates would be copied for every message, which
	// takes longer than to answer it.
	description := filepath.Join(home, projectFile)
	if err == nil {
		err = writeJSON(description, crates)
	}
	if err != nil {
		return nil, fmt.Errorf("preparing to run %s: %w; check that SEXTANT_HOME can be written to", analyzer.Name, err)
	}
	options := l.options(w)
	options["linkedProjects"] = []string{description}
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
		Closed:     func() { _ = os.RemoveAll(home) }, // at worst it goes when the workspace closes
	}, nil
}

// troubleOf returns why a server's answers about a file may be thin.
func troubleOf(session lang.Session, f *fact.File) string {
	var troubles map[string]string
	_ = json.Unmarshal([]byte(session.Trouble()), &troubles) // an index has none
	return troubles[f.Place.Project]
}
