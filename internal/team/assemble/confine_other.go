//go:build !linux

package assemble

import (
	"os"
	"os/exec"
)

func ownProgram() (string, error) { return os.Executable() }

// CanConfine reports whether this system can keep the child to its folder.
func CanConfine() bool { return false }

func runConfined(cmd *exec.Cmd, _ string) error { return cmd.Run() }
