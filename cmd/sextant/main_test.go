package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
)

// TestMain puts this program on PATH as sextant.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"sextant": main})
}

// A shop is a copy of the test project, with a Sextant home of its own.
type shop struct {
	t             *testing.T
	program, root string
	env           []string
}

func newShop(t *testing.T, program, home string) shop {
	t.Helper()
	archive, err := os.ReadFile("testdata/shop.txtar")
	if err == nil {
		program, err = exec.LookPath(program)
	}
	if err != nil {
		t.Fatal(err)
	}
	s := shop{t, program, testkit.Project(t, string(archive)), append(os.Environ(), config.HomeVariable+"="+home)}
	t.Cleanup(func() { s.run("stop") })
	return s
}

func (s shop) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(context.WithoutCancel(s.t.Context()), s.program, args...)
	command.Dir, command.Env = s.root, s.env
	return command
}

func (s shop) run(args ...string) string {
	s.t.Helper()
	return output(s.t, s.command(args...))
}

func output(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	var log strings.Builder
	command.Stderr = &log
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, out, &log)
	}
	return string(out)
}

// TestScripts runs each file of testdata/script in a copy of the test project.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			s := newShop(t, "sextant", testkit.Home(t))
			for _, variable := range s.env { // toolchains need their caches
				if name, value, _ := strings.Cut(variable, "="); name != "PWD" && name != "WORK" {
					env.Setenv(name, value)
				}
			}
			env.Defer(func() { s.run("-C", env.WorkDir, "stop") })
			return os.CopyFS(env.WorkDir, os.DirFS(s.root))
		},
	})
}

// exits is the script command "exits STATUS PROGRAM ARGS...".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func TestEveryCommandIsExplained(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join("..", "..", "docs", "cli.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, op := range tool.Ops() {
		if op.Hidden {
			continue
		}
		if len(op.Examples) == 0 || op.Summary == "" {
			t.Errorf("%s needs a summary and an example", op.Name)
		}
		if !strings.Contains(string(manual), "`"+op.Name) {
			t.Errorf("docs/cli.md doesn't list %s", op.Name)
		}
	}
}
