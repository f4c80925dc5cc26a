// Sextant answers questions about code with a compiler's precision, on the command line and over MCP.
//
// Most commands are made from the operations in internal/tool and answered by the worktree's daemon.
// This package holds only flags, output and exit statuses. See docs/cli.md.
package main

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/version"
)

// exitInterrupted is the status by which shells know that a command was ended with Ctrl-C.
const exitInterrupted = 130

// Groups of commands in the help.
const (
	groupAsk   = "ask"
	groupIndex = "index"
	groupServe = "serve"
)

// An app is one run of the program.
type app struct {
	dir  string // -C
	json bool
	exit int // the status, when a command returns no error

	stdout, stderr terminal
	// started is set once the command line has been understood. An error before that is one of usage.
	started bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	a := &app{stdout: newTerminal(os.Stdout), stderr: newTerminal(os.Stderr)}
	os.Exit(a.run(ctx, os.Args[1:]))
}

func (a *app) run(ctx context.Context, args []string) int {
	program := a.program()
	program.SetArgs(args)
	command, err := program.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return a.exit
	case ctx.Err() != nil:
		return exitInterrupted
	case !a.started:
		a.json = a.json || asksForJSON(args) // parsing may have stopped before the flag
		err = tool.Usagef("%v; see `%s --help`", err, command.CommandPath())
	}
	failure := tool.Failure(err)
	a.printError(failure.Error)
	return failure.Exit
}

func asksForJSON(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
}

func (a *app) program() *cobra.Command {
	cobra.EnableCommandSorting = false
	program := group("sextant", "Exact code navigation for people and coding agents")
	program.Long = `Sextant answers questions about code with a compiler's precision.

Any question works at once: it installs, indexes and refreshes what it needs.
Name a symbol as you would write it (Save, BaseApp.Save, Searcher::new), or by
its place (core/db.go:Save, core/db.go:178).`
	program.Example = examples("callers Store.Get", "-C ~/shop show store/store.go:41 --json", "mcp")
	program.Version = version.String()
	program.SetVersionTemplate("sextant {{.Version}}\n")
	program.SilenceErrors, program.SilenceUsage = true, true
	program.PersistentPreRun = func(*cobra.Command, []string) { a.started = true }

	flags := program.PersistentFlags()
	flags.StringVarP(&a.dir, "directory", "C", "", "run as if started in `DIR`")
	flags.BoolVar(&a.json, "json", false, "print the answer, or the error, as JSON")
	_ = program.MarkPersistentFlagDirname("directory") // fails only for a flag that doesn't exist

	program.AddGroup(
		&cobra.Group{ID: groupAsk, Title: "Questions:"},
		&cobra.Group{ID: groupIndex, Title: "The index:"},
		&cobra.Group{ID: groupServe, Title: "Agents and viewers:"},
	)
	for _, op := range tool.Ops() {
		a.addOperation(program, op)
	}
	program.AddCommand(a.stopCommand(), a.cleanCommand(), a.daemonCommand(), a.hookCommand(), a.initCommand(), a.mcpCommand(), a.vizCommand())
	return program
}

// root returns the root of the project that the command line means.
func (a *app) root() (string, error) {
	return projectRoot(a.dir)
}

func projectRoot(dir string) (string, error) {
	root, err := config.FindRoot(dir)
	if err == nil {
		err = config.CheckRoot(root)
	}
	if err != nil {
		return "", tool.Usagef("%v", err)
	}
	return root, nil
}
