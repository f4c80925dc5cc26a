package golang

import (
	"context"
	"fmt"
	"regexp"

	"golang.org/x/mod/semver"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
	"github.com/sextant-nav/sextant/internal/toolchain"
	"github.com/sextant-nav/sextant/lspclient"
)

const goplsVersion = "v0.23.0"

var gopls = toolchain.Tool{
	Name: "gopls", Version: goplsVersion, Go: "golang.org/x/tools/gopls", Probe: []string{"version"},
	// An older one may not know the language of the installed Go.
	Accept: func(output string) bool {
		found := regexp.MustCompile(`v\d+\.\d+\.\d+`).FindString(output)
		return found == "" || semver.Compare(found, "v0.21.0") >= 0
	},
}

func (l *layout) Tools() []toolchain.Tool { return []toolchain.Tool{gopls, scipGo} }

// goplsOptions turn off what gopls does unasked. Its diagnostics would check and
// analyse the whole workspace after each change, so they wait for a quiet day.
var goplsOptions = map[string]any{
	"diagnosticsDelay":   "24h",
	"diagnosticsTrigger": "Save",
	"staticcheck":        false,
	"vulncheck":          "Off",
	"semanticTokens":     false,
	"completeUnimported": false,
}

func (l *layout) Server(ctx context.Context, name string) (*lang.Server, error) {
	known, ok := l.workspaces.Load(name)
	if !ok {
		return nil, fmt.Errorf("%s is no longer a Go workspace; ask again", name)
	}
	w := known.(workspace)
	if err := w.root.Check(); err != nil {
		return nil, err
	}
	program, err := l.host.Tools.Ensure(ctx, gopls)
	if err != nil {
		return nil, err
	}
	cmd := w.root.Command(ctx, w.build, program.Path, "serve")
	// With this value gopls takes itself for a child of its telemetry process, and starts none.
	cmd.Env = append(cmd.Env, "GO_TELEMETRY_CHILD=2")
	cmd.Env = append(cmd.Env, "CGO_CFLAGS="+w.root.Env().QuickCFlags)
	server := &lang.Server{
		Config: lspclient.Config{
			Name: gopls.Name, Cmd: cmd, Folders: []string{w.root.Abs()},
			Options: goplsOptions, Settings: map[string]any{gopls.Name: goplsOptions},
		},
		LanguageID:  func(string) string { return shape.Language },
		FollowsDisk: true,
		Misses:      l.watchConstraints(),
	}
	if manifest, text := w.root.LooseManifest(); manifest != "" {
		server.Opened = func(ctx context.Context, client *lspclient.Client, _ []*fact.File) error {
			return client.Open(ctx, manifest, "go.mod", text)
		}
	}
	if w.build != w.root.Env().Build {
		if err := l.narrow(server, name); err != nil {
			return nil, fmt.Errorf("preparing to run %s: %w", gopls.Name, err)
		}
	}
	return server, nil
}

// watchConstraints returns a function that reports whether a file has lost or changed its
// build constraint. gopls does not load the importers of a package again when the first
// of its files joins the build, so only folders that may have none in it are read ahead.
func (l *layout) watchConstraints() func(*fact.File) bool {
	constraints := map[string]string{}
	for _, files := range l.sources {
		for _, file := range files {
			data, _ := l.tree.Read(file) // one that has gone has only its name
			if constraints[file] = source.ReadHeader(file, string(data)).Constraint.String(); constraints[file] == "" {
				break
			}
		}
	}
	return func(f *fact.File) bool {
		if f.Language != shape.Language {
			return false
		}
		was := constraints[f.Path]
		constraints[f.Path] = f.Structure
		return was != "" && was != f.Structure
	}
}
