package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/workspace"
)

func TestTemporaryFilesOfServersGoWithTheWorkspace(t *testing.T) {
	root, state := testkit.Project(t, "-- tmp/keep --\n"), t.TempDir()
	options := workspace.Options{Root: root, Dir: filepath.Join(state, "index"), Env: []string{"TMPDIR=" + root}}
	litter := func(w *testkit.Workspace) string {
		out, err := w.Tools().Command(t.Context(), "/bin/sh", "-c", `: > "$TMPDIR/litter" && echo "$TMPDIR/litter"`).Output()
		if err != nil || !strings.HasPrefix(string(out), state) {
			t.Fatalf("a server wrote to %q (%v), not under %s", out, err, state)
		}
		return strings.TrimSpace(string(out))
	}
	w := testkit.OpenWith(t, options)
	file := litter(w)
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(file); err == nil {
		t.Error("it outlasted the workspace")
	}

	// As a crash would leave it.
	if err := os.MkdirAll(file, 0o700); err != nil {
		t.Fatal(err)
	}
	testkit.OpenWith(t, options)
	if _, err := os.Stat(file); err == nil {
		t.Error("the next workspace kept it")
	}
}
