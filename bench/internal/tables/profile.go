package tables

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sextant-nav/sextant/bench/internal/contender"
	"github.com/sextant-nav/sextant/bench/internal/profile"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// observed is a call that a profiler saw, with what each program has of it.
type observed struct {
	*profile.Call
	exact, byName, peer bool
	// silent is set if the answer that lacks it says that it is complete, and names no other way to be called.
	silent bool
}

func profileTable(ctx context.Context, b *Bench) (*Report, error) {
	report := &Report{Header: []string{"repository", "calls", "pairs", "Sextant, exact", "exact or by name", "codegraph", "missing from a complete answer"}}
	for _, s := range b.Subjects {
		b.say("%s: profiling %s", s.Name, b.Tests)
		calls, err := profile.Record(ctx, s.Repo, b.Tests)
		if err != nil {
			return nil, err
		}
		all := b.sampleCalls(calls)
		report.Notes = append(report.Notes, fmt.Sprintf("%s: the profile has %d pairs of caller and callee", s.Name, len(calls)))
		if err := b.askSextant(ctx, s, all); err != nil {
			return nil, err
		}
		if !b.Alone {
			if err := b.askCodegraph(ctx, s, all); err != nil {
				return nil, err
			}
		}
		written := slices.DeleteFunc(slices.Clone(all), func(o *observed) bool { return !o.Written })
		b.addShares(report, s, "written as a call of that name", written)
		b.addShares(report, s, "all", all)
		for _, o := range all {
			if b.Misses && (o.silent || o.Written && !o.exact && !o.byName) {
				report.Details = append(report.Details,
					fmt.Sprintf("missing\t%s:%d-%d\t%s %s\twritten=%t silent=%t", o.Path, o.Span[0], o.Span[1], o.Name, o.Callee, o.Written, o.silent))
			}
		}
	}
	return report, nil
}

// sampleCalls returns all the calls of a sample of the callees.
func (b *Bench) sampleCalls(calls []*profile.Call) []*observed {
	var callees []truth.Function
	for _, c := range calls {
		callees = append(callees, truth.Function{Place: c.Callee})
	}
	callees = b.sample(slices.Compact(callees))
	var sampled []*observed
	for _, c := range calls {
		if slices.Contains(callees, truth.Function{Place: c.Callee}) {
			sampled = append(sampled, &observed{Call: c})
		}
	}
	return sampled
}

func (b *Bench) addShares(report *Report, s *Subject, which string, calls []*observed) {
	share := func(has func(*observed) bool) string {
		n := 0
		for _, o := range calls {
			if has(o) {
				n++
			}
		}
		return roundDown(float64(n) / float64(max(len(calls), 1)))
	}
	peer := ""
	if !b.Alone {
		peer = share(func(o *observed) bool { return o.peer })
	}
	report.add(s.Name, which, len(calls), share(func(o *observed) bool { return o.exact }),
		share(func(o *observed) bool { return o.exact || o.byName }), peer, share(func(o *observed) bool { return o.silent }))
}

// askSextant asks for the callers of each callee, as a user would: with no index made first.
func (b *Bench) askSextant(ctx context.Context, s *Subject, calls []*observed) error {
	sextant, err := b.sextant(ctx, s.Repo)
	if err != nil {
		return err
	}
	defer sextant.Close()
	b.say("%s: asking about the callees of %d calls", s.Name, len(calls))
	var answer *contender.Answer
	for i, o := range calls {
		if i == 0 || o.Callee != calls[i-1].Callee {
			if answer, err = sextant.Ask(ctx, "callers", o.Callee.String(), "--all"); errors.Is(err, contender.ErrRefused) {
				answer = &contender.Answer{}
			} else if err != nil {
				return err
			}
		}
		o.exact, o.byName = slices.ContainsFunc(answer.Places("direct", "interface"), o.Holds), slices.ContainsFunc(answer.Places("name"), o.Holds)
		o.silent = !o.exact && !o.byName && answer.Complete && answer.Implicit == "" && len(answer.Places("value")) == 0
	}
	return nil
}

// askCodegraph takes the making of an object for a call of its __init__.
func (b *Bench) askCodegraph(ctx context.Context, s *Subject, calls []*observed) error {
	b.say("%s: indexing with codegraph", s.Name)
	codegraph, err := b.codegraph(ctx, s.Repo)
	if err != nil {
		return err
	}
	if err := codegraph.Index(ctx); err != nil {
		return err
	}
	rows, err := codegraph.Calls(ctx)
	byFile := map[string][]truth.Call{}
	for _, row := range rows {
		byFile[row.Path] = append(byFile[row.Path], row)
	}
	for _, o := range calls {
		o.peer = slices.ContainsFunc(byFile[o.Path], func(row truth.Call) bool {
			return o.Holds(row.Place) && (row.Callee.Path == o.Callee.Path && slices.Contains(o.Lines, row.Callee.Line) || slices.Contains(o.Classes, row.Name))
		})
	}
	return err
}
