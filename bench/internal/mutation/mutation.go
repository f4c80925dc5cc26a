// Package mutation finds the tests that fail when a function does.
//
// A probe is planted at the start of each function, and one run of the suite notes
// which test sets off which. Only those tests can fail for a function, so only they
// are run again, with an environment variable that makes its probe panic or throw.
package mutation

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/bench/internal/repo"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// Test is what runs in isolation: a test in a file, or with no Name the whole file.
type Test struct{ File, Name string }

// Suite probes one language's tests.
type Suite struct {
	// Unit says what its tests are, in the plural.
	Unit string

	// survey runs all tests with no function failing.
	survey func(ctx context.Context, r *repo.Repo) (*Survey, error)
	// rerun runs some tests with more in their environment, and returns those that fail.
	rerun func(ctx context.Context, r *repo.Repo, tests []Test, env []string) ([]Test, error)
	// body returns the offset just inside a function's body, if it has one.
	body func(source string, f truth.Function) (int, bool)
	// probe returns the statement that reports function n, on one line.
	probe func(r *repo.Repo, file string, n int) (string, error)
}

// Suites holds the suites by the first word of their language's IDs.
var Suites = map[string]*Suite{"go": goSuite, "ts": vitestSuite}

// Plant puts probes into the first functions that have a body, and returns those.
// No line moves.
func (s *Suite) Plant(r *repo.Repo, candidates []truth.Function, most int) ([]truth.Function, error) {
	var planted []truth.Function
	for _, f := range candidates {
		if len(planted) == most {
			break
		}
		text, err := os.ReadFile(r.Path(f.Path))
		if err != nil {
			return nil, err
		}
		at, ok := s.body(string(text), f)
		if !ok {
			continue
		}
		probe, err := s.probe(r, f.Path, len(planted))
		if err == nil {
			err = os.WriteFile(r.Path(f.Path), slices.Insert(text, at, []byte(probe)...), 0o644)
		}
		if err != nil {
			return nil, err
		}
		planted = append(planted, f)
	}
	return planted, nil
}

// Survey is what a run with no failing function shows.
type Survey struct {
	// Tests are all that ran, and Broken those that fail as it is.
	Tests, Broken []Test
	// Running holds the tests that ran each planted function.
	Running map[int][]Test
}

// Survey runs the whole suite once.
func (s *Suite) Survey(ctx context.Context, r *repo.Repo) (*Survey, error) { return s.survey(ctx, r) }

// failingVariable holds the number of the function that is to fail.
const failingVariable = "SEXTANT_BENCH_FAILING"

// Failing returns the tests that pass as it is, and fail when the nth function does.
func (s *Suite) Failing(ctx context.Context, r *repo.Repo, survey *Survey, n int) ([]Test, error) {
	tests := slices.DeleteFunc(slices.Clone(survey.Running[n]), func(t Test) bool { return slices.Contains(survey.Broken, t) })
	if len(tests) == 0 {
		return nil, nil
	}
	failed, err := s.rerun(ctx, r, tests, []string{fmt.Sprintf("%s=%d", failingVariable, n)})
	return slices.DeleteFunc(failed, func(t Test) bool { return !slices.Contains(tests, t) }), err
}

// logOf returns the file to which probes append "number text" lines.
func logOf(r *repo.Repo) string { return r.Path(".probes") }

// takeLog adds the logged runs to a table, and empties the log.
func takeLog(r *repo.Repo, running map[int][]Test, testOf func(text string) Test) error {
	log, err := os.ReadFile(logOf(r))
	if os.IsNotExist(err) {
		return nil
	} else if err != nil {
		return err
	}
	for line := range strings.Lines(string(log)) {
		var n int
		if _, err := fmt.Sscan(line, &n); err != nil {
			return fmt.Errorf("a probe logged %q: %w", line, err)
		}
		_, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		if test := testOf(text); !slices.Contains(running[n], test) {
			running[n] = append(running[n], test)
		}
	}
	return os.Remove(logOf(r))
}
