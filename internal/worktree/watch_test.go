package worktree

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// A mirror is what a caller knows from a Tree's Changes alone.
type mirror map[string]Stat

func (m mirror) update(p project, tree *Tree) mirror {
	p.Helper()
	changed, removed, err := tree.Changes()
	p.check(err)
	for _, path := range removed {
		if _, known := m[path]; !known {
			p.Errorf("%s was removed without having been added", path)
		}
		delete(m, path)
	}
	for path, stat := range changed {
		if slices.Contains(removed, path) {
			p.Errorf("%s was both changed and removed", path)
		}
		m[path] = stat
	}
	return m
}

func (m mirror) equalsScan(p project, tree *Tree, history string) {
	p.Helper()
	scan := p.open(Options{Links: linkRules})
	diff := cmp.Diff(mirror{}.update(p, scan), m.update(p, tree), cmpopts.IgnoreFields(Stat{}, "Racy"))
	if diff += cmp.Diff(scan.Files(), tree.Files(), cmpopts.EquateEmpty()); diff != "" {
		p.Fatalf("the watcher differs from a scan:\n%s\nafter:\n%s", diff, history)
	}
}

// randomEdit makes one change and describes it. Names are few, so that edits collide; an edit that
// the file system refuses is as good as none.
func randomEdit(p project, random *rand.Rand) string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	place := func() string {
		return filepath.Join(pick("a", "b", "c"), pick("", "a", "b"), pick("", "a", "f.go", "g.log"))
	}
	put := func(file, text string) {
		_ = os.MkdirAll(filepath.Dir(p.path(file)), 0o755)
		_ = os.WriteFile(p.path(file), []byte(text), 0o644)
	}
	from, to := place(), place()
	kind := pick("write", "write", "write", "write", "move", "move", "swap", "remove", "ignore", "marker", "symlink", "link", "git")
	switch kind {
	case "write":
		put(from, strings.Repeat("x", random.IntN(1000)))
	case "move":
		_ = os.Rename(p.path(from), p.path(to))
	case "swap":
		_ = os.Rename(p.path(from), p.path("spare"))
		_ = os.Rename(p.path(to), p.path(from))
		_ = os.Rename(p.path("spare"), p.path(to))
	case "remove":
		_ = os.RemoveAll(p.path(from))
	case "ignore":
		put(filepath.Join(filepath.Dir(from), ".gitignore"), pick("", "*.log", "a/", "/b", "!*.log", "a/b"))
	case "marker":
		if marker := filepath.Join(from, "CACHEDIR.TAG"); os.Remove(p.path(marker)) != nil {
			put(marker, "")
		}
	case "symlink":
		_ = os.Symlink(p.path(from), p.path(to))
	case "link":
		_ = os.Link(p.path(from), p.path(to))
		_ = os.Chmod(filepath.Dir(p.path(from)), 0o755) // a new link alone raises no event there
	case "git":
		switch to = pick("commit", "force", "switch"); to {
		case "commit":
			p.commit()
		case "force":
			p.git("add", "-Af")
		case "switch":
			p.git("checkout", "-qf", "@{-1}")
		}
	}
	return fmt.Sprintln(kind, from, to)
}

func TestWatcherEqualsScan(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			p, random := newProject(t), rand.New(rand.NewPCG(seed, 0))
			p.git("init", "-q")
			p.commit()
			p.git("checkout", "-qb", "other")
			tree, known, history := p.open(Options{Watch: true, Links: linkRules}), mirror{}, ""
			for range 60 {
				for range 1 + random.IntN(5) {
					history += randomEdit(p, random)
				}
				known.equalsScan(p, tree, history)
				history += "--\n"
			}
		})
	}
}

func TestWatcherSurvivesOverflow(t *testing.T) {
	p := newProject(t, "busy/a", "busy/b", "quiet/c")
	tree := p.open(Options{Watch: true, Links: linkRules})
	known := mirror{}.update(p, tree)
	for i := range 20000 { // the queue holds 16,384 events by default
		p.check(os.Chmod(p.path("busy/"+"ab"[i%2:][:1]), 0o644))
	}
	p.write("quiet/c", "its event is lost")
	known.equalsScan(p, tree, "an overflow")
}

func TestWatcherFollowsAReplacedRoot(t *testing.T) {
	p := newProject(t, "up/root/old")
	top := p.root
	p.root = p.path("up/root")
	tree := p.open(Options{Watch: true, Links: linkRules})
	p.expect(tree, "old")
	p.check(os.Rename(top+"/up", top+"/away"))
	if _, _, err := tree.Changes(); err == nil {
		t.Error("a missing root must be an error, not an empty tree")
	}
	p.write("new", "")
	p.expect(tree, "new")
	p.write("newer", "")
	p.expect(tree, "new newer")
}

func TestWatcherSeesWritesThroughAHardLink(t *testing.T) {
	p := newProject(t, "a/file")
	p.check(os.Link(p.path("a/file"), p.home+"/link"))
	tree := p.open(Options{Watch: true, Links: linkRules})
	known := mirror{}.update(p, tree)
	p.write(p.home+"/link", "changed")
	known.equalsScan(p, tree, "a write from outside")
}

func BenchmarkChanges(b *testing.B) {
	p := newProject(b)
	for i := range 20000 {
		p.write(fmt.Sprintf("d%d/d%d/f%d.go", i%40, i%2000, i), "")
	}
	p.write(".gitignore", "*.log\n/dist\n**/gen/*.go\n")
	p.git("init", "-q")
	p.git("add", "-A")
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			tree := p.open(Options{Watch: true, Links: linkRules})
			mirror{}.update(p, tree)
			tree.Close()
		}
	})
	for name, o := range map[string]Options{"scan": {}, "watch": {Watch: true}} {
		b.Run(name, func(b *testing.B) {
			tree := p.open(o)
			known := mirror{}.update(p, tree)
			for b.Loop() {
				known.update(p, tree)
			}
		})
	}
}
