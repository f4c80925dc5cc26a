package worktree

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTooManyFilesAreRefusedUntilSomeGo(t *testing.T) {
	p := newProject(t, "a.go", "b/b.go", "data/1", "data/2")
	tree, err := Open(p.root, Options{Watch: true})
	p.check(err)
	defer tree.Close()
	tree.mostFiles = 3
	for range 2 {
		if _, _, err := tree.Changes(); err == nil || !strings.Contains(err.Error(), "more than 3 files") {
			t.Fatalf("got %v", err)
		}
	}
	p.write(".gitignore", "data\n")
	changed, _, err := tree.Changes()
	if want := []string{".gitignore", "a.go", "b/b.go"}; err != nil || len(changed) != 3 || !slices.Equal(tree.Files(), want) {
		t.Errorf("got %v and %v (%v), want %v", changed, tree.Files(), err, want)
	}
}

// FuzzReadPatch holds that any text is a patch of files inside the root, or is refused as such.
func FuzzReadPatch(f *testing.F) {
	f.Add("--- a/a.go\n+++ b/a.go\n@@ -1,2 +1,2 @@\n 1\n-2\n+two\n@@ -4,0 +5 @@\n+6\n\\ No newline at end of file\n")
	f.Add("diff --git a/a.go \"b/\\303\\251.go\"\nsimilarity index 90%\ncopy from a.go\ncopy to \"\\303\\251.go\"\nindex 1234..5678 100644\n")
	f.Add("diff --git a/b.go b/b.go\nnew file mode 100644\n--- /dev/null\n+++ b/b.go\n@@ -0,0 +1 @@\n+b\n")
	f.Add("--- a/a.go\n+++ b/a.go\n@@ -9223372036854775807 +9223372036854775807 @@\n-1\n+2\n")
	p := newProject(f)
	p.write("a.go", "1\n2\n3\n4\n5\n")
	f.Setenv("PATH", "") // without git, it is a hundred times as fast
	tree, err := Open(p.root, Options{})
	p.check(err)
	_, _, err = tree.Changes()
	p.check(err)
	file := filepath.Join(p.home, "patch")
	f.Fuzz(func(t *testing.T, patch string) {
		if err := os.WriteFile(file, []byte(patch), 0o600); err != nil {
			t.Fatal(err)
		}
		edits, err := tree.ReadPatch(t.Context(), file, func(string) bool { return true })
		if _, refused := errors.AsType[*DiffError](err); err != nil && !refused {
			t.Errorf("it failed with %v", err)
		}
		for _, e := range edits {
			for _, path := range []string{e.OldPath, e.Path} {
				if path != "" && !filepath.IsLocal(path) {
					t.Errorf("it edits %q", path)
				}
			}
		}
	})
}
