package search

import (
	"hash/maphash"
	"math"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/words"
)

// termHash stands for a term where many are kept.
type termHash uint32

var termSeed = maphash.MakeSeed()

func hashOf(term string) termHash { return termHash(maphash.String(termSeed, term)) }

// gist is what the second stage reads of a declaration, whatever the query.
type gist struct {
	// own and full are the name and the qualified name, made [bare].
	own, full string
	// vector has the terms of the name, the doc's first sentence and the path.
	vector []component
	norm   float64
	// calls are the functions that it calls or passes on.
	calls []call

	// text is the terms of its doc and source, in order. Only a query of several words needs it.
	readText sync.Once
	text     []termHash
}

type component struct {
	term   termHash
	weight float64
}

// call has an ID once the compiler has answered. Until then it has a name, which
// if it is one plain word can mean only something in the same file.
type call struct {
	id      fact.ID
	name    string
	isPlain bool
}

func (c *corpus) gist(at Place, sym lang.Symbol) *gist {
	return recall(c, c.gists, at, func() *gist {
		g := &gist{own: bare(sym.Name), full: bare(sym.ID.Display()), calls: callsOf(sym)}
		g.add(sym.Name, 1.5)
		g.add(sym.ID.Display(), 0.5)
		g.add(Summary(sym), 1)
		g.add(strings.TrimSuffix(at.Path, path.Ext(at.Path)), 0.7)
		// The norm starts with all that a short name leaves unsaid.
		squares := 10.0
		for _, c := range g.vector {
			squares += c.weight * c.weight
		}
		g.norm = math.Sqrt(squares)
		return g
	})
}

func (g *gist) add(text string, weight float64) {
	terms := words.Terms(text)
	slices.Sort(terms)
	for _, term := range slices.DeleteFunc(slices.Compact(terms), words.IsFiller) {
		hash := hashOf(term)
		if i := slices.IndexFunc(g.vector, func(c component) bool { return c.term == hash }); i >= 0 {
			g.vector[i].weight += weight
		} else {
			g.vector = append(g.vector, component{hash, weight})
		}
	}
}

func callsOf(sym lang.Symbol) []call {
	if sym.Kind.IsType() || sym.IsTest() {
		return nil
	}
	var calls []call
	seen := map[call]bool{{}: true}
	from, to := sym.File.SitesIn(sym.Span)
	for i := from; i < to; i++ {
		var c call
		switch site := &sym.File.Sites[i]; {
		case site.Use() != fact.RoleCall && site.Use() != fact.RoleValue:
		case len(site.Targets) > 0 && site.Targets[0].Path != "":
			c.id = site.Targets[0].ID
		case len(site.Targets) == 0 && site.State != fact.Resolved:
			c.name, c.isPlain = site.Name, len(words.Terms(site.Name)) < 2
		}
		if !seen[c] {
			// The clones let go of the record.
			seen[c], calls = true, append(calls, call{fact.ID(strings.Clone(string(c.id))), strings.Clone(c.name), c.isPlain})
		}
	}
	return calls
}

func (g *gist) terms(sym lang.Symbol) []termHash {
	const longest = 12 << 10
	g.readText.Do(func() {
		for _, text := range []string{sym.File.Text(sym.Doc), sym.File.Text(sym.Span)} {
			for _, word := range words.Split(text[:min(len(text), longest)]) {
				if term := words.Term(word); term != "" && !words.IsFiller(term) {
					g.text = append(g.text, hashOf(term))
				}
			}
		}
	})
	return g.text
}
