package contender

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/sextant-nav/sextant/bench/internal/program"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// CodegraphVersion is the release that Sextant is compared with.
const CodegraphVersion = "1.6.1"

// Codegraph is the codegraph program in one repository, into which it writes.
type Codegraph struct {
	Root    string
	modules string
}

// NewCodegraph installs the program into the cache if it is not there.
func NewCodegraph(ctx context.Context, root string) (*Codegraph, error) {
	dir, err := program.Cached("codegraph-"+CodegraphVersion, func(dir string) error {
		return program.NpmInstall(ctx, dir, "@colbymchenry/codegraph@"+CodegraphVersion)
	})
	return &Codegraph{Root: root, modules: filepath.Join(dir, "node_modules")}, err
}

// Command returns one run of the program, as npm installs it. It stays in one
// process tree, and reports to nobody.
func (c *Codegraph) Command(ctx context.Context, args ...string) *exec.Cmd {
	env := []string{"DO_NOT_TRACK=1", "CODEGRAPH_NO_DOWNLOAD=1", "CODEGRAPH_NO_DAEMON=1", "CODEGRAPH_MCP_TOOLS=callers,search,explore"}
	return program.Command(ctx, c.Root, env, filepath.Join(c.modules, ".bin", "codegraph"), args...)
}

// Run runs one command and returns what it printed.
func (c *Codegraph) Run(ctx context.Context, args ...string) (string, error) {
	out, err := program.Output(c.Command(ctx, args...))
	return string(out), err
}

// IndexDir is where the index is kept.
func (c *Codegraph) IndexDir() string { return filepath.Join(c.Root, ".codegraph") }

// IndexCommand returns the command that builds the index from nothing.
func (c *Codegraph) IndexCommand(ctx context.Context) *exec.Cmd {
	return c.Command(ctx, "init", "--yes", ".")
}

// Index runs [Codegraph.IndexCommand].
func (c *Codegraph) Index(ctx context.Context) error {
	_, err := program.Output(c.IndexCommand(ctx))
	return err
}

// Clean removes the index.
func (c *Codegraph) Clean() error { return os.RemoveAll(c.IndexDir()) }

// edgesScript reads the index with the SQLite of codegraph's own Node, since no
// command prints all edges.
const edgesScript = `
const db = new (require("node:sqlite").DatabaseSync)(process.argv[1], { readOnly: true });
console.log(JSON.stringify(db.prepare(process.argv[2]).all()));`

const edgesQuery = `
SELECT s.file_path AS path, e.line, t.file_path AS calleePath, t.start_line AS calleeLine, t.name
FROM edges e JOIN nodes s ON s.id = e.source JOIN nodes t ON t.id = e.target
WHERE e.line IS NOT NULL AND (e.kind = 'calls' OR e.kind = 'instantiates' AND t.kind = 'class')`

// Calls returns the index's call edges. A call's line is where its expression starts.
func (c *Codegraph) Calls(ctx context.Context) ([]truth.Call, error) {
	nodes, _ := filepath.Glob(filepath.Join(c.modules, "@colbymchenry", "codegraph-*", "node"))
	if len(nodes) == 0 {
		return nil, fmt.Errorf("codegraph has no build for this platform in %s", c.modules)
	}
	out, err := program.Output(program.Command(ctx, c.Root, nil, nodes[0], "-e", edgesScript, filepath.Join(c.IndexDir(), "codegraph.db"), edgesQuery))
	if err != nil {
		return nil, err
	}
	var edges []struct {
		truth.Place
		CalleePath, Name string
		CalleeLine       int
	}
	if err := json.Unmarshal(out, &edges); err != nil {
		return nil, fmt.Errorf("reading codegraph's edges: %w", err)
	}
	calls := make([]truth.Call, len(edges))
	for i, e := range edges {
		calls[i] = truth.Call{Place: e.Place, Callee: truth.Place{Path: e.CalleePath, Line: e.CalleeLine}, Name: e.Name}
	}
	return calls, nil
}
