package tables

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/bench/internal/contender"
	"github.com/sextant-nav/sextant/bench/internal/program"
	"github.com/sextant-nav/sextant/bench/internal/repo"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// impactAnswer is what the tables read of "impact SYMBOL --json".
type impactAnswer struct {
	Sites   []editPlace
	Related []struct{ Path string }
	Tests   []struct{ Path, Name string }
}

type editPlace struct {
	Path, Text, Kind, Role string
	Line, Column           int
	EndColumn              int `json:"end_column"`
}

func askImpact(ctx context.Context, s *contender.Sextant, function truth.Function, flags ...string) (*impactAnswer, error) {
	out, err := s.Run(ctx, append([]string{"impact", contender.Symbol(function), "--json", "--all", "--depth", "1"}, flags...)...)
	if err != nil {
		return nil, err
	}
	answer := &impactAnswer{}
	return answer, json.Unmarshal([]byte(out), answer)
}

// shuffled returns the functions outside tests, in the order of the run's seed.
func (b *Bench) shuffled(functions []truth.Function) []truth.Function {
	functions = slices.DeleteFunc(slices.Clone(functions), func(f truth.Function) bool { return testFile.MatchString(f.Path) })
	rand.New(rand.NewPCG(b.Seed, 0)).Shuffle(len(functions), func(i, j int) { functions[i], functions[j] = functions[j], functions[i] })
	return functions
}

var (
	testFile = regexp.MustCompile(`_test\.go$|\.(test|spec)\.\w+$|(^|/)(tests|benches|benchmarks|examples)/`)
	reexport = regexp.MustCompile(`^\s*(export (type )?\{|pub use )`)
	// unrenamable are the names that a language itself gives a meaning.
	unrenamable = []string{"main", "init", "constructor", "default", "_"}
	// compilers type-check a repository with its tests.
	compilers = map[string]string{"go": "go vet -bools ./...", "ts": "npx tsc --noEmit", "rust": "cargo check --workspace --all-targets --message-format short"}
)

// stratum is a kind of function of which the sample holds a fixed number.
type stratum struct {
	name string
	size int
	// may is a cheap test that spares most questions; is decides.
	may func(f truth.Function) bool
	is  func(a *impactAnswer) bool
}

func strata(r *repo.Repo, t *truth.Truth) []stratum {
	calls, namesakes := map[truth.Place]int{}, map[string]int{}
	for _, call := range t.Calls {
		calls[call.Callee]++
	}
	for _, f := range t.Functions {
		namesakes[f.Name]++
	}
	passed, reexported := map[string]bool{}, map[string]bool{}
	argument, word := regexp.MustCompile(`(\w+)[,)]`), regexp.MustCompile(`\w+`)
	for _, file := range t.Files {
		text, _ := os.ReadFile(r.Path(file)) // the compiler just read it
		for line := range strings.Lines(string(text)) {
			for _, m := range argument.FindAllStringSubmatch(line, -1) {
				passed[m[1]] = true
			}
			if reexport.MatchString(line) {
				for _, name := range word.FindAllString(line, -1) {
					reexported[name] = true
				}
			}
		}
	}
	has := func(match func(editPlace) bool) func(*impactAnswer) bool {
		return func(a *impactAnswer) bool { return slices.ContainsFunc(a.Sites, match) }
	}
	always := func(*impactAnswer) bool { return true }
	return []stratum{
		{"over 50 calls", 5, func(f truth.Function) bool { return calls[f.Place] > 50 }, always},
		{"re-exported", 5, func(f truth.Function) bool { return reexported[f.Name] }, has(func(p editPlace) bool { return reexport.MatchString(p.Text) })},
		{"values", 5, func(f truth.Function) bool { return passed[f.Name] }, has(func(p editPlace) bool { return p.Kind == "value" })},
		{"interface methods", 10, func(f truth.Function) bool { return namesakes[f.Name] > 1 }, func(a *impactAnswer) bool { return len(a.Related) > 0 }},
		{"others", 30, func(truth.Function) bool { return true }, always},
	}
}

// renameTable renames 30 functions at once, each to a name of its own, so that
// no rename can make up for a place that another missed.
func renameTable(ctx context.Context, b *Bench) (*Report, error) {
	report := &Report{Header: []string{"repository", "language", "functions", "of which", "places renamed", "new errors", "met"}}
	for _, s := range b.Subjects {
		if err := b.addRename(ctx, report, s, s.Languages[0]); err != nil {
			return report, err
		}
	}
	return report, nil
}

func (b *Bench) addRename(ctx context.Context, report *Report, s *Subject, l *Language) error {
	t, err := b.truth(ctx, s, l)
	if err != nil {
		return err
	}
	sextant, err := b.sextant(ctx, s.Repo)
	if err != nil {
		return err
	}
	defer sextant.Close()
	b.say("%s: choosing functions", s.Name)
	plans, kinds, err := b.chooseRenames(ctx, sextant, s.Repo, t)
	if err != nil {
		return err
	}
	if err := sextant.Stop(ctx); err != nil {
		return err
	}
	copied, err := b.copy(ctx, s.Repo)
	if err != nil {
		return err
	}
	b.say("%s: compiling, before and after", s.Name)
	line := cmp.Or(b.Compile, compilers[l.Language])
	before, _ := compile(ctx, copied, line)
	places, err := rename(copied, plans)
	if err != nil {
		return err
	}
	after, failed := compile(ctx, copied, line)
	var fresh []string
	for _, complaint := range after {
		if i := slices.IndexFunc(before, func(old string) bool { return gist(old) == gist(complaint) }); i >= 0 {
			before = slices.Delete(before, i, i+1)
		} else {
			fresh = append(fresh, complaint)
		}
	}
	if failed != nil && len(after) == 0 {
		return fmt.Errorf("%s: %w", line, failed)
	}
	report.add(s.Name, l.Title, len(plans), strings.Join(kinds, ", "), places, len(fresh), report.verdict(len(fresh) == 0))
	report.Details = append(report.Details, fresh...)
	return nil
}

// chooseRenames passes over the functions whose name a dependency fixes, and
// those that an earlier rename covers.
func (b *Bench) chooseRenames(ctx context.Context, sextant *contender.Sextant, r *repo.Repo, t *truth.Truth) (plans []*impactAnswer, kinds []string, err error) {
	const size, mostTries = 30, 120
	taken := map[truth.Place]bool{}
	functions := b.shuffled(t.Functions)
	for _, s := range strata(r, t) {
		found, tries := 0, 0
		for _, f := range functions {
			if found == s.size || len(plans) == size || tries == mostTries {
				break
			}
			if taken[f.Place] || !s.may(f) || slices.Contains(unrenamable, f.Name) {
				continue
			}
			tries++
			a, err := askImpact(ctx, sextant, f, "--no-tests")
			if err != nil {
				return nil, nil, err
			}
			bound := slices.ContainsFunc(a.Related, func(other struct{ Path string }) bool { return other.Path == "" })
			if bound || !s.is(a) {
				continue
			}
			for _, site := range a.Sites {
				if site.Kind == "declaration" {
					taken[truth.Place{Path: site.Path, Line: site.Line}] = true
				}
			}
			plans, found = append(plans, a), found+1
		}
		kinds = append(kinds, fmt.Sprintf("%d %s", found, s.name))
	}
	return plans, kinds, nil
}

// renamed ends each new name.
var renamed = regexp.MustCompile(`_zq\d+`)

// rename lengthens the name at every place that the compiler decided, and counts them.
func rename(r *repo.Repo, plans []*impactAnswer) (int, error) {
	type edit struct {
		line, column int
		suffix       string
	}
	edits, places := map[string][]edit{}, 0
	for n, plan := range plans {
		for _, site := range plan.Sites {
			if site.Kind != "name" {
				edits[site.Path], places = append(edits[site.Path], edit{site.Line, site.EndColumn, fmt.Sprintf("_zq%d", n)}), places+1
			}
		}
	}
	for file, list := range edits {
		text, err := os.ReadFile(r.Path(file))
		if err != nil {
			return 0, err
		}
		lines := strings.Split(string(text), "\n")
		slices.SortFunc(list, func(a, b edit) int { return b.column - a.column })
		for _, e := range list {
			lines[e.line-1] = string(slices.Insert([]rune(lines[e.line-1]), e.column-1, []rune(e.suffix)...))
		}
		if err := os.WriteFile(r.Path(file), []byte(strings.Join(lines, "\n")), 0o644); err != nil {
			return 0, err
		}
	}
	return places, nil
}

var (
	errorLine = regexp.MustCompile(`\.go:\d+:\d+: |: error`)
	columns   = regexp.MustCompile(`[:,]\d+[:)]`)
)

// compile returns a compiler's errors, one a line.
func compile(ctx context.Context, r *repo.Repo, line string) ([]string, error) {
	out, err := program.Output(program.Command(ctx, r.Root, nil, "sh", "-c", "exec 2>&1; "+line))
	return slices.DeleteFunc(strings.Split(string(out), "\n"), func(l string) bool { return !errorLine.MatchString(l) }), err
}

// gist is what stays of an error that a rename did not cause.
func gist(complaint string) string {
	return columns.ReplaceAllString(renamed.ReplaceAllString(complaint, ""), "")
}
