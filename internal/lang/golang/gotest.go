package golang

import (
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/builds"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
)

var _ lang.Tester = language{}

// RunsWhole is false: go test runs functions.
func (language) RunsWhole(*fact.File) bool { return false }

// Launchers returns nothing: a test that builds a program does so unseen.
func (language) Launchers(lang.Repository, lang.Symbol) []string { return nil }

// longestPattern keeps an argument well below what a system allows.
const longestPattern = 60_000

func (language) TestCommands(_ lang.Repository, tests []lang.Symbol, grain lang.Grain) []lang.Command {
	// run is what one command can hold: a module's packages under one set of tags.
	type run struct{ module, tags, folder string }
	var runs lang.Groups[run, lang.Symbol]
	here := builds.Build{OS: runtime.GOOS, Arch: runtime.GOARCH, Cgo: true, Release: 1 << 10}
	for _, t := range tests {
		build, _ := here.Nearest(source.HeaderOf(t.File).Constraint)
		r := run{module: t.File.Place.Project, tags: build.Tags}
		if grain == lang.ByTest {
			r.folder = path.Dir(t.File.Path)
		}
		runs.Add(r, t)
	}
	var commands []lang.Command
	for _, r := range runs.Keys {
		args := []string{"go", "test"}
		if r.tags != "" {
			args = append(args, "-tags="+r.tags)
		}
		var packages []string
		for _, t := range runs.Values[r] {
			folder := strings.TrimSuffix("./"+strings.TrimPrefix(path.Dir(t.File.Path)+"/", r.module+"/"), "/")
			if grain == lang.ByProject {
				folder = "./..."
			}
			if !slices.Contains(packages, folder) {
				packages = append(packages, folder)
			}
		}
		if args = append(args, packages...); grain == lang.ByTest {
			args = append(args, selection(runs.Values[r])...)
		}
		commands = append(commands, lang.Command{Dir: r.module, Args: args})
	}
	return commands
}

// selection returns the flags that pick tests of one package. A benchmark is run once.
func selection(tests []lang.Symbol) []string {
	var names, benchmarks []string
	for _, t := range tests {
		switch {
		case !t.Is(fact.TestCase):
			return nil // a whole file, of which the tests are unknown
		case strings.HasPrefix(t.Name, "Benchmark"):
			benchmarks = append(benchmarks, t.Name)
		default:
			names = append(names, t.Name)
		}
	}
	pattern := func(names []string) string { return "^(" + strings.Join(names, "|") + ")$" }
	var flags []string
	if len(pattern(names)) <= longestPattern {
		flags = []string{"-run", pattern(names)}
	}
	if len(benchmarks) > 0 {
		flags = append(flags, "-bench", pattern(benchmarks), "-benchtime=1x")
	}
	return flags
}
