// Bench measures Sextant against the compilers and against codegraph, and
// prints the tables of docs/benchmarks.md. It imports nothing of Sextant's: it
// runs the program as a user or an agent would.
//
//	go run ./bench [flags] DIR...
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/sextant-nav/sextant/bench/internal/tables"
)

var errMissed = errors.New("a target was missed")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := command().ExecuteContext(ctx)
	stop()
	switch {
	case errors.Is(err, errMissed):
		os.Exit(1)
	case err != nil:
		os.Exit(2)
	}
}

func command() *cobra.Command {
	var all, chosen []string
	for _, table := range tables.All {
		if all = append(all, table.Name); table.Default {
			chosen = append(chosen, table.Name)
		}
	}
	var o tables.Options
	var check bool
	cmd := &cobra.Command{
		Use:          "bench [flags] DIR...",
		Short:        "Measure Sextant on repositories, against their compilers and against codegraph",
		Args:         cobra.ArbitraryArgs,
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, dirs []string) error {
			for _, name := range chosen {
				if !slices.Contains(all, name) {
					return fmt.Errorf("there is no table %q: choose among %s", name, strings.Join(all, ", "))
				}
			}
			if len(dirs) == 0 && !slices.Equal(chosen, []string{"growth"}) {
				return errors.New("give the folder of a repository; only the growth table needs none")
			}
			if profiles := slices.Contains(chosen, "profile"); profiles != (o.Tests != "") || profiles && len(chosen) > 1 {
				return errors.New("give --tests and --tables=profile together, and no other table")
			}
			if err := validate(&o, dirs); err != nil {
				return err
			}
			o.Progress = cmd.ErrOrStderr()
			missed, err := run(cmd, o, chosen, dirs)
			if err == nil && check && missed > 0 {
				return errMissed
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&chosen, "tables", chosen, "tables to print, among "+strings.Join(all, ", "))
	flags.BoolVar(&check, "check", false, "exit 1 if a target is missed")
	flags.StringVar(&o.Sextant, "sextant", "", "the program to measure (default: built from this source)")
	flags.BoolVar(&o.Alone, "alone", false, "leave codegraph out")
	flags.StringSliceVar(&o.Languages, "languages", nil, "go, ts or rust (default: each with a tenth of the source files)")
	flags.StringSliceVar(&o.Exclude, "exclude", nil, "paths to remove from a copy of each repository")
	flags.BoolVar(&o.Misses, "misses", false, "list every disagreement with its source line")
	flags.StringSliceVar(&o.Via, "via", []string{"lsp", "auto"}, "accuracy: the routes to index by")
	flags.StringVar(&o.Calls, "calls", "", "accuracy: score this output of 'export calls' and run no index")
	flags.IntVar(&o.Sample, "sample", 0, "completeness, profile: ask about this many functions (default: all); mutation: probe so many (30)")
	flags.Uint64Var(&o.Seed, "seed", 1, "completeness, rename, mutation, profile, endurance: the seed of what is picked")
	flags.StringVar(&o.Compile, "compile", "", "rename: the shell line that type-checks the repository")
	flags.BoolVar(&o.Probes, "probes", false, "mutation: count the tests that run a function, which is quicker than making it fail")
	flags.StringVar(&o.Tests, "tests", "", "profile: the shell line that runs the Python tests")
	flags.StringSliceVar(&o.Symbols, "symbol", nil, "speed, references: FILE:NAME to ask about (default: the tenth most called function)")
	flags.IntVar(&o.Runs, "runs", 3, "speed: the runs that a median is taken of")
	flags.StringSliceVar(&o.Rows, "rows", nil, "speed: "+tables.SpeedRowsHelp())
	flags.IntVar(&o.TreeFiles, "tree-files", 20000, "speed: the files of the generated tree")
	flags.StringVar(&o.Large, "large", "", "speed: the Go tree of the row 'large' (default: a copy of GOROOT/src)")
	flags.StringVar(&o.Questions, "questions", "bench/questions", "search, tokens: the folder with NAME.tsv for each repository; routes: with NAME-routes.tsv")
	flags.BoolVar(&o.Resolved, "resolved", false, "search, tokens: index first (default: ask of syntax alone)")
	flags.StringVar(&o.EmbedderURL, "embedder-url", "", "search: also measure with this OpenAI-compatible endpoint")
	flags.StringVar(&o.EmbedderModel, "embedder-model", "", "search: the endpoint's model")
	flags.DurationVar(&o.Duration, "duration", 30*time.Minute, "endurance: how long to run")
	flags.Float64Var(&o.Load, "load", 0.3, "endurance: the share of one core that the daemon and its servers are paced to")
	flags.StringVar(&o.Shapes, "shapes", "", "growth: a regular expression for the rows, such as ^line/ or /go$")
	return cmd
}

func validate(o *tables.Options, dirs []string) error {
	if o.Calls != "" && len(dirs) > 1 {
		return errors.New("--calls holds the edges of one repository: give one folder")
	}
	if o.Runs < 1 || o.TreeFiles < 1 || o.Sample < 0 || o.Duration <= 0 || o.Load <= 0 {
		return errors.New("--runs, --tree-files, --sample, --duration and --load must be positive")
	}
	if err := tables.CheckSpeedRows(o.Rows); err != nil {
		return err
	}
	if o.Sextant == "" {
		return nil
	}
	binary, err := exec.LookPath(o.Sextant)
	if err != nil {
		return fmt.Errorf("--sextant: %w", err)
	}
	o.Sextant, err = filepath.Abs(binary)
	return err
}

// run prints each table as soon as it is measured, and counts the missed targets.
func run(cmd *cobra.Command, o tables.Options, chosen, dirs []string) (missed int, err error) {
	b, err := tables.Open(cmd.Context(), o, dirs)
	if err != nil {
		return 0, err
	}
	defer b.Close()
	for _, table := range tables.All {
		if !slices.Contains(chosen, table.Name) {
			continue
		}
		report, err := table.Measure(cmd.Context(), b)
		if report != nil { // an interrupted table may have some rows
			missed += report.Missed
			_, failed := fmt.Fprintf(cmd.OutOrStdout(), "## %s\n\n%s\n", table.Title, report.Markdown())
			err = errors.Join(err, failed)
		}
		if err != nil {
			return 0, fmt.Errorf("the %s table: %w", table.Name, err)
		}
	}
	return missed, nil
}
