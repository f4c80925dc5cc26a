// Package query answers questions from an index.
//
// A query is a pure function of one snapshot, read through a [Graph]. When it
// reads the meaning of a pending site, the graph notes the site; [Run] has the
// noted sites settled and runs the query again. So a question resolves only what
// it needs, and whatever could not be settled becomes a gap of its answer.
package query

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
)

// Graph is one snapshot as one run of a query sees it. It implements
// [lang.Facts], and is not safe for concurrent use.
type Graph struct {
	*lang.Stored
	wants Wants
	gaps  map[fact.Gap]bool
	// The joins ask for these many times.
	members, supers map[fact.ID][]lang.Symbol
	uncertainSites  map[spellingIn][]lang.Use
	guesses         map[string]func(lang.Symbol) []lang.Use // by language
}

// NewGraph returns a graph that has read nothing yet.
func NewGraph(snapshot *index.Snapshot) *Graph {
	return &Graph{
		Stored: lang.NewStored(snapshot), gaps: map[fact.Gap]bool{}, guesses: map[string]func(lang.Symbol) []lang.Use{},
		members: map[fact.ID][]lang.Symbol{}, supers: map[fact.ID][]lang.Symbol{}, uncertainSites: map[spellingIn][]lang.Use{},
	}
}

// Symbol returns the first declaration of an ID, or what is known of a dependency's.
func (g *Graph) Symbol(id fact.ID) lang.Symbol {
	if found := g.Declared(id); len(found) > 0 {
		return found[0]
	}
	for p := range g.Postings(index.Descriptions, string(id)+"\x00") {
		if found := g.described(p.Path, func(d *fact.Decl) bool { return d.ID == id }); len(found) > 0 {
			return found[0]
		}
	}
	return lang.ExternalSymbol(id)
}

// Target returns the declaration that the compiler named.
func (g *Graph) Target(t fact.Target) lang.Symbol {
	for _, sym := range g.Declared(t.ID) {
		if sym.File.Path == t.Path {
			return sym
		}
	}
	return g.Symbol(t.ID)
}

func (g *Graph) described(path string, match func(*fact.Decl) bool) []lang.Symbol {
	var found []lang.Symbol
	if f := g.File(path); f != nil {
		for i := range f.Foreign {
			if match(&f.Foreign[i]) {
				found = append(found, lang.Symbol{Decl: &f.Foreign[i]})
			}
		}
	}
	return found
}

// Members returns the declarations whose Owner is the given one.
func (g *Graph) Members(owner fact.ID) []lang.Symbol {
	if _, ok := g.members[owner]; !ok {
		owned := func(d *fact.Decl) bool { return d.Owner == owner }
		var foreign []lang.Symbol
		for _, path := range g.Paths(index.Members, string(owner)) {
			foreign = append(foreign, g.described(path, owned)...)
		}
		slices.SortStableFunc(foreign, func(a, b lang.Symbol) int { return cmp.Compare(a.ID, b.ID) })
		g.members[owner] = append(g.OwnedBy(owner), lang.Distinct(foreign)...)
	}
	return slices.Clone(g.members[owner])
}

// Needing returns the files whose Needs hold a key.
func (g *Graph) Needing(key string) []*fact.File {
	var files []*fact.File
	for _, path := range g.Paths(index.Dependents, key) {
		if f := g.File(path); f != nil {
			files = append(files, f)
		}
	}
	return files
}

// Files yields all files in the order of their paths.
func (g *Graph) Files() iter.Seq[*fact.File] {
	return func(yield func(*fact.File) bool) {
		for _, e := range g.Entries() {
			if f := g.File(e.Path); f != nil && !yield(f) {
				return
			}
		}
	}
}

// Meaning returns what a site means, and has it settled if it is pending.
func (g *Graph) Meaning(f *fact.File, s *fact.Site) fact.Meaning {
	if s.State == fact.Pending {
		g.wants.add(f, s)
		g.Doubt(fact.Gap{Path: f.Path, Reason: cmp.Or(f.Failure, NotYetResolved)})
	} else if f.Unverified != "" {
		g.Doubt(fact.Gap{Path: f.Path, Reason: f.Unverified})
	}
	return s.Meaning
}

// NeedAll has every pending site settled, by the cheapest way, and makes a gap
// of each file that is not certain. It is for questions about the whole tree.
func (g *Graph) NeedAll() {
	for _, e := range g.Entries() {
		g.wants.All = g.wants.All || e.Pending > 0
		for _, gap := range g.FileGaps(e) {
			g.Doubt(gap)
		}
	}
}

// The reasons for gaps that no resolver gave.
const (
	NotYetResolved = "not resolved yet; ask again, or run `sextant index`"
	brokenSyntax   = "has a syntax error, so uses may be missed; fix it and ask again"
)

// FileGaps returns all that is in doubt about a file.
func (g *Graph) FileGaps(e *index.Entry) []fact.Gap {
	reasons := []string{e.Skipped, e.Unverified}
	if e.Broken {
		reasons = append(reasons, brokenSyntax)
	}
	if e.Pending > 0 {
		reasons = append(reasons, cmp.Or(e.Failure, NotYetResolved))
	}
	if e.Undecided > 0 {
		// A file that has no compiler matters only if it could hold a caller.
		if f := g.File(e.Path); f != nil && (lang.LevelOf(all.Named(e.Language), e.Place) == lang.Exact || g.mayUseRepository(f)) {
			for i := range f.Sites {
				if why := f.Sites[i].Why; f.Sites[i].State == fact.Undecided && !slices.Contains(reasons, why) {
					reasons = append(reasons, why)
				}
			}
		}
	}
	var gaps []fact.Gap
	for _, reason := range reasons {
		if reason != "" {
			gaps = append(gaps, fact.Gap{Path: e.Path, Reason: reason})
		}
	}
	return gaps
}

// Doubt makes the answer incomplete.
func (g *Graph) Doubt(gap fact.Gap) { g.gaps[gap] = true }

// Gaps returns what is in doubt about all that was read so far, ordered by path.
func (g *Graph) Gaps() []fact.Gap {
	gaps := slices.AppendSeq([]fact.Gap{}, maps.Keys(g.gaps))
	slices.SortFunc(gaps, func(a, b fact.Gap) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason))
	})
	return gaps
}

// semantics returns the rules of a symbol's language.
func semantics(sym lang.Symbol) lang.Semantics { return all.Named(sym.ID.Language()) }
