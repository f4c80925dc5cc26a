package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/sextant-nav/sextant/internal/agents"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/tool"
)

type initFlags struct {
	agents.Options
	names    []string
	launcher string
	dryRun   bool
}

var agentNames = strings.Join(agents.Names(agents.All), ", ")

func (a *app) initCommand() *cobra.Command {
	var f initFlags
	command := &cobra.Command{
		Use: "init", Short: "Wire Sextant into the coding agents in use", GroupID: groupServe,
		Long: `Wire Sextant into the coding agents in use: an MCP entry and a few rules for each,
and hooks where the agent has them. Other content of these files is kept, a
second run changes nothing, and --remove takes out what was added.`,
		Example: examples("init", "init --agent claude --agent codex --dry-run", "init --command 'mise exec -- sextant'", "init --remove"),
		Args:    cobra.NoArgs,
		RunE: a.inRoot(func(command *cobra.Command, root string) (err error) {
			if command.Flags().Changed("command") {
				if f.Command, err = agents.SplitCommand(f.launcher); err != nil {
					return tool.Usagef("--command: %v", err)
				}
			}
			return a.wire(command.Context(), root, f)
		}),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.names, "agent", nil, "wire this agent, not those detected; repeatable ("+agentNames+")")
	flags.StringVar(&f.launcher, "command", "", "how agents start Sextant, for a team that pins its launcher and version")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the diff, and change nothing")
	flags.BoolVar(&f.NoGlobal, "no-global", false, "write nothing outside the project")
	flags.BoolVar(&f.NoHooks, "no-hooks", false, "add no post-edit hook and no status line")
	flags.BoolVar(&f.GitHooks, "git-hooks", false, "also warn of a change's impact before each commit")
	flags.BoolVar(&f.Remove, "remove", false, "take out what init added")
	_ = command.RegisterFlagCompletionFunc("agent", a.complete(tool.Param{Choices: agents.Names(agents.All)})) // it exists
	return command
}

func (a *app) wire(ctx context.Context, root string, f initFlags) error {
	home, homeErr := config.UserHome()
	self, selfErr := os.Executable()
	state, stateErr := config.StateDir(root)
	if err := errors.Join(homeErr, selfErr, stateErr); err != nil {
		return err
	}
	o := f.Options
	o.Root, o.Home, o.Self = root, config.Canonical(home), self
	// It lies apart from the state folder, which clean deletes.
	o.Ledger = filepath.Join(state, "..", "..", "wired", filepath.Base(state)+".json")

	var err error
	switch {
	case len(f.names) > 0:
		o.Agents, err = namedAgents(f.names)
	case o.Remove:
		o.Agents, o.GitHooks = agents.All, true
	default:
		o.Agents, err = a.chooseAgents(ctx, agents.Detect(o.Root, o.Home), o.GitHooks)
	}
	if err != nil {
		return err
	}

	outcome := agents.Plan(ctx, o)
	if !f.dryRun {
		outcome.Apply()
	}
	if len(outcome.Problems) > 0 {
		a.exit = tool.ExitFailed
	}
	if err := a.report(outcome, describeWiring(outcome, f.dryRun)); err != nil || a.json {
		return err
	}
	for _, line := range slices.Concat(outcome.Notes, outcome.Problems) {
		a.stderr.note("sextant: %s", line)
	}
	return nil
}

func describeWiring(outcome *agents.Outcome, dryRun bool) string {
	if len(outcome.Changes) == 0 {
		return "nothing to change"
	}
	var lines []string
	for _, change := range outcome.Changes {
		if dryRun {
			lines = append(lines, strings.TrimSuffix(change.Diff, "\n"))
		} else {
			lines = append(lines, fmt.Sprintf("%sd %s", change.Action, change.Path))
		}
	}
	return strings.Join(lines, "\n")
}

func namedAgents(names []string) ([]*agents.Agent, error) {
	var named []*agents.Agent
	for _, name := range names {
		agent := agents.Find(name)
		if agent == nil {
			return nil, tool.Usagef("there is no agent %q; the agents are %s", name, agentNames)
		}
		if !slices.Contains(named, agent) {
			named = append(named, agent)
		}
	}
	return named, nil
}

// chooseAgents takes those detected, after asking if someone is there to answer.
func (a *app) chooseAgents(ctx context.Context, detected []*agents.Agent, mayBeNone bool) ([]*agents.Agent, error) {
	if term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd())) && !a.json {
		question := "No agent was detected. Name those to wire"
		if len(detected) > 0 {
			question = "Press Enter to wire " + strings.Join(agents.Names(detected), ", ") + "; or name others"
		}
		_, _ = fmt.Fprintf(a.stderr, "%s (%s), or type n: ", question, agentNames)
		answers := make(chan string, 1)
		go func() {
			line, err := bufio.NewReader(os.Stdin).ReadString('\n')
			if err != nil {
				line = "n"
			}
			answers <- line
		}()
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case answer := <-answers:
			return answeredAgents(answer, detected)
		}
	}
	if len(detected) == 0 && !mayBeNone {
		return nil, tool.Usagef("no coding agent was detected; name one with --agent: %s", agentNames)
	}
	return detected, nil
}

func answeredAgents(answer string, detected []*agents.Agent) ([]*agents.Agent, error) {
	switch answer = strings.ToLower(strings.TrimSpace(answer)); answer {
	case "", "y", "yes":
		return detected, nil
	case "n", "no":
		return nil, nil
	}
	return namedAgents(strings.Fields(strings.ReplaceAll(answer, ",", " ")))
}
