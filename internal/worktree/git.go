package worktree

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/config"
)

// repositoryVariables point git at a repository. A git hook that starts Sextant passes them on.
var repositoryVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}

// GitCommand prepares a git command that reads the repository around dir, whatever the environment
// says. It takes no lock, and doesn't start the file monitor that a repository's settings may name.
func GitCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-c", "core.fsmonitor="}, args...)...)
	cmd.Dir = dir
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(repositoryVariables, name)
	})
	if home, err := config.UserHome(); err == nil {
		cmd.Env = append(cmd.Env, "HOME="+home)
	}
	return cmd
}

// GitComparison is [GitCommand] for a command that compares the working tree, such as diff or status.
// Git then runs neither hooks nor the filters that the repository's own settings define.
func GitComparison(ctx context.Context, dir string, args ...string) *exec.Cmd {
	const blank = "SEXTANT_BLANK"
	options := []string{"-c", "core.hooksPath=" + os.DevNull}
	out, _ := GitCommand(ctx, dir, "config", "-z", "--show-scope", "--name-only", "--get-regexp", `^filter\.`).Output() // it fails if there is none
	for fields := strings.Split(string(out), "\x00"); len(fields) > 1; fields = fields[2:] {
		if scope, key := fields[0], fields[1]; scope == "local" || scope == "worktree" {
			// Unlike -c, this option takes a key with any characters.
			options = append(options, "--config-env="+key+"="+blank, "--config-env="+key[:strings.LastIndexByte(key, '.')]+".required="+blank)
		}
	}
	cmd := GitCommand(ctx, dir, append(options, args...)...)
	cmd.Env = append(cmd.Env, blank+"=")
	return cmd
}
