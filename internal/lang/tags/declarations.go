package tags

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lexical"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// The kinds of a [Declaration] that never becomes a fact.
const (
	// Scope is only a part of the IDs inside it.
	Scope fact.Kind = "scope"
	// Parameter is only a local.
	Parameter fact.Kind = "parameter"
)

var declarationKinds = lexical.SetOf(`function method constructor macro test type struct class enum interface trait impl
	field variant constant variable module scope parameter`)

// Declaration is a declaration on its way to be a fact.
type Declaration struct {
	fact.Decl
	Node, NameNode syntax.Node
	// Qualifier holds the names written before its own.
	Qualifier []string
	// Outer is the declaration around this one, or nil.
	Outer *Declaration
	// Container is the middle part of its ID.
	Container string
	// Header is the source from its start to its name.
	Header string

	path []string
}

// Says reports whether the header has one of the words.
func (d *Declaration) Says(words ...string) bool {
	for word := range Words(d.Header, fact.NewSpan(0, len(d.Header))) {
		if slices.Contains(words, d.Header[word.Start:word.End]) {
			return true
		}
	}
	return false
}

// Set sets or clears flags.
func (d *Declaration) Set(flags fact.DeclFlags, on bool) {
	if d.Flags &^= flags; on {
		d.Flags |= flags
	}
}

// Around returns the nearest declaration around d that is not a scope, or nil.
func (d *Declaration) Around() *Declaration {
	outer := d.Outer
	for outer != nil && outer.Kind == Scope {
		outer = outer.Outer
	}
	return outer
}

func (x *extractor) declare(kind fact.Kind, node, name syntax.Node) {
	d := &Declaration{Decl: fact.Decl{Kind: kind, NameSpan: ownName(name)}, Node: node, NameNode: name}
	if kind == fact.Test {
		d.NameSpan = name.Span()
	}
	d.Name = x.f.Text(d.NameSpan)
	if d.NameSpan.Start > name.Start() {
		d.Qualifier = strings.FieldsFunc(x.f.Source[name.Start():d.NameSpan.Start], isSeparator)
	}
	if x.Shape != nil && !x.Shape(d) || d.Name == "" && d.Kind != Scope || d.NameNode.Valid() && !x.claim(d.NameNode, 0) {
		return
	}
	if d.Kind == Parameter {
		around := d.Node.Parent()
		for around.Valid() && !x.Scopes[around.Kind()] && !x.Prototype[around.Kind()] {
			around = around.Parent()
		}
		if x.Scopes[d.Node.Kind()] || x.Scopes[around.Kind()] {
			x.bind(d.NameNode)
		}
		return
	}
	d.Span = d.Node.Span()
	d.Span.End = d.Span.Start + len(strings.TrimRight(x.f.Text(d.Span), " \t\r\n"))
	if d.NameSpan.Empty() {
		d.NameSpan = fact.NewSpan(d.Span.Start, d.Span.Start)
	}
	d.Header = x.f.Source[d.Span.Start:d.NameSpan.Start]
	x.declarations = append(x.declarations, d)
}

func isSeparator(r rune) bool { return r == '.' || r == ':' || r == '\\' }

// ownName returns the last part of a name that may be qualified, or a symbol.
func ownName(n syntax.Node) fact.Span {
	return fact.NewSpan(n.Start()+strings.LastIndexFunc(n.Text(), isSeparator)+1, n.End())
}

// nest puts the declarations inside one another, and gives each its ID.
func (x *extractor) nest() {
	slices.SortStableFunc(x.declarations, func(a, b *Declaration) int {
		return cmp.Or(a.Span.Start-b.Span.Start, b.Span.End-a.Span.End, a.NameSpan.Start-b.NameSpan.Start)
	})
	var kept []*Declaration
	var outer *Declaration
	seen, isCode := map[fact.ID]int{}, map[fact.ID]bool{}
	for _, d := range x.declarations {
		for outer != nil && (outer.Span == d.Span || !outer.Span.Covers(d.Span)) {
			outer = outer.Outer
		}
		if d.Outer = outer; !x.classify(d) {
			x.bind(d.NameNode)
			continue
		}
		x.name(d, seen)
		if outer = d; d.Kind != Scope {
			kept, isCode[d.ID] = append(kept, d), isCode[d.ID] || d.Kind.IsCode()
		}
	}
	for _, d := range kept {
		if d.Kind == fact.Field && isCode[d.ID] {
			d.ID = d.ID.Nth(2)
		}
	}
	x.declarations = kept
}

func holdsMembers(kind fact.Kind) bool {
	return kind.IsType() || kind == fact.Impl || kind == fact.Variant
}

// classify settles a declaration's kind and flags, and reports false for a local variable.
func (x *extractor) classify(d *Declaration) bool {
	around := d.Around()
	isData := d.Kind == fact.Variable || d.Kind == fact.Constant
	switch {
	case around == nil || around.Kind == fact.Module:
	case holdsMembers(around.Kind):
		d.Owner, d.Flags = around.ID, d.Flags|around.Flags&fact.Local
		switch d.Kind {
		case fact.Function:
			d.Kind = fact.Method
		case fact.Variable:
			d.Kind = fact.Field
		}
		d.Set(fact.Abstract, d.Kind == fact.Method && (around.Kind == fact.Interface || around.Kind == fact.Trait || d.Says("abstract")))
	case isData:
		return false
	case d.Kind != fact.Test:
		d.Flags |= fact.Local
	}
	d.Set(fact.Exported, !d.Is(fact.Local) && !d.Says("private", "fileprivate", "defp", "defmacrop"))
	d.Set(fact.Static, d.Owner != "" && d.Says("static", "self"))
	d.Set(fact.TestCase, d.Kind == fact.Test || d.Kind.IsCode() && x.Test != nil && x.Test().MatchString(d.Header+d.Name))

	d.Container = x.f.Place.Container
	for _, p := range x.packages {
		if p.Start() < d.NameSpan.Start {
			d.Container = strings.Join(strings.Fields(strings.ReplaceAll(p.Text(), `\`, ".")), "")
		}
	}
	if d.Outer != nil {
		d.Container = d.Outer.Container
	}
	if x.Finish != nil {
		x.Finish(d)
	}
	return true
}

var plainSegment = Pattern(`^(<\w+>|[\pL_$][\pL\pN_$]*[?!=']?)$`)

// Segment returns a name as it stands in an ID.
func Segment(name string) string {
	if plainSegment().MatchString(name) {
		return name
	}
	return strconv.Quote(name)
}

// name gives a declaration its ID. Overloads share one; what has no name from
// outside is numbered.
func (x *extractor) name(d *Declaration, seen map[fact.ID]int) {
	separator := cmp.Or(x.Separator, ".")
	if d.Outer != nil {
		d.path = slices.Clone(d.Outer.path)
	}
	for _, name := range d.Qualifier {
		d.path = append(d.path, Segment(name))
	}
	if d.Owner == "" && len(d.Qualifier) > 0 && d.Kind != Scope && d.Kind != fact.Module && !d.Kind.IsType() {
		d.Owner = fact.NewID(x.f.Language, d.Container, strings.Join(d.path, separator))
	}
	if d.Name != "" {
		d.path = append(d.path, Segment(d.Name))
	}
	d.ID = fact.NewID(x.f.Language, d.Container, strings.Join(d.path, separator))
	if d.Kind == fact.Test || d.Is(fact.Local) && d.Owner == "" || strings.HasPrefix(d.Name, "<") && d.Kind.IsType() {
		seen[d.ID]++
		d.path[len(d.path)-1] = string(fact.ID(d.path[len(d.path)-1]).Nth(seen[d.ID]))
		d.ID = d.ID.Nth(seen[d.ID])
	}
}

// describe adds what needs the comments, and stores the declarations.
func (x *extractor) describe() {
	docs := slices.Concat(x.f.Comments, x.docs)
	slices.SortFunc(docs, func(a, b fact.Span) int { return a.Start - b.Start })
	for _, d := range x.declarations {
		if body := bodyOf(d); d.Body == 0 && body.Valid() {
			d.Body = body.Start()
		}
		d.Doc = DocBefore(x.f.Source, docs, d.Span.Start)
		d.Signature = Signature(x.f, fact.NewSpan(d.Span.Start, cmp.Or(d.Body, d.Span.End)))
		x.f.Decls = append(x.f.Decls, d.Decl)
	}
	slices.SortStableFunc(x.f.Imports, func(a, b fact.Import) int { return a.Span.Start - b.Span.Start })
}

// bodyOf looks from a declaration's name outwards for its body or value.
func bodyOf(d *Declaration) syntax.Node {
	for n := d.NameNode; n.Valid() && n != d.Node; n = n.Parent() {
		for next := n.Next(); next.Valid(); next = next.Next() {
			field, kind := next.FieldName(), next.Kind()
			if field == "body" || field == "value" || strings.HasSuffix(kind, "_body") || kind == "do_block" || kind == "field_initializer_list" {
				return next
			}
		}
	}
	return d.Node.Field("body")
}

// DocBefore returns the comments that stand on lines of their own directly before an offset.
func DocBefore(source string, comments fact.Spans, offset int) fact.Span {
	var doc fact.Span
	for i := sort.Search(len(comments), func(i int) bool { return comments[i].End > offset }) - 1; i >= 0; i-- {
		c := comments[i]
		c.End = c.Start + len(strings.TrimRight(source[c.Start:c.End], "\r\n"))
		between, line := source[c.End:max(offset, c.End)], source[strings.LastIndexByte(source[:c.Start], '\n')+1:c.Start]
		if strings.TrimSpace(between) != "" || strings.Count(between, "\n") > 1 || strings.TrimSpace(line) != "" {
			break
		}
		doc, offset = fact.NewSpan(c.Start, max(doc.End, c.End)), c.Start
	}
	return doc
}

// Signature returns a stretch of source on one line, without comments.
func Signature(f *fact.File, header fact.Span) string {
	const longest = 300
	text := []byte(f.Source[header.Start:min(header.End, header.Start+8*longest)])
	for i := range text {
		if f.Comments.Contain(header.Start + i) {
			text[i] = ' '
		}
	}
	line := strings.TrimRight(strings.Join(strings.Fields(string(text)), " "), " ={;:,")
	if len(line) > longest {
		return strings.ToValidUTF8(line[:longest], "") + "…"
	}
	return line
}
