package tables

import (
	"bytes"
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
	"github.com/sextant-nav/sextant/bench/internal/rename"
	"github.com/sextant-nav/sextant/bench/internal/repo"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// impactAnswer is what the tables read of "impact SYMBOL --json".
type impactAnswer struct {
	Sites   []rename.Place
	Related []struct{ Path string }
	Tests   []struct{ Path, Name string }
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
	reexport = regexp.MustCompile(`(?m)^\s*(export (type )?\{[^}]*|pub(\(\w+\))? use [^;]*)`)
	// unrenamable are the names that a language itself gives a meaning.
	unrenamable = []string{"main", "init", "constructor", "default", "_"}
	// compilers type-check a repository with its tests.
	compilers = map[string]string{"go": "go vet -bools ./...", "ts": "npx tsc --noEmit", "rust": "cargo check --ignore-rust-version --keep-going --workspace --all-targets --message-format short"}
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
		for _, m := range argument.FindAllSubmatch(text, -1) {
			passed[string(m[1])] = true
		}
		for _, statement := range reexport.FindAll(text, -1) {
			for _, name := range word.FindAll(statement, -1) {
				reexported[string(name)] = true
			}
		}
	}
	has := func(match func(rename.Place) bool) func(*impactAnswer) bool {
		return func(a *impactAnswer) bool { return slices.ContainsFunc(a.Sites, match) }
	}
	isReexport := func(p rename.Place) bool {
		text, _ := os.ReadFile(r.Path(p.Path))
		return slices.ContainsFunc(reexport.FindAllIndex(text, -1), func(at []int) bool {
			lineOf := func(offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
			return p.Kind == "import" && lineOf(at[0]) <= p.Line && p.Line <= lineOf(at[1])
		})
	}
	always := func(*impactAnswer) bool { return true }
	return []stratum{
		{"over 50 calls", 5, func(f truth.Function) bool { return calls[f.Place] > 50 }, always},
		{"re-exported", 5, func(f truth.Function) bool { return reexported[f.Name] }, has(isReexport)},
		{"values", 5, func(f truth.Function) bool { return passed[f.Name] }, has(func(p rename.Place) bool { return p.Kind == "value" })},
		{"interface methods", 10, func(f truth.Function) bool { return namesakes[f.Name] > 1 }, func(a *impactAnswer) bool { return len(a.Related) > 0 }},
		{"others", 30, func(truth.Function) bool { return true }, always},
	}
}

// renameTable renames 30 functions in each repository's main language.
func renameTable(ctx context.Context, b *Bench) (*Report, error) {
	report := &Report{Header: []string{"repository", "language", "functions", "of which", "places", "compile", "of these, need places listed by name", "met"}}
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
	b.say("%s: renaming and compiling", s.Name)
	outcomes, err := rename.Try(ctx, copied, cmp.Or(b.Compile, compilers[l.Language]), plans)
	if err != nil {
		return err
	}
	places, passed, unsure := 0, 0, 0
	for n, outcome := range outcomes {
		places += len(plans[n].Places)
		for _, complaint := range outcome.Errors[:min(len(outcome.Errors), 10)] {
			report.Details = append(report.Details, plans[n].Name+"\t"+complaint)
		}
		if len(outcome.Errors) == 0 {
			if passed++; len(outcome.Unsure) > 0 {
				unsure++
			}
		}
	}
	report.add(s.Name, l.Title, len(plans), strings.Join(kinds, ", "), places, passed, unsure, report.verdict(passed == len(plans)))
	return nil
}

// chooseRenames passes over the functions whose name a dependency fixes, and
// those that an earlier rename covers.
func (b *Bench) chooseRenames(ctx context.Context, sextant *contender.Sextant, r *repo.Repo, t *truth.Truth) (plans []rename.Plan, kinds []string, err error) {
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
			plans, found = append(plans, rename.Plan{Name: f.Name, Places: a.Sites}), found+1
		}
		kinds = append(kinds, fmt.Sprintf("%d %s", found, s.name))
	}
	return plans, kinds, nil
}
