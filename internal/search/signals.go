package search

import (
	"math"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/words"
)

// inspect sets the signals that come from a candidate's own text.
func (q *query) inspect(c *corpus, cand *candidate) {
	cand.cosine = q.cosine(c, cand) * cand.prior
	if cand.IsTest() && !q.intent.test && !q.isName {
		return
	}
	switch name := bare(cand.Name); {
	case q.isName:
		cand.exact = q.names(cand)
	case q.quotes(cand):
		cand.exact = 1
	case slices.ContainsFunc(q.identifiers, func(s string) bool { return bare(s) == name }):
		cand.score *= 1.5
	}
}

// cosine compares the query with a declaration's name and first sentence as
// TF-IDF vectors. Unlike BM25, it counts against a declaration what else it is
// about. Rarity is on the query's side alone, so no other term is looked up.
func (q *query) cosine(c *corpus, cand *candidate) float64 {
	vector := map[string]float64{}
	for _, field := range []struct {
		text   string
		weight float64
	}{
		{cand.Name, 1.5},
		{cand.ID.Display(), 0.5},
		{Summary(cand.Symbol), 1},
		{strings.TrimSuffix(cand.File.Path, path.Ext(cand.File.Path)), 0.7},
	} {
		for term := range words.Set(field.text) {
			if !words.IsFiller(term) {
				vector[term] += field.weight
			}
		}
	}
	// The norm starts with all that a short name leaves unsaid.
	product, norm := 0.0, 10.0
	for _, weight := range vector {
		norm += weight * weight
	}
	for _, k := range q.concepts {
		best := 0.0
		for term := range k.forms {
			if vector[term] > 0 {
				best = max(best, k.worth(c, term)*math.Sqrt(vector[term]))
			}
		}
		product += best
	}
	// Sums over a map differ in their last bits from run to run.
	return product / math.Sqrt(math.Round(norm*1e3))
}

// bare returns a name without its case and separators.
func bare(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// names returns how surely the query is the candidate's name. A test's namesake
// in the sources comes first.
func (q *query) names(cand *candidate) float64 {
	asked, sureness := bare(q.text), 0.0
	switch own, full := bare(cand.Name), bare(cand.ID.Display()); {
	case cand.Is(fact.Local|fact.Closure) && q.text != cand.Name:
	case asked == full, asked == own:
		sureness = 2
	case len(asked) >= 8 && words.Distance(asked, own, 1) == 1:
		sureness = 1
	}
	// A plain word is as likely a topic as the name of some field.
	if len(q.concepts) == 1 && !cand.Kind.IsCode() && !cand.Kind.IsType() && q.text == strings.ToLower(q.text) {
		return 0
	}
	if (cand.IsTest() && !q.intent.test) || cand.File.Generated {
		if sureness /= 4; len(q.concepts) == 1 {
			return 0
		}
	}
	return sureness
}

// quotes reports whether one of the candidate's own string literals holds the
// query as it stands, as when it is an error message, or the route that it names.
func (q *query) quotes(cand *candidate) bool {
	text, isRoute := q.text, false
	if m := routePattern.FindStringSubmatch(text); m != nil {
		text, isRoute = m[1], true
	} else if strings.Count(text, " ") < 3 {
		return false // keywords turn up side by side by chance
	}
	text = strings.ToLower(strings.Trim(text, `"'`+"`"))
	for _, s := range cand.File.Strings {
		if s.Start >= cand.Span.End {
			break
		}
		if !cand.Span.Covers(s) || cand.Kind.IsType() {
			continue
		}
		literal := strings.ToLower(strings.Trim(cand.File.Text(s), `"'`+"`"))
		if isRoute && strings.HasSuffix(literal, text) || !isRoute && strings.Contains(literal, text) {
			return true
		}
	}
	return false
}

// connect sets the graph signal: a candidate's score with a share of those of the
// candidates that it calls, or that call it. Code that does a thing is rarely alone
// in matching it.
func connect(candidates []*candidate) {
	byID, byName := map[fact.ID]*candidate{}, map[string][]*candidate{}
	for _, c := range candidates {
		byID[c.ID], byName[c.Name] = c, append(byName[c.Name], c)
	}
	fromCallee, fromCaller := map[*candidate]float64{}, map[*candidate]float64{}
	for _, caller := range candidates {
		from, to := caller.File.SitesIn(caller.Span)
		for i := from; i < to && !caller.Kind.IsType() && !caller.IsTest(); i++ {
			site := &caller.File.Sites[i]
			if role := site.Use(); role != fact.RoleCall && role != fact.RoleValue {
				continue
			}
			var callee *candidate
			if len(site.Targets) > 0 {
				callee = byID[site.Targets[0].ID]
			} else if named := byName[site.Name]; site.State != fact.Resolved && len(named) == 1 && len(words.Terms(site.Name)) > 1 {
				callee = named[0] // a guess, until the compiler has answered
			}
			if callee != nil && callee != caller && callee.Kind.IsCode() {
				fromCallee[caller], fromCaller[callee] = max(fromCallee[caller], callee.score), max(fromCaller[callee], caller.score)
			}
		}
	}
	for _, c := range candidates {
		c.graph = c.score + 0.3*(fromCallee[c]+fromCaller[c])
	}
}
