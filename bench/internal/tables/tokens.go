package tables

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tiktoken-go/tokenizer"

	"github.com/sextant-nav/sextant/bench/internal/contender"
)

// The budgets of default answers, and the limits of the agent that has only grep.
const (
	answerBudget, mapBudget = 2000, 4000
	grepLines, filesRead    = 100, 3
)

// meter counts tokens, and keeps the first error.
type meter struct {
	codec tokenizer.Codec
	err   error
}

func (m *meter) count(text string, err error) int {
	n, countErr := m.codec.Count(text)
	m.err = cmp.Or(m.err, err, countErr)
	return n
}

func tokensTable(ctx context.Context, b *Bench) (*Report, error) {
	codec, err := tokenizer.Get(tokenizer.O200kBase)
	if err != nil {
		return nil, err
	}
	report := &Report{
		Header: []string{"repository", "search and show", "grep and read", "ratio", "largest answer", "map", "target met"},
		Notes: []string{
			"Tokens are counted with o200k_base. The first three columns are medians over the questions.",
			"Search and show is one search, and show of the first right result, or else of each of the first three.",
			fmt.Sprintf("Grep and read is the first %d lines of a grep of the sources for the question's two rarest words, and the %d files with most such lines.", grepLines, filesRead),
			fmt.Sprintf("The target is a ratio of at most 0.1, and no answer over %d tokens (%d for map).", answerBudget, mapBudget),
		},
	}
	err = b.eachQuestioned(ctx, func(s *Subject, sextant *contender.Sextant, questions []question) error {
		m := &meter{codec: codec}
		sources := map[string]string{}
		for _, path := range s.Ending(".go", ".rs", ".ts", ".tsx") {
			data, err := os.ReadFile(s.Path(path))
			sources[path], m.err = string(data), cmp.Or(m.err, err)
		}
		largest := 0
		ask := func(args ...string) int {
			n := m.count(sextant.Run(ctx, args...))
			largest = max(largest, n)
			return n
		}
		var ours, theirs, ratios []float64
		for _, q := range questions {
			results, _, err := q.search(ctx, sextant)
			if err != nil {
				return err
			}
			if i := slices.IndexFunc(results, q.accepts); i >= 0 {
				results = results[i : i+1]
			}
			cost := ask("search", "--", q.text)
			for _, result := range results[:min(len(results), 3)] {
				cost += ask("show", result.ID)
			}
			plain := max(m.count(grepAndRead(sources, q.text), nil), 1)
			ours, theirs, ratios = append(ours, float64(cost)), append(theirs, float64(plain)), append(ratios, float64(cost)/float64(plain))
		}
		// Answers that fill their budget.
		ask("grep", "return")
		ask("grep", "return", "--brief")
		outline := m.count(sextant.Run(ctx, "map"))
		report.add(s.Name, middle(ours), middle(theirs), fmt.Sprintf("%.3f", middle(ratios)), largest, outline,
			report.verdict(middle(ratios) <= 0.1 && largest <= answerBudget && outline <= mapBudget))
		return m.err
	})
	return report, err
}

func middle(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

var keywordPattern = regexp.MustCompile(`[A-Za-z][a-z]{2,}|[A-Z]{3,}`)

// grepAndRead returns what an agent would read that greps for a question's most
// telling words, and then opens the files that have them most.
func grepAndRead(sources map[string]string, question string) string {
	lowered := map[string]string{}
	var paths []string
	for path, text := range sources {
		lowered[path], paths = strings.ToLower(text), append(paths, path)
	}
	slices.Sort(paths)
	counts := map[string]int{}
	var keywords []string
	for _, word := range keywordPattern.FindAllString(question, -1) {
		word = strings.ToLower(word)
		for _, text := range lowered {
			counts[word] += strings.Count(text, word)
		}
		if counts[word] > 0 {
			keywords = append(keywords, word)
		}
	}
	slices.SortStableFunc(keywords, func(a, b string) int { return counts[a] - counts[b] })
	keywords = keywords[:min(len(keywords), 2)]

	var read []string
	hits := map[string]int{}
	for _, path := range paths {
		for i, line := range strings.Split(lowered[path], "\n") {
			if slices.ContainsFunc(keywords, func(word string) bool { return strings.Contains(line, word) }) {
				if hits[path]++; len(read) < grepLines {
					read = append(read, fmt.Sprintf("%s:%d:%.200s", path, i+1, line))
				}
			}
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int { return hits[b] - hits[a] })
	for _, path := range paths[:min(len(hits), filesRead)] {
		// Agents' tools stop reading a file at about this many lines.
		lines := strings.SplitN(sources[path], "\n", 2001)
		read = append(read, lines[:min(len(lines), 2000)]...)
	}
	return strings.Join(read, "\n")
}
