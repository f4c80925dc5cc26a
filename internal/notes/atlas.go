package notes

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/architecture"
	"github.com/sextant-nav/sextant/internal/lang"
	languages "github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/query"
)

// usualTypes is how many of a package's types count as main, unless a third of them is more.
const usualTypes = 20

// Atlas is the notes of one state of a repository, before they are written.
type Atlas struct {
	// Notes are ordered by folder, each package before its types.
	Notes []*Note
	byID  map[string]*Note
	// users counts, by symbol, the other files that use it.
	users map[fact.ID]int
	// gaps are why links may be missing, and doubted has the languages that they are in, with "" for any.
	gaps    []fact.Gap
	doubted map[string]bool
}

// Note is a subject with its links.
type Note struct {
	*Subject
	links map[relation][]link
	// file is the note's path in the folder.
	file string
	// heirOf is the ID of the subject that this one was, before it moved.
	heirOf string
	// lesser are those of a package's types that have no note.
	lesser []*Subject
}

// relation is the type of a link.
type relation string

// The relations, in the order in which a note lists them.
const (
	partOf        relation = "part_of"
	contains      relation = "contains"
	dependsOn     relation = "depends_on"
	implements    relation = "implements"
	uses          relation = "uses"
	implementedBy relation = "implemented_by"
	usedBy        relation = "used_by"
)

var relations = []relation{partOf, contains, dependsOn, implements, uses, implementedBy, usedBy}

// link leads to a note, or names something that has none.
type link struct {
	to   *Note
	name string
}

// Survey reads the notes that a folder should hold. A type that has the user's text
// or a model's summary there keeps its note, even when it is no longer a main one.
func Survey(g *query.Graph, imports *architecture.Imports, folder *Folder) *Atlas {
	a := &Atlas{byID: map[string]*Note{}, users: map[fact.ID]int{}, doubted: map[string]bool{}}
	relied, _ := g.Reliance()
	for _, r := range relied {
		a.users[r.ID] = r.Files
	}
	byFolder := map[string][]*fact.File{}
	for f := range g.Files() {
		byFolder[path.Dir(f.Path)] = append(byFolder[path.Dir(f.Path)], f)
	}
	var all []*Subject
	isMain := map[*Subject]bool{}
	for _, dir := range slices.Sorted(maps.Keys(byFolder)) {
		if subjects := SubjectsOf(dir, byFolder[dir]); len(subjects) > 0 {
			all, isMain[subjects[0]] = append(all, subjects...), true
			for _, s := range a.mainTypes(subjects[1:]) {
				isMain[s] = true
			}
		}
	}
	heirs := folder.heirs(all, isMain)
	for _, s := range all {
		switch {
		case a.byID[s.ID] != nil:
		case isMain[s] || heirs[s] != "" || folder.holdsOnTo(s.ID):
			n := &Note{Subject: s, links: map[relation][]link{}, heirOf: heirs[s]}
			a.Notes, a.byID[s.ID] = append(a.Notes, n), n
		default:
			whole := a.byID[PackageID(s.Folder)]
			whole.lesser = append(whole.lesser, s)
		}
	}
	a.linkParts()
	a.linkImports(imports, byFolder)
	a.linkUses()
	a.linkImplementations(g)
	a.gaps = g.Gaps()
	for _, gap := range a.gaps {
		language := ""
		if f := g.File(gap.Path); f != nil {
			language = f.Language
		}
		a.doubted[language] = true
	}
	return a
}

// isDoubted reports whether a subject may lack links.
func (a *Atlas) isDoubted(s *Subject) bool {
	for language := range a.doubted {
		isConcerned := func(f *fact.File) bool {
			return f.Language == language || languages.AreNeighbours(f.Language, language)
		}
		if language == "" || slices.ContainsFunc(s.files, isConcerned) {
			return true
		}
	}
	return false
}

// weight says how much a subject matters. A package outweighs any type.
func (a *Atlas) weight(s *Subject) int {
	if s.IsPackage() {
		return math.MaxInt
	}
	return len(s.parts) + a.users[s.Type.ID]
}

func (a *Atlas) heavierFirst(s, t *Subject) int { return cmp.Compare(a.weight(t), a.weight(s)) }

func (a *Atlas) mainTypes(types []*Subject) []*Subject {
	types = slices.DeleteFunc(slices.Clone(types), func(s *Subject) bool {
		return a.weight(s) == 0 && (!s.Type.Is(fact.Exported) || len(s.fields) == 0)
	})
	slices.SortStableFunc(types, a.heavierFirst)
	return types[:min(len(types), max(usualTypes, len(types)/3))]
}

func (n *Note) link(r relation, l link) {
	if l.to != n && !slices.Contains(n.links[r], l) {
		n.links[r] = append(n.links[r], l)
	}
}

func (n *Note) linkBothWays(r relation, to *Note, back relation) {
	n.link(r, link{to: to})
	to.link(back, link{to: n})
}

// linkParts ties each note to the nearest package around it.
func (a *Atlas) linkParts() {
	for _, n := range a.Notes {
		for dir := n.Folder; ; dir = path.Dir(dir) {
			if whole := a.byID[PackageID(dir)]; whole != nil && whole != n {
				n.linkBothWays(partOf, whole, contains)
				break
			}
			if dir == "." {
				break
			}
		}
	}
}

func (a *Atlas) linkImports(imports *architecture.Imports, byFolder map[string][]*fact.File) {
	for _, i := range imports.All {
		from, dir := a.byID[PackageID(path.Dir(i.File.Path))], i.Name
		if byFolder[dir] == nil {
			dir = path.Dir(dir) // the module is a file
		}
		switch to := a.byID[PackageID(dir)]; {
		case from == nil || i.Test:
		case i.Origin == lang.External:
			from.link(dependsOn, link{name: i.Name})
		case i.Origin == lang.Internal && to != nil:
			from.linkBothWays(dependsOn, to, usedBy)
		}
	}
}

// linkUses ties a type to the types that its code uses, and a package to those of other packages.
func (a *Atlas) linkUses() {
	typeOf := map[fact.ID]*Note{}
	for _, n := range a.Notes {
		if n.IsPackage() {
			continue
		}
		typeOf[n.Type.ID] = n
		for _, member := range slices.Concat(n.parts, n.fields) {
			typeOf[member.ID] = n
		}
	}
	visit := func(f *fact.File, span fact.Span, found func(*Note)) {
		from, to := f.SitesIn(span)
		for _, site := range f.Sites[from:to] {
			for _, target := range site.Targets {
				if used := typeOf[target.ID]; used != nil && !lang.DeclOf(f, site.In).IsTest() {
					found(used)
				}
			}
		}
	}
	for _, n := range a.Notes {
		if !n.IsPackage() {
			for _, sym := range n.declarations() {
				visit(sym.File, sym.Span, func(used *Note) { n.linkBothWays(uses, used, usedBy) })
			}
			continue
		}
		for _, f := range n.files {
			visit(f, fact.NewSpan(0, len(f.Source)), func(used *Note) {
				if used.Folder != n.Folder {
					n.linkBothWays(uses, used, usedBy)
				}
			})
		}
	}
}

// linkImplementations also names the types that have no note, so that both lists are whole.
func (a *Atlas) linkImplementations(g *query.Graph) {
	named := func(sym lang.Symbol) link {
		_, container, _ := sym.ID.Split()
		return link{name: sym.ID.Display() + " (" + cmp.Or(sym.Path(), container) + ")"}
	}
	for _, n := range a.Notes {
		if n.IsPackage() {
			continue
		}
		for _, super := range g.Supers(n.Type) {
			if to := a.byID[string(super.ID)]; to != nil {
				n.linkBothWays(implements, to, implementedBy)
			} else if !super.IsTest() {
				n.link(implements, named(super))
			}
		}
		for _, sub := range g.Subs(n.Type) {
			if !a.hasNote(sub) && !sub.IsTest() {
				n.link(implementedBy, named(sub))
			}
		}
	}
}

// hasNote reports whether there is a note of a type, or of the type that an impl block is for.
func (a *Atlas) hasNote(sym lang.Symbol) bool {
	if sym.Kind != fact.Impl || sym.File == nil {
		return a.byID[string(sym.ID)] != nil
	}
	from, to := sym.File.SitesIn(sym.Span)
	return slices.ContainsFunc(sym.File.Sites[from:to], func(s fact.Site) bool {
		return s.Role == fact.RoleImplementor && len(s.Targets) > 0 && a.byID[string(s.Targets[0].ID)] != nil
	})
}

// leading returns a subject's parts, the most used first.
func (a *Atlas) leading(s *Subject) []lang.Symbol {
	weight := func(sym lang.Symbol) int {
		w := 4 * a.users[sym.ID]
		if sym.Is(fact.Exported) || sym.Name == "main" {
			w += 2
		}
		if sym.Kind.IsCode() || sym.Kind.IsType() {
			w++
		}
		if sym.File.Generated {
			w /= 4
		}
		return w
	}
	parts := lang.Distinct(s.parts)
	slices.SortStableFunc(parts, func(x, y lang.Symbol) int { return weight(y) - weight(x) })
	return parts
}

// Line is a line of a source.
type Line struct {
	File   *fact.File
	Number int
}

func (l Line) text() string { return strings.TrimSpace(l.File.Lines().Text(l.Number)) }

// mostKeyLines bounds the key lines of a note.
const mostKeyLines = 8

// keyLines returns the lines that declare a subject and its most used parts.
func (a *Atlas) keyLines(s *Subject) []Line {
	symbols := a.leading(s)
	if !s.IsPackage() {
		symbols = slices.Insert(symbols, 0, s.Type)
	}
	var lines []Line
	for _, sym := range symbols[:min(len(symbols), mostKeyLines)] {
		lines = append(lines, Line{sym.File, sym.Line()})
	}
	return inOrder(lines)
}

func inOrder(lines []Line) []Line {
	slices.SortFunc(lines, func(a, b Line) int { return cmp.Or(cmp.Compare(a.File.Path, b.File.Path), a.Number-b.Number) })
	return slices.Compact(lines)
}
