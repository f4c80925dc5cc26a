package tool

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/search"
)

// JoinedFound is the answer of search in several repositories.
type JoinedFound struct {
	*Found
	Commits
}

// Search answers search. first returns the first n results, or all if there are no
// more, with the Total of all.
func (j *Joined) Search(first func(n int) *Found) (Result, error) {
	size := j.Args.Int("limit", usualResults)
	switch {
	case size < 1:
		return nil, Usagef("the limit must be at least 1")
	case j.Args["limit"] == nil && (j.Args.Bool("all") || j.Args.Int("budget", 0) > 0 || j.Args.String("query") == ""):
		size = mostFound
	}
	markOf := func(i int) mark { return mark{key: fmt.Sprintf("%04x", i)} }
	from, err := resume(j.Args.String("cursor"), mostFound, markOf)
	if err != nil {
		return nil, err
	}
	found := first(min(from+size, mostFound))
	results, total := found.Results, found.Total
	found.Envelope = j.envelope(total)
	head := phrase.Count(total, "result") + j.scopeWords() + ", best first"
	switch total {
	case 0:
		head = "no declaration" + j.scopeWords() + " has these words; try others, or grep"
	case search.Depth:
		head = "the best " + phrase.Count(total, "result") + j.scopeWords()
	}
	if !found.Complete {
		head += ", " + found.verdict()
	}
	head += optional("; ", found.Note) + "\n" + found.gapLines()
	p, err := j.pageOfFetched(total, len(results), markOf, func(p page) string {
		var b strings.Builder
		b.WriteString(head)
		for i := 0; i < len(found.Routes) && p.from == 0; i++ {
			b.WriteString("[" + found.Routes[i].Repository + "] " + routeHints(found.Routes[i:i+1]))
		}
		for _, r := range results[p.from:p.to] {
			b.WriteString("[" + r.Repo + "] " + r.line())
		}
		return b.String() + p.more(fmt.Sprintf("%d more", total-p.to))
	})
	found.setPage(p)
	found.Results = append([]FoundSymbol{}, results[p.from:p.to]...)
	return &JoinedFound{found, commitsOf(j, found.Results, func(r FoundSymbol) string { return r.Repo })}, err
}

// mostFound bounds the results of a search that lists rather than ranks.
const mostFound = 0xffff

// JoinedMatches is the answer of grep in several repositories.
type JoinedMatches struct {
	Matches
	Commits
}

// Grepped is what one repository said to grep: its first matches, and the Total of all.
type Grepped struct {
	Repo string
	Matches
}

// Grep answers grep. more extends a part to at least its first n matches, if it can.
func (j *Joined) Grep(parts []*Grepped, more func(part *Grepped, n int)) (Result, error) {
	parts = slices.DeleteFunc(parts, func(p *Grepped) bool { return p.Total == 0 })
	slices.SortFunc(parts, func(a, b *Grepped) int { return strings.Compare(a.Repo, b.Repo) })
	var starts []int
	total := 0
	for _, part := range parts {
		starts, total = append(starts, total), total+part.Total
	}
	at := func(i int) (*Grepped, int) {
		n, _ := slices.BinarySearch(starts, i+1)
		return parts[n-1], i - starts[n-1]
	}
	markOf := func(i int) mark {
		part, nth := at(i)
		return mark{key: fmt.Sprintf("%s\x00%08x", part.Repo, nth)}
	}
	from, err := resume(j.Args.String("cursor"), total, markOf)
	if err != nil {
		return nil, err
	}
	if from < total {
		part, nth := at(from)
		if more(part, nth+1); nth >= len(part.Matches.Matches) {
			return nil, fmt.Errorf("%s changed or failed while it was searched; ask again", part.Repo)
		}
	}
	fetched := from
	for ; fetched < total; fetched++ {
		if part, nth := at(fetched); nth >= len(part.Matches.Matches) {
			break
		}
	}
	match := func(i int) Match {
		part, nth := at(i)
		m := part.Matches.Matches[nth]
		if m.Repo = part.Repo; m.In != nil {
			m.In.Repo = part.Repo
		}
		return m
	}
	result := &JoinedMatches{Matches: Matches{Pattern: j.Args.String("pattern"), Matches: []Match{}, Envelope: j.envelope(total)}}
	head := fmt.Sprintf("%s in %s%s, %s", phrase.Count(total, "matching line"), repositories(len(parts)), j.scopeWords(), result.verdict())
	if len(j.Commits) > 0 {
		head += " for source files"
	}
	head += "\n" + result.gapLines()
	p, err := j.pageOfFetched(total, fetched, markOf, func(p page) string {
		var b strings.Builder
		b.WriteString(head)
		headed(&b, p, func(i int) string { m := match(i); return inRepo(m.Repo, m.Path) }, func(i int) string { return match(i).line(j.Args.Bool("brief")) })
		return b.String() + p.more(phrase.Count(total-p.to, "more line"))
	})
	result.setPage(p)
	for i := p.from; i < p.to; i++ {
		result.Matches.Matches = append(result.Matches.Matches, match(i))
	}
	result.Commits = commitsOf(j, result.Matches.Matches, func(m Match) string { return m.Repo })
	return result, err
}

func (m Match) line(brief bool) string {
	switch {
	case brief:
		return fmt.Sprintf("  %d:%d\n", m.Line, m.Column)
	case m.In == nil:
		return fmt.Sprintf("  %d: %s\n", m.Line, shorten(m.Text, longestExcerpt))
	}
	return fmt.Sprintf("  %s  %d: %s\n", shorten(m.In.Name, 80), m.Line, shorten(m.Text, longestExcerpt))
}
