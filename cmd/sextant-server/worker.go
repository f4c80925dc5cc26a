package main

import (
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/sextant-nav/sextant/internal/publish"
	"github.com/sextant-nav/sextant/internal/team/worker"
	"github.com/sextant-nav/sextant/internal/tool"
)

func workerCommand() *cobra.Command {
	var w worker.Worker
	var consent bool
	command := &cobra.Command{
		Use: "worker", Short: "Resolve and upload the pushes that no CI uploads; this runs their builds", Args: cobra.NoArgs,
		Example: "  " + publish.TokenVariable + "=... sextant-server worker --server https://sextant.example.com --run-builds",
		RunE: func(command *cobra.Command, _ []string) error {
			if !consent {
				return tool.Usagef("a worker runs the build of whatever is pushed to the organisation's repositories; " +
					"start it on a machine fit for CI, and pass --run-builds")
			}
			w.Token, w.Logger = os.Getenv(publish.TokenVariable), slog.Default()
			if err := os.Unsetenv(publish.TokenVariable); err != nil { // builds would inherit it
				return err
			}
			return w.Run(command.Context())
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&w.Server, "server", "", "the server's `URL`; the token is read from "+publish.TokenVariable)
	flags.BoolVar(&consent, "run-builds", false, "agree that the repositories' code runs on this machine")
	flags.StringVar(&w.Prepare, "prepare", "", "a shell `COMMAND` to run in each checkout first, such as npm ci")
	flags.DurationVar(&w.Idle, "idle", 15*time.Second, "the pause when there is no work; 0 exits then")
	flags.DurationVar(&w.Timeout, "timeout", time.Hour, "the longest time for one commit")
	_ = command.MarkFlagRequired("server") // it exists
	return command
}
