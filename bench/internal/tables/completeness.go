package tables

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/sextant-nav/sextant/bench/internal/contender"
	"github.com/sextant-nav/sextant/bench/internal/score"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// incomplete is a kind of disagreement that only this table has.
const incomplete = "incomplete"

func completenessTable(ctx context.Context, b *Bench) (*Report, error) {
	report := &Report{Header: []string{"repository", "language", "functions asked", "complete", "share", "falsely complete", "target", "met"}}
	for _, s := range b.Subjects {
		if err := b.addCompleteness(ctx, report, s); err != nil {
			return nil, err
		}
	}
	return report, nil
}

func (b *Bench) addCompleteness(ctx context.Context, report *Report, s *Subject) error {
	sextant, done, err := b.indexed(ctx, s, "auto")
	if err != nil {
		return err
	}
	defer done()
	for _, l := range s.Languages {
		t, err := b.truth(ctx, s, l)
		if err != nil {
			return err
		}
		judge, functions := score.NewJudge(t), b.sample(t.Functions)
		b.say("%s: asking for the callers of %d functions", s.Name, len(functions))
		var misses []score.Disagreement
		complete, falsely := 0, 0
		for _, function := range functions {
			answer, err := sextant.Ask(ctx, "callers", contender.Symbol(function), "--all")
			if err != nil && !errors.Is(err, contender.ErrRefused) {
				return err
			}
			if err != nil || !answer.Complete {
				call := truth.Call{Place: function.Place, Callee: function.Place, Name: function.Name}
				misses = append(misses, score.Disagreement{Kind: incomplete, Call: call, Detail: whyIncomplete(answer)})
				continue
			}
			complete++
			if wrong := judge.Callers(function, answer.Places("direct")); len(wrong) > 0 {
				falsely++
				misses = append(misses, wrong...)
			}
		}
		share := float64(complete) / float64(max(len(functions), 1))
		report.add(s.Name, l.Title, len(functions), complete, roundDown(share), falsely,
			fmt.Sprintf("%.2f, none falsely", l.complete), report.verdict(share >= l.complete && falsely == 0))
		b.addMisses(report, s, l.Title, misses)
	}
	return nil
}

func whyIncomplete(answer *contender.Answer) string {
	if answer == nil {
		return "not known as a symbol"
	}
	if len(answer.Gaps) == 0 {
		return "no gap is named"
	}
	return answer.Gaps[0].Path + ": " + answer.Gaps[0].Reason
}

func (b *Bench) sample(functions []truth.Function) []truth.Function {
	functions = slices.Clone(functions)
	rand.New(rand.NewPCG(b.Seed, 0)).Shuffle(len(functions), func(i, j int) { functions[i], functions[j] = functions[j], functions[i] })
	functions = functions[:min(cmp.Or(b.Sample, len(functions)), len(functions))]
	slices.SortFunc(functions, func(a, b truth.Function) int { return a.Compare(b.Place) })
	return functions
}
