package tool

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/notes"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
)

// FolderMap is the answer of map for the repository or a folder. Its pages are of Parts.
type FolderMap struct {
	Path string `json:"path"`
	// ModelSummary is the folder's, if a model has written one.
	ModelSummary *ModelSummary `json:"model_summary,omitempty"`
	// Languages counts the source files of each.
	Languages   map[string]int `json:"languages"`
	Projects    []MapProject   `json:"projects"`
	EntryPoints []string       `json:"entry_points"`
	Routes      []string       `json:"routes"`
	// Symbols are those that most files use.
	Symbols []MapSymbol `json:"symbols"`
	// Estimated is set while some uses are counted by name, since they are not resolved yet.
	Estimated bool       `json:"estimated"`
	Parts     []*MapPart `json:"parts"`
	Envelope
}

// MapProject is a folder with a manifest of its own.
type MapProject struct {
	Path     string `json:"path"`
	Name     string `json:"name,omitempty"`
	Language string `json:"language"`
	Files    int    `json:"files"`
}

// MapSymbol is a symbol with the number of other files that use it, tests aside.
type MapSymbol struct {
	Symbol
	UsedBy int `json:"used_by"`
}

// MapPart is a folder with sources, or a source right in the mapped folder.
type MapPart struct {
	// Path ends in a slash for a folder.
	Path string `json:"path"`
	// Files and Lines leave out tests.
	Files int `json:"files"`
	Lines int `json:"lines"`
	Tests int `json:"tests"`
	// Symbols names its most used top-level declarations.
	Symbols []string `json:"symbols"`

	relied []query.Relied
	uses   int
}

func mapFolder(c *Call, g *query.Graph, folder string) (Result, error) {
	entries := slices.DeleteFunc(slices.Clone(g.Entries()), func(e *index.Entry) bool { return !pathname.Within(e.Path, folder) })
	relied, estimated := g.Reliance()
	relied = slices.DeleteFunc(relied, func(r query.Relied) bool { return !pathname.Within(r.Path, folder) })
	m := &FolderMap{Path: folder, Languages: map[string]int{}, Estimated: estimated, Projects: c.projectsOf(entries), Symbols: []MapSymbol{}}
	m.ModelSummary = c.modelSummary(g.Snapshot, notes.PackageID(folder), folder)
	lines := 0
	for _, e := range entries {
		m.Languages[e.Language]++
		lines += e.Lines
	}
	m.EntryPoints = append([]string{}, slices.DeleteFunc(g.EntryPoints(), func(p string) bool { return !pathname.Within(p, folder) })...)
	slices.SortStableFunc(m.EntryPoints, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	// The lists before the parts get about a third of the budget.
	room := min(max(cmp.Or(c.budget(), 4000)/250, 1), 16)
	for _, r := range relied {
		if len(m.Symbols) == room || r.Files == 0 {
			break
		}
		if sym := g.Symbol(r.ID); sym.Kind != fact.Field && sym.Kind != fact.Variant && sym.Kind != fact.Module && !sym.IsTest() {
			m.Symbols = append(m.Symbols, MapSymbol{symbolOf(sym), r.Files})
		}
	}
	var routeLine string
	m.Routes, routeLine = c.routeSummary(g, folder, room/2+1)
	parts := partsOf(entries, relied, folder)
	m.Envelope = envelopeOf(g, len(parts))

	var languages []string
	for _, name := range slices.Sorted(maps.Keys(m.Languages)) {
		languages = append(languages, fmt.Sprintf("%s %d", name, m.Languages[name]))
	}
	head := fmt.Sprintf("%s: %s (%s), %s, %s\n%s", cmp.Or(strings.TrimPrefix(within(folder), " under "), "the repository"),
		phrase.Count(len(entries), "source file"), cmp.Or(strings.Join(languages, ", "), "none in an indexed language"), phrase.Count(lines, "line"), m.verdict(), m.gapLines())
	markOf := func(i int) mark { return mark{key: fmt.Sprintf("%06x", i), anchor: parts[i].Path} }
	p, err := paginate(c, len(parts), markOf, func(p page) string {
		var b strings.Builder
		if b.WriteString(head); p.from == 0 {
			b.WriteString(m.ModelSummary.line())
			m.writeOverview(&b, room)
			b.WriteString(routeLine)
		}
		for _, part := range parts[p.from:p.to] {
			part.name(g)
		}
		writeParts(&b, parts[p.from:p.to])
		return b.String() + p.more(phrase.Count(len(parts)-p.to, "less used part"))
	})
	m.setPage(p)
	m.Parts = append([]*MapPart{}, parts[p.from:p.to]...)
	return m, err
}

// projectsOf returns the projects that govern the files, the largest first.
func (c *Call) projectsOf(entries []*index.Entry) []MapProject {
	files := map[MapProject]int{}
	for _, e := range entries {
		files[MapProject{Path: cmp.Or(e.Place.Project, "."), Language: e.Language}]++
	}
	names := map[MapProject]string{}
	if c.Engine != nil {
		for _, s := range c.Engine.Surveys() {
			for _, p := range s.Projects {
				names[MapProject{Path: p.Root, Language: s.Language}] = p.Name
			}
		}
	}
	projects := []MapProject{}
	for p, n := range files {
		p.Name, p.Files = names[p], n
		projects = append(projects, p)
	}
	slices.SortFunc(projects, func(a, b MapProject) int {
		return cmp.Or(b.Files-a.Files, cmp.Compare(a.Path, b.Path), cmp.Compare(a.Language, b.Language))
	})
	return projects
}

// partsOf groups a folder's sources, the most used parts first. Of the repository
// itself even the files at the top form one part, unless they are all there is.
func partsOf(entries []*index.Entry, relied []query.Relied, folder string) []*MapPart {
	byFile := folder != "." || !slices.ContainsFunc(entries, func(e *index.Entry) bool { return path.Dir(e.Path) != "." })
	byPath := map[string]*MapPart{}
	partOf := func(file string) *MapPart {
		key := path.Dir(file) + "/"
		if key == folder+"/" && byFile {
			key = file
		}
		if byPath[key] == nil {
			byPath[key] = &MapPart{Path: key}
		}
		return byPath[key]
	}
	for _, e := range entries {
		if part := partOf(e.Path); e.Test {
			part.Tests++
		} else {
			part.Files, part.Lines = part.Files+1, part.Lines+e.Lines
		}
	}
	for _, r := range relied {
		part := partOf(r.Path)
		if part.uses += r.Files; len(r.ID.Segments()) == 1 {
			part.relied = append(part.relied, r)
		}
	}
	// Size counts too, since the code that uses all the rest is used by nothing.
	weight := func(p *MapPart) int { return p.uses + p.Lines/25 + min(p.Files, 1) }
	return slices.SortedFunc(maps.Values(byPath), func(a, b *MapPart) int { return cmp.Or(weight(b)-weight(a), cmp.Compare(a.Path, b.Path)) })
}

// name fills in the part's symbols. It reads records, so it is left until the part is shown.
func (p *MapPart) name(g *query.Graph) {
	const most, mostRead = 5, 24
	if p.Symbols != nil {
		return
	}
	var exported, others []string
	for _, r := range p.relied[:min(len(p.relied), mostRead)] {
		switch sym := g.Symbol(r.ID); {
		case len(exported) == most, slices.Contains(exported, sym.Name), slices.Contains(others, sym.Name):
		case sym.IsTest() || sym.Kind == fact.Impl || sym.Kind == fact.Module || sym.Name == "_":
		case sym.Is(fact.Exported) && (r.Files > 0 || sym.Kind.IsCode() || sym.Kind.IsType()):
			exported = append(exported, sym.Name)
		case sym.Kind.IsCode() || sym.Kind.IsType():
			others = append(others, sym.Name)
		}
	}
	names := slices.Concat(exported, others)
	p.Symbols = append([]string{}, names[:min(len(names), most)]...)
}

func (m *FolderMap) writeOverview(b *strings.Builder, room int) {
	var projects []string
	for _, p := range m.Projects {
		projects = append(projects, fmt.Sprintf("%s (%s%s)", p.Path, strings.TrimPrefix(p.Name+", ", ", "), p.Language))
	}
	if len(projects) > 0 {
		fmt.Fprintf(b, "projects: %s\n", phrase.FirstOf(projects, room))
	}
	if len(m.EntryPoints) > 0 {
		fmt.Fprintf(b, "entry points: %s\n", phrase.FirstOf(m.EntryPoints, room))
	}
	if len(m.Symbols) > 0 {
		b.WriteString("most used, by number of files")
		if m.Estimated {
			b.WriteString(" (estimated from names until `sextant index` has run)")
		}
		b.WriteByte('\n')
	}
	for _, s := range m.Symbols {
		fmt.Fprintf(b, "  %d %s %s (%s:%d)\n", s.UsedBy, s.Kind, s.Name, s.Path, s.Line)
	}
}

// writeParts lists a page's parts in the order of their paths, with tests on one line.
func writeParts(b *strings.Builder, parts []*MapPart) {
	var tests []string
	for _, p := range slices.SortedFunc(slices.Values(parts), func(a, b *MapPart) int { return cmp.Compare(a.Path, b.Path) }) {
		switch {
		case p.Files == 0:
			tests = append(tests, p.Path)
			continue
		case strings.HasSuffix(p.Path, "/"):
			fmt.Fprintf(b, "%s %s, %s", p.Path, phrase.Count(p.Files, "file"), phrase.Count(p.Lines, "line"))
		default:
			fmt.Fprintf(b, "%s %s", p.Path, phrase.Count(p.Lines, "line"))
		}
		if len(p.Symbols) > 0 {
			b.WriteString(": " + strings.Join(p.Symbols, ", "))
		}
		b.WriteByte('\n')
	}
	if len(tests) > 0 {
		fmt.Fprintf(b, "tests: %s\n", phrase.FirstOf(tests, 8))
	}
}
