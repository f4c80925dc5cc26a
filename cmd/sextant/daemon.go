package main

import (
	"github.com/spf13/cobra"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/daemon"
	"github.com/sextant-nav/sextant/internal/pathname"
)

func (a *app) stopCommand() *cobra.Command {
	return &cobra.Command{
		Use: "stop", Short: "End this worktree's daemon and its language servers", GroupID: groupIndex,
		Example: examples("stop"),
		Args:    cobra.NoArgs,
		RunE: a.inRoot(func(command *cobra.Command, root string) error {
			stopped, err := daemon.Stop(command.Context(), root)
			if err != nil {
				return err
			}
			text := "no daemon was running"
			if stopped {
				text = "stopped the daemon"
			}
			return a.report(map[string]bool{"stopped": stopped}, text)
		}),
	}
}

func (a *app) cleanCommand() *cobra.Command {
	return &cobra.Command{
		Use: "clean", Short: "End the daemon and drop this worktree's index", GroupID: groupIndex,
		Example: examples("clean"),
		Args:    cobra.NoArgs,
		RunE: a.inRoot(func(command *cobra.Command, root string) error {
			if err := daemon.Clean(command.Context(), root); err != nil {
				return err
			}
			return a.report(map[string]bool{"cleaned": true}, "dropped the index; the next question builds it again")
		}),
	}
}

// daemonCommand is what a client runs to start a daemon.
func (a *app) daemonCommand() *cobra.Command {
	return &cobra.Command{
		Use: "daemon", Short: "Run this worktree's daemon in the foreground", Hidden: true,
		Args: cobra.NoArgs,
		RunE: a.inRoot(func(command *cobra.Command, root string) error {
			return daemon.Serve(command.Context(), root)
		}),
	}
}

// inRoot makes a command's RunE from a function that needs the project's root.
func (a *app) inRoot(run func(command *cobra.Command, root string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, _ []string) error {
		root, err := a.root()
		if err != nil {
			return err
		}
		return run(command, root)
	}
}

// isIndexed reports whether a daemon has ever been started for root.
func isIndexed(root string) bool {
	state, err := config.StateDir(root)
	return err == nil && pathname.Exists(state)
}
