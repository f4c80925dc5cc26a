// Package program runs the programs that the benchmark needs, installs those
// that come from npm, and watches their memory.
package program

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Command returns a command that runs in dir, with env added to the environment.
func Command(ctx context.Context, dir string, env []string, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	return cmd
}

// Output runs the command and returns what it printed, also when it fails. The
// error ends with the last of its stderr.
func Output(cmd *exec.Cmd) ([]byte, error) {
	return Watched(cmd, func(int) {})
}

// Watched is [Output], telling started of the process's id.
func Watched(cmd *exec.Cmd, started func(pid int)) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Start()
	if err == nil {
		started(cmd.Process.Pid)
		err = cmd.Wait()
	}
	if err == nil {
		return stdout.Bytes(), nil
	}
	said := stderr.Bytes()
	if len(said) == 0 {
		said = stdout.Bytes()
	}
	said = bytes.TrimSpace(said[max(0, len(said)-600):])
	return stdout.Bytes(), fmt.Errorf("%s %s: %w: %s", filepath.Base(cmd.Path), strings.Join(cmd.Args[1:], " "), err, said)
}

// CacheDir returns the folder of the benchmark's truths and programs:
// $SEXTANT_BENCH_CACHE, or "sextant-bench" in the user's cache folder.
func CacheDir() (string, error) {
	if dir := os.Getenv("SEXTANT_BENCH_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w: set SEXTANT_BENCH_CACHE", err)
	}
	return filepath.Join(dir, "sextant-bench"), nil
}
