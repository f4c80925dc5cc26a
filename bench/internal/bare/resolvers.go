// Package bare runs language servers and SCIP indexers with no Sextant around
// them: the least that an exact index can cost, and a second opinion on callers.
package bare

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"

	"github.com/sextant-nav/sextant/bench/internal/contender"
	"github.com/sextant-nav/sextant/bench/internal/program"
	"github.com/sextant-nav/sextant/bench/internal/repo"
)

// Resolver resolves a whole repository, and may write into it.
type Resolver interface {
	fmt.Stringer
	// Resolve is given the source files of the resolver's language.
	Resolve(ctx context.Context, r *repo.Repo, files []string) error
}

// Servers holds the usual server of each language.
var Servers = map[string]Server{
	"go": {program: executable{name: "gopls"}},
	"ts": {program: executable{name: "typescript-language-server", args: []string{"--stdio"}}, options: object{
		"disableAutomaticTypingAcquisition": true, "tsserver": object{"useSyntaxServer": "never"},
	}},
	"rust": {program: executable{name: "rust-analyzer"}, options: object{"checkOnSave": false, "cachePriming": object{"enable": false}}, loads: true},
}

// Resolvers holds each language's candidates for the fastest. gopls and
// typescript-language-server are none: others take a fraction of their time.
var Resolvers = map[string][]Resolver{
	// With the settings by which Sextant speeds it up.
	"go": {indexer{executable{name: "scip-go", args: []string{"index", "--quiet", "--skip-implementations"}, env: []string{"GOGC=400"}}, "go.mod"}},
	"ts": {
		Server{program: executable{name: "tsc", npm: "typescript@7.1.2", args: []string{"--lsp", "--stdio"}}},
		indexer{program: executable{name: "scip-typescript", args: []string{"index", "--infer-tsconfig"}}},
	},
	"rust": {Servers["rust"], indexer{program: executable{name: "rust-analyzer", args: []string{"scip", "."}}}},
}

// executable is Sextant's install of a program, else the one on PATH; or, if
// npm is set, the benchmark's own install of that package.
type executable struct {
	name, npm string
	args, env []string
}

// Install fetches what the resolver needs, so that no timed run does.
func Install(ctx context.Context, r Resolver) error {
	if server, ok := r.(Server); ok {
		_, err := server.program.find(ctx)
		return err
	}
	return nil
}

func (e executable) find(ctx context.Context) (string, error) {
	if e.npm != "" {
		dir, err := program.Cached(e.npm, func(dir string) error { return program.NpmInstall(ctx, dir, e.npm) })
		return filepath.Join(dir, "node_modules", ".bin", e.name), err
	}
	tools, err := contender.ToolsDir()
	if err != nil {
		return "", err
	}
	for _, folder := range []string{"bin", "node_modules/.bin"} {
		if found, _ := filepath.Glob(filepath.Join(tools, e.name+"-*", folder, e.name)); len(found) > 0 {
			return found[len(found)-1], nil
		}
	}
	found, err := exec.LookPath(e.name)
	if err != nil {
		return "", fmt.Errorf("%w: run sextant setup in the repository", err)
	}
	return found, nil
}

func (e executable) command(ctx context.Context, dir string) (*exec.Cmd, error) {
	binary, err := e.find(ctx)
	// An installed rust-analyzer comes with the toolchain that has its standard library.
	env := []string{"PATH=" + filepath.Dir(binary) + string(os.PathListSeparator) + os.Getenv("PATH")}
	return program.Command(ctx, dir, append(env, e.env...), binary, e.args...), err
}

// indexer runs once in each folder that has the manifest; with none, in the root.
type indexer struct {
	program  executable
	manifest string
}

func (i indexer) String() string {
	if i.program.name == "rust-analyzer" {
		return "rust-analyzer scip"
	}
	return i.program.name
}

func (i indexer) Resolve(ctx context.Context, r *repo.Repo, _ []string) error {
	manifests := []string{"."}
	if i.manifest != "" {
		manifests = r.Named(i.manifest)
	}
	for _, manifest := range manifests {
		if repo.Under(manifest, "testdata") {
			continue
		}
		cmd, err := i.program.command(ctx, r.Path(path.Dir(manifest)))
		if err != nil {
			return err
		}
		if _, err := program.Output(cmd); err != nil {
			return err
		}
	}
	return nil
}
