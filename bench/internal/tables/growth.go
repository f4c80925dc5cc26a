package tables

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"syscall"

	"github.com/sextant-nav/sextant/bench/internal/churn"
	"github.com/sextant-nav/sextant/bench/internal/contender"
	"github.com/sextant-nav/sextant/bench/internal/program"
	"github.com/sextant-nav/sextant/bench/internal/repo"
	"github.com/sextant-nav/sextant/bench/internal/shapes"
)

const (
	growth = 10
	// steepest is the most that a cost may grow by. A square would grow by 100.
	steepest = 20
	// longestCommand is in seconds of CPU.
	longestCommand = 60
)

// growthCommands are run in order. The first builds the index, unless servers are to.
var growthCommands = [][]string{
	{"status"},
	{"callers", shapes.Target, "--depth", "3"},
	{"refs", shapes.Target, "--all", "--json"},
	{"callees", shapes.Start, "--depth", "3"},
	{"show", shapes.Start, "--behaviour"},
	{"impact", shapes.Target},
	{"search", shapes.Target},
	{"grep", shapes.Target},
	{"map"},
	{"review"},
	{"services"},
}

// spending is the CPU seconds of each command, and the peak resident bytes of any process.
type spending struct {
	commands []string
	seconds  []float64
	total    float64
	memory   float64
}

func growthTable(ctx context.Context, b *Bench) (*Report, error) {
	chosen, err := regexp.Compile(b.Shapes)
	if err != nil {
		return nil, fmt.Errorf("--shapes: %w", err)
	}
	report := &Report{Header: []string{"what grows", "from", "CPU", "at ten times", "memory", "at ten times", "the steepest command", "in proportion"}}
	for _, s := range shapes.All() {
		if !chosen.MatchString(s.Name()) {
			continue
		}
		small, err := b.spend(ctx, s, s.Usual)
		large, largeErr := b.spend(ctx, s, growth*s.Usual)
		if ctx.Err() != nil {
			return report, ctx.Err()
		}
		if err = errors.Join(err, largeErr); err != nil {
			report.noteFailure(s.Name(), err)
			continue
		}
		worst := 0
		ratio := func(i int) float64 { return large.seconds[i] / small.seconds[i] }
		for i := range large.seconds {
			if ratio(i) > ratio(worst) {
				worst = i
			}
		}
		report.add(s.Name(), s.Usual, duration(small.total), duration(large.total), megabytes(small.memory), megabytes(large.memory),
			fmt.Sprintf("`%s`, %.1f× to %s", large.commands[worst], ratio(worst), duration(large.seconds[worst])),
			report.verdict(ratio(worst) <= steepest && large.memory <= steepest*small.memory))
		b.say("%s: %s take %.2f, then %.2f", s.Name(), large.commands, small.seconds, large.seconds)
	}
	return report, nil
}

func (b *Bench) spend(ctx context.Context, s shapes.Shape, n int) (spent spending, err error) {
	root, err := os.MkdirTemp(b.work, "shape-")
	if err != nil {
		return spent, err
	}
	defer func() { _ = os.RemoveAll(root) }() // Close tries again
	project, commands := &repo.Repo{Root: root}, growthCommands
	if s.Before != nil {
		commands = [][]string{{"status"}, {"impact"}}
		err = errors.Join(writeFiles(root, s.Before(n)), churn.Commit(ctx, project))
	} else if s.Resolved {
		commands = append([][]string{{"index"}}, commands[1:]...)
	}
	if err = errors.Join(err, writeFiles(root, s.At(n)), writeFiles(root, shapes.Files{"sextant.toml": ""})); err != nil {
		return spent, err
	}
	sextant, err := b.sextant(ctx, project)
	if err != nil {
		return spent, err
	}
	defer sextant.Close()
	if sextant.Env = []string{"SEXTANT_NO_DAEMON=1"}; !s.Resolved {
		if err := withoutServers(sextant); err != nil {
			return spent, err
		}
	}
	for _, args := range commands {
		cmd := sextant.Command(ctx, args...)
		cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", fmt.Sprintf(`ulimit -t %d; exec "$0" "$@"`, longestCommand)}, cmd.Args...)
		if _, err := program.Output(cmd); err != nil {
			return spent, fmt.Errorf("at %d: %w", n, err)
		}
		seconds := (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
		spent.commands, spent.seconds, spent.total = append(spent.commands, args[0]), append(spent.seconds, seconds), spent.total+seconds
		peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		if runtime.GOOS != "darwin" {
			peak *= 1024
		}
		spent.memory = max(spent.memory, peak)
	}
	return spent, nil
}

// withoutServers leaves a Sextant no program but git.
func withoutServers(s *contender.Sextant) error {
	git, err := exec.LookPath("git")
	bin := filepath.Join(s.Home, "bin")
	s.Env = append(s.Env, "SEXTANT_NO_INSTALL=1", "SEXTANT_ONLY_PATH=1", "PATH="+bin)
	return errors.Join(err, os.Remove(filepath.Join(s.Home, "tools")), os.Mkdir(bin, 0o755), os.Symlink(git, filepath.Join(bin, "git")))
}

func writeFiles(root string, files map[string]string) error {
	for name, text := range files {
		file := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	return nil
}
