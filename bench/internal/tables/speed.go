package tables

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sextant-nav/sextant/bench/internal/contender"
	"github.com/sextant-nav/sextant/bench/internal/repo"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// speedRow is one or more lines of the speed table. It is measured in each
// repository, or once.
type speedRow struct {
	name  string
	optIn bool
	each  func(*race, context.Context) error
	once  func(*Bench, context.Context, *Report) error
}

var speedRows = []speedRow{
	{name: "first", each: (*race).firstAnswer},
	{name: "empty-cache", each: (*race).emptyCache, optIn: true},
	{name: "index", each: (*race).wholeIndex},
	{name: "bare", each: (*race).bareResolver},
	{name: "size", each: (*race).size},
	{name: "mcp", each: func(r *race, ctx context.Context) error { return r.warmMCP(ctx, 5) }},
	{name: "search", each: (*race).warmSearch},
	{name: "cli", each: (*race).warmCLI},
	{name: "edit", each: (*race).edit},
	{name: "tree", once: (*Bench).generatedTree},
	{name: "large", once: (*Bench).largeTree, optIn: true},
}

// SpeedRowsHelp names the rows of the speed table.
func SpeedRowsHelp() string {
	names := map[bool][]string{}
	for _, row := range speedRows {
		names[row.optIn] = append(names[row.optIn], row.name)
	}
	return fmt.Sprintf("rows among %s (the default), %s, or all", strings.Join(names[false], ", "), strings.Join(names[true], ", "))
}

// CheckSpeedRows refuses a name that is no row's.
func CheckSpeedRows(names []string) error {
	for _, name := range names {
		if name != "all" && !slices.ContainsFunc(speedRows, func(row speedRow) bool { return row.name == name }) {
			return fmt.Errorf("there is no row %q: choose %s", name, SpeedRowsHelp())
		}
	}
	return nil
}

// speedTable goes on after a row that fails, since the others took minutes.
func speedTable(ctx context.Context, b *Bench) (*Report, error) {
	report := &Report{Header: []string{"repository", "measure", "Sextant", "baseline", "of", "ratio", "target", "met"}}
	rows := slices.DeleteFunc(slices.Clone(speedRows), func(row speedRow) bool {
		wanted := slices.Contains(b.Rows, row.name) || slices.Contains(b.Rows, "all") || len(b.Rows) == 0 && !row.optIn
		return !wanted
	})
	each := slices.DeleteFunc(slices.Clone(rows), func(row speedRow) bool { return row.each == nil })
	for _, s := range b.Subjects {
		if len(each) > 0 {
			report.noteFailure(s.Name, b.raceSubject(ctx, report, s, each))
		}
	}
	for _, row := range rows {
		if row.once != nil && ctx.Err() == nil {
			b.say("%s", row.name)
			report.noteFailure(row.name, row.once(b, ctx, report))
		}
	}
	return report, ctx.Err()
}

func (r *Report) noteFailure(what string, err error) {
	if err != nil {
		r.Missed++
		r.Notes = append(r.Notes, fmt.Sprintf("**Not measured**, %s: %s", what, strings.Join(strings.Fields(err.Error()), " ")))
	}
}

func (b *Bench) raceSubject(ctx context.Context, report *Report, s *Subject, rows []speedRow) error {
	t, err := b.truth(ctx, s, s.Languages[0])
	if err != nil {
		return err
	}
	r, err := b.newRace(ctx, report, s.Repo, s.Languages[0], t)
	if err != nil {
		return err
	}
	defer r.sextant.Close()
	b.say("%s: warming the toolchain's caches", s.Name)
	if err := r.compileDependencies(ctx); err != nil {
		return err
	}
	answer, err := r.sextant.Ask(ctx, "callers", contender.Symbol(r.function))
	if err != nil {
		return err
	}
	report.Notes = append(report.Notes, fmt.Sprintf("In %s the query is for `%s:%s`: %d sites, complete: %t.",
		s.Name, r.function.Path, r.function.Name, answer.Total, answer.Complete))
	if err := sequence(r.clean(ctx), r.run(ctx, "index"))(); err != nil {
		return err
	}
	for _, row := range rows {
		if ctx.Err() == nil {
			b.say("%s: %s", s.Name, row.name)
			report.noteFailure(s.Name+", "+row.name, row.each(r, ctx))
		}
	}
	return nil
}

// race is Sextant and codegraph, each in its own copy of a repository.
type race struct {
	*Bench
	report   *Report
	repo     *repo.Repo
	language *Language
	facts    *truth.Truth
	// function is what both are asked about.
	function truth.Function
	sextant  *contender.Sextant
	// codegraph is nil when Sextant runs alone.
	codegraph *contender.Codegraph
	// indexTime and peerIndexTime are 0 until a row has measured them.
	indexTime, peerIndexTime float64
}

// newRace returns a race whose Sextant the caller must Close.
func (b *Bench) newRace(ctx context.Context, report *Report, source *repo.Repo, l *Language, t *truth.Truth) (*race, error) {
	ranked, err := b.askedAbout(t)
	if err != nil {
		return nil, err
	}
	r := &race{Bench: b, report: report, language: l, facts: t, function: ranked[0]}
	if r.repo, err = b.copy(ctx, source); err != nil {
		return nil, err
	}
	if !b.Alone {
		if r.codegraph, err = b.codegraph(ctx, source); err != nil {
			return nil, err
		}
	}
	if r.sextant, err = b.sextant(ctx, r.repo); err != nil {
		return nil, err
	}
	r.sextant.Env = []string{"SEXTANT_NO_DAEMON="}
	return r, nil
}

// A step is something to time, or to do before it.
type step func() error

func sequence(steps ...step) step {
	return func() error {
		for _, step := range steps {
			if err := step(); err != nil {
				return err
			}
		}
		return nil
	}
}

// median returns the seconds that timed takes, each time after prepare.
func median(runs int, prepare, timed step) (float64, error) {
	seconds := make([]float64, runs)
	for i := range seconds {
		if err := prepare(); err != nil {
			return 0, err
		}
		start := time.Now()
		if err := timed(); err != nil {
			return 0, err
		}
		seconds[i] = time.Since(start).Seconds()
	}
	slices.Sort(seconds)
	return (seconds[(runs-1)/2] + seconds[runs/2]) / 2, nil
}

// peerMedian is median, or 0 without codegraph. Sextant's daemon is ended
// first, so that nothing runs beside it.
func (r *race) peerMedian(ctx context.Context, runs int, prepare, timed step) (float64, error) {
	if r.codegraph == nil {
		return 0, nil
	}
	if err := r.sextant.Stop(ctx); err != nil {
		return 0, err
	}
	return median(runs, prepare, timed)
}

func (r *race) run(ctx context.Context, args ...string) step {
	return func() error {
		_, err := r.sextant.Run(ctx, args...)
		return err
	}
}

func (r *race) runPeer(ctx context.Context, args ...string) step {
	return func() error {
		_, err := r.codegraph.Run(ctx, args...)
		return err
	}
}

func (r *race) clean(ctx context.Context) step { return func() error { return r.sextant.Clean(ctx) } }

// comparison is one line of the table.
type comparison struct {
	measure        string
	ours, baseline float64
	// of names the baseline.
	of   string
	unit func(float64) string
	// The target is factor times the baseline, plus slack; there is none if factor is 0.
	factor, slack float64
}

func (r *Report) compare(repository string, c comparison) {
	if c.baseline == 0 {
		r.add(repository, c.measure, c.unit(c.ours), "", "", "", "", "")
		return
	}
	var target, met string
	if c.factor > 0 {
		target, met = fmt.Sprintf("%g×", c.factor), r.verdict(c.ours <= c.factor*c.baseline+c.slack)
	}
	if c.slack > 0 {
		target += " + " + c.unit(c.slack)
	}
	r.add(repository, c.measure, c.unit(c.ours), c.unit(c.baseline), c.of, fmt.Sprintf("%.2f×", c.ours/c.baseline), target, met)
}

// against adds a line that compares Sextant with codegraph.
func (r *race) against(measure string, ours, theirs float64, unit func(float64) string, factor float64) {
	r.report.compare(r.repo.Name, comparison{measure: measure, ours: ours, baseline: theirs, of: "codegraph", unit: unit, factor: factor})
}

func duration(seconds float64) string {
	if seconds < 0.9995 {
		return fmt.Sprintf("%.3g ms", seconds*1e3)
	}
	return fmt.Sprintf("%.2f s", seconds)
}

func megabytes(bytes float64) string { return fmt.Sprintf("%.1f MB", bytes/1e6) }
