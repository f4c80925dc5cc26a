// Scip-index indexes the commit of a checkout in CI, so that everyone else can start from it.
//
// This package holds only flags and exit statuses. See docs/ci.md.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/ingest"
	"github.com/sextant-nav/sextant/internal/publish"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/version"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, os.Args[1:])
	stop()
	os.Exit(status)
}

type options struct {
	publish.Step
	dir, server  string
	allowFailure bool
}

func run(ctx context.Context, args []string) int {
	o := &options{}
	o.Print = func(line string) { fmt.Println(line) }
	o.Notify = func(line string) { fmt.Fprintln(os.Stderr, "scip-index:", line) }
	status := tool.ExitBadRequest // until the command line is understood
	command := o.command()
	command.SetArgs(args)
	command.RunE = func(*cobra.Command, []string) error {
		if err := o.complete(); err != nil {
			return err
		}
		whole, err := o.Run(ctx)
		switch _, refused := errors.AsType[*ingest.RefusedError](err); {
		case refused:
		case err != nil:
			status = tool.Failure(err).Exit
		case !whole && !o.allowFailure:
			status, err = tool.ExitCheckFails, errors.New("a project failed; mend it, or pass --allow-failure")
		}
		return err
	}
	if err := command.ExecuteContext(ctx); err != nil {
		o.Notify(err.Error())
		return status
	}
	return tool.ExitAnswered
}

func (o *options) command() *cobra.Command {
	command := &cobra.Command{
		Use:  "scip-index",
		Long: "scip-index indexes every project in a checkout, and writes or uploads the result as a bundle.\nThe token for --server is read from " + publish.TokenVariable + ".",
		Example: `  scip-index --output main.bundle
  scip-index --server https://sextant.example.com --wait
  scip-index --project api --output api.bundle
  scip-index --bundle api.bundle --bundle web.bundle --output main.bundle`,
		Args: cobra.NoArgs, Version: version.String(), SilenceErrors: true, SilenceUsage: true,
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&o.dir, "directory", "C", "", "index the checkout around `DIR`")
	flags.StringVar(&o.Output, "output", "", "write the bundle to `FILE` (default: under SEXTANT_HOME)")
	flags.StringVar(&o.SCIPOutput, "scip-output", "", "also write one merged SCIP index to `FILE`")
	flags.StringArrayVar(&o.SCIP, "scip", nil, "use this SCIP `FILE` in place of running the indexers; repeatable")
	flags.StringArrayVar(&o.Projects, "project", nil, "make a part with the projects under `PATH`, from the root; repeatable")
	flags.StringVar(&o.Reuse, "reuse", "", "index only what changed since `BUNDLE`, if it exists")
	flags.StringArrayVar(&o.Bundles, "bundle", nil, "index nothing: merge or send this `FILE`; repeatable")
	flags.BoolVar(&o.allowFailure, "allow-failure", false, "exit 0 even if a project failed")
	flags.StringVar(&o.server, "server", "", "upload to the Sextant or Sourcegraph server at `URL`")
	flags.StringVar(&o.Protocol, "protocol", "", "sextant or sourcegraph (default: ask the server)")
	flags.StringVar(&o.Repository, "repo", "", "the repository's `NAME` (default: from CI or git)")
	flags.StringVar(&o.Branch, "branch", "", "the branch (default: from CI or git)")
	flags.StringVar(&o.Commit, "commit", "", "the commit (default: from git or CI)")
	flags.BoolVar(&o.Wait, "wait", false, "return once the upload is being served")
	return command
}

// complete checks the flags, and derives the rest of the step from them.
func (o *options) complete() (err error) {
	switch {
	case o.Protocol != "" && o.Protocol != "sextant" && o.Protocol != "sourcegraph":
		return fmt.Errorf("--protocol must be sextant or sourcegraph, not %q", o.Protocol)
	case o.Wait && o.server == "":
		return errors.New("--wait needs --server")
	case len(o.Bundles) > 0 && (len(o.Projects) > 0 || o.Reuse != "" || o.SCIPOutput != ""):
		return errors.New("--bundle indexes nothing, so it does not go with --project, --reuse or --scip-output")
	}
	if o.Root, err = config.FindRoot(o.dir); err != nil {
		return err
	}
	if len(o.Bundles) == 0 {
		if err := config.CheckRoot(o.Root); err != nil {
			return err
		}
	}
	for i, folder := range o.Projects {
		if rel, err := filepath.Rel(o.Root, config.Canonical(folder)); filepath.IsAbs(folder) && err == nil {
			o.Projects[i] = rel
		}
	}
	if o.server != "" {
		if o.Client, err = publish.NewClient(o.server, cmp.Or(os.Getenv(publish.TokenVariable), os.Getenv("SRC_ACCESS_TOKEN"))); err != nil {
			return err
		}
		o.Client.Notify = o.Notify
	}
	return nil
}
