package toolchain

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// MkdirTemp makes a folder in [Manager.Temp] for one run of a program.
func (m *Manager) MkdirTemp(prefix string) (string, error) { return os.MkdirTemp(m.Temp, prefix) }

// removerScript waits for its input to end. Then, unless it was told that the folder is gone, it
// gives the reaper a moment to end whoever writes there.
const removerScript = `trap '' HUP INT TERM; read -r _ && exit; sleep 1; rm -rf -- "$0"`

// GuardedTempDir makes a folder in the system's temporary one that does not outlast this process,
// even if that is killed. It works as the reaper does.
func GuardedTempDir(prefix string) (dir string, remove func() error, err error) {
	if dir, err = os.MkdirTemp("", prefix); err != nil {
		return "", nil, err
	}
	cmd := exec.Command(shell, "-c", removerScript, dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", nil, errors.Join(fmt.Errorf("watching over %s: %w", dir, err), os.Remove(dir))
	}
	return dir, func() error {
		err := os.RemoveAll(dir)
		_, _ = fmt.Fprintln(lifeline) // fails only if the shell was killed
		_ = cmd.Wait()
		return err
	}, nil
}
