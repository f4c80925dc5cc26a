package tables

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	"github.com/sextant-nav/sextant/bench/internal/mutation"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// mutationTable holds the tests that impact names against those that fail when
// a function does or, with Probes, against all that run it.
func mutationTable(ctx context.Context, b *Bench) (*Report, error) {
	report := &Report{Header: []string{
		"repository", "functions", "suite", map[bool]string{false: "failures", true: "runs of a function by a test"}[b.Probes], "named", "recall", "share of the suite named", "share needed",
		"share of test files", "codegraph's recall", "codegraph's share of test files", "met",
	}}
	for _, s := range b.Subjects {
		if suite := mutation.Suites[s.Languages[0].Language]; suite != nil {
			if err := b.addMutation(ctx, report, s, suite); err != nil {
				return report, err
			}
		}
	}
	return report, nil
}

// tally sums, over the functions, what a selection holds.
type tally struct{ hits, tests, files int }

func (t *tally) add(suite, needed []mutation.Test, selects func(mutation.Test) bool) {
	files := map[string]bool{}
	for _, test := range suite {
		if selects(test) {
			t.tests++
			files[test.File] = true
			if slices.Contains(needed, test) {
				t.hits++
			}
		}
	}
	t.files += len(files)
}

func (b *Bench) addMutation(ctx context.Context, report *Report, s *Subject, suite *mutation.Suite) error {
	t, err := b.truth(ctx, s, s.Languages[0])
	if err != nil {
		return err
	}
	copied, err := b.copy(ctx, s.Repo)
	if err != nil {
		return err
	}
	functions, err := suite.Plant(copied, b.shuffled(t.Functions), cmp.Or(b.Sample, 30))
	if err != nil {
		return err
	}
	b.say("%s: running the suite with %d probes", s.Name, len(functions))
	survey, err := suite.Survey(ctx, copied)
	if err != nil {
		return err
	}
	tests, needed := survey.Tests, survey.Running
	for n := 0; n < len(functions) && !b.Probes; n++ {
		b.say("%s: making %s fail", s.Name, functions[n].Name)
		if needed[n], err = suite.Failing(ctx, copied, survey, n); err != nil {
			return err
		}
	}
	if len(survey.Broken) > 0 {
		report.Notes = append(report.Notes, fmt.Sprintf("%s: %d %s fail as it is", s.Name, len(survey.Broken), suite.Unit))
	}
	sextant, err := b.sextant(ctx, s.Repo)
	if err != nil {
		return err
	}
	defer sextant.Close()
	rivals, err := b.codegraphTests(ctx, s, functions)
	if err != nil {
		return err
	}
	var ours, theirs, ideal, whole tally
	for n, f := range functions {
		answer, err := askImpact(ctx, sextant, f)
		if err != nil {
			return err
		}
		named := map[mutation.Test]bool{}
		for _, test := range answer.Tests {
			named[mutation.Test{File: test.Path, Name: test.Name}], named[mutation.Test{File: test.Path}] = true, true
		}
		ours.add(tests, needed[n], func(t mutation.Test) bool { return named[t] })
		theirs.add(tests, needed[n], func(t mutation.Test) bool { return slices.Contains(rivals[n], t.File) })
		ideal.add(tests, needed[n], func(t mutation.Test) bool { return slices.Contains(needed[n], t) })
		whole.add(tests, needed[n], func(mutation.Test) bool { return true })
		for _, test := range needed[n] {
			if b.Misses && !named[test] {
				report.Details = append(report.Details, fmt.Sprintf("%s %s\tneeds %s %s", f.Place, f.Name, test.File, test.Name))
			}
		}
	}
	share := func(part, of int) float64 { return float64(part) / float64(max(of, 1)) }
	rivalRecall, rivalShare := "", ""
	if !b.Alone {
		rivalRecall, rivalShare = roundDown(share(theirs.hits, ideal.hits)), roundDown(share(theirs.files, whole.files))
	}
	report.add(s.Name, len(functions), fmt.Sprintf("%d %s", len(tests), suite.Unit), ideal.hits, ours.hits, roundDown(share(ours.hits, ideal.hits)),
		roundDown(share(ours.tests, whole.tests)), roundDown(share(ideal.tests, whole.tests)), roundDown(share(ours.files, whole.files)),
		rivalRecall, rivalShare, report.verdict(share(ours.hits, ideal.hits) >= 0.98))
	return nil
}

// codegraphTests returns the test files that codegraph names for each function's file.
func (b *Bench) codegraphTests(ctx context.Context, s *Subject, functions []truth.Function) ([][]string, error) {
	named := make([][]string, len(functions))
	if b.Alone {
		return named, nil
	}
	codegraph, err := b.codegraph(ctx, s.Repo)
	if err == nil {
		err = codegraph.Index(ctx)
	}
	if err != nil {
		return nil, err
	}
	for n, f := range functions {
		args := []string{"affected", "--json", f.Path}
		if path.Ext(f.Path) == ".go" {
			args = append(args, "--filter", "*_test.go")
		}
		out, err := codegraph.Run(ctx, args...)
		if err != nil {
			return nil, err
		}
		var answer struct{ AffectedTests []string }
		if err := json.Unmarshal([]byte(out), &answer); err != nil {
			return nil, fmt.Errorf("codegraph affected printed no JSON: %w", err)
		}
		named[n] = answer.AffectedTests
	}
	return named, nil
}
