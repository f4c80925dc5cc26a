package impact

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
)

// Test is a test that reaches a change.
type Test struct {
	lang.Symbol
	// Distance counts the hops from the test to the nearest change.
	Distance int
}

// Selection is the tests that can notice a change.
type Selection struct {
	// Tests are ordered by distance.
	Tests []Test
	// Widened says where tests were taken in for want of an exact edge.
	Widened []string

	repo    lang.Repository
	reached map[nodeKey]bool
}

// SelectTests returns the tests that reach any of the symbols. The symbol for a
// file's top-level code is reached by every test that loads the file.
//
// A test reaches what it calls, passes, stores or names, and so on. Through an
// interface it reaches only the methods of types that it reaches too.
func SelectTests(g *query.Graph, repo lang.Repository, symbols []lang.Symbol) *Selection {
	r := &reach{g: g, repo: repo, nodes: map[nodeKey]*node{}, uses: map[fact.ID][]query.Hit{}}
	var seeds []*node
	for _, sym := range symbols {
		seeds = append(seeds, r.node(sym))
	}
	s := &Selection{repo: repo, reached: map[nodeKey]bool{}}
	gaps := g.Aside(r.explore)
	var chosen big.Int
	for _, seed := range seeds {
		chosen.Or(&chosen, &seed.tests)
		s.reached[keyOf(seed.Symbol)] = seed.tests.Sign() != 0
	}
	distances := distancesFrom(seeds)
	for bit, n := range r.tests {
		if chosen.Bit(bit) != 0 {
			s.Tests = append(s.Tests, Test{n.Symbol, distances[n]})
		}
	}
	slices.SortFunc(s.Tests, func(a, b Test) int {
		return cmp.Or(a.Distance-b.Distance, cmp.Compare(a.Path(), b.Path()), a.Span.Start-b.Span.Start)
	})
	s.explainGaps(r, gaps, distances)
	return s
}

func distancesFrom(seeds []*node) map[*node]int {
	distances := map[*node]int{}
	for _, seed := range seeds {
		distances[seed] = 0
	}
	for queue := slices.Clone(seeds); len(queue) > 0; queue = queue[1:] {
		for _, c := range queue[0].causes {
			if _, seen := distances[c.by]; !seen {
				distances[c.by], queue = distances[queue[0]]+1, append(queue, c.by)
			}
		}
	}
	return distances
}

// explainGaps says where names stood in for edges, and takes in the test files
// that could not be read at all.
func (s *Selection) explainGaps(r *reach, gaps []fact.Gap, distances map[*node]int) {
	var names []string
	for _, n := range r.order {
		if _, onTheWay := distances[n]; onTheWay && n.byName {
			names = append(names, n.ID.Display())
		}
	}
	if len(names) > 0 {
		s.Widened = append(s.Widened, fmt.Sprintf("unresolved sites spelled like %s were taken for uses", some(names)))
	}
	var unread []string
	for _, gap := range gaps {
		if e := r.g.Entry(gap.Path); e != nil && (e.Skipped != "" || e.Broken) && !slices.Contains(unread, e.Path) {
			unread = append(unread, e.Path)
			if f := r.g.File(e.Path); f != nil && e.Test {
				s.Tests = append(s.Tests, Test{lang.DeclOf(f, fact.TopLevel), len(r.order)})
			}
		}
	}
	if len(unread) > 0 {
		s.Widened = append(s.Widened, fmt.Sprintf("%s could not be read whole: tests there run whole, and others that go through it may be missing", some(unread)))
	}
}

// some names the first of several things.
func some(names []string) string { return phrase.FirstOf(except(names, nil), 3) }

// Reaches reports whether any test reaches one of the symbols asked about.
func (s *Selection) Reaches(sym lang.Symbol) bool { return s.reached[keyOf(sym)] }

// Commands returns shell lines, to be run from the root, that run the tests.
func (s *Selection) Commands(grain lang.Grain) []string {
	var byLanguage lang.Groups[string, lang.Symbol]
	for _, t := range s.Tests {
		byLanguage.Add(t.File.Language, t.Symbol)
	}
	lines := []string{}
	for _, name := range byLanguage.Keys {
		if tester, ok := all.Named(name).(lang.Tester); ok {
			for _, command := range tester.TestCommands(s.repo, byLanguage.Values[name], grain) {
				lines = append(lines, shellLine(command))
			}
		}
	}
	return lines
}

// shellLine leaves the shell in the folder that it was in.
func shellLine(c lang.Command) string {
	if c.Dir == "." || c.Dir == "" {
		return phrase.Shell(c.Args...)
	}
	return fmt.Sprintf("(cd %s && %s)", phrase.Shell("./"+c.Dir), phrase.Shell(c.Args...))
}
