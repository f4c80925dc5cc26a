package impact

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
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
	// header and code have no comments or layout, and text has both. They leave
	// out the members, which have versions of their own.
	header, code, text string
}

// Versions are the two versions of a source; either may be nil.
type Versions struct{ Old, New *fact.File }

// Compare returns the declarations that differ between versions of some files.
func Compare(files []Versions) []Change {
	var changes []Change
	var gone, come []*version
	for _, file := range files {
		before := len(changes) + len(gone) + len(come)
		old, now := versionsOf(file.Old), versionsOf(file.New)
		for _, id := range now.Keys {
			if was := old.Values[id]; was == nil {
				come = append(come, now.Values[id][0])
			} else if kind := difference(was[0], now.Values[id][0]); kind != "" {
				changes = append(changes, Change{kind, was[0].Symbol, now.Values[id][0].Symbol})
			}
		}
		for _, id := range old.Keys {
			if now.Values[id] == nil {
				gone = append(gone, old.Values[id][0])
			}
		}
		if change := compareTopLevel(file, before == len(changes)+len(gone)+len(come)); change.Kind != "" {
			changes = append(changes, change)
		}
	}
	return append(changes, match(gone, come)...)
}

func difference(old, now *version) Kind {
	switch {
	case old.header != now.header:
		return Signature
	case old.code != now.code:
		return Body
	case old.text != now.text:
		return Comments
	}
	return ""
}

// match pairs the declarations that went with those that came, where they are
// the same under another name or in another place.
func match(gone, come []*version) []Change {
	var changes []Change
	pair := func(key func(*version) string, kind func(old, now *version) Kind) {
		var olds, news lang.Groups[string, *version]
		for _, v := range gone {
			olds.Add(key(v), v)
		}
		for _, v := range come {
			news.Add(key(v), v)
		}
		paired := map[*version]bool{}
		for _, k := range olds.Keys {
			if k != "" && len(olds.Values[k]) == 1 && len(news.Values[k]) == 1 {
				old, now := olds.Values[k][0], news.Values[k][0]
				paired[old], paired[now] = true, true
				changes = append(changes, Change{kind(old, now), old.Symbol, now.Symbol})
			}
		}
		isPaired := func(v *version) bool { return paired[v] }
		gone, come = slices.DeleteFunc(gone, isPaired), slices.DeleteFunc(come, isPaired)
	}
	moved := func(old, now *version) Kind {
		if kind := difference(old, now); kind == Signature || kind == Body {
			return kind
		}
		return Moved
	}
	renamed := func(old, now *version) Kind {
		if old.Name == now.Name { // with the type that holds it
			return moved(old, now)
		}
		return Renamed
	}
	namePath := func(v *version) string { _, _, p := v.ID.Split(); return v.File.Language + " " + p }
	pair(func(v *version) string { return string(v.ID) }, moved)
	pair(func(v *version) string { return namePath(v) + "\x00" + v.code }, moved)
	pair(func(v *version) string { return v.File.Path + "\x00" + v.Name + "\x00" + v.code }, renamed)
	pair(func(v *version) string {
		return strings.Join([]string{v.File.Path, string(v.Owner), string(v.Kind), withoutWord(v.code, v.Name)}, "\x00")
	}, renamed)
	pair(func(v *version) string {
		if v.Kind == fact.Test {
			return ""
		}
		return namePath(v)
	}, moved)
	for _, v := range gone {
		changes = append(changes, Change{Kind: Removed, Old: v.Symbol})
	}
	for _, v := range come {
		changes = append(changes, Change{Kind: Added, New: v.Symbol})
	}
	return changes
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
	previous := ""
	for i := range f.Decls {
		d := &f.Decls[i]
		if !stands(d) {
			continue
		}
		if versions.Values[d.ID] == nil {
			versions.Add(d.ID, &version{Symbol: lang.DeclOf(f, i)})
		}
		v := versions.Values[d.ID][0]
		own := without(extent(f, d), members[i])
		v.header += headerOf(f, d)
		v.code += code(f, own)
		for _, span := range own {
			v.text += strings.Join(strings.Fields(f.Text(span)), " ")
		}
		// A constant with no value written takes it from its place in a list.
		if d.Kind == fact.Constant && d.Body == 0 && d.Owner == "" {
			v.code += previous
		}
		previous = fact.Hash(v.code)
	}
	return versions
}

// headerOf returns what a declaration's users depend on. A value is no part of it.
func headerOf(f *fact.File, d *fact.Decl) string {
	header := d.Signature
	if !d.Kind.IsCode() && d.Body > d.Span.Start {
		header = code(f, fact.Spans{fact.NewSpan(d.Span.Start, d.Body)})
	}
	if d.Is(fact.Exported) {
		header += "\x00exported"
	}
	return strings.NewReplacer(",)", ")", ",>", ">").Replace(strings.ReplaceAll(header, " ", ""))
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
