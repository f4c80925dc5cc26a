package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/testkit"
)

var installedProgram = flag.String("program", "", "the sextant that TestInstalledCopy checks, such as one from a release archive")

// TestInstalledCopy shows that the program needs nothing from its source folder, nor any earlier install.
func TestInstalledCopy(t *testing.T) {
	testkit.NeedsServers(t)
	program := *installedProgram
	if program == "" {
		program = installFromGit(t)
	}
	s := newShop(t, program, t.TempDir())
	if got := s.run("callers", "Store.Get", "--require-complete"); !strings.Contains(got, "api/cart.go") {
		t.Errorf("got %s", got)
	}
	if got := s.run("--version"); strings.Contains(got, "devel") {
		t.Errorf("the version is not stamped: %s", got)
	}
}

// installFromGit installs the last commit from a clone, which it then deletes.
func installFromGit(t *testing.T) (program string) {
	module := filepath.Dir(testkit.Testdata())
	if !pathname.Exists(filepath.Join(module, ".git")) {
		t.Skip("the source is not in a git repository")
	}
	clone, bin := t.TempDir(), t.TempDir()
	output(t, exec.CommandContext(t.Context(), "git", "clone", "--quiet", "--depth=1", "file://"+module, clone))
	install := exec.CommandContext(t.Context(), "go", "install", "-buildvcs=true", "./cmd/sextant")
	install.Dir = clone
	install.Env = append(install.Environ(), "GOBIN="+bin)
	output(t, install)
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(bin, "sextant")
}
