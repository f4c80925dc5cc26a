package toolchain

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestGuardedFolderGoesWithAKilledProcess(t *testing.T) {
	if os.Getenv("BE_PARENT") == "1" {
		dir, _, err := GuardedTempDir("a $b-")
		fmt.Println(err, os.Mkdir(filepath.Join(dir, "work"), 0o700))
		time.Sleep(time.Hour)
	}
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	left := func() int { entries, _ := os.ReadDir(temporary); return len(entries) }
	_, remove, err := GuardedTempDir("orderly-")
	if err != nil || remove() != nil || left() != 0 {
		t.Fatalf("an orderly end left %d folders (%v)", left(), err)
	}

	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), "BE_PARENT=1")
	parent.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	awaitEnd := startFamily(t, parent)
	made := left()
	if err := syscall.Kill(-parent.Process.Pid, syscall.SIGKILL); err != nil || made != 1 {
		t.Fatalf("%d folders were made (%v)", made, err)
	}
	awaitEnd()
	for deadline := time.Now().Add(time.Minute); left() > 0; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the folder was left")
		}
	}
}
