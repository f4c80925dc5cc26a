package mutation

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/sextant-nav/sextant/bench/internal/program"
	"github.com/sextant-nav/sextant/bench/internal/repo"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

var goSuite = &Suite{Unit: "tests", survey: surveyGoTests, rerun: rerunGoTests, body: goBody, probe: goProbe}

func goBody(source string, f truth.Function) (int, bool) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, f.Path, source, parser.SkipObjectResolution)
	if err != nil {
		return 0, false
	}
	for _, d := range file.Decls {
		if fn, ok := d.(*ast.FuncDecl); ok && fn.Body != nil && files.Position(fn.Name.Pos()).Line == f.Line {
			return files.Position(fn.Body.Lbrace).Offset + 1, true
		}
	}
	return 0, false
}

const goProbeFile = `package %s

import (
	probefmt "fmt"
	probeos "os"
	probesync "sync"
)

var probesSetOff probesync.Map

var failingProbe = probeos.Getenv(%q)

func setOffProbe(n int) {
	if failingProbe != "" && failingProbe == probefmt.Sprint(n) {
		panic("this function was made to fail")
	}
	if _, again := probesSetOff.LoadOrStore(n, true); !again {
		log, _ := probeos.OpenFile(%q, probeos.O_APPEND|probeos.O_CREATE|probeos.O_WRONLY, 0o644)
		probefmt.Fprintln(log, n)
		log.Close()
	}
}
`

func goProbe(r *repo.Repo, file string, n int) (string, error) {
	clause, err := parser.ParseFile(token.NewFileSet(), r.Path(file), nil, parser.PackageClauseOnly)
	if err != nil {
		return "", err
	}
	support := fmt.Sprintf(goProbeFile, clause.Name.Name, failingVariable, logOf(r))
	return fmt.Sprintf("setOffProbe(%d);", n), os.WriteFile(r.Path(path.Join(path.Dir(file), "probes.go")), []byte(support), 0o644)
}

var goTest = regexp.MustCompile(`(?m)^func (Test\w*)\(\w+ \*testing\.T\)`)

// goBinary is the name of a package's compiled tests, in its folder.
const goBinary = ".probed.test"

// runGoTest runs a test in a process of its own, so that it sees no other's state.
func runGoTest(ctx context.Context, r *repo.Repo, test Test, env []string) (ran, failed bool) {
	dir := r.Path(path.Dir(test.File))
	out, err := program.Output(program.Command(ctx, dir, env, path.Join(dir, goBinary), "-test.v", "-test.timeout=1m", "-test.run=^"+test.Name+"$"))
	return strings.Contains(string(out), "=== RUN"), err != nil
}

func surveyGoTests(ctx context.Context, r *repo.Repo) (*Survey, error) {
	survey := &Survey{Running: map[int][]Test{}}
	built := map[string]bool{}
	for _, file := range r.Ending("_test.go") {
		text, err := os.ReadFile(r.Path(file))
		if err != nil {
			return nil, err
		}
		dir := r.Path(path.Dir(file))
		if repo.Under(file, "testdata") {
			continue
		}
		if !built[dir] {
			built[dir] = true
			if _, err := program.Output(program.Command(ctx, dir, nil, "go", "test", "-c", "-vet=off", "-o", goBinary)); err != nil {
				return nil, err
			}
		}
		for _, m := range goTest.FindAllStringSubmatch(string(text), -1) {
			test := Test{file, m[1]}
			ran, failed := runGoTest(ctx, r, test, nil)
			running := map[int][]Test{}
			if err := takeLog(r, running, func(string) Test { return test }); err != nil {
				return nil, err
			}
			if !ran { // this build lacks it
				continue
			}
			if survey.Tests = append(survey.Tests, test); failed {
				survey.Broken = append(survey.Broken, test)
			}
			for n := range running {
				survey.Running[n] = append(survey.Running[n], test)
			}
		}
	}
	return survey, ctx.Err()
}

func rerunGoTests(ctx context.Context, r *repo.Repo, tests []Test, env []string) ([]Test, error) {
	var failing []Test
	for _, test := range tests {
		if _, failed := runGoTest(ctx, r, test, env); failed {
			failing = append(failing, test)
		}
	}
	return failing, ctx.Err()
}
