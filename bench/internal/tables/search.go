package tables

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/sextant-nav/sextant/bench/internal/contender"
)

// ranks holds the place of the first right answer to each question, from 1; 0 for none.
type ranks []int

func (r ranks) within(n int) float64 {
	return float64(len(slices.DeleteFunc(slices.Clone(r), func(rank int) bool { return rank == 0 || rank > n }))) / float64(len(r))
}

func (r ranks) cells(name, ranking string) []any {
	percent := func(n int) string { return fmt.Sprintf("%.0f%%", 100*r.within(n)) }
	return []any{name, ranking, len(r), percent(1), percent(3), percent(5)}
}

func searchTable(ctx context.Context, b *Bench) (*Report, error) {
	report := &Report{Header: []string{"repository", "ranking", "questions", "first", "in the top 3", "in the top 5", "target met"}}
	type ranking struct {
		name, settings string
		top3, top5     float64
		all            ranks
	}
	rankings := []*ranking{{name: "no model", top3: 0.70, top5: 0.80}}
	if b.EmbedderURL != "" {
		settings := fmt.Sprintf("[embeddings]\nurl = %q\nmodel = %q\nwait_seconds = 3600\n", b.EmbedderURL, b.EmbedderModel)
		rankings = append(rankings, &ranking{name: b.EmbedderModel, settings: settings, top3: 0.85, top5: 0.92})
	}
	err := b.eachQuestioned(ctx, func(s *Subject, sextant *contender.Sextant, questions []question) error {
		for _, r := range rankings {
			if err := os.WriteFile(filepath.Join(sextant.Home, "sextant.toml"), []byte(r.settings), 0o600); err != nil {
				return err
			}
			var own ranks
			for _, q := range questions {
				results, embedded, err := q.search(ctx, sextant)
				if err == nil && r.settings != "" && !embedded {
					err = errors.New("search did not use the embedder; check --embedder-url and --embedder-model")
				}
				if err != nil {
					return err
				}
				rank := slices.IndexFunc(results, q.accepts) + 1
				if own = append(own, rank); b.Misses && (rank == 0 || rank > 3) {
					report.Details = append(report.Details, fmt.Sprintf("%s, %s, rank %d: %s", s.Name, r.name, rank, q.text))
				}
			}
			r.all = append(r.all, own...)
			report.add(append(own.cells(s.Name, r.name), "")...)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, r := range rankings {
		report.add(append(r.all.cells("all", r.name), report.verdict(r.all.within(3) >= r.top3 && r.all.within(5) >= r.top5))...)
		report.Notes = append(report.Notes, fmt.Sprintf("The target with %s is %.0f%% in the top 3 and %.0f%% in the top 5.", r.name, 100*r.top3, 100*r.top5))
	}
	return report, nil
}

// warmSearch times a search for the raced function's name, which both programs can answer.
func (r *race) warmSearch(ctx context.Context) error {
	if err := r.warm(ctx); err != nil {
		return err
	}
	arguments := map[string]any{"query": r.function.Name}
	ours, err := r.timeTool(ctx, r.sextant.Command(ctx, "mcp"), "search", arguments)
	var theirs float64
	if err == nil && r.codegraph != nil {
		theirs, err = r.timeTool(ctx, r.codegraph.Command(ctx, "serve", "--mcp", "--path", r.codegraph.Root), "codegraph_search", arguments)
	}
	if err == nil {
		r.against("warm `search` over MCP", ours, theirs, duration, 1)
	}
	return err
}
