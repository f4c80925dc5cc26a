// Package mutation finds the tests that making a function fail can fail.
//
// A test can only fail for it if it runs the function. So in place of one run of
// the suite for each function, a probe is planted at the start of each, and one
// run notes which test sets off which. A test that runs a function but would
// survive its failure is counted too, which asks more of a selection.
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
	// Run returns all tests, and those that ran each planted function.
	Run func(ctx context.Context, r *repo.Repo) (tests []Test, running map[int][]Test, err error)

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
