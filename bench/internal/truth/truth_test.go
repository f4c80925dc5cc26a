package truth_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/sextant-nav/sextant/bench/internal/repo"
	"github.com/sextant-nav/sextant/bench/internal/truth"
	"github.com/sextant-nav/sextant/bench/internal/truth/golang"
	"github.com/sextant-nav/sextant/bench/internal/truth/rust"
	"github.com/sextant-nav/sextant/bench/internal/truth/typescript"
)

// In testdata, "//: a" labels a declaration's line, and "//> a b? ~c" lists all
// of a line's calls: of a, optionally of b, and of c through an interface.
func TestCompilers(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the compilers")
	}
	for tool, compiler := range map[string]truth.Compiler{"go": golang.Compiler, "npm": typescript.Compiler, "cargo": rust.Compiler} {
		t.Run(compiler.Language, func(t *testing.T) {
			if _, err := exec.LookPath(tool); err != nil {
				t.Skip(err)
			}
			archive, err := txtar.ParseFile("testdata/" + compiler.Language + ".txtar")
			if err != nil {
				t.Fatal(err)
			}
			found, err := compiler.Ask(t.Context(), extract(t, archive))
			if err != nil {
				t.Fatal(err)
			}
			labels, want := markers(archive)
			var got []string
			for _, call := range found.Calls {
				label, ok := labels[call.Callee]
				if !ok {
					label = call.Callee.String()
				}
				if call.Dispatch == truth.Interface {
					label = "~" + label
				}
				if call.Optional {
					label += "?"
				}
				got = append(got, fmt.Sprint(call.Place, " ", label))
			}
			slices.Sort(got)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("calls (-want +got):\n%s\nleft out: %q", diff, found.LeftOut)
			}
		})
	}
}

func markers(archive *txtar.Archive) (labels map[truth.Place]string, calls []string) {
	labels = map[truth.Place]string{}
	for _, file := range archive.Files {
		for i, line := range strings.Split(string(file.Data), "\n") {
			place := truth.Place{Path: file.Name, Line: i + 1}
			line, callees, _ := strings.Cut(line, "//>")
			if _, label, ok := strings.Cut(line, "//:"); ok {
				labels[place] = strings.TrimSpace(label)
			}
			for _, callee := range strings.Fields(callees) {
				calls = append(calls, fmt.Sprint(place, " ", callee))
			}
		}
	}
	slices.Sort(calls)
	return labels, calls
}

func extract(t *testing.T, archive *txtar.Archive) *repo.Repo {
	t.Helper()
	dir := t.TempDir()
	files, err := txtar.FS(archive)
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	r, err := repo.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTruthIsCachedUntilSourceOrCompilerChanges(t *testing.T) {
	t.Setenv("SEXTANT_BENCH_CACHE", t.TempDir())
	asked := 0
	for _, step := range []struct {
		source, compiler string
		asked            int
	}{{"a", "1", 1}, {"a", "1", 1}, {"b", "1", 2}, {"b", "2", 3}, {"a", "1", 3}} {
		compiler := truth.Compiler{
			Language: "go", Source: fstest.MapFS{"code": {Data: []byte(step.compiler)}},
			Ask: func(context.Context, *repo.Repo) (*truth.Truth, error) { asked++; return &truth.Truth{}, nil },
		}
		r := extract(t, txtar.Parse([]byte("-- a.go --\n"+step.source)))
		if _, err := compiler.Of(t.Context(), r); err != nil || asked != step.asked {
			t.Fatalf("%+v: asked %d times, error %v", step, asked, err)
		}
	}
}
