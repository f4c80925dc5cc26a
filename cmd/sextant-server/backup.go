package main

import (
	"github.com/spf13/cobra"

	"github.com/sextant-nav/sextant/internal/team"
)

func backupCommand() *cobra.Command {
	var dir, output string
	command := &cobra.Command{
		Use: "backup", Short: "Copy a one-machine server's folder; the server may be running", Args: cobra.NoArgs,
		Example: "  sextant-server backup --data /var/lib/sextant --output /backups/sextant-monday",
		RunE:    func(command *cobra.Command, _ []string) error { return team.Backup(command.Context(), dir, output) },
	}
	command.Flags().StringVar(&dir, "data", "", "the server's folder, `DIR`")
	command.Flags().StringVar(&output, "output", "", "the new folder, `DIR`")
	_, _ = command.MarkFlagRequired("data"), command.MarkFlagRequired("output") // they exist
	return command
}
