package tables

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/bench/internal/program"
	"github.com/sextant-nav/sextant/bench/internal/repo"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// generatedTree shows what checking freshness costs where there are many files.
func (b *Bench) generatedTree(ctx context.Context, report *Report) error {
	dir := filepath.Join(b.work, fmt.Sprintf("%d files", b.TreeFiles))
	function, err := generateTree(dir, b.TreeFiles)
	if err != nil {
		return err
	}
	if _, err := program.Output(program.Command(ctx, dir, nil, "git", "init", "--quiet")); err != nil {
		return err
	}
	tree, err := repo.Open(ctx, dir)
	if err != nil {
		return err
	}
	r, err := b.newRace(ctx, report, tree, languages[0], &truth.Truth{Functions: []truth.Function{function}})
	if err != nil {
		return err
	}
	defer r.sextant.Close()
	return r.warmMCP(ctx, 10)
}

// generateTree writes a Go module of packages with 100 files each. The files of
// a package call one another in a chain, which ends in the function returned.
func generateTree(dir string, files int) (truth.Function, error) {
	sources := map[string]string{
		"go.mod":       "module example.com/tree\n\ngo 1.22\n",
		"root/root.go": "package root\n\nfunc Origin() int { return 0 }\n",
	}
	for i := range files {
		pkg, n := i/100, i%100
		body := fmt.Sprintf("func Step%d() int { return Step%d() + 1 }", i, i-1)
		if n == 0 {
			body = fmt.Sprintf("import \"example.com/tree/root\"\n\nfunc Step%d() int { return root.Origin() }", i)
		}
		sources[fmt.Sprintf("area%d/part%d/step%d.go", pkg/20, pkg, n)] = fmt.Sprintf("package part%d\n\n%s\n", pkg, body)
	}
	return truth.Function{Place: truth.Place{Path: "root/root.go", Line: 3}, Column: 6, Name: "Origin"}, writeFiles(dir, sources)
}

// largeTree compares the cost of a line in a large tree with that in the first Go repository given.
func (b *Bench) largeTree(ctx context.Context, report *Report) error {
	i := slices.IndexFunc(b.Subjects, func(s *Subject) bool { return s.Languages[0].Language == "go" })
	if i < 0 {
		return errors.New("give a Go repository to compare with")
	}
	large, err := b.openLarge(ctx)
	if err != nil {
		return err
	}
	usual := b.Subjects[i]
	base, err := b.measureCost(ctx, usual.Repo)
	if err != nil {
		return err
	}
	ours, err := b.measureCost(ctx, large)
	if err != nil {
		return err
	}
	add := func(measure string, value, baseline float64, unit func(float64) string) {
		report.compare(large.Name, comparison{
			measure: measure + " per 100,000 lines", ours: value * 1e5 / ours.lines, baseline: baseline * 1e5 / base.lines,
			of: usual.Name, unit: unit, factor: 1.5,
		})
	}
	add("whole index", ours.seconds, base.seconds, duration)
	add("peak memory", ours.Own, base.Own, megabytes)
	add("index on disk", ours.index, base.index, megabytes)
	report.Notes = append(report.Notes, fmt.Sprintf("%s has %.0f lines of Go, and %s %.0f. Its index took %s; its servers, %s.",
		large.Name, ours.lines, usual.Name, base.lines, duration(ours.seconds), megabytes(ours.Descendants)))
	return nil
}

func (b *Bench) openLarge(ctx context.Context) (*repo.Repo, error) {
	if b.Large != "" {
		large, err := repo.Open(ctx, b.Large)
		if err != nil {
			return nil, err
		}
		return b.copy(ctx, large)
	}
	goroot, err := program.Output(program.Command(ctx, "", nil, "go", "env", "GOROOT"))
	if err != nil {
		return nil, err
	}
	src, err := repo.Open(ctx, filepath.Join(strings.TrimSpace(string(goroot)), "src"))
	if err != nil {
		return nil, err
	}
	src.Name = "Go's src"
	return b.copy(ctx, src)
}

type cost struct {
	footprint
	seconds, lines float64
}

// measureCost takes the time and footprint of one index. Watching slows every tree alike.
func (b *Bench) measureCost(ctx context.Context, r *repo.Repo) (c cost, err error) {
	lines, err := r.CountLines(r.Ending(".go"))
	if err != nil {
		return c, err
	}
	c.lines = float64(max(lines, 1))
	sextant, err := b.sextant(ctx, r)
	if err != nil {
		return c, err
	}
	defer sextant.Close()
	c.seconds, err = median(1, sequence(), func() (err error) {
		c.footprint, err = measureFootprint(ctx, sextant)
		return err
	})
	return c, err
}
