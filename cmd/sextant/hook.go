package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/sextant-nav/sextant/internal/agents"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/daemon"
	"github.com/sextant-nav/sextant/internal/tool"
)

// How long each hook lets the daemon resolve. It gives up on an answer hookGrace later.
const (
	editWait   = time.Second
	statusWait = 500 * time.Millisecond
	commitWait = 10 * time.Second
	hookGrace  = time.Second
)

// commitBudget is the size of the warning before a commit, in tokens.
const commitBudget = 400

// hookCommand holds what init has agents and git run. A hook never fails, since that would get in the
// way of an edit or a commit: it says nothing instead.
func (a *app) hookCommand() *cobra.Command {
	hooks := group("hook", "Run by coding agents and git; see init")
	hooks.Hidden = true
	add := func(name, summary string, run func(context.Context)) {
		hooks.AddCommand(&cobra.Command{
			Use: name, Short: summary,
			Run: func(command *cobra.Command, _ []string) { run(command.Context()) },
		})
	}
	add("edit", "Refresh, and tell the agent which callers it has yet to update", a.afterEdit)
	add("status", "Print the index's size and freshness on one line", a.statusLine)
	add("commit", "Warn of the impact of the staged changes", a.beforeCommit)
	return hooks
}

// askBriefly returns "" if there is no answer in time. The work that it set going goes on.
func askBriefly(ctx context.Context, root string, request tool.Request) string {
	ctx, cancel := context.WithTimeout(ctx, request.Wait+hookGrace)
	defer cancel()
	client := daemon.NewClient(root)
	defer client.Close()
	return client.Do(ctx, request, nil).Output
}

func (a *app) afterEdit(ctx context.Context) {
	event := agents.ReadEvent(os.Stdin)
	root, err := projectRoot(cmp.Or(a.dir, event.Dir))
	if err != nil || len(event.Files) == 0 {
		return
	}
	// The file may be in a worktree inside the project, which has its own index.
	if inner, err := config.FindRoot(filepath.Dir(event.Files[0])); err == nil && inner != root && config.IsUnder(inner, root) && isIndexed(inner) {
		root = inner
	}
	if !slices.ContainsFunc(event.Files, func(file string) bool { return config.IsUnder(file, root) }) {
		return
	}
	if message := askBriefly(ctx, root, tool.Request{Op: "edited", Args: tool.Args{"file": event.Files}, Wait: editWait}); message != "" {
		_ = json.NewEncoder(a.stdout).Encode(agents.Reply("Sextant: " + message))
	}
}

// statusLine only looks. It neither starts the first indexing, nor refreshes what the edit hook is
// about to compare.
func (a *app) statusLine(ctx context.Context) {
	root, err := projectRoot(cmp.Or(a.dir, agents.ReadEvent(os.Stdin).Dir))
	if err != nil {
		return
	}
	line := "not indexed yet"
	if isIndexed(root) {
		line = summarise(askBriefly(ctx, root, tool.Request{Op: "status", Args: tool.Args{"no-refresh": true}, JSON: true, Wait: statusWait}))
	}
	a.stdout.note("sextant: %s", line)
}

func summarise(statusJSON string) string {
	var status tool.Status
	if json.Unmarshal([]byte(statusJSON), &status) != nil {
		return "no answer; see `sextant status`"
	}
	state := "fresh"
	switch {
	case status.Changed > 0:
		state = fmt.Sprintf("%d changed", status.Changed)
	case status.Pending > 0:
		state = fmt.Sprintf("%d%% resolved", 100*(status.Sites-status.Pending)/max(status.Sites, 1))
	case !status.Complete:
		state = "fresh, with gaps"
	}
	return fmt.Sprintf("%d files, %d symbols, %s", status.Files, status.Symbols, state)
}

func (a *app) beforeCommit(ctx context.Context) {
	if root, err := a.root(); err == nil {
		args := tool.Args{"staged": true, "depth": 1, "no-tests": true, "budget": commitBudget}
		request := tool.Request{Op: "impact", Args: args, Wait: commitWait}
		_, _ = io.WriteString(a.stderr, askBriefly(ctx, root, request))
	}
}
