package search

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/words"
)

// meaning is what a term is worth to one of the query's concepts.
type meaning struct {
	term    termHash
	concept int
	worth   float64
}

// inspector compares candidates' own texts with a query.
type inspector struct {
	*query
	asked    string
	meanings []meaning
	// mayMean is set at the low bits of the meanings' terms, and rules out most other terms quickly.
	mayMean [1024]bool
}

func (q *query) inspector() *inspector {
	in := &inspector{query: q, asked: bare(q.text)}
	for i, k := range q.concepts {
		for _, f := range k.forms {
			m := meaning{hashOf(f.term), i, f.worth}
			in.meanings, in.mayMean[int(m.term)%len(in.mayMean)] = append(in.meanings, m), true
		}
	}
	return in
}

// inspect sets the signals that come from a candidate's own text.
func (in *inspector) inspect(cand *candidate) {
	cand.cosine = in.cosine(cand.gist) * cand.prior
	if !in.isName && len(in.concepts) > 1 {
		cand.passage = in.passage(cand.terms(cand.Symbol)) * cand.prior
	}
	if cand.IsTest() && !in.intent.test && !in.isName {
		return
	}
	switch {
	case in.isName:
		cand.exact = in.names(cand)
	case in.quotes(cand):
		cand.exact = 1
	case slices.ContainsFunc(in.identifiers, func(s string) bool { return bare(s) == cand.own }):
		cand.score *= 1.5
	}
}

// cosine compares the query with a declaration's name and first sentence as
// TF-IDF vectors. Unlike BM25, it counts against a declaration what else it is
// about. Rarity is on the query's side alone, so no other term is looked up.
func (in *inspector) cosine(g *gist) float64 {
	var best [mostConcepts]float64
	for _, c := range g.vector {
		for i := 0; i < len(in.meanings) && in.mayMean[int(c.term)%len(in.mayMean)]; i++ {
			if m := &in.meanings[i]; m.term == c.term {
				best[m.concept] = max(best[m.concept], m.worth*math.Sqrt(c.weight))
			}
		}
	}
	product := 0.0
	for _, part := range best[:len(in.concepts)] {
		product += part
	}
	return product / g.norm
}

// passage returns the worth of the stretch of a text that has most of the query
// close together, as a comment or a condition in a long function may.
func (in *inspector) passage(text []termHash) float64 {
	const window = 40 // a word fades over so many that follow it
	var last [mostConcepts]struct {
		at    int
		worth float64
	}
	faded := func(concept, at int) float64 {
		return last[concept].worth * max(0, 1-float64(at-last[concept].at)/window)
	}
	best := 0.0
	for at, term := range text {
		if !in.mayMean[int(term)%len(in.mayMean)] {
			continue
		}
		for _, m := range in.meanings {
			if m.term == term && m.worth > faded(m.concept, at) {
				last[m.concept].at, last[m.concept].worth = at, m.worth
			}
		}
		sum := 0.0
		for concept := range in.concepts {
			sum += faded(concept, at)
		}
		best = max(best, sum)
	}
	return best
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
func (in *inspector) names(cand *candidate) float64 {
	q, sureness := in.query, 0.0
	switch {
	case cand.Is(fact.Local|fact.Closure) && q.text != cand.Name:
	case in.asked == cand.full, in.asked == cand.own:
		sureness = 2
	case len(in.asked) >= 8 && words.Distance(in.asked, cand.own, 1) == 1:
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
	text, isRoute := cmp.Or(q.route, q.text), q.route != ""
	if !isRoute && strings.Count(text, " ") < 3 {
		return false // keywords turn up side by side by chance
	}
	text = strings.ToLower(strings.Trim(text, `"'`+"`"))
	for _, s := range cand.File.Strings {
		if s.Start >= cand.Span.End {
			break
		}
		if !cand.Span.Covers(s) || s.End-s.Start < len(text) || cand.Kind.IsType() {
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
	byID, byName := make(map[fact.ID]*candidate, len(candidates)), make(map[string]*candidate, len(candidates))
	for _, c := range candidates {
		if !c.Kind.IsCode() {
			continue
		}
		_, isTaken := byName[c.Name]
		if byID[c.ID], byName[c.Name] = c, c; isTaken {
			byName[c.Name] = nil
		}
	}
	for _, caller := range candidates {
		for _, call := range caller.calls {
			callee := byName[call.name] // a guess, until the compiler has answered
			if call.id != "" {
				callee = byID[call.id]
			}
			if callee != nil && callee != caller && (!call.isPlain || callee.File.Path == caller.File.Path) {
				caller.fromCallee, callee.fromCaller = max(caller.fromCallee, callee.score), max(callee.fromCaller, caller.score)
			}
		}
	}
	for _, c := range candidates {
		c.graph = c.score + 0.3*(c.fromCallee+c.fromCaller)
	}
}
