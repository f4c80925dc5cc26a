package tool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/phrase"
)

// The files named joined* give the answers of several repositories the shape and
// the text that one gives. Package across gathers what goes into them.

// Joined is one request to several repositories.
type Joined struct {
	*Call
	// Gaps are those of all that was gathered.
	Gaps []fact.Gap
	// Commits holds the commit of each repository that has one, and Behind how far
	// that is behind its branch, where it is.
	Commits, Behind map[string]string
}

// Join checks a request, and responds with the result that gather makes.
func Join(request Request, gather func(*Joined) (Result, error)) Response {
	op := Find(request.Op)
	args, err := request.Args.checked(op)
	if err != nil {
		return Failure(err)
	}
	j := &Joined{Call: &Call{Op: op, Args: args, JSON: request.JSON}, Commits: map[string]string{}, Behind: map[string]string{}}
	result, err := gather(j)
	if err != nil {
		return Failure(err)
	}
	response, err := j.respond(result)
	if err != nil {
		return Failure(err)
	}
	return j.dated(response)
}

// dated names the repositories that were read at an older commit than their branch's
// head, since any of them may have more by now.
func (j *Joined) dated(response Response) Response {
	if len(j.Behind) == 0 {
		return response
	}
	var lags []string
	for _, repo := range slices.Sorted(maps.Keys(j.Behind)) {
		lags = append(lags, inRepo(repo, j.Behind[repo]))
	}
	note := "older than their branches: " + phrase.FirstOf(lags, 3)
	switch first, rest, _ := strings.Cut(response.Output, "\n"); {
	case j.JSON:
		behind, _ := json.Marshal(j.Behind) // strings always encode
		response.Output = fmt.Sprintf(`{"behind":%s,%s`, behind, response.Output[1:])
	case j.Args.Bool("mermaid"):
		response.Warning = note
	default:
		response.Output = first + "\n" + note + "\n" + rest
	}
	return response
}

// Depth returns the number of hops that was asked for.
func (j *Joined) Depth(otherwise int) (int, error) { return j.depth(otherwise) }

// Budget returns the size of the answer in tokens, or 0 for no limit.
func (j *Joined) Budget() int { return j.budget() }

func (j *Joined) envelope(total int) Envelope {
	gaps := append([]fact.Gap{}, j.Gaps...)
	slices.SortFunc(gaps, func(a, b fact.Gap) int {
		return cmp.Or(cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason))
	})
	gaps = slices.Compact(gaps)
	return Envelope{Total: total, Complete: len(gaps) == 0, Gaps: gaps}
}

// Commits is the part of a joined answer that says what its repositories were read at.
type Commits struct {
	// Commits is by repository, for those on the page. A working tree has none.
	Commits map[string]string `json:"commits,omitempty"`
}

func commitsOf[T any](j *Joined, items []T, repoOf func(T) string) Commits {
	commits := map[string]string{}
	for _, item := range items {
		if repo := repoOf(item); j.Commits[repo] != "" {
			commits[repo] = j.Commits[repo]
		}
	}
	return Commits{commits}
}

// scopeWords names the request's scope in a first line.
func (j *Joined) scopeWords() string { return optional(" under ", j.Args.String("in")) }

// repositories returns "1 repository" or "2 repositories".
func repositories(n int) string {
	if n == 1 {
		return "1 repository"
	}
	return fmt.Sprintf("%d repositories", n)
}

func countDistinct[T any, K comparable](items []T, key func(T) K) int {
	seen := map[K]bool{}
	for _, item := range items {
		seen[key(item)] = true
	}
	return len(seen)
}

// label names a symbol with its repository and place.
func (s *Symbol) label() string {
	if s.Path == "" {
		_, container, _ := s.ID.Split()
		return fmt.Sprintf("%s (%s)", s.Name, container)
	}
	return fmt.Sprintf("%s (%s:%d)", s.Name, inRepo(s.Repo, s.Path), s.Line)
}

// pageOfFetched is like paginate for a list of which only the items before fetched can be shown.
func (j *Joined) pageOfFetched(total, fetched int, markOf func(int) mark, render func(page) string) (page, error) {
	ended := func(p page) page {
		if p.to < total {
			p.next = markOf(p.to).cursor()
		}
		return p
	}
	p, err := paginate(j.Call, fetched, markOf, func(p page) string { return render(ended(p)) })
	return ended(p), err
}

// headed writes items under headings, each once for a run of items that share it.
func headed(b *strings.Builder, p page, heading, line func(i int) string) {
	for i := p.from; i < p.to; i++ {
		if h := heading(i); h != "" && (i == p.from || h != heading(i-1)) {
			b.WriteString(h + "\n")
		}
		b.WriteString(line(i))
	}
}
