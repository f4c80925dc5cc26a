// Package testkit sets up projects and workspaces for tests. Their servers are
// the real ones, installed once into the user's own Sextant home and shared.
package testkit

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/testkit/assert"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/workspace"
)

// sharedTools is found before any test moves the home.
var sharedTools = func() string {
	home, _ := config.Home() // NewHome reports a bad one
	return filepath.Join(home, "tools")
}()

// moduleRoot is found from the folder that a test starts in, which also works under -trimpath.
var moduleRoot = func() string {
	dir, _ := os.Getwd() // without it, each use of Testdata names a missing file
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// NewHome makes dir a value for SEXTANT_HOME that has no index or settings, and
// shares the installed servers.
func NewHome(dir string) error {
	for _, folder := range []string{sharedTools, dir} {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
	}
	return os.Symlink(sharedTools, filepath.Join(dir, "tools"))
}

// Home returns a temporary folder prepared by [NewHome].
func Home(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	assert.NoError(t, NewHome(dir))
	return dir
}

// Testdata returns the absolute path of something in the module's testdata folder.
func Testdata(path ...string) string {
	return filepath.Join(append([]string{moduleRoot, "testdata"}, path...)...)
}

// NeedsServers skips a test under -short, since servers take seconds to start.
func NeedsServers(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a language server")
	}
}

// Project writes the files of a txtar archive to a temporary folder, and returns it.
func Project(t testing.TB, archive string) string {
	t.Helper()
	root := config.Canonical(t.TempDir())
	for _, f := range txtar.Parse([]byte(archive)).Files {
		Write(t, root, f.Name, string(f.Data))
	}
	return root
}

// Copy copies a folder to a temporary one, and returns that.
func Copy(t testing.TB, dir string) string {
	t.Helper()
	root := config.Canonical(t.TempDir())
	assert.NoError(t, os.CopyFS(root, os.DirFS(dir)))
	return root
}

// Write writes a file under a root, with its folders.
func Write(t testing.TB, root, path, text string) {
	t.Helper()
	path = filepath.Join(root, path)
	assert.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	assert.NoError(t, os.WriteFile(path, []byte(text), 0o644))
}

// Workspace is a workspace whose methods fail the test on an error.
type Workspace struct {
	*workspace.Workspace
	t testing.TB
}

// Open opens a worktree with a new, empty index and no background work.
func Open(t testing.TB, root string) *Workspace {
	t.Helper()
	return OpenWith(t, workspace.Options{Root: root, Dir: filepath.Join(t.TempDir(), "index")})
}

// OpenWith opens a workspace until the test ends or it is closed.
func OpenWith(t testing.TB, o workspace.Options) *Workspace {
	t.Helper()
	w, err := workspace.Open(o)
	assert.NoError(t, err)
	t.Cleanup(func() {
		if err := w.Close(); err != nil {
			t.Error(err)
		}
	})
	return &Workspace{w, t}
}

// Try returns the response to an operation, whatever it is.
func (w *Workspace) Try(op string, args tool.Args) tool.Response {
	return w.Do(w.t.Context(), tool.Request{Op: op, Args: args}, nil)
}

// Text returns the text of an operation's answer.
func (w *Workspace) Text(op string, args tool.Args) string {
	w.t.Helper()
	return w.output(tool.Request{Op: op, Args: args})
}

// JSON decodes an operation's answer into result.
func (w *Workspace) JSON(op string, args tool.Args, result any) {
	w.t.Helper()
	if err := json.Unmarshal([]byte(w.output(tool.Request{Op: op, Args: args, JSON: true})), result); err != nil {
		w.t.Fatalf("%s %v: %v", op, args, err)
	}
}

func (w *Workspace) output(request tool.Request) string {
	w.t.Helper()
	response := w.Do(w.t.Context(), request, nil)
	if response.Error != nil {
		w.t.Fatalf("%s %v: %v", request.Op, request.Args, response.Error)
	}
	return response.Output
}
