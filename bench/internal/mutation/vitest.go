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
var vitestSuite = &Suite{Unit: "files", survey: surveyVitest, rerun: rerunVitest, body: scriptBody, probe: scriptProbe}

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
		`process.getBuiltinModule('fs').appendFileSync(%[2]q, '%[1]d ' + w.filepath + '\n'); w.probe%[1]d = w.filepath } } catch {} ` +
		`if (globalThis.process?.env?.%[3]s === '%[1]d') { throw new Error('this function was made to fail') }`
	return fmt.Sprintf(probe, n, logOf(r), failingVariable), nil
}

func surveyVitest(ctx context.Context, r *repo.Repo) (*Survey, error) {
	survey, err := runVitest(ctx, r, nil)
	if err != nil {
		return nil, err
	}
	return survey, takeLog(r, survey.Running, func(absolute string) Test { return fileTest(r, absolute) })
}

func rerunVitest(ctx context.Context, r *repo.Repo, tests []Test, env []string) ([]Test, error) {
	var files []string
	for _, test := range tests {
		files = append(files, r.Path(test.File))
	}
	survey, err := runVitest(ctx, r, env, files...)
	if err != nil {
		return nil, err
	}
	return survey.Broken, nil
}

func fileTest(r *repo.Repo, absolute string) Test {
	file, _ := r.Rel(absolute)
	return Test{File: file}
}

// runVitest runs some files, or with none all.
func runVitest(ctx context.Context, r *repo.Repo, env []string, files ...string) (*Survey, error) {
	results := r.Path(".results.json")
	if err := os.RemoveAll(results); err != nil {
		return nil, err
	}
	args := []string{"--no-install", "vitest", "run", "--coverage.enabled=false", "--testTimeout=60000", "--reporter=json", "--outputFile=" + results}
	_, failure := program.Output(program.Command(ctx, r.Root, env, "npx", append(args, files...)...))
	data, err := os.ReadFile(results)
	if err != nil {
		return nil, fmt.Errorf("vitest gave no results (%w); install the repository's dependencies first", failure)
	}
	var report struct {
		TestResults []struct{ Name, Status string }
	}
	if err := json.Unmarshal(data, &report); err != nil {
		return nil, err
	}
	survey := &Survey{Running: map[int][]Test{}}
	for _, result := range report.TestResults {
		test := fileTest(r, result.Name)
		if !slices.Contains(survey.Tests, test) { // several projects may run it
			survey.Tests = append(survey.Tests, test)
		}
		if result.Status == "failed" && !slices.Contains(survey.Broken, test) {
			survey.Broken = append(survey.Broken, test)
		}
	}
	return survey, nil
}
