package extract

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
	"github.com/sextant-nav/sextant/internal/lexical"
	"github.com/sextant-nav/sextant/internal/syntax"
)

var itemKinds = map[string]fact.Kind{
	"function_item": fact.Function, "function_signature_item": fact.Function,
	"struct_item": fact.Struct, "union_item": fact.Struct, "enum_item": fact.Enum,
	"enum_variant": fact.Variant, "field_declaration": fact.Field,
	"trait_item": fact.Trait, "impl_item": fact.Impl,
	"type_item": fact.Type, "associated_type": fact.Type,
	"const_item": fact.Constant, "static_item": fact.Variable,
	"mod_item": fact.Module, "macro_definition": fact.Macro,
}

// owner is a declaration that has members.
type owner struct {
	id   fact.ID
	kind fact.Kind
	// header tells apart impl blocks whose members have the same name paths.
	header string
	// public is set when the members are exported without saying so.
	public bool
}

func (x *extractor) item(n syntax.Node) {
	defer x.enter()()
	if x.owner.id == "" {
		x.bind(boundaryName, itemBoundary)
	}
	x.bindGenerics(n)
	kind := itemKinds[n.Kind()]
	if kind == fact.Impl {
		x.impl(n)
		return
	}
	name, body := n.Field("name"), n.Field("body")
	if !body.Valid() {
		body = n.Field("value")
	}
	d := fact.Decl{Kind: kind, Name: x.name(name), NameSpan: x.span(name)}
	var shape Shape
	if body.Valid() {
		d.Body = x.span(body).Start
	}
	switch kind {
	case fact.Function:
		shape = x.function(n, &d)
	case fact.Struct, fact.Variant:
		if body.Kind() == "ordered_field_declaration_list" {
			shape, d.Body = Shape{Callable: true, Parameters: countFields(body, "type")}, 0
		}
	case fact.Constant, fact.Variable:
		// Only a function pointer renames what it is given.
		if n.Field("type").Kind() == "function_type" && strings.HasSuffix(body.Kind(), "identifier") && x.owner.id == "" && x.block == 0 {
			d.Flags |= fact.Alias
		}
		if x.block != 0 && x.owner.id == "" {
			d.Flags |= fact.Closure
		}
	case fact.Macro:
		d.Body = x.Span(x.rulesAt(x.first(n))).Start
	}
	if d.Name != "" && d.Name != "_" {
		d = x.declare(d, x.tokens(n), d.Name, shape)
		x.descend(d)
	}

	switch kind {
	case fact.Macro:
		x.macroDefinition(x.rulesAt(x.first(n)))
	case fact.Trait:
		x.supertraits(n)
	default:
		for child := range n.NamedChildren() {
			if child != name {
				x.walk(child)
			}
		}
	}
}

func countFields(n syntax.Node, field string) (count int) {
	for child := range n.NamedChildren() {
		if child.FieldName() == field {
			count++
		}
	}
	return count
}

// descend makes a declaration the one that the next are declared in.
func (x *extractor) descend(d fact.Decl) {
	x.owner = owner{}
	switch d.Kind {
	case fact.Module:
		if x.path == "" {
			x.container += "::" + d.Name
			return
		}
		x.bind("*", blockItem)
	case fact.Struct:
		x.owner = owner{id: d.ID, kind: d.Kind}
	case fact.Enum, fact.Variant, fact.Trait:
		x.owner = owner{id: d.ID, kind: d.Kind, public: d.Is(fact.Exported)}
	}
	x.path += d.Name + "::"
}

func (x *extractor) function(n syntax.Node, d *fact.Decl) Shape {
	shape := Shape{Callable: true}
	for p := range n.Field("parameters").NamedChildren() {
		if p.Kind() == "self_parameter" || p.Field("pattern").Kind() == "self" {
			shape.Receiver = true
		} else {
			shape.Parameters++
		}
		if p.Kind() == "variadic_parameter" {
			shape.Variadic = true
		}
	}
	parameters := x.tokens(n.Field("parameters"))
	shape.Variadic = shape.Variadic || x.template && x.repeats(parameters.From-1)
	if x.owner.id != "" || shape.Receiver {
		d.Kind = fact.Method
		if !shape.Receiver {
			d.Flags |= fact.Static
		}
	}
	body := n.Field("body")
	if body.Valid() && x.block == 0 && !x.template && !x.opaque && !n.HasError() && !x.bodyShows(n) {
		x.hidden = append(x.hidden, x.span(body))
	}
	return shape
}

// bodyShows reports whether a function's body can change what a name means in
// another file: its value or type may be part of a type there, or it holds items
// that reach beyond it.
func (x *extractor) bodyShows(function syntax.Node) bool {
	if x.Find(x.tokens(function.Child("function_modifiers")), "const") < x.tokens(function.Child("function_modifiers")).To {
		return true
	}
	r := x.tokens(function)
	for i := x.tokens(function.Field("parameters")).To; i < r.To; i++ {
		if text := x.Text(i); text == "impl" || text == "macro_export" || text == "mod" {
			return true
		}
	}
	return false
}

func (x *extractor) supertraits(trait syntax.Node) {
	for child := range trait.NamedChildren() {
		switch child.FieldName() {
		case "name":
		case "bounds":
			for bound := range child.NamedChildren() {
				x.pathSites(bound, use{role: fact.RoleExtends})
			}
		default:
			x.walk(child)
		}
	}
}

func (x *extractor) impl(n syntax.Node) {
	typ, trait, body := n.Field("type"), n.Field("trait"), n.Field("body")
	head := headOf(typ)
	d := fact.Decl{Kind: fact.Impl, Name: x.plain(head), NameSpan: x.span(head), Body: x.span(body).Start}
	if !head.Valid() || !body.Valid() {
		x.children(n)
		return
	}
	segment, members := "<impl "+d.Name+">", d.Name
	if !isIdentifier(d.Name) {
		members = "<" + d.Name + ">"
	}
	role := fact.RoleImplements
	if x.Text(x.first(trait)-1) == "!" {
		role = fact.RoleType
	}
	if trait.Valid() {
		segment = "<" + x.implementor(typ) + " as " + x.plain(trait) + ">"
		members = segment
	}
	d = x.declare(d, x.tokens(n), segment, Shape{})
	for child := range n.NamedChildren() {
		switch child {
		case trait:
			x.pathSites(trait, use{role: role})
		case typ:
			x.implementorSites(typ)
		case body:
			x.owner = owner{id: d.ID, kind: fact.Impl, header: x.Join(x.tokens(typ)) + x.Join(x.tokens(trait)), public: trait.Valid()}
			x.path += members + "::"
			x.walk(body)
		default:
			x.walk(child)
		}
	}
}

// headOf returns the name of a type, or the type itself if it has none.
func headOf(typ syntax.Node) syntax.Node {
	switch typ.Kind() {
	case "generic_type", "reference_type":
		return headOf(typ.Field("type"))
	case "dynamic_type":
		return headOf(typ.Field("trait"))
	case "scoped_type_identifier":
		return typ.Field("name")
	}
	return typ
}

func (x *extractor) implementorSites(typ syntax.Node) {
	if typ.Kind() == "reference_type" {
		x.implementorSites(typ.Field("type"))
	} else {
		x.pathSites(typ, use{role: fact.RoleImplementor})
	}
}

// implementor spells the type of a trait's impl, without arguments that are only
// the impl's own parameters.
func (x *extractor) implementor(typ syntax.Node) string {
	text := x.plain(typ)
	if open := strings.IndexByte(text, '<'); open > 0 && strings.HasSuffix(text, ">") {
		isConcrete := func(argument string) bool { return x.scope.lookup(argument, false) != parameter }
		if !slices.ContainsFunc(strings.Split(text[open+1:len(text)-1], ", "), isConcrete) {
			return text[:open]
		}
	}
	return text
}

func (x *extractor) plain(n syntax.Node) string { return PlainType(x.Stream, x.tokens(n)) }

// PlainType spells a type as IDs do: without lifetimes, the modules of its paths
// or its own spacing.
func PlainType(s *token.Stream, r token.Range) string {
	var b []byte
	for i := r.From; i < r.To; i++ {
		switch text := s.Name(i); {
		case s.Kind(i) == token.Lifetime:
			if s.Text(i+1) == "," {
				i++
			}
		case s.Text(i+1) == "::" && s.Kind(i) == token.Word && !lexical.IsCapitalized(text):
			i++
		case text == "::" && i == r.From, text == "$" && s.Text(i+1) == "crate":
		case text == ">" && len(b) > 0 && b[len(b)-1] == '<':
			b = b[:len(b)-1]
		case text == "," || text == ";":
			if s.Text(i+1) != ">" {
				b = append(b, text+" "...)
			}
		default:
			if len(b) > 0 && (lexical.IsWordByte(b[len(b)-1]) && lexical.IsWordByte(s.Text(i)[0]) || s.Text(i-1) == "mut") {
				b = append(b, ' ')
			}
			b = append(b, text...)
		}
	}
	return string(b)
}

func isIdentifier(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < 0x80 && !lexical.IsWordByte(byte(r)) })
}

// variant returns what tells a declaration from others with its name path that
// are not its twins in another build.
func (x *extractor) variant(d *fact.Decl) string {
	switch {
	case d.Kind == fact.Impl && strings.HasPrefix(d.ID.Name(), "<impl"):
		return ""
	case x.block != 0 && x.regions.At(d.NameSpan.Start) == x.regions.At(x.block-1):
		return string(d.Kind) + x.owner.header + strconv.Itoa(x.block)
	}
	return string(d.Kind) + x.owner.header
}
