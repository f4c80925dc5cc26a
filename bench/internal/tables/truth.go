package tables

import (
	"context"
	"fmt"
	"strings"

	"github.com/sextant-nav/sextant/bench/internal/score"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// truthTable says how much each truth holds. It needs no Sextant.
func truthTable(ctx context.Context, b *Bench) (*Report, error) {
	report := &Report{Header: []string{"repository", "language", "files", "functions", "never called", "calls", "through an interface", "optional"}}
	for _, s := range b.Subjects {
		for _, l := range s.Languages {
			t, err := b.truth(ctx, s, l)
			if err != nil {
				return nil, err
			}
			judge := score.NewJudge(t)
			uncalled := count(t.Functions, func(f truth.Function) bool { return judge.Calls(f) == 0 })
			optional := count(t.Calls, func(c truth.Call) bool { return c.Optional })
			dispatched := count(t.Calls, func(c truth.Call) bool { return !c.Optional && c.Dispatch == truth.Interface })
			report.add(s.Name, l.Title, len(t.Files), len(t.Functions), uncalled, len(t.Calls)-optional, dispatched, optional)
			report.Notes = append(report.Notes, leftOut(s, l, t))
		}
	}
	return report, nil
}

func leftOut(s *Subject, l *Language, t *truth.Truth) string {
	return fmt.Sprintf("Not judged in %s (%s): %s.", s.Name, l.Title, strings.Join(t.LeftOut, "; "))
}

func count[T any](items []T, counts func(T) bool) int {
	n := 0
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}
