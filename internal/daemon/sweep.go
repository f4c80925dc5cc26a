package daemon

import (
	"os"
	"path/filepath"
	"strings"
)

// Sweeping reports no errors: what it can't delete now, a later sweep tries again.

// sweepBeside deletes the other state folders whose worktrees no longer exist, and what an
// interrupted deletion left.
func sweepBeside(own state) {
	parent := filepath.Dir(own.dir)
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		dir := filepath.Join(parent, entry.Name())
		if strings.Contains(entry.Name(), trashInfix) {
			_ = os.RemoveAll(dir)
		} else if root := recordedRoot(dir); root != "" && isGone(root) {
			discardUnused(dir)
		}
	}
}

// sweepTemporary deletes the temporary indexes of clients that were killed.
func sweepTemporary() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		dir := filepath.Join(os.TempDir(), entry.Name())
		if entry.IsDir() && strings.HasPrefix(entry.Name(), temporaryPrefix) && recordedRoot(dir) != "" {
			discardUnused(dir)
		}
	}
}

// recordedRoot returns the worktree of a state folder. It is empty for any other folder, and for
// one that nobody has claimed yet.
func recordedRoot(dir string) string {
	root, _ := os.ReadFile(filepath.Join(dir, rootName))
	return string(root)
}

func discardUnused(dir string) {
	s := state{dir: dir}
	if lock, err := s.lock(); err == nil {
		_ = s.discard()
		_ = lock.Close()
	}
}
