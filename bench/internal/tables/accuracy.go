package tables

import (
	"context"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/sextant-nav/sextant/bench/internal/score"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// edges are all the calls that one program found in a repository.
type edges struct {
	by   string
	rows []truth.Call
	peer bool
}

func accuracyTable(ctx context.Context, b *Bench) (*Report, error) {
	report := &Report{Header: []string{
		"repository", "language", "index", "true calls", "missing", "false", "precision", "recall", "target", "met", "wrong detail", "rows not judged",
	}}
	for _, s := range b.Subjects {
		found, err := b.findEdges(ctx, s)
		if err != nil {
			return nil, err
		}
		for _, l := range s.Languages {
			t, err := b.truth(ctx, s, l)
			if err != nil {
				return nil, err
			}
			for _, e := range found {
				b.addAccuracy(report, s, l, score.NewJudge(t), e)
			}
			report.Notes = append(report.Notes, leftOut(s, l, t))
		}
	}
	return report, nil
}

func (b *Bench) findEdges(ctx context.Context, s *Subject) ([]edges, error) {
	if b.Calls != "" {
		text, err := os.ReadFile(b.Calls)
		if err != nil {
			return nil, err
		}
		rows, err := score.ParseRows(string(text))
		return []edges{{by: b.Calls, rows: rows}}, err
	}
	var found []edges
	for _, via := range b.Via {
		sextant, done, err := b.indexed(ctx, s, via)
		if err != nil {
			return nil, err
		}
		rows, err := sextant.Calls(ctx)
		done()
		if err != nil {
			return nil, err
		}
		found = append(found, edges{by: "Sextant, " + via, rows: rows})
	}
	if b.Alone {
		return found, nil
	}
	b.say("%s: indexing with codegraph", s.Name)
	codegraph, err := b.codegraph(ctx, s.Repo)
	if err != nil {
		return nil, err
	}
	if err := codegraph.Index(ctx); err != nil {
		return nil, err
	}
	rows, err := codegraph.Calls(ctx)
	return append(found, edges{by: "codegraph", rows: rows, peer: true}), err
}

func (b *Bench) addAccuracy(report *Report, s *Subject, l *Language, judge *score.Judge, e edges) {
	if e.peer {
		e.rows = judge.Align(e.rows)
	}
	result := judge.Edges(e.rows)
	var target, met, details string
	if !e.peer {
		target = fmt.Sprintf("%.3f / %.3f", l.precision, l.recall)
		met = report.verdict(result.Right > 0 && result.Precision() >= l.precision && result.Recall() >= l.recall)
		details = fmt.Sprint(result.Count(score.Enclosing, score.Dispatch, score.Name))
		b.addMisses(report, s, e.by, result.Disagreements)
	}
	missing := result.Count(score.Missing)
	report.add(s.Name, l.Title, e.by, result.Right+missing, missing, result.Count(score.False),
		roundDown(result.Precision()), roundDown(result.Recall()), target, met, details, result.Unjudged)
}

// roundDown never shows as 1 what has a fault.
func roundDown(share float64) string { return fmt.Sprintf("%.4f", math.Floor(share*1e4)/1e4) }

// addMisses lists disagreements one to a line, so that they can be sorted and searched.
func (b *Bench) addMisses(report *Report, s *Subject, by string, disagreements []score.Disagreement) {
	if !b.Misses || len(disagreements) == 0 {
		return
	}
	report.Details = append(report.Details, fmt.Sprintf("# %s: %s", s.Name, by))
	for _, d := range disagreements {
		source := []rune(strings.TrimSpace(s.Line(d.Call.Path, d.Call.Line)))
		callee := strings.TrimSpace(fmt.Sprintf("%s %s %s", d.Call.Name, d.Call.Callee, d.Detail))
		report.Details = append(report.Details, fmt.Sprintf("%s\t%s\t%s\t%s", d.Kind, d.Call.Place, callee, string(source[:min(len(source), 140)])))
	}
}
