package assemble

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const probeVariable = "SEXTANT_TEST_PROBE"

func TestMain(m *testing.M) {
	if outside := os.Getenv(probeVariable); outside != "" {
		_, read := os.ReadFile(outside)
		_, list := os.ReadDir(filepath.Dir(outside))
		shell := exec.Command("/bin/sh", "-c", ":")
		shell.Stdin, shell.Stdout, shell.Stderr = os.Stdin, os.Stdout, os.Stderr
		fmt.Print(os.WriteFile("inside", nil, 0o600) == nil, read == nil, list == nil, os.Remove(outside) == nil, shell.Run() == nil)
		return
	}
	m.Run()
}

func TestTheChildReachesOnlyItsFolder(t *testing.T) {
	if !CanConfine() {
		t.Skip("this kernel has no Landlock")
	}
	dir, outside := t.TempDir(), filepath.Join(t.TempDir(), "outside")
	if err := os.WriteFile(outside, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := os.Create(filepath.Join(dir, "out"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = out.Close() }()
	program, _ := ownProgram()
	cmd := exec.Command(program)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, []string{probeVariable + "=" + outside}, out, out, out
	err = runConfined(cmd, dir)
	if got, _ := os.ReadFile(out.Name()); err != nil || string(got) != "true false false false false" {
		t.Errorf("it could write inside, and outside read, list, remove and run: %s (%v)", got, err)
	}
	if _, err := os.ReadFile(outside); err != nil {
		t.Errorf("the parent is confined too: %v", err)
	}
}
