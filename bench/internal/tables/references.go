package tables

import (
	"context"
	"fmt"
	"slices"

	"github.com/sextant-nav/sextant/bench/internal/bare"
	"github.com/sextant-nav/sextant/bench/internal/contender"
	"github.com/sextant-nav/sextant/bench/internal/score"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// referencesTable compares a first answer, with no index, with what an editor would show.
func referencesTable(ctx context.Context, b *Bench) (*Report, error) {
	report := &Report{
		Header: []string{"repository", "function", "server", "references", "direct", "interface", "value", "complete", "only the server's", "only Sextant's", "agree"},
		Notes:  []string{"References that are no calls, such as imports, must be in `refs`."},
	}
	for _, s := range b.Subjects {
		if err := b.addReferences(ctx, report, s); err != nil {
			return nil, err
		}
	}
	return report, nil
}

func (b *Bench) addReferences(ctx context.Context, report *Report, s *Subject) error {
	l := s.Languages[0]
	t, err := b.truth(ctx, s, l)
	if err != nil {
		return err
	}
	ranked, err := b.askedAbout(t)
	if err != nil {
		return err
	}
	function, server := ranked[0], bare.Servers[l.Language]
	copied, err := b.copy(ctx, s.Repo)
	if err != nil {
		return err
	}
	b.say("%s: asking %s and Sextant about %s", s.Name, server, function.Name)
	references, err := server.References(ctx, copied, t.Files, function)
	if err != nil {
		return err
	}
	sextant, err := b.sextant(ctx, s.Repo)
	if err != nil {
		return err
	}
	defer sextant.Close()
	callers, err := sextant.Ask(ctx, "callers", contender.Symbol(function), "--all")
	if err != nil {
		return err
	}
	refs, err := sextant.Ask(ctx, "refs", contender.Symbol(function), "--all")
	if err != nil {
		return err
	}
	sites := callers.Places("direct", "interface", "value")
	missing := absent(score.Missing, function, references, slices.Concat(sites, refs.Places()))
	extra := absent(score.False, function, sites, references)
	report.add(s.Name, fmt.Sprintf("`%s:%s`", function.Path, function.Name), server, len(references),
		len(callers.Places("direct")), len(callers.Places("interface")), len(callers.Places("value")), callers.Complete,
		len(missing), len(extra), report.verdict(len(missing)+len(extra) == 0))
	b.addMisses(report, s, server.String(), slices.Concat(missing, extra))
	return nil
}

// absent returns a disagreement for each of the places that others lacks.
func absent(kind string, function truth.Function, places, others []truth.Place) []score.Disagreement {
	var found []score.Disagreement
	for _, place := range places {
		if !slices.Contains(others, place) {
			found = append(found, score.Disagreement{Kind: kind, Call: truth.Call{Place: place, Callee: function.Place, Name: function.Name}})
		}
	}
	return found
}

// askedAbout returns the functions in the order in which they are tried as the
// subject of a query: the user's choice, then by their number of calls from the
// tenth most called down. The first nine tend to be what every test calls.
func (b *Bench) askedAbout(t *truth.Truth) ([]truth.Function, error) {
	if len(t.Functions) == 0 {
		return nil, fmt.Errorf("the compiler found no function in %s", t.Language)
	}
	judge := score.NewJudge(t)
	ranked := slices.Clone(t.Functions)
	slices.SortStableFunc(ranked, func(a, b truth.Function) int { return judge.Calls(b) - judge.Calls(a) })
	chosen := slices.DeleteFunc(slices.Clone(ranked), func(f truth.Function) bool { return !slices.Contains(b.Symbols, f.Path+":"+f.Name) })
	called := count(ranked, func(f truth.Function) bool { return judge.Calls(f) > 0 })
	skip := max(0, min(9, called-1))
	return slices.Concat(chosen, ranked[skip:], ranked[:skip]), nil
}
