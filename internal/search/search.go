// Package search ranks declarations for a question, keywords or a half-remembered name.
//
// It works in two stages. The first reads only postings: it scores every
// declaration that has one of the query's words, or a synonym, abbreviation or
// respelling of one, with BM25 over fields. The second reads the records of the
// best, ranks them again by TF-IDF cosine and by the calls among them, and fuses
// those orders, and an embedder's if there is one, by reciprocal rank.
//
// It never has a site resolved, so it answers from syntax alone while a compiler
// is busy; the order can shift a little as meanings arrive. Without an embedder it
// knows only the words in the code and general programming vocabulary.
package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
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
}

// Rank returns the best declarations for a request, best first.
func Rank(stored *lang.Stored, r Request) []lang.Symbol {
	c := readCorpus(stored.Snapshot)
	q := parse(c, r.Query)
	candidates := load(stored, c.best(q, r.Keep), r.Near)
	for _, cand := range candidates {
		q.inspect(c, cand)
	}
	connect(candidates)
	fuse(candidates, q)
	results := make([]lang.Symbol, min(len(candidates), Depth))
	for i := range results {
		results[i] = candidates[i].Symbol
	}
	return results
}

// candidate is a declaration in the second stage. A signal that is 0 ranks it nowhere.
type candidate struct {
	lang.Symbol
	match
	// The signals, besides the match's own.
	cosine, graph, near float64
	// exact is how surely the query is the declaration's name, or a text in it.
	exact float64
	fused float64
}

// load reads the declarations of the matches and of the embedder's choices, one for each symbol.
func load(stored *lang.Stored, matches []match, near []Place) []*candidate {
	var candidates []*candidate
	byID := map[fact.ID]*candidate{}
	get := func(m match) *candidate {
		f := stored.File(m.Path)
		if f == nil || m.Decl >= len(f.Decls) {
			return &candidate{}
		}
		sym := lang.DeclOf(f, m.Decl)
		if byID[sym.ID] == nil {
			byID[sym.ID] = &candidate{Symbol: sym, match: m}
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
	nearWeight := 1.2
	if q.isName {
		nearWeight /= 3
	}
	for _, signal := range []struct {
		weight float64
		of     func(*candidate) float64
	}{
		{1, func(c *candidate) float64 { return c.score }},
		{0.35, func(c *candidate) float64 { return c.cosine }},
		{0.35, func(c *candidate) float64 { return c.graph }},
		{nearWeight, func(c *candidate) float64 { return c.near }},
	} {
		order := slices.Clone(candidates)
		slices.SortStableFunc(order, func(a, b *candidate) int { return cmp.Compare(signal.of(b), signal.of(a)) })
		for rank, c := range order {
			if signal.of(c) > 0 {
				c.fused += signal.weight / (damping + float64(rank))
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.exact, a.exact), cmp.Compare(b.fused, a.fused))
	})
}

// Callees returns the names of up to most functions of the repository that a
// symbol calls. Those that few files use come first, since they tell most. A call
// that is not resolved yet counts if the repository declares a function so named.
func Callees(stored *lang.Stored, sym lang.Symbol, most int) []string {
	type callee struct {
		name  string
		users int
	}
	var found []callee
	seen := map[string]bool{}
	from, to := sym.File.SitesIn(sym.Span)
	for i := from; i < to && !sym.Kind.IsType(); i++ {
		site := &sym.File.Sites[i]
		if site.Use() != fact.RoleCall || seen[site.Name] {
			continue
		}
		name := ""
		if site.State != fact.Resolved && site.Name != sym.Name && len(stored.Paths(index.Names, site.Name)) == 1 &&
			slices.ContainsFunc(stored.Named(site.Name), func(s lang.Symbol) bool { return s.Kind.IsCode() }) {
			name = site.Name
		} else if len(site.Targets) > 0 && site.Targets[0].Path != "" && !strings.HasPrefix(string(site.Targets[0].ID)+".", string(sym.ID)+".") {
			name = site.Targets[0].ID.Display()
		}
		if name != "" {
			seen[site.Name], found = true, append(found, callee{name, len(stored.Paths(index.Spellings, site.Name))})
		}
	}
	slices.SortStableFunc(found, func(a, b callee) int { return a.users - b.users })
	names := make([]string, min(len(found), most))
	for i := range names {
		names[i] = found[i].name
	}
	return names
}
