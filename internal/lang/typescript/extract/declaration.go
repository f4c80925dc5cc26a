package extract

import (
	"slices"
	"sort"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// declaration is a [fact.Decl] before it has an ID.
type declaration struct {
	fact.Decl
	// parent gives the start of the name path, and segment its end.
	parent  *declaration
	segment string
	// group is equal for the declarations of one name that are one symbol.
	group any
	// member is set when the parent is the Owner.
	member bool
	// container replaces the file's, inside `declare module "name"`.
	container string

	// These are for classes.
	constructor *declaration
	derived     bool
	// base is the name of the class that it extends.
	base   string
	fields map[string]bool
}

// declare adds a declaration under the one being read. whole is the node that
// spans it, and body is its body or initial value, if it has one.
func (x *extractor) declare(kind fact.Kind, name string, at fact.Span, whole, body syntax.Node) *declaration {
	d := &declaration{parent: x.around, segment: Segment(name)}
	d.Decl = fact.Decl{Name: name, Kind: kind, NameSpan: at, Span: whole.Span(), Body: body.Start()}
	for before := whole.Prev(); before.Kind() == "decorator" || before.Kind() == "comment"; before = before.Prev() {
		if before.Kind() == "decorator" {
			d.Span.Start = before.Start()
		}
	}
	if !x.scope.public {
		d.Flags, d.group = fact.Local, x.scope
	}
	if whole.Kind() == "export_statement" && x.scope.public {
		d.Flags |= fact.Exported
	}
	if x.modules != nil {
		d.Doc = x.docBefore(d.Span.Start)
		end := whole.End()
		if body.Valid() {
			end = body.Start()
		}
		d.Signature = x.oneLine(fact.NewSpan(afterDecorators(whole), end))
	}
	x.declarations = append(x.declarations, d)
	return d
}

// statementOf returns the node that spans a declaration with its keywords.
func statementOf(n syntax.Node) syntax.Node {
	for {
		switch parent := n.Parent(); parent.Kind() {
		case "export_statement", "ambient_declaration":
			n = parent
		default:
			return n
		}
	}
}

func afterDecorators(n syntax.Node) int {
	for child := range n.Children() {
		if child.Kind() != "decorator" && child.Kind() != "comment" {
			return child.Start()
		}
	}
	return n.Start()
}

// inside reads the parts of a declaration. d may be nil.
func (x *extractor) inside(d *declaration, read func()) {
	outer, elements := x.around, x.elements
	if d != nil {
		x.around = d
	}
	read()
	x.around = outer
	if d != nil && x.elements > elements && (d.Kind == fact.Function || d.Kind == fact.Constant && d.Shape == "") &&
		!d.member && (isCapitalized(d.Name) || d.Name == Default) {
		d.Kind = fact.Component
	}
}

func isCapitalized(name string) bool {
	return name != "" && 'A' <= name[0] && name[0] <= 'Z' && (len(name) == 1 || name != strings.ToUpper(name))
}

// docBefore returns the comments that stand on lines of their own right above an offset.
func (x *extractor) docBefore(offset int) fact.Span {
	source, comments := x.f.Source, x.f.Comments
	doc := fact.Span{}
	for i := sort.Search(len(comments), func(i int) bool { return comments[i].End > offset }) - 1; i >= 0; i-- {
		c := comments[i]
		gap := source[c.End:offset]
		if strings.TrimSpace(gap) != "" || strings.Count(gap, "\n") > 1 {
			break
		}
		if before := strings.TrimRight(source[:c.Start], " \t"); before != "" && !strings.HasSuffix(before, "\n") {
			break
		}
		doc, offset = fact.NewSpan(c.Start, max(doc.End, c.End)), c.Start
		if strings.HasPrefix(source[c.Start:], "/*") {
			break
		}
	}
	return doc
}

var tightened = strings.NewReplacer("( ", "(", ", )", ")", " )", ")", "< ", "<", ", >", ">")

// oneLine returns the start of some source without comments or line breaks.
func (x *extractor) oneLine(span fact.Span) string {
	const longest = 300
	var b strings.Builder
	comments := x.f.Comments
	comments = comments[sort.Search(len(comments), func(i int) bool { return comments[i].Start >= span.Start }):]
	space := false
	for at := span.Start; at < span.End; at++ {
		switch c := x.f.Source[at]; {
		case len(comments) > 0 && at == comments[0].Start:
			at, comments = comments[0].End-1, comments[1:]
		case c <= ' ':
			space = b.Len() > 0
		case b.Len() >= longest:
			return strings.ToValidUTF8(tightened.Replace(b.String()), "") + "…"
		default:
			if space {
				b.WriteByte(' ')
			}
			b.WriteByte(c)
			space = false
		}
	}
	return strings.TrimRight(strings.TrimSuffix(tightened.Replace(b.String()), "=>"), " =:;,")
}

// name gives each declaration its ID. Locals come last, so that adding one
// never renumbers a symbol that other files can name.
func (x *extractor) name() {
	type identity struct {
		id     fact.ID
		group  any
		static bool
	}
	ids, count := map[identity]fact.ID{}, map[fact.ID]int{}
	var name func(d *declaration)
	name = func(d *declaration) {
		if d.ID != "" {
			return
		}
		id := fact.NewID(Language, x.f.Place.Container, d.segment)
		if d.parent != nil {
			name(d.parent)
			id = d.parent.ID + "." + fact.ID(d.segment)
			if d.parent.container != "" {
				id = fact.NewID(Language, d.parent.container, d.segment)
			}
			if d.member {
				d.Owner = d.parent.ID
			}
		}
		key := identity{id, d.group, d.Is(fact.Static)}
		if ids[key] == "" {
			count[id]++
			ids[key] = id.Nth(count[id])
		}
		d.ID = ids[key]
	}
	for _, locals := range []bool{false, true} {
		for _, d := range x.declarations {
			if d.Is(fact.Local) == locals {
				name(d)
			}
		}
	}
}

// emit puts the declarations into the file.
func (x *extractor) emit() {
	x.f.Decls = make([]fact.Decl, len(x.declarations))
	for i, d := range x.declarations {
		if d.member && d.parent.Is(fact.Exported) && !d.Is(fact.Local) && !ParseShape(d.Shape).Hidden {
			d.Flags |= fact.Exported
		}
		x.f.Decls[i] = d.Decl
	}
	slices.SortStableFunc(x.f.Imports, func(a, b fact.Import) int { return a.Span.Start - b.Span.Start })
	seen := map[fact.Rename]bool{}
	x.f.Renames = slices.DeleteFunc(x.f.Renames, func(r fact.Rename) bool {
		again := seen[r]
		seen[r] = true
		return again
	})
}
