package query

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
)

// Relied is a symbol with the number of other files that use it, tests aside.
type Relied struct {
	ID    fact.ID
	Path  string
	Files int
}

// Reliance returns the symbols outside tests, the most used first. It has nothing
// resolved: in a file with pending sites, a name counts for the top-level declaration
// that it seems to mean. estimated says that there were such files.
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
	pending := slices.DeleteFunc(slices.Clone(g.Entries()), func(e *index.Entry) bool { return e.Pending == 0 || !isSource(e.Path) })
	if estimated = len(pending) > 0; estimated {
		g.countSpellings(symbols, pending)
	}
	slices.SortStableFunc(symbols, func(a, b Relied) int { return cmp.Compare(b.Files, a.Files) })
	return symbols, estimated
}

// mostGuessed bounds the records that are read to estimate uses.
const mostGuessed = 2000

// countSpellings adds the uses that files with pending sites seem to make.
func (g *Graph) countSpellings(symbols []Relied, pending []*index.Entry) {
	byName := map[string][]int{}
	for i, s := range symbols {
		if segments := s.ID.Segments(); len(segments) == 1 {
			byName[segments[0]] = append(byName[segments[0]], i)
		}
	}
	stride := 1 + len(pending)/mostGuessed
	for n := 0; n < len(pending); n += stride {
		f := g.File(pending[n].Path)
		used, imported := map[int]bool{}, map[string]bool{}
		for i := 0; f != nil && i < len(f.Sites); i++ {
			if f.Sites[i].Role == fact.RoleImport {
				imported[f.Sites[i].Name] = true
			}
		}
		for i := 0; f != nil && i < len(f.Sites); i++ {
			site := &f.Sites[i]
			if j, ok := guess(f, site, imported[site.Name], symbols, byName[site.Name]); ok && !used[j] && symbols[j].Path != f.Path {
				used[j] = true
				symbols[j].Files += stride
			}
		}
	}
}

// guess picks among the top-level symbols that have a site's name: the one whose
// container is its qualifier or, for a bare name, the file's own or, if the file
// imports the name, the only one. Any other bare name may be the language's own.
func guess(f *fact.File, site *fact.Site, isImported bool, symbols []Relied, namesakes []int) (int, bool) {
	if len(namesakes) == 0 {
		return 0, false
	}
	qualifier := strings.TrimRight(f.Source[:site.Start], ".:")
	qualifier = qualifier[strings.LastIndexFunc(qualifier, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })+1:]
	for _, i := range namesakes {
		language, container, _ := symbols[i].ID.Split()
		isMeant := container == f.Place.Container || isImported && len(namesakes) == 1
		if site.Is(fact.Member) {
			isMeant = container[strings.LastIndexAny(container, "/:")+1:] == qualifier
		}
		if isMeant && language == f.Language {
			return i, true
		}
	}
	return 0, false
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
