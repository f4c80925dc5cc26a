package query

import (
	"cmp"
	"path"
	"slices"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
)

// Relied is a symbol with the number of other files that use it, tests aside.
type Relied struct {
	ID    fact.ID
	Path  string
	Files int
}

// Reliance returns the symbols outside tests, the most used first. It reads no
// record and has nothing resolved. In a file with pending sites, a name counts for
// the only top-level declaration so named; estimated says that there were such files.
func (g *Graph) Reliance() (symbols []Relied, estimated bool) {
	isSource := func(path string) bool { e := g.Entry(path); return !e.Test && !e.Generated }
	byID := map[fact.ID]int{}
	for p := range g.Postings(index.Declarations, "") {
		if _, again := byID[fact.ID(p.Term)]; !again && isSource(p.Path) {
			byID[fact.ID(p.Term)], symbols = len(symbols), append(symbols, Relied{ID: fact.ID(p.Term), Path: p.Path})
		}
	}
	for p := range g.Postings(index.Uses, "") {
		if i, ok := byID[fact.ID(p.Term)]; ok && symbols[i].Path != p.Path && isSource(p.Path) && g.Entry(p.Path).Pending == 0 {
			symbols[i].Files++
		}
	}
	estimated = slices.ContainsFunc(g.Entries(), func(e *index.Entry) bool { return e.Pending > 0 && isSource(e.Path) })
	if estimated {
		g.countSpellings(symbols, isSource)
	}
	slices.SortStableFunc(symbols, func(a, b Relied) int { return cmp.Compare(b.Files, a.Files) })
	return symbols, estimated
}

// countSpellings adds the uses that files with pending sites seem to make.
func (g *Graph) countSpellings(symbols []Relied, isSource func(path string) bool) {
	// A name that a member has too is mostly spelled for that member, or for a dependency's.
	const several = -1
	byName := map[string]int{}
	for i, s := range symbols {
		segments := s.ID.Segments()
		name := segments[len(segments)-1]
		if j, again := byName[name]; again && j != i || len(segments) > 1 {
			i = several
		}
		byName[name] = i
	}
	for p := range g.Postings(index.Spellings, "") {
		if i, ok := byName[p.Term]; ok && i != several && symbols[i].Path != p.Path && isSource(p.Path) {
			if e := g.Entry(p.Path); e.Pending > 0 && e.Language == symbols[i].ID.Language() {
				symbols[i].Files++
			}
		}
	}
}

// entryFiles are the files by which programs and libraries are entered, by
// convention, as patterns from a project's root.
var entryFiles = []string{
	"src/lib.rs", "index.*", "src/index.*", "main.[jt]s*", "src/main.[jt]s*", "server.[jt]s", "src/server.[jt]s",
	"app.[jt]s*", "src/app.[jt]s*", "src/cli.[jt]s", "bin/*.[jt]s", "bin/*.[cm][jt]s",
}

// EntryPoints returns the files that have a main function, and those by which a
// project is entered by convention.
func (g *Graph) EntryPoints() []string {
	var paths []string
	for _, sym := range g.Named("main") {
		if sym.Kind == fact.Function && sym.Parent == fact.TopLevel && !sym.IsTest() {
			paths = append(paths, sym.File.Path)
		}
	}
	for _, e := range g.Entries() {
		inProject := e.Path
		if root := e.Place.Project; root != "." && len(root) < len(e.Path) && root != "" {
			inProject = e.Path[len(root)+1:]
		}
		if !e.Test && slices.ContainsFunc(entryFiles, func(pattern string) bool { ok, _ := path.Match(pattern, inProject); return ok }) {
			paths = append(paths, e.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
