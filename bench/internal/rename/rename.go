// Package rename gives functions new names at the places that a tool lists, and
// asks the compiler whether that was all.
//
// Many functions are renamed at once, each to a name of its own, so that none can
// make up for a place that another missed. The compiler runs again only on failure.
package rename

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/bench/internal/program"
	"github.com/sextant-nav/sextant/bench/internal/repo"
)

// Place is one of the sites of "impact SYMBOL --json".
type Place struct {
	Path, Kind string
	Line       int
	EndColumn  int `json:"end_column"`
	// Shorthand says which half of { name } is meant: "key" or "value".
	Shorthand string
}

// isUnsure reports whether only the spelling matches.
func (p Place) isUnsure() bool { return p.Kind == "name" }

// Plan is the renaming of one function.
type Plan struct {
	Name   string
	Places []Place
}

// Outcome is what became of a plan.
type Outcome struct {
	// Unsure are the places, listed by name only, that it took too.
	Unsure []Place
	// Errors are the compiler's new ones. A plan with none has passed.
	Errors []string
}

// trial is a repository that may be written into, and the plans to try in it.
type trial struct {
	repo     *repo.Repo
	compiler string
	plans    []Plan
	outcomes []Outcome
	// known are the errors that the repository has as it is.
	known []string
}

// Try returns the outcome of each plan. compiler is a shell line that type-checks
// the repository, which is left as it was.
func Try(ctx context.Context, r *repo.Repo, compiler string, plans []Plan) ([]Outcome, error) {
	t := &trial{repo: r, compiler: compiler, plans: plans, outcomes: make([]Outcome, len(plans))}
	var err error
	if t.known, err = t.compile(ctx); err != nil {
		return nil, err
	}
	all := make([]int, len(plans))
	for n := range all {
		all[n] = n
	}
	return t.outcomes, t.sift(ctx, all)
}

// sift finds the failing plans among some: first by the names in the errors, and
// else by halves. A compiler may stop early, so the others are always tried again.
func (t *trial) sift(ctx context.Context, chosen []int) error {
	complaints, err := t.newErrors(ctx, chosen)
	if err != nil || len(complaints) == 0 {
		return err
	}
	if len(chosen) == 1 {
		return t.retry(ctx, chosen[0], complaints)
	}
	var groups [][]int
	var others []int
	for _, n := range chosen {
		named := regexp.MustCompile(`['"` + "`" + ` .]` + regexp.QuoteMeta(t.plans[n].Name) + `(_zq\d+|['"` + "`" + `]|$| undefined)`)
		if slices.ContainsFunc(complaints, named.MatchString) {
			groups = append(groups, []int{n})
		} else {
			others = append(others, n)
		}
	}
	if len(groups) == 0 {
		groups, others = [][]int{others[:len(others)/2]}, others[len(others)/2:]
	}
	if len(others) > 0 {
		groups = append(groups, others)
	}
	for _, group := range groups {
		if err := t.sift(ctx, group); err != nil {
			return err
		}
	}
	return nil
}

// retry records a plan's failure, unless it is mended by those of its unsure places that
// the compiler points at. That is how a reader would sort them.
func (t *trial) retry(ctx context.Context, n int, complaints []string) (err error) {
	outcome := &t.outcomes[n]
	for outcome.Errors = complaints; len(outcome.Errors) > 0 && err == nil; {
		before := len(outcome.Unsure)
		for _, p := range t.plans[n].Places {
			at := regexp.MustCompile(fmt.Sprintf(`(^|[ /])%s[:(]%d[:,]`, regexp.QuoteMeta(p.Path), p.Line))
			if p.isUnsure() && !slices.Contains(outcome.Unsure, p) && slices.ContainsFunc(outcome.Errors, at.MatchString) {
				outcome.Unsure = append(outcome.Unsure, p)
			}
		}
		if len(outcome.Unsure) == before {
			break
		}
		outcome.Errors, err = t.newErrors(ctx, []int{n})
	}
	return err
}

// newErrors compiles the repository with some plans carried out.
func (t *trial) newErrors(ctx context.Context, chosen []int) (fresh []string, err error) {
	originals := map[string][]byte{}
	defer func() {
		for file, text := range originals {
			err = errors.Join(err, os.WriteFile(t.repo.Path(file), text, 0o644))
		}
	}()
	for file, edits := range t.edits(chosen) {
		text, err := os.ReadFile(t.repo.Path(file))
		if err != nil {
			return nil, err
		}
		originals[file] = text
		if err := os.WriteFile(t.repo.Path(file), []byte(edited(string(text), edits)), 0o644); err != nil {
			return nil, err
		}
	}
	complaints, err := t.compile(ctx)
	known := slices.Clone(t.known)
	for _, complaint := range complaints {
		if i := slices.IndexFunc(known, func(old string) bool { return gist(old) == gist(complaint) }); i >= 0 {
			known = slices.Delete(known, i, i+1)
		} else {
			fresh = append(fresh, complaint)
		}
	}
	return fresh, err
}

// edit is a text to insert after a name.
type edit struct {
	line, column int
	text         string
}

func (t *trial) edits(chosen []int) map[string][]edit {
	edits := map[string][]edit{}
	for _, n := range chosen {
		name, suffix := t.plans[n].Name, fmt.Sprintf("_zq%d", n)
		texts := map[string]string{"": suffix, "key": suffix + ": " + name, "value": ": " + name + suffix}
		for _, p := range t.plans[n].Places {
			if !p.isUnsure() || slices.Contains(t.outcomes[n].Unsure, p) {
				edits[p.Path] = append(edits[p.Path], edit{p.Line, p.EndColumn, texts[p.Shorthand]})
			}
		}
	}
	return edits
}

func edited(text string, edits []edit) string {
	lines := strings.Split(text, "\n")
	slices.SortFunc(edits, func(a, b edit) int { return b.column - a.column })
	for _, e := range edits {
		lines[e.line-1] = string(slices.Insert([]rune(lines[e.line-1]), e.column-1, []rune(e.text)...))
	}
	return strings.Join(lines, "\n")
}

var (
	errorLine = regexp.MustCompile(`\.go:\d+:\d+: |: error`)
	// incidental are the suffixes of new names, and the columns that they move.
	incidental = regexp.MustCompile(`_zq\d+|[:,]\d+[:)]`)
)

// compile returns the compiler's errors, one a line. It fails if the compiler does with none.
func (t *trial) compile(ctx context.Context) ([]string, error) {
	out, err := program.Output(program.Command(ctx, t.repo.Root, nil, "sh", "-c", "exec 2>&1; "+t.compiler))
	complaints := slices.DeleteFunc(strings.Split(string(out), "\n"), func(line string) bool { return !errorLine.MatchString(line) })
	if err != nil && len(complaints) == 0 {
		return nil, err
	}
	return complaints, ctx.Err()
}

// gist is what stays of an error that a rename did not cause.
func gist(complaint string) string { return incidental.ReplaceAllString(complaint, "") }
