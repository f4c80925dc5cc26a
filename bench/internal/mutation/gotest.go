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

var goSuite = &Suite{Unit: "tests", Run: runGoTests, body: goBody, probe: goProbe}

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

func setOffProbe(n int) {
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
	support := fmt.Sprintf(goProbeFile, clause.Name.Name, logOf(r))
	return fmt.Sprintf("setOffProbe(%d);", n), os.WriteFile(r.Path(path.Join(path.Dir(file), "probes.go")), []byte(support), 0o644)
}

var goTest = regexp.MustCompile(`(?m)^func (Test\w*)\(\w+ \*testing\.T\)`)

// runGoTests runs each test in a process of its own, so that none sees another's state.
func runGoTests(ctx context.Context, r *repo.Repo) (tests []Test, running map[int][]Test, err error) {
	running = map[int][]Test{}
	binaries := map[string]string{}
	for _, file := range r.Ending("_test.go") {
		text, err := os.ReadFile(r.Path(file))
		if err != nil {
			return nil, nil, err
		}
		dir := r.Path(path.Dir(file))
		if repo.Under(file, "testdata") {
			continue
		}
		if binaries[dir] == "" {
			binaries[dir] = path.Join(dir, ".probed.test")
			if _, err := program.Output(program.Command(ctx, dir, nil, "go", "test", "-c", "-vet=off", "-o", binaries[dir])); err != nil {
				return nil, nil, err
			}
		}
		for _, m := range goTest.FindAllStringSubmatch(string(text), -1) {
			test := Test{file, m[1]}
			// A test that fails has still run what it ran. One that this build lacks has not.
			out, _ := program.Output(program.Command(ctx, dir, nil, binaries[dir], "-test.v", "-test.timeout=5m", "-test.run=^"+test.Name+"$"))
			ran := map[int][]Test{}
			if err := takeLog(r, ran, func(string) Test { return test }); err != nil {
				return nil, nil, err
			}
			if strings.Contains(string(out), "=== RUN") {
				tests = append(tests, test)
				for n := range ran {
					running[n] = append(running[n], test)
				}
			}
		}
	}
	return tests, running, ctx.Err()
}
