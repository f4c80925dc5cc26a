package worktree

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/pathname"
)

// A project is a folder under test, with a home and git settings of its own.
type project struct {
	testing.TB
	root, home string
}

func newProject(t testing.TB, files ...string) project {
	p := project{t, config.Canonical(t.TempDir()), t.TempDir()}
	t.Setenv("HOME", p.home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(p.home, ".gitconfig"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, file := range files {
		p.write(file, "")
	}
	return p
}

func (p project) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p project) path(rel string) string { return pathname.From(p.root, rel) }

func (p project) write(file, text string) {
	p.Helper()
	p.check(os.MkdirAll(filepath.Dir(p.path(file)), 0o755))
	p.check(os.WriteFile(p.path(file), []byte(text), 0o644))
}

func (p project) git(args ...string) string {
	p.Helper()
	args = append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"}, args...)
	out, err := GitCommand(p.Context(), p.root, args...).CombinedOutput()
	if err != nil {
		p.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func (p project) commit() {
	p.Helper()
	p.git("add", "-A")
	p.git("commit", "-qm", "test", "--allow-empty")
}

func (p project) open(o Options) *Tree {
	p.Helper()
	tree, err := Open(p.root, o)
	p.check(err)
	p.Cleanup(tree.Close)
	return tree
}

// expect refreshes the tree and compares its files with a list separated by spaces.
func (p project) expect(tree *Tree, files string) {
	p.Helper()
	_, _, err := tree.Changes()
	p.check(err)
	if diff := cmp.Diff(files, strings.Join(tree.Files(), " ")); diff != "" {
		p.Error(diff)
	}
}

func scanningAndWatching(t *testing.T, test func(*testing.T, Options)) {
	t.Run("scan", func(t *testing.T) { test(t, Options{}) })
	t.Run("watch", func(t *testing.T) { test(t, Options{Watch: true}) })
}

func TestChangesGivesOnlyDifferences(t *testing.T) {
	scanningAndWatching(t, func(t *testing.T, o Options) {
		p := newProject(t, "a/edited", "a/same", "b/gone")
		tree := p.open(o)
		for racy := true; racy; time.Sleep(fineTick) {
			racy = statPath(p.path("b/gone")).Racy
		}
		p.expect(tree, "a/edited a/same b/gone")
		if changed, removed, _ := tree.Changes(); len(changed)+len(removed) > 0 {
			t.Errorf("an unchanged tree gave %v, %v", changed, removed)
		}
		p.write("a/edited", "x")
		p.write("c/d/new", "")
		p.check(os.RemoveAll(p.path("b")))
		changed, removed, err := tree.Changes()
		p.check(err)
		got := [][]string{slices.Sorted(maps.Keys(changed)), removed}
		if diff := cmp.Diff([][]string{{"a/edited", "c/d/new"}, {"b/gone"}}, got); diff != "" {
			t.Error(diff)
		}
		if tree.Has("b/gone") || !tree.Has("c/d/new") {
			t.Error("Has is out of date")
		}
	})
}

func TestLeavesOutWhatIsNotTheProject(t *testing.T) {
	p := newProject(t, "a.go", "web/node_modules/x/i.js", "vendor/modules.txt", "vendor/x/x.go", "web/vendor/kept.js",
		"target/CACHEDIR.TAG", "target/x.rs", "env/pyvenv.cfg", "env/x.py", "cache/tools/x", "state/x", "ui/x.ts")
	t.Setenv(config.HomeVariable, p.path("cache"))
	p.check(os.Symlink(".", p.path("loop")))
	p.check(os.Symlink("a.go", p.path("link.go")))
	p.check(syscall.Mkfifo(p.path("fifo.go"), 0o644))
	p.git("init", "-q")
	p.commit()
	p.git("worktree", "add", "-q", "trees/other")
	p.expect(p.open(Options{Exclude: []string{"ui/"}, StateDir: p.path("state")}), "a.go web/vendor/kept.js")
}

func TestSubmoduleHasItsOwnRules(t *testing.T) {
	library := newProject(t, "lib.go", "tracked.gen")
	library.git("init", "-q")
	library.commit()
	p := newProject(t)
	p.git("init", "-q")
	p.git("submodule", "add", "-q", library.root, "lib")
	p.write(".gitignore", "lib\n*.new\n")
	p.write("lib/.gitignore", "*.gen\n")
	p.write("lib/other.gen", "")
	p.write("lib/x.new", "")
	p.expect(p.open(Options{}), ".gitignore .gitmodules lib/.gitignore lib/lib.go lib/tracked.gen lib/x.new")
}

func TestEverySourceOfRulesTakesEffectAtOnce(t *testing.T) {
	scanningAndWatching(t, func(t *testing.T, o Options) {
		p := newProject(t, "d/a", "d/b", "d/c", "d/e", "out/deep/x", "out/y")
		tree := p.open(o)
		p.write(".gitignore", "\uFEFF.gitignore\r\nout/\r\n")
		p.expect(tree, "d/a d/b d/c d/e")
		p.write(p.home+"/.config/git/ignore", "a")
		p.expect(tree, "d/b d/c d/e")
		p.git("init", "-q")
		p.expect(tree, "d/b d/c d/e")
		p.write(".git/info/exclude", "/d/b")
		p.expect(tree, "d/c d/e")
		p.write(p.home+"/mine", "c")
		p.git("config", "--global", "core.excludesFile", "~/mine")
		p.expect(tree, "d/a d/e")
		p.git("add", "-f", "out/deep/x")
		p.expect(tree, "d/a d/e out/deep/x")
		p.git("rm", "-q", "--cached", "out/deep/x")
		p.write("d/.gitignore", "!b")
		p.expect(tree, "d/a d/b d/e")
	})
}

func TestRootInsideARepository(t *testing.T) {
	p := newProject(t, "apps/web/a.ts", "apps/web/x.log", "apps/web/dist/a.js", "apps/web/dist/tracked.js")
	p.write(".gitignore", "*.log\n")
	p.write("apps/.gitignore", "/web/dist\n")
	p.git("init", "-q")
	p.git("add", "-f", "apps/web/dist/tracked.js")
	p.root = p.path("apps/web")
	tree := p.open(Options{Watch: true})
	p.expect(tree, "a.ts dist/tracked.js")
	p.write("../../.gitignore", "*\n")
	p.expect(tree, "a.ts dist/tracked.js x.log")
}

func TestWithoutGitInstalled(t *testing.T) {
	p := newProject(t, "a", "b", ".git/HEAD")
	p.write(".gitignore", "b")
	t.Setenv("PATH", "")
	p.expect(p.open(Options{}), ".gitignore a")
}

func TestPatternsAgreeWithGit(t *testing.T) {
	p := newProject(t, "a.go", "x.log", "keep.log", "a/x.log", "a/b/c.go", "a/b/a/d", "b/a", "b/c/d.go", "{a,b}", "#x", "!x",
		"space ", "é.go", "n1", "nx", ".x", "a.b/c")
	p.git("init", "-q")
	tree := p.open(Options{})
	for _, patterns := range []string{
		"a", "a/", "/a", "a/b", "*.log\n!keep.log", "**/a", "a/**", "a/**\n!a/x.log", "a/**/d", "b/*", "b/*\n!b/c", "a/\n!a/x.log",
		"*\n!*/\n!*.go", "{a,b}", "{a,b}*", "#x", `\#x`, `\!x`, `space\ `, "a.go  ", "n[0-9]", "n[!0-9]", "n[[:digit:]]", "n[", "n?",
		"*/*.log", "**", "a**", "/*.go", "/", "!", ".*", "**/b/", "a/**/", "é*", "./a",
	} {
		p.write(".git/info/exclude", patterns+"\n")
		want := strings.FieldsFunc(p.git("ls-files", "-z", "--others", "--exclude-standard"), func(r rune) bool { return r == 0 })
		_, _, err := tree.Changes()
		p.check(err)
		if !slices.Equal(tree.Files(), want) {
			t.Errorf("%q:\n got %q\nwant %q", patterns, tree.Files(), want)
		}
	}
}

func TestReadStaysInsideTheRoot(t *testing.T) {
	p := newProject(t, "huge")
	p.write("a b/é.go", "text")
	p.write(p.home+"/secret", "secret")
	p.check(os.Symlink(p.home, p.path("out")))
	p.check(syscall.Mkfifo(p.path("fifo"), 0o644))
	p.check(os.Truncate(p.path("huge"), MaxFileSize+1))
	tree := p.open(Options{})
	if text, err := tree.Read("a b/é.go"); err != nil || string(text) != "text" {
		t.Errorf("Read = %q, %v", text, err)
	}
	climb, err := filepath.Rel(p.root, config.Canonical(p.home+"/secret"))
	p.check(err)
	for _, path := range []string{climb, p.home + "/secret", "out/secret", "fifo", "a b", ""} {
		if text, err := tree.Read(path); err == nil {
			t.Errorf("Read(%q) = %q", path, text)
		}
	}
	if _, err := tree.Read("huge"); !errors.Is(err, ErrTooLarge) {
		t.Errorf("Read(huge): %v", err)
	}
}

func TestUnreadableFolderIsNamed(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root can read every folder")
	}
	p := newProject(t, "a", "locked/b")
	p.check(os.Chmod(p.path("locked"), 0))
	tree := p.open(Options{Watch: true})
	p.expect(tree, "a")
	if !errors.Is(tree.Unreadable()["locked"], os.ErrPermission) {
		t.Errorf("Unreadable = %v", tree.Unreadable())
	}
	p.check(os.Chmod(p.path("locked"), 0o755))
	p.expect(tree, "a locked/b")
}
