package toolchain

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
)

// family prints a line once it has a child of its own. Both keep the output open.
const family = "sleep 600 & echo started; wait"

// startFamily starts cmd and returns a function that returns only when every
// process that inherited cmd's output has ended.
func startFamily(t *testing.T, cmd *exec.Cmd) (awaitEnd func()) {
	t.Helper()
	out, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := out.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	return func() {
		if _, err := io.Copy(io.Discard, out); err != nil {
			t.Error(err)
		}
		if err := cmd.Wait(); err == nil {
			t.Error("it ended by itself")
		}
	}
}

func TestCancelKillsGrandchildren(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	awaitEnd := startFamily(t, new(Manager).Command(ctx, "sh", "-c", family))
	cancel()
	awaitEnd()
}

func TestGrandchildrenDieWithKilledParent(t *testing.T) {
	if os.Getenv("BE_PARENT") == "1" {
		cmd := new(Manager).Command(context.Background(), "sh", "-c", family)
		cmd.Stdout = os.Stdout
		t.Fatal(cmd.Run())
	}
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), "BE_PARENT=1")
	parent.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	awaitEnd := startFamily(t, parent)
	// The parent's whole group, as a terminal or a CI runner would.
	if err := syscall.Kill(-parent.Process.Pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	awaitEnd()
}

func TestChildKeepsItsIdentity(t *testing.T) {
	cmd := new(Manager).Command(t.Context(), "sh", "-c", `printf '%s %s' $$ "$1"; exit 7`, "sh", "a  $b")
	out, _ := cmd.Output()
	if want := strconv.Itoa(cmd.Process.Pid) + " a  $b"; string(out) != want || cmd.ProcessState.ExitCode() != 7 {
		t.Errorf("got %q and %v, want %q and status 7", out, cmd.ProcessState, want)
	}
}

func TestMissingProgramFailsAtStart(t *testing.T) {
	if err := new(Manager).Command(t.Context(), "no-such-program").Run(); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}
