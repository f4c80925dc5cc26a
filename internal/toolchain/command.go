package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/sextant-nav/sextant/internal/phrase"
)

// Command prepares a child with the manager's environment. The child leads its
// own process group, which is killed when ctx is cancelled, and when this
// process ends in any way.
//
// Callers may set Dir and the standard streams and append to Env and Args, but
// must leave Path, ExtraFiles and SysProcAttr alone. As with [exec.Command], a
// program that can't be found is reported by Start.
func (m *Manager) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	path, err := m.LookPath(program)
	cmd := exec.CommandContext(ctx, shell, append([]string{"-c", enlistScript, path}, args...)...)
	cmd.Env = m.environ()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error {
		err := syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		if errors.Is(err, syscall.ESRCH) {
			return os.ErrProcessDone
		}
		return err
	}
	// A grandchild that keeps the output open must not keep Wait from returning.
	cmd.WaitDelay = 5 * time.Second
	if err == nil {
		var lifeline *os.File
		lifeline, err = processReaper.lifeline()
		cmd.ExtraFiles = []*os.File{lifeline}
	}
	if err != nil {
		cmd.Err = err
	}
	return cmd
}

// run runs a program to its end in dir and returns what it printed. An error
// holds the last of that.
func (m *Manager) run(ctx context.Context, dir string, env []string, program string, args ...string) (string, error) {
	cmd := m.Command(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Env, env...)
	out, err := cmd.CombinedOutput()
	text := strings.TrimSpace(string(out))
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return text, nil
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	if text != "" {
		// Rust programs follow their message with a backtrace, if the environment asks.
		message, _, _ := strings.Cut(text, "Stack backtrace:")
		err = fmt.Errorf("%w: %s", err, phrase.LastWords(message))
	}
	return "", fmt.Errorf("%s: %w", filepath.Base(program), err)
}
