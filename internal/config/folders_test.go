package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, file, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestFindRoot(t *testing.T) {
	top := Canonical(t.TempDir())
	for _, file := range []string{
		"repo/.git/HEAD", "repo/a/b/x.go", "repo/nested/.git", "repo/nested/a/x.go",
		"repo/part/sextant.toml", "repo/part/a/x.go", "plain/a/x.go",
	} {
		write(t, filepath.Join(top, file), "")
	}
	if err := os.Symlink("repo/a/b", filepath.Join(top, "link")); err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]string{
		"repo": "repo", "repo/a/b": "repo", "link": "repo",
		"repo/nested/a": "repo/nested", "repo/part/a": "repo/part", "plain/a": "plain/a",
	} {
		if got, err := FindRoot(filepath.Join(top, dir)); err != nil || got != filepath.Join(top, want) {
			t.Errorf("FindRoot(%s) = %s, %v; want %s", dir, got, err, want)
		}
	}
	for _, dir := range []string{"missing", "plain/a/x.go"} {
		if _, err := FindRoot(filepath.Join(top, dir)); err == nil || !strings.Contains(err.Error(), dir) {
			t.Errorf("FindRoot(%s): error %v doesn't name it", dir, err)
		}
	}
}

func TestStateDirIsOnePerWorktree(t *testing.T) {
	top := t.TempDir()
	t.Setenv(HomeVariable, filepath.Join(top, "home"))
	write(t, filepath.Join(top, "a/café app/x"), "")
	if err := os.Symlink("a/café app", filepath.Join(top, "link")); err != nil {
		t.Fatal(err)
	}
	state := func(root string) string {
		dir, err := StateDir(filepath.Join(top, root))
		if err != nil {
			t.Fatal(err)
		}
		return dir
	}
	first := state("a/café app")
	if !strings.HasPrefix(first, filepath.Join(top, "home/worktrees/caf__app-")) {
		t.Errorf("StateDir = %s", first)
	}
	if state("link") != first || state("b/café app") == first {
		t.Error("a state folder must depend on the real path of the root, and on all of it")
	}
}

func TestHomeSurvivesAStrippedEnvironment(t *testing.T) {
	for _, name := range []string{HomeVariable, "XDG_CACHE_HOME", "HOME"} {
		t.Setenv(name, "")
	}
	stripped, err := Home()
	if err != nil {
		t.Skip("this account has no home folder:", err)
	}
	account, _ := UserHome()
	t.Setenv("HOME", account)
	if usual, err := Home(); err != nil || usual != stripped {
		t.Errorf("Home = %s, %v with HOME, but %s without", usual, err, stripped)
	}
}

func TestHomeFolderIsNoProjectUnlessItSaysSo(t *testing.T) {
	home := Canonical(t.TempDir())
	t.Setenv("HOME", home)
	write(t, filepath.Join(home, ".git/HEAD"), "")
	for root, refused := range map[string]bool{home: true, "/": true, filepath.Join(home, "shop"): false} {
		if err := CheckRoot(root); (err != nil) != refused {
			t.Errorf("CheckRoot(%s) = %v", root, err)
		}
	}
	write(t, filepath.Join(home, FileName), "")
	if err := CheckRoot(home); err != nil {
		t.Error(err)
	}
}
