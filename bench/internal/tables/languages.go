package tables

import (
	"fmt"
	"slices"

	"github.com/sextant-nav/sextant/bench/internal/repo"
	"github.com/sextant-nav/sextant/bench/internal/truth"
	"github.com/sextant-nav/sextant/bench/internal/truth/golang"
	"github.com/sextant-nav/sextant/bench/internal/truth/rust"
	"github.com/sextant-nav/sextant/bench/internal/truth/typescript"
)

// Language is a compiler and the targets that differ by language.
type Language struct {
	truth.Compiler
	Title                       string
	precision, recall, complete float64
	// firstAnswer is a multiple of codegraph's time.
	firstAnswer float64
}

var languages = []*Language{
	{golang.Compiler, "Go", 1, 0.999, 0.99, 0.6},
	{typescript.Compiler, "TypeScript", 0.995, 0.99, 0.95, 1},
	{rust.Compiler, "Rust", 0.995, 0.99, 0.95, 2},
}

// languagesOf returns the languages to measure, the one with most files first.
func languagesOf(r *repo.Repo, wanted []string) ([]*Language, error) {
	for _, name := range wanted {
		if !slices.ContainsFunc(languages, func(l *Language) bool { return l.Language == name }) {
			return nil, fmt.Errorf("there is no truth for the language %q: choose among go, ts and rust", name)
		}
	}
	files, total := map[*Language]int{}, 0
	for _, l := range languages {
		files[l] = len(r.Ending(l.Suffixes...))
		total += files[l]
	}
	found := slices.DeleteFunc(slices.Clone(languages), func(l *Language) bool {
		return files[l] == 0 || len(wanted) == 0 && files[l]*10 < total || len(wanted) > 0 && !slices.Contains(wanted, l.Language)
	})
	if len(found) == 0 {
		return nil, fmt.Errorf("%s has no source in the languages to measure", r.Root)
	}
	slices.SortStableFunc(found, func(a, b *Language) int { return files[b] - files[a] })
	return found, nil
}
