// Sextant-server takes CI's indexes, and answers for all of an organisation's repositories.
//
// This package holds only flags and exit statuses. See docs/server.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sextant-nav/sextant/internal/team/assemble"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/version"
)

func main() {
	assemble.ServeIfChild()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second signal ends it at once
	os.Exit(run(ctx, os.Args[1:]))
}

func run(ctx context.Context, args []string) int {
	understood := false
	var level slog.Level
	root := &cobra.Command{
		Use: "sextant-server",
		Long: "sextant-server takes the indexes that CI makes, and answers for all of an organisation's repositories.\n" +
			"Every flag can also be set in the environment: --max-upload as SEXTANT_SERVER_MAX_UPLOAD.",
		Version: version.String(), SilenceErrors: true, SilenceUsage: true,
		CompletionOptions: cobra.CompletionOptions{HiddenDefaultCmd: true},
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			if err := errors.Join(readEnvironment(command.Flags()), command.ValidateRequiredFlags(), command.ValidateFlagGroups()); err != nil {
				return err
			}
			understood = true
			slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level})))
			return nil
		},
	}
	root.PersistentFlags().TextVar(&level, "log-level", level, "`LEVEL` of the log: debug, info, warn or error")
	root.AddCommand(serveCommand(), tokenCommand(), backupCommand(), workerCommand())
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return tool.ExitAnswered
	}
	fmt.Fprintln(os.Stderr, "sextant-server:", err)
	if !understood {
		return tool.ExitBadRequest
	}
	return tool.Failure(err).Exit
}

// readEnvironment sets the flags that were not given. That keeps a database's password off the command line.
func readEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "SEXTANT_SERVER_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !flag.Changed && flags.Set(flag.Name, value) != nil {
			err = fmt.Errorf("%s is not a value for --%s", name, flag.Name)
		}
	})
	return err
}
