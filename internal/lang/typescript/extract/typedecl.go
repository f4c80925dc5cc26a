package extract

import (
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/syntax"
)

func (x *extractor) declareType(kind fact.Kind, n, body syntax.Node, in space) *declaration {
	name := n.Field("name")
	d := x.declare(kind, name.Text(), name.Span(), statementOf(n), body)
	x.scope.define(d.Name, in, &binding{declaration: d})
	return d
}

func (x *extractor) interfaceDeclaration(n syntax.Node) {
	body := n.Field("body")
	d := x.declareType(fact.Interface, n, body, types)
	defer x.enter(false)()
	x.inside(d, func() {
		x.walk(n.Field("type_parameters"))
		for base := range n.Child("extends_type_clause").NamedChildren() {
			x.use(base, fact.RoleExtends, 0)
		}
		x.typeMembers(body, d)
	})
}

func (x *extractor) typeAlias(n syntax.Node) {
	value := n.Field("value")
	body := value
	if value.End()-value.Start() < 80 && value.Kind() != "object_type" {
		body = syntax.Node{} // a short one is its own signature
	}
	d := x.declareType(fact.Type, n, body, types)
	defer x.enter(false)()
	x.inside(d, func() {
		x.walk(n.Field("type_parameters"))
		x.aliased(value, d)
	})
}

// aliased reads the type that an alias names. A literal gives the alias its
// members, and an intersection is how an alias extends.
func (x *extractor) aliased(n syntax.Node, alias *declaration) {
	switch n.Kind() {
	case "object_type":
		x.typeMembers(n, alias)
	case "intersection_type":
		for part := range n.NamedChildren() {
			x.aliased(part, alias)
		}
	case "type_identifier", "generic_type", "nested_type_identifier":
		x.use(n, fact.RoleExtends, 0)
	default:
		x.walk(n)
	}
}

// typeMembers reads the members of an interface or a type literal. owner is nil
// for a literal without a name, of which only what may be called is declared.
func (x *extractor) typeMembers(n syntax.Node, owner *declaration) {
	unnamed := literal{node: n}
	for m := range n.NamedChildren() {
		kind, key := fact.Field, m.Field("name")
		switch class := classOf(m.Field("type")); {
		case m.Kind() == "method_signature", m.Kind() == "property_signature" && class == functionClass:
			kind = fact.Method
		case m.Kind() != "property_signature", owner == nil && isData(class):
			x.walk(m)
			continue
		}
		var d *declaration
		if owner != nil {
			d = x.declareMember(owner, kind, key, m, syntax.Node{})
		} else {
			d = x.declareIn(&unnamed, kind, key, m, syntax.Node{})
			d.Flags |= fact.Closure
		}
		d.Flags |= fact.Abstract
		x.inside(d, func() { x.walk(m) })
	}
}

func (x *extractor) enum(n syntax.Node) {
	body := n.Field("body")
	d := x.declareType(fact.Enum, n, body, both)
	defer x.enter(false)()
	for m := range body.NamedChildren() {
		key := m
		if m.Kind() == "enum_assignment" {
			key = m.Field("name")
		} else if m.Kind() == "comment" {
			continue
		}
		variant := x.declareMember(d, fact.Variant, key, m, syntax.Node{})
		variant.Shape = ""
		x.scope.define(variant.Name, values, &binding{declaration: variant})
		x.walk(m.Field("value"))
	}
}

// ambient reads what follows "declare".
func (x *extractor) ambient(n syntax.Node) {
	if !n.Child("global").Valid() {
		x.children(n)
		return
	}
	x.isGlobal = true
	around := x.around
	x.around = nil
	x.namespaceBody(n.Child("statement_block"), true)
	x.around = around
}

func (x *extractor) namespace(n syntax.Node) {
	name, body := n.Field("name"), n.Field("body")
	whole := statementOf(n)
	var d *declaration
	if at, ok := stringContent(name); ok {
		x.isGlobal = true
		x.noteImport(name)
		d = x.declare(fact.Module, x.f.Text(at), at, whole, body)
		if x.modules == nil && !strings.HasPrefix(d.Name, ".") {
			d.container = strings.TrimPrefix(d.Name, "node:")
		}
	} else {
		last := name
		if name.Kind() == "nested_identifier" {
			last = name.Field("property")
		}
		d = x.declare(fact.Module, last.Text(), last.Span(), whole, body)
		d.segment = strings.Join(strings.Fields(name.Text()), "")
		if first, _, nested := strings.Cut(d.segment, "."); !nested {
			x.scope.define(first, both, &binding{declaration: d})
		}
	}
	x.inside(d, func() { x.namespaceBody(body, x.scope.public) })
}

func (x *extractor) namespaceBody(body syntax.Node, public bool) {
	defer x.enter(true)()
	x.scope.public, x.scope.open = public, true
	x.children(body)
}
