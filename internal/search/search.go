// Package search ranks declarations for a question, keywords or a half-remembered name.
//
// It works in two stages. The first reads only postings: it scores every
// declaration that has one of the query's words, or a synonym, abbreviation or
// respelling of one, with BM25 over its fields and over its whole file. The second
// reads the records of the best, ranks them again by TF-IDF cosine, by their best
// passage and by the calls among them, and fuses those orders, and an embedder's
// if there is one, by reciprocal rank. What either stage reads is kept until the
// store changes.
//
// It never has a site resolved, so it answers from syntax alone while a compiler
// is busy; the order can shift a little as meanings arrive. Without an embedder it
// knows only the words in the code and general programming vocabulary.
package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

// Depth is how many declarations a search ranks at most.
const Depth = 100

// Place is a declaration by its file and its index there.
type Place struct {
	Path string
	Decl int
}

// Request is one search.
type Request struct {
	Query string
	// Keep, if set, says which declarations may be results.
	Keep func(Place) bool
	// Near are the declarations that an embedder puts nearest the query, best first.
	Near []Place
	// Described, if set, returns the declarations whose summary by a model has a term.
	Described func(term string) []Place
}

// Rank returns the best declarations for a request, best first.
func Rank(stored *lang.Stored, r Request) []lang.Symbol {
	c := corpusOf(stored.Snapshot)
	if c.described = r.Described; c.described == nil {
		c.described = func(string) []Place { return nil }
	}
	q := parse(c, r.Query)
	candidates, in := c.load(c.best(q, r.Keep), r.Near), q.inspector()
	for _, cand := range candidates {
		in.inspect(cand)
	}
	connect(candidates)
	fuse(candidates, q)
	results := quotedNames(stored, r)
	for _, cand := range candidates {
		results = append(results, cand.Symbol)
	}
	results = lang.Distinct(results)
	return results[:min(len(results), Depth)]
}

// quotedNames returns the members whose name is no identifier and is the query, which words may not find.
func quotedNames(stored *lang.Stored, r Request) []lang.Symbol {
	return slices.DeleteFunc(stored.Named(strings.Trim(r.Query, " '\"`")), func(sym lang.Symbol) bool {
		if sym.Kind == fact.Test || !strings.HasSuffix(string(sym.ID), `"`) {
			return true
		}
		return r.Keep != nil && !r.Keep(Place{sym.File.Path, sym.File.Around(sym.NameSpan.Start)})
	})
}

// candidate is a declaration in the second stage. A signal that is 0 ranks it nowhere.
type candidate struct {
	lang.Symbol
	match
	*gist
	// The signals, besides the match's own.
	cosine, passage, graph, near float64
	// fromCallee and fromCaller are the best scores among its neighbours in the call graph.
	fromCallee, fromCaller float64
	// exact is how surely the query is the declaration's name, or a text in it.
	exact float64
	fused float64
}

// load reads the declarations of the matches and of the embedder's choices, one for each symbol.
func (c *corpus) load(matches []match, near []Place) []*candidate {
	var candidates []*candidate
	byID := make(map[fact.ID]*candidate, len(matches))
	get := func(m match) *candidate {
		f := c.snapshot.File(m.Path)
		if f == nil || m.Decl >= len(f.Decls) {
			return &candidate{}
		}
		sym := lang.DeclOf(f, m.Decl)
		if byID[sym.ID] == nil {
			byID[sym.ID] = &candidate{Symbol: sym, match: m, gist: c.gist(m.Place, sym)}
			candidates = append(candidates, byID[sym.ID])
		}
		return byID[sym.ID]
	}
	for _, m := range matches {
		get(m)
	}
	for i, place := range near {
		cand := get(match{Place: place, prior: 1})
		cand.near = max(cand.near, float64(len(near)-i))
	}
	return candidates
}

// fuse orders the candidates by the weighted sum of their reciprocal ranks.
func fuse(candidates []*candidate, q *query) {
	// A small constant lets the top of each order count, which is all that a reader sees.
	const damping = 4
	nearWeight := 1.0
	if q.isName {
		nearWeight /= 3
	}
	type ranked struct {
		index int
		value float64
	}
	order := make([]ranked, 0, len(candidates))
	for _, signal := range []struct {
		weight float64
		of     func(*candidate) float64
	}{
		{1, func(c *candidate) float64 { return c.score }},
		{0.35, func(c *candidate) float64 { return c.cosine }},
		{0.5, func(c *candidate) float64 { return c.passage }},
		{0.35, func(c *candidate) float64 { return c.graph }},
		{nearWeight, func(c *candidate) float64 { return c.near }},
	} {
		order = order[:0]
		for i, c := range candidates {
			if value := signal.of(c); value > 0 {
				order = append(order, ranked{i, value})
			}
		}
		slices.SortFunc(order, func(a, b ranked) int { return cmp.Compare(b.value, a.value) })
		rank := 0
		for i, r := range order {
			if r.value < order[rank].value {
				rank = i // equals share a rank
			}
			candidates[r.index].fused += signal.weight / (damping + float64(rank))
		}
	}
	sortByFused(candidates)
	if !q.isName {
		// Namesakes, such as the implementations of one method, must not fill the page.
		seen := make(map[string]bool, len(candidates))
		for _, c := range candidates {
			if seen[c.own] {
				c.fused *= 0.6
			}
			seen[c.own] = true
		}
		sortByFused(candidates)
	}
}

func sortByFused(candidates []*candidate) {
	slices.SortStableFunc(candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.exact, a.exact), cmp.Compare(b.fused, a.fused))
	})
}
