package across

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/search"
	"github.com/sextant-nav/sextant/internal/tool"
)

const (
	// mostWeighed bounds the members whose indexes a search opens.
	mostWeighed = 64
	// fewResults is the length of a list that is filled up by members with no evidence,
	// of which mostGuessing are asked: their own search knows synonyms and slips.
	fewResults, mostGuessing = 8, 8
)

// search has each member weigh the query, which is cheap, and then asks only those
// that hold a place on the page. Each fills its places in its own order.
func (s *session) search(ctx context.Context) (tool.Result, error) {
	text, members, isFiltered := strings.TrimSpace(s.Args.String("query")), s.selected(), s.isFiltered()
	if text == "" && !isFiltered {
		return nil, tool.Usagef("search needs a query: a question, keywords or a name")
	}
	found := &tool.Found{Query: text}
	var order []*member
	guessing := members
	if !isFiltered {
		if members = likeliest(members, search.Terms(text)); len(members) > mostWeighed {
			found.Note = fmt.Sprintf("searched the %d of %d repositories whose words fit best; choose others with --in", mostWeighed, len(members))
			members = members[:mostWeighed]
		}
		var err error
		if order, err = s.weigh(ctx, members, text); err != nil {
			return nil, err
		}
		if guessing = nil; len(order) < fewResults {
			guessing = members[:min(len(members), mostGuessing)]
		}
	}
	var failure error
	result, err := s.Search(func(n int) *tool.Found {
		failure = s.fill(ctx, found, order, guessing, n)
		return found
	})
	return result, cmp.Or(failure, err)
}

// isFiltered reports whether a search has a condition that evidence knows nothing of.
func (s *session) isFiltered() bool {
	return slices.ContainsFunc(s.Op.Params, func(p tool.Param) bool {
		given := s.Args[p.Name]
		return p.Name != "query" && p.Name != "limit" && given != nil && given != "" && given != false
	})
}

// likeliest orders members by the words that their digests have, the rarer the better.
func likeliest(members []*member, terms []string) []*member {
	fit := map[*member]float64{}
	for _, term := range terms {
		having := slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return !m.Digest.has(word, term) })
		for _, m := range having {
			fit[m] += math.Log(1 + float64(len(members))/float64(len(having)))
		}
	}
	slices.SortStableFunc(members, func(a, b *member) int { return cmp.Compare(fit[b], fit[a]) })
	return members
}

// weigh returns the member that fills each place of the results.
func (s *session) weigh(ctx context.Context, members []*member, text string) ([]*member, error) {
	answers, errs := make([]tool.Weighed, len(members)), make([]*tool.Error, len(members))
	s.each(members, func(i int, m *member) {
		errs[i] = s.try(ctx, m, tool.Request{Op: "evidence", Args: tool.Args{"query": text, "in": m.in}, JSON: true}, &answers[i])
	})
	var weighed, order []*member
	var evidence []*search.Evidence
	for i, m := range members {
		if errs[i] == nil {
			s.doubt(m, answers[i].Gaps...)
			weighed, evidence = append(weighed, m), append(evidence, answers[i].Evidence)
		}
	}
	for _, i := range search.Interleave(evidence) {
		order = append(order, weighed[i])
	}
	return order, s.blame(members, errs)
}

// fill gets the first n results: those of the places in order, and then the guessing members' others in turn.
func (s *session) fill(ctx context.Context, found *tool.Found, order, guessing []*member, n int) error {
	limits := map[*member]int{}
	for _, m := range order[:min(len(order), n)] {
		limits[m]++
	}
	for _, m := range guessing {
		limits[m] = n
	}
	members := slices.DeleteFunc(slices.Clone(s.members), func(m *member) bool { return limits[m] == 0 })
	answers, errs := make([]tool.Found, len(members)), make([]*tool.Error, len(members))
	s.each(members, func(i int, m *member) {
		errs[i] = s.try(ctx, m, s.passedOn(tool.Args{"in": m.in, "limit": limits[m], "all": true}), &answers[i])
	})
	left, unfetched := map[*member][]tool.FoundSymbol{}, 0
	for i, m := range members {
		answer := &answers[i]
		s.doubt(m, answer.Gaps...)
		left[m], found.Embedded, found.Note = answer.Results, found.Embedded || answer.Embedded, cmp.Or(found.Note, answer.Note)
		if slices.Contains(guessing, m) {
			unfetched += answer.Total - len(answer.Results)
		}
		for _, route := range answer.Routes {
			if route.Repository = m.Name; len(order) > 0 && m == order[0] {
				found.Routes = append(found.Routes, route)
			}
		}
	}
	take := func(m *member) bool {
		if len(left[m]) == 0 {
			return false
		}
		left[m][0].Repo = m.Name
		found.Results, left[m] = append(found.Results, left[m][0]), left[m][1:]
		return true
	}
	for _, m := range order[:min(len(order), n)] {
		take(m)
	}
	for took := len(order) <= n; took; {
		took = false
		for _, m := range guessing {
			took = take(m) || took
		}
	}
	if found.Total = len(found.Results) + unfetched + max(len(order)-n, 0); found.Query != "" {
		found.Total = min(found.Total, search.Depth)
	}
	found.Results = found.Results[:min(len(found.Results), n, found.Total)]
	return s.blame(members, errs)
}

// grep asks each member for one page, and for more only of the one in which a cursor stands.
func (s *session) grep(ctx context.Context) (tool.Result, error) {
	members := s.selected()
	parts, errs := make([]*tool.Grepped, len(members)), make([]*tool.Error, len(members))
	// Places alone are short, so a member's page has as many matches as the answer can show.
	request := func(m *member, budget int) tool.Request {
		if budget == 0 {
			return s.passedOn(tool.Args{"in": m.in})
		}
		return s.passedOn(tool.Args{"in": m.in, "budget": budget, "brief": true})
	}
	s.each(members, func(i int, m *member) {
		parts[i] = &tool.Grepped{Repo: m.Name}
		errs[i] = s.try(ctx, m, request(m, s.Budget()), &parts[i].Matches)
		s.doubt(m, parts[i].Gaps...)
	})
	if err := s.blame(members, errs); err != nil {
		return nil, err
	}
	return s.Grep(parts, func(part *tool.Grepped, n int) {
		m := s.named(part.Repo)
		for part.Next != "" && len(part.Matches.Matches) < n+s.Budget()/4 {
			var next tool.Matches
			further := request(m, max(s.Budget(), 4*n))
			if further.Args["cursor"] = part.Next; !s.ask(ctx, m, further, &next) {
				return
			}
			part.Matches.Matches, part.Next = append(part.Matches.Matches, next.Matches...), next.Next
		}
	})
}
