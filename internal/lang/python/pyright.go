package python

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/python/extract"
	"github.com/sextant-nav/sextant/internal/lang/python/project"
	"github.com/sextant-nav/sextant/internal/toolchain"
	"github.com/sextant-nav/sextant/lspclient"
)

// The copy of pyright on PATH is often a wrapper that downloads whichever is newest.
var pyright = toolchain.Tool{Name: "pyright", Version: "1.1.414", Probe: []string{"--version"}, NPM: []string{"pyright@1.1.414"}, Private: true}

type object = map[string]any

// moreMemory lifts node's limit on its heap, which a large tree exceeds.
const moreMemory = "NODE_OPTIONS=--max-old-space-size=6144"

func (l *layout) Tools() []toolchain.Tool {
	if l.host.Via() == lang.ViaSCIP {
		return []toolchain.Tool{scipPython}
	}
	return []toolchain.Tool{pyright}
}

// Workspaces names no server for a site that the tree's own imports decide.
// Otherwise there is one for each environment and import path.
func (l *layout) Workspaces(in lang.Declarations, f *fact.File, s *fact.Site) []string {
	r := &reading{layout: l, in: in}
	if r.verdict(f, s); !r.asked {
		return nil
	}
	return []string{l.workspace(f.Place.Project)}
}

// workspace names the server of a project by all that its configuration depends on.
func (l *layout) workspace(dir string) string {
	l.pathsOnce.Do(func() {
		var paths []string
		for _, p := range l.set.Projects {
			paths = append(append(paths, p.Dir+":"), p.Path...)
		}
		l.paths = fact.Hash(paths...)[:8]
	})
	return l.paths + l.environments[dir].Dir
}

// configuration returns pyright's for the tree at a relative path. The
// repository's own could leave files out, or switch inference off.
func (l *layout) configuration(tree string, env project.Environment) object {
	var environments []object
	for _, p := range slices.Backward(l.set.Projects) { // the first that holds a file is taken
		extra := []string{}
		for _, folder := range p.Path[1:] {
			extra = append(extra, filepath.Join(tree, folder))
		}
		environments = append(environments, object{"root": filepath.Join(tree, p.Dir), "extraPaths": extra})
	}
	config := object{
		"include": []string{tree}, "exclude": []string{"**/node_modules"}, "executionEnvironments": environments,
		"stubPath": filepath.Join(tree, "typings"), "pythonPlatform": "All", "useLibraryCodeForTypes": true,
	}
	if env.Dir != "" {
		config["venvPath"], config["venv"], config["pythonVersion"] = filepath.Dir(env.Dir), filepath.Base(env.Dir), env.Version
	}
	return config
}

// scratchFolder makes a folder for one run of a program.
func (l *layout) scratchFolder() (string, error) {
	folder, err := l.host.Tools.MkdirTemp("python-")
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(folder)
}

func writeConfiguration(folder string, config object) error {
	text, err := json.Marshal(config)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "pyrightconfig.json"), text, 0o600)
}

func unprepared(tool toolchain.Tool, err error) error {
	return fmt.Errorf("preparing to run %s: %w; check that SEXTANT_HOME can be written to", tool.Name, err)
}

func (l *layout) Server(ctx context.Context, workspace string) (*lang.Server, error) {
	program, err := l.host.Tools.Ensure(ctx, pyright)
	if err != nil {
		return nil, err
	}
	var env project.Environment
	for dir, candidate := range l.environments {
		if l.workspace(dir) == workspace {
			env = candidate
		}
	}
	home, err := l.scratchFolder()
	var tree string
	if err == nil {
		tree, err = filepath.Rel(home, l.root)
	}
	if err == nil {
		err = errors.Join(writeConfiguration(home, l.configuration(tree, env)), writePreload(home))
	}
	if err != nil {
		return nil, unprepared(pyright, err)
	}
	cmd := l.host.Tools.Command(ctx, filepath.Join(filepath.Dir(program.Path), "pyright-langserver"), "--stdio")
	cmd.Dir, cmd.Env = home, append(cmd.Env, moreMemory+preloading)
	return &lang.Server{
		Config: lspclient.Config{
			Name: pyright.Name, Cmd: cmd, Folders: []string{home}, PullsDiagnostics: true,
			Settings: object{"python": object{"analysis": object{"logLevel": "Error"}}},
		},
		LanguageID: func(string) string { return extract.Language },
		Closed:     func() { _ = os.RemoveAll(home) }, // at worst it goes when the workspace closes
	}, nil
}
