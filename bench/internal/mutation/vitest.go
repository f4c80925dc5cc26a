package mutation

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/bench/internal/program"
	"github.com/sextant-nav/sextant/bench/internal/repo"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// Vitest isolates files, and impact's commands name files, so a file is the unit.
var vitestSuite = &Suite{Unit: "files", Run: runVitest, body: scriptBody, probe: scriptProbe}

// scriptBody finds the brace that ends a header as formatters write it. It passes
// over what it cannot be sure of, such as a result type in braces.
func scriptBody(source string, f truth.Function) (int, bool) {
	start := len(strings.Join(strings.SplitAfterN(source, "\n", f.Line)[:f.Line-1], ""))
	depth, called := 0, false
	for at := start; at < len(source); at++ {
		switch c := source[at]; {
		case c == '(' || c == '<':
			depth, called = depth+1, called || c == '('
		case c == ')' || c == '>' && source[at-1] != '=':
			depth--
		case c == '\n' && depth <= 0:
			header, opens := strings.CutSuffix(source[start:at], " {")
			isType := strings.HasSuffix(header, ":") || strings.HasSuffix(header, "|") || strings.HasSuffix(header, "&")
			return at, opens && called && !isType
		}
	}
	return 0, false
}

func scriptProbe(r *repo.Repo, _ string, n int) (string, error) {
	const probe = `try { const w = globalThis.__vitest_worker__; if (w.probe%[1]d !== w.filepath) { ` +
		`process.getBuiltinModule('fs').appendFileSync(%[2]q, '%[1]d ' + w.filepath + '\n'); w.probe%[1]d = w.filepath } } catch {}`
	return fmt.Sprintf(probe, n, logOf(r)), nil
}

func runVitest(ctx context.Context, r *repo.Repo) (tests []Test, running map[int][]Test, err error) {
	results := r.Path(".results.json")
	// Tests that fail have still run what they ran.
	_, failure := program.Output(program.Command(ctx, r.Root, nil,
		"npx", "--no-install", "vitest", "run", "--coverage.enabled=false", "--testTimeout=60000", "--reporter=json", "--outputFile="+results))
	data, err := os.ReadFile(results)
	if err != nil {
		return nil, nil, fmt.Errorf("vitest gave no results (%w); install the repository's dependencies first", failure)
	}
	var report struct{ TestResults []struct{ Name string } }
	if err := json.Unmarshal(data, &report); err != nil {
		return nil, nil, err
	}
	testOf := func(absolute string) Test {
		file, _ := r.Rel(absolute)
		return Test{File: file}
	}
	for _, result := range report.TestResults {
		if test := testOf(result.Name); !slices.Contains(tests, test) {
			tests = append(tests, test)
		}
	}
	running = map[int][]Test{}
	return tests, running, takeLog(r, running, testOf)
}
