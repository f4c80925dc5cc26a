package extract

import (
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// keyName returns the name that a key gives its member: "[Symbol.iterator]" for a computed one.
func (x *extractor) keyName(key syntax.Node) (string, fact.Span) {
	if at, ok := keySpan(key); ok && !at.Empty() {
		return x.f.Text(at), at
	}
	return strings.Join(strings.Fields(key.Text()), " "), key.Span()
}

// declareMember declares a member of a class, an interface or a literal. owner
// is nil for a literal that has no name.
func (x *extractor) declareMember(owner *declaration, kind fact.Kind, key, whole, body syntax.Node) *declaration {
	name, at := x.keyName(key)
	d := x.declare(kind, name, at, whole, body)
	d.group, d.Flags = nil, fact.Local
	if owner != nil {
		d.parent, d.member, d.Flags = owner, true, owner.Flags&fact.Local
	}
	for child := range whole.Children() {
		switch child.Kind() {
		case "static":
			d.Flags |= fact.Static
		case "abstract":
			d.Flags |= fact.Abstract
		case "?":
			d.Flags |= fact.Optional
		}
	}
	d.Shape = shapeOf(whole, name).String()
	return d
}

func (x *extractor) classDeclaration(n syntax.Node) {
	name := n.Field("name")
	if !name.Valid() {
		d := x.declare(fact.Class, "<class>", n.Child("class").Span(), n, n.Field("body"))
		d.segment, d.group = d.Name, n
		x.classBody(n, d)
		return
	}
	d := x.declare(fact.Class, name.Text(), name.Span(), statementOf(n), n.Field("body"))
	if n.Kind() != "class" {
		x.scope.define(d.Name, both, &binding{declaration: d})
	}
	x.classBody(n, d)
}

// classBody reads all of a class but its name.
func (x *extractor) classBody(n syntax.Node, d *declaration) {
	defer x.enter(false)()
	name, body, outer := n.Field("name"), n.Field("body"), x.class
	if name.Valid() {
		x.scope.define(name.Text(), both, &binding{declaration: d})
		x.rename(d.Name, name.Text(), false)
	}
	x.class, d.fields = d, map[string]bool{}
	defer func() { x.class = outer }()
	for m := range body.NamedChildren() {
		d.fields[m.Field("name").Text()] = true
	}
	x.inside(d, func() {
		for child := range n.NamedChildren() {
			if child.Kind() == "class_heritage" {
				x.heritage(child, d)
			} else if child != name && child != body {
				x.walk(child)
			}
		}
		for m := range body.NamedChildren() {
			x.classMember(m, d)
		}
	})
	if d.constructor == nil {
		// "new" of this class runs the base's constructor.
		x.rename(d.base, d.Name, true)
	}
}

func (x *extractor) heritage(n syntax.Node, class *declaration) {
	for clause := range n.NamedChildren() {
		for base := range clause.NamedChildren() {
			switch {
			case clause.Kind() == "implements_clause":
				x.use(base, fact.RoleImplements, 0)
			case base.FieldName() == "value":
				class.derived, class.base = true, lastName(base)
				if class.base == "" {
					class.Shape = Shape{Open: true}.String()
				}
				x.use(base, fact.RoleExtends, 0)
			default:
				x.walk(base)
			}
		}
	}
}

func (x *extractor) classMember(m syntax.Node, class *declaration) {
	key := m.Field("name")
	switch m.Kind() {
	case "method_definition", "method_signature", "abstract_method_signature":
		d := x.declareMember(class, fact.Method, key, m, m.Field("body"))
		if d.Name == "constructor" {
			d.Kind, class.constructor = fact.Constructor, d
		}
		x.function(m, d)
	case "public_field_definition":
		value := m.Field("value")
		d := x.declareMember(class, kindOf(bare(value), fact.Field), key, m, bodyOf(value))
		x.inside(d, func() { x.except(m, value, syntax.Node{}) })
		x.value(d, value)
	default:
		x.walk(m)
	}
}

func hasMethods(object syntax.Node) bool {
	for m := range object.NamedChildren() {
		value := bare(m.Field("value"))
		if m.Kind() == "method_definition" || isFunction(value) || value.Kind() == "object" && hasMethods(value) {
			return true
		}
	}
	return false
}

// object reads an object literal. owner is the declaration whose value it is, or nil.
func (x *extractor) object(n syntax.Node, owner *declaration) {
	outer := x.around
	if owner != nil {
		x.around = owner
	}
	defer func() { x.around = outer }()
	literal := literal{node: n, owner: owner}
	for m := range n.NamedChildren() {
		x.objectMember(m, &literal)
	}
}

// literal is an object literal or a type literal being read.
type literal struct {
	node  syntax.Node
	owner *declaration
	// siblings is the part of its members' shapes that they share, once needed.
	siblings *Shape
}

func (x *extractor) declareIn(l *literal, kind fact.Kind, key, whole, body syntax.Node) *declaration {
	d := x.declareMember(l.owner, kind, key, whole, body)
	d.group = l.node
	if l.siblings == nil {
		l.siblings = x.siblingsOf(l.node)
	}
	shape := ParseShape(d.Shape)
	shape.Literal, shape.Keys, shape.Open = true, l.siblings.Keys, l.siblings.Open
	d.Shape = shape.String()
	return d
}

func (x *extractor) objectMember(m syntax.Node, l *literal) {
	key, value := m.Field("key"), m.Field("value")
	public := l.owner != nil && !l.owner.Is(fact.Local)
	switch inner := bare(value); {
	case m.Kind() == "shorthand_property_identifier":
		x.use(m, fact.RoleValue, Shorthand)
	case m.Kind() == "method_definition":
		d := x.declareIn(l, fact.Method, m.Field("name"), m, m.Field("body"))
		x.implementer(d, m.Field("name"))
		x.function(m, d)
	case m.Kind() != "pair":
		x.walk(m)
	case isFunction(inner) || inner.Kind() == "class" || l.owner != nil && inner.Kind() == "object" && hasMethods(inner) ||
		public && (isPath(inner) || inner.Kind() == "call_expression"):
		x.walk(key)
		d := x.declareIn(l, kindOf(inner, fact.Field), key, m, bodyOf(value))
		if !public && d.Kind != fact.Class {
			d.Flags |= fact.Closure
		}
		if d.Kind == fact.Method {
			x.implementer(d, key)
		}
		x.value(d, value)
	default:
		x.children(m)
	}
}

// implementer adds the site by which a literal's method learns what it implements.
func (x *extractor) implementer(d *declaration, key syntax.Node) {
	if at, ok := keySpan(key); ok && key.Kind() != "computed_property_name" && at == d.NameSpan {
		x.refer(at, fact.RoleImplements, Contextual|fact.Member)
	}
}

// assignment reads "left = right". JavaScript declares by assigning: exports,
// a prototype's methods, and the fields of a class.
func (x *extractor) assignment(n syntax.Node) {
	left, right := n.Field("left"), n.Field("right")
	object, key := left.Field("object"), left.Field("property")
	inner, whole := bare(right), n
	if n.Parent().Kind() == "expression_statement" {
		whole = n.Parent()
	}
	switch {
	case left.Kind() != "member_expression":
	case x.js && x.commonJS(whole, left, right):
		return
	case x.js && object.Kind() == "this" && x.class != nil:
		if !x.class.fields[key.Text()] {
			x.class.fields[key.Text()] = true
			d := x.declareMember(x.class, kindOf(inner, fact.Field), key, whole, bodyOf(right))
			d.Flags |= fact.Closure
			x.value(d, right)
			return
		}
	case x.js && key.Text() == "prototype" && inner.Kind() == "object" && object.Kind() == "identifier":
		x.use(object, fact.RoleValue, Qualifier)
		x.object(x.unwrap(right), x.holder(object))
		return
	case isFunction(inner) && (x.js || x.isExpando(object)) && (isPath(object) || object.Kind() == "this"):
		x.assignedMethod(whole, left, right)
		return
	}
	x.use(left, fact.RoleWrite, 0)
	x.walk(right)
}

// isExpando reports whether assigning to a member of something declares it in TypeScript too.
func (x *extractor) isExpando(object syntax.Node) bool {
	b := x.scope.bindings[spacedName{object.Text(), values}]
	return b != nil && b.declaration != nil && b.declaration.Kind.IsCode()
}

// holder returns the declaration of this file that an expression names, or nil.
func (x *extractor) holder(object syntax.Node) *declaration {
	if object.Kind() == "this" {
		return x.around
	}
	if b, _ := x.scope.lookup(object.Text(), values); b != nil {
		return b.declaration
	}
	return nil
}

// assignedMethod reads "a.b = function" and "A.prototype.b = function".
func (x *extractor) assignedMethod(whole, left, right syntax.Node) {
	object, key := left.Field("object"), left.Field("property")
	onPrototype := object.Field("property").Text() == "prototype"
	if onPrototype {
		object = object.Field("object")
	}
	x.use(object, fact.RoleType, Qualifier)
	owner := x.holder(object)
	d := x.declareMember(owner, fact.Method, key, whole, bodyOf(right))
	if owner == nil && object.Kind() != "this" {
		d.segment = Segment(lastName(object)) + "." + d.segment
	}
	if x.scope.public {
		d.Flags &^= fact.Local
	} else if !onPrototype {
		d.Flags |= fact.Closure
	}
	if owner != nil && !onPrototype && object.Kind() != "this" && (owner.Kind.IsCode() || owner.Kind == fact.Class) {
		d.Flags |= fact.Static
	}
	shape := shapeOf(bare(right), d.Name)
	shape.Assigned = true
	d.Shape = shape.String()
	x.value(d, right)
}
