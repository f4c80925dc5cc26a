package impact

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
)

// Kind is how a declaration changed.
type Kind string

// The kinds of changes.
const (
	Removed   Kind = "removed"
	Renamed   Kind = "renamed"
	Signature Kind = "signature"
	Moved     Kind = "moved" // to another file or module, as it was
	Body      Kind = "body"
	Added     Kind = "added"
	Comments  Kind = "comments" // or only the layout
)

// Kinds lists the kinds of changes, gravest first.
var Kinds = []Kind{Removed, Renamed, Signature, Moved, Body, Added, Comments}

// Change is what became of one declaration.
type Change struct {
	Kind Kind
	// Old has no Decl if it was added, and New none if it was removed. Their
	// files hold only syntax.
	Old, New lang.Symbol
}

// Symbol returns the declaration's last version.
func (c Change) Symbol() lang.Symbol {
	if c.New.Decl != nil {
		return c.New
	}
	return c.Old
}

// version is one version of a symbol in one file.
type version struct {
	lang.Symbol
	// id and owner start out as the symbol's; see [version.following].
	id, owner fact.ID
	// headers holds one for each of its declarations.
	headers []string
	// code has no comments or layout, and text has both. They leave out the members,
	// which have versions of their own, and of which members holds the names.
	code, text, members string
}

// Versions are the two versions of a source; either may be nil.
type Versions struct{ Old, New *fact.File }

// Compare returns the declarations that differ between versions of some files.
func Compare(files []Versions) []Change {
	var m matching
	var inPlace []pair
	var topLevel []Change
	for _, file := range files {
		before := len(inPlace) + len(m.gone) + len(m.come)
		old, now := versionsOf(file.Old), versionsOf(file.New)
		for _, id := range now.Keys {
			if was := old.Values[id]; was == nil {
				m.come = append(m.come, now.Values[id][0])
			} else if difference(was[0], now.Values[id][0]) != "" {
				inPlace = append(inPlace, pair{was[0], now.Values[id][0]})
			}
		}
		for _, id := range old.Keys {
			if now.Values[id] == nil {
				m.gone = append(m.gone, old.Values[id][0])
			}
		}
		if change := compareTopLevel(file, before == len(inPlace)+len(m.gone)+len(m.come)); change.Kind != "" {
			topLevel = append(topLevel, change)
		}
	}
	m.match()
	return append(m.changes(inPlace), topLevel...)
}

func difference(old, now *version) Kind {
	switch {
	case old.Is(fact.Exported) && !now.Is(fact.Exported), !slices.EqualFunc(old.headers, now.headers, now.takesTheSame):
		return Signature
	case old.code != now.code, old.Is(fact.Exported) != now.Is(fact.Exported):
		return Body
	case old.text != now.text:
		return Comments
	}
	return ""
}

var lastCommas = strings.NewReplacer(",)", ")", ",>", ">")

// compact takes the layout out of a header.
func compact(header string) string { return lastCommas.Replace(strings.ReplaceAll(header, " ", "")) }

// takesTheSame reports whether two of a symbol's headers are alike to its users. A
// parameter may have a new name, but not that of another: then they changed places.
func (v *version) takesTheSame(old, now string) bool {
	if wider, ok := strings.CutPrefix(now, "export "); ok { // to gain an export takes nothing from anyone
		old, now = strings.TrimPrefix(old, "export "), wider
	}
	if old == now || compact(old) == compact(now) {
		return true
	}
	positional, ok := all.Named(v.File.Language).(lang.Positional)
	if !ok || !v.Kind.IsCode() {
		return false
	}
	old, oldNames := positional.Unnamed(old)
	now, newNames := positional.Unnamed(now)
	for i, name := range newNames {
		if j := slices.Index(oldNames, name); j >= 0 && j != i && name != "_" {
			return false
		}
	}
	return compact(old) == compact(now)
}

// stands reports whether a declaration is compared for itself, and not as a
// part of the function or value that holds it.
func stands(d *fact.Decl) bool {
	return d.Kind == fact.Test || d.Is(fact.TestCase) || !d.Is(fact.Closure|fact.Local)
}

// versionsOf returns one version for each ID in a file. The declarations of an
// overload set make one.
func versionsOf(f *fact.File) (versions lang.Groups[fact.ID, *version]) {
	if f == nil {
		return versions
	}
	members := membersByParent(f)
	previous, names := "", map[*version][]string{}
	for i := range f.Decls {
		d := &f.Decls[i]
		if !stands(d) {
			continue
		}
		if versions.Values[d.ID] == nil {
			versions.Add(d.ID, &version{Symbol: lang.DeclOf(f, i), id: d.ID, owner: d.Owner})
		}
		if d.Parent != fact.TopLevel && versions.Values[f.Decls[d.Parent].ID] != nil {
			parent := versions.Values[f.Decls[d.Parent].ID][0]
			names[parent] = append(names[parent], d.Name)
		}
		v := versions.Values[d.ID][0]
		own := without(extent(f, d), members[i])
		v.headers = append(v.headers, headerOf(f, d))
		v.code += code(f, own)
		var text strings.Builder
		for _, span := range own {
			text.WriteString(strings.Join(strings.Fields(f.Text(span)), " "))
		}
		v.text += text.String()
		// A constant with no value written takes it from its place in a list.
		if d.Kind == fact.Constant && d.Body == 0 && d.Owner == "" {
			v.code += previous
		}
		previous = fact.Hash(v.code)
	}
	for v, list := range names {
		v.members = strings.Join(list, " ") + " "
	}
	return versions
}

// headerOf returns what a declaration's users depend on. A value is no part of it.
func headerOf(f *fact.File, d *fact.Decl) string {
	if !d.Kind.IsCode() && d.Body > d.Span.Start {
		return code(f, fact.Spans{fact.NewSpan(d.Span.Start, d.Body)})
	}
	return d.Signature
}

// extent is a declaration with its doc comment, and with the lines of attributes
// between the two.
func extent(f *fact.File, d *fact.Decl) fact.Span {
	span := d.Span
	if !d.Doc.Empty() && (d.Parent == fact.TopLevel || d.Doc.Start > f.Decls[d.Parent].Span.Start) {
		span = fact.NewSpan(min(span.Start, d.Doc.Start), max(span.End, d.Doc.End))
	}
	// A member's separator comes and goes with it.
	if span.End < len(f.Source) && (f.Source[span.End] == ',' || f.Source[span.End] == ';') {
		span.End++
	}
	return span
}

// membersByParent returns the extents of the declarations that stand for
// themselves, under the index of the nearest such one around them.
func membersByParent(f *fact.File) map[int]fact.Spans {
	members := map[int]fact.Spans{}
	for i := range f.Decls {
		if d := &f.Decls[i]; stands(d) {
			parent := d.Parent
			for parent != fact.TopLevel && !stands(&f.Decls[parent]) {
				parent = f.Decls[parent].Parent
			}
			members[parent] = append(members[parent], extent(f, d))
		}
	}
	return members
}
