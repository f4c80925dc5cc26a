package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/workspace"
)

func TestServersKeepTheirTemporaryFilesOutOfTheTree(t *testing.T) {
	root, elsewhere := testkit.Project(t, "-- tmp/keep --\n"), t.TempDir()
	for given, isKept := range map[string]bool{filepath.Join(root, "tmp"): false, root: false, elsewhere: true} {
		w := testkit.OpenWith(t, workspace.Options{Root: root, Dir: filepath.Join(t.TempDir(), "index"), Env: []string{"TMPDIR=" + given}})
		got := w.Tools().Getenv("TMPDIR")
		if _, err := os.Stat(got); err != nil || (got == given) != isKept || strings.HasPrefix(got, root) {
			t.Errorf("given %s, servers get %s (%v)", given, got, err)
		}
	}
}
