// Package tables measures and prints the benchmark's tables. Each table is one
// file, and one entry of [All].
package tables

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/sextant-nav/sextant/bench/internal/contender"
	"github.com/sextant-nav/sextant/bench/internal/repo"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// Table is one kind of measurement.
type Table struct {
	Name, Title string
	// Default tables are printed unless others are asked for.
	Default bool
	Measure func(ctx context.Context, b *Bench) (*Report, error)
}

// All lists the tables in the order in which they are printed.
var All = []Table{
	{"truth", "What the compilers say", false, truthTable},
	{"accuracy", "Call edges against the compiler", true, accuracyTable},
	{"completeness", "Answers that say they are complete", true, completenessTable},
	{"references", "Callers against the language server's own references", false, referencesTable},
	{"rename", "Renaming the places that impact lists", false, renameTable},
	{"mutation", "The tests that impact names", false, mutationTable},
	{"speed", "Speed and size", true, speedTable},
	{"search", "The right declaration for a question", false, searchTable},
	{"tokens", "Tokens for a question", false, tokensTable},
	{"routes", "Routes against a list of them", false, routesTable},
	{"profile", "Python's calls against a profiler", false, profileTable},
	{"organisation", "Fifty repositories on a team server", false, organisationTable},
	{"endurance", "A long run of edits, branch switches and questions", false, enduranceTable},
	{"growth", "Cost at ten times the size", false, growthTable},
}

// Options are the choices of the command line.
type Options struct {
	// Sextant is the program to measure; empty to build it from source.
	Sextant string
	// Languages narrows a repository to these; empty for each that holds a tenth of its source files.
	Languages []string
	// Exclude holds paths that are removed from a copy of each repository.
	Exclude []string
	// Via holds the routes by which accuracy is measured.
	Via []string
	// Calls is a file of "export calls" to score, in place of running Sextant.
	Calls string
	// Alone leaves codegraph out.
	Alone bool
	// Misses lists every disagreement under its table.
	Misses bool
	// Sample is the number of functions to ask about; 0 for all.
	Sample int
	Seed   uint64
	// Runs is the number of times that each slow step is timed.
	Runs int
	// Rows names the rows of the speed table; empty for the default ones.
	Rows []string
	// Symbols, each FILE:NAME, are what the repositories that have them are asked about.
	Symbols []string
	// TreeFiles is the size of the generated tree.
	TreeFiles int
	// Large is the Go tree that scaling is measured on; empty for Go's own source.
	Large string
	// Compile is the shell line that checks a renamed repository; empty for the language's usual one.
	Compile string
	// Probes has the mutation table count the tests that run a function, and make none fail.
	Probes bool
	// Tests is the shell line that runs the Python tests to profile.
	Tests string
	// Questions is the folder with a file of questions for each repository.
	Questions string
	// Resolved has the questions asked of a whole index, not of syntax alone.
	Resolved bool
	// EmbedderURL and EmbedderModel name an embedder to measure search with too.
	EmbedderURL, EmbedderModel string
	// Duration is how long the endurance table runs, and Load the share of a core that it paces the daemon to.
	Duration time.Duration
	Load     float64
	// Shapes is a regular expression that picks the rows of the growth table.
	Shapes string
	// Progress receives a line for each step.
	Progress io.Writer
}

// Bench is one run over some repositories.
type Bench struct {
	Options
	Subjects []*Subject
	work     string
}

// Subject is a repository and the languages in which it is measured, the main one first.
type Subject struct {
	*repo.Repo
	Languages []*Language
	// byAuto holds the index that the tables which only read one share.
	byAuto *contender.Sextant
}

// Open prepares a run. The caller must Close it.
func Open(ctx context.Context, options Options, dirs []string) (*Bench, error) {
	work, err := os.MkdirTemp("", "sextant-bench-")
	if err != nil {
		return nil, err
	}
	b := &Bench{Options: options, work: work}
	for _, dir := range dirs {
		if err := b.add(ctx, dir); err != nil {
			b.Close()
			return nil, err
		}
	}
	return b, nil
}

func (b *Bench) add(ctx context.Context, dir string) error {
	r, err := repo.Open(ctx, dir)
	if err != nil {
		return err
	}
	has := func(name string) bool { _, err := os.Lstat(r.Path(name)); return err == nil }
	// In place, a folder that is no root would be answered for by the repository around it.
	if slices.ContainsFunc(b.Exclude, has) || !has(".git") && !has("sextant.toml") {
		if r, err = b.copy(ctx, r, b.Exclude...); err != nil {
			return err
		}
	}
	var languages []*Language
	if b.Tests == "" { // a profile takes the place of a compiler
		languages, err = languagesOf(r, b.Languages)
	}
	b.Subjects = append(b.Subjects, &Subject{Repo: r, Languages: languages})
	return err
}

// Close removes the run's copies.
func (b *Bench) Close() {
	for _, s := range b.Subjects {
		if s.byAuto != nil {
			s.byAuto.Close()
		}
	}
	_ = os.RemoveAll(b.work)
}

// copy returns a copy that may be written into.
func (b *Bench) copy(ctx context.Context, r *repo.Repo, leaveOut ...string) (*repo.Repo, error) {
	dir, err := os.MkdirTemp(b.work, r.Name+"-")
	if err != nil {
		return nil, err
	}
	return r.Copy(ctx, dir, leaveOut...)
}

// sextant returns a Sextant with no index. The caller must Close it.
func (b *Bench) sextant(ctx context.Context, r *repo.Repo) (*contender.Sextant, error) {
	if b.Sextant == "" {
		b.say("building sextant")
		var err error
		if b.Sextant, err = contender.BuildSextant(ctx, b.work); err != nil {
			return nil, err
		}
	}
	return contender.NewSextant(b.Sextant, r.Root)
}

// indexed returns a Sextant with a whole index, and what to call when done with it.
func (b *Bench) indexed(ctx context.Context, s *Subject, via string) (sextant *contender.Sextant, done func(), err error) {
	if sextant = s.byAuto; sextant == nil || via != "auto" {
		if sextant, err = b.sextant(ctx, s.Repo); err != nil {
			return nil, nil, err
		}
	}
	if done = sextant.Close; via == "auto" {
		s.byAuto, done = sextant, func() { _ = sextant.Stop(ctx) } // Close tries again
	}
	b.say("%s: indexing via %s", s.Name, via)
	if _, err := sextant.Run(ctx, "index", "--via", via); err != nil {
		done()
		return nil, nil, err
	}
	return sextant, done, nil
}

// codegraph returns a Codegraph with no index, in a copy of its own.
func (b *Bench) codegraph(ctx context.Context, r *repo.Repo) (*contender.Codegraph, error) {
	copied, err := b.copy(ctx, r, ".codegraph")
	if err != nil {
		return nil, err
	}
	return contender.NewCodegraph(ctx, copied.Root)
}

func (b *Bench) truth(ctx context.Context, s *Subject, l *Language) (*truth.Truth, error) {
	b.say("%s: the truth for %s", s.Name, l.Title)
	return l.Of(ctx, s.Repo)
}

func (b *Bench) say(format string, args ...any) {
	if b.Progress != nil {
		_, _ = fmt.Fprintf(b.Progress, format+"\n", args...)
	}
}

// Report is a measured table.
type Report struct {
	Header []string
	Rows   [][]string
	// Notes are list items under the table.
	Notes []string
	// Details are lines of plain text after the notes.
	Details []string
	// Missed counts the targets that were not met.
	Missed int
}

func (r *Report) add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = strings.ReplaceAll(fmt.Sprint(cell), "|", `\|`)
	}
	r.Rows = append(r.Rows, row)
}

// verdict returns the cell that says whether a target is met.
func (r *Report) verdict(met bool) string {
	if met {
		return "yes"
	}
	r.Missed++
	return "**no**"
}

// Markdown returns the table with its notes and details.
func (r *Report) Markdown() string {
	text := "| " + strings.Join(r.Header, " | ") + " |\n" + strings.Repeat("|---", len(r.Header)) + "|\n"
	for _, row := range r.Rows {
		text += "| " + strings.Join(row, " | ") + " |\n"
	}
	if len(r.Notes) > 0 {
		text += "\n- " + strings.Join(r.Notes, "\n- ") + "\n"
	}
	if len(r.Details) > 0 {
		text += "\n````\n" + strings.Join(r.Details, "\n") + "\n````\n"
	}
	return text
}
