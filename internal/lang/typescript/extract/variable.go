package extract

import (
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// scopeOf returns the scope in which a keyword such as "var" declares.
func (x *extractor) scopeOf(keyword syntax.Node) *scope {
	s := x.scope
	for keyword.Kind() == "var" && !s.function {
		s = s.parent
	}
	return s
}

func (x *extractor) variables(list syntax.Node) {
	kind := fact.Variable
	if list.FirstChild().Kind() == "const" {
		kind = fact.Constant
	}
	whole := statementOf(list)
	b := binder{scope: x.scopeOf(list.FirstChild()), kind: kind, exported: whole.Kind() == "export_statement"}
	for n := range list.NamedChildren() {
		if n.Kind() != "variable_declarator" {
			x.walk(n)
		} else if n.Prev() == list.FirstChild() && n.Next().Kind() != "," {
			x.variable(n, whole, b)
		} else {
			x.variable(n, n, b)
		}
	}
}

func (x *extractor) variable(n, whole syntax.Node, b binder) {
	name, value := n.Field("name"), n.Field("value")
	if name.Kind() != "identifier" {
		b.from = importedBy(value)
		x.pattern(name, b)
		x.except(n, name, syntax.Node{})
		return
	}
	if origin := importedBy(value); origin != nil && origin.form == "require" && x.js && !b.exported {
		x.walk(value)
		if last := len(x.references) - 1; origin.Name != Default && last >= 0 {
			x.references[last].Role = fact.RoleImport
		}
		x.bindImport(b.scope, name.Text(), origin)
		return
	}
	inner := bare(value)
	x.noteOrigins(name, value, n.Field("type"))
	if !b.scope.public && !isFunction(inner) && inner.Kind() != "class" {
		b.scope.define(name.Text(), values, local)
		x.walk(n.Field("type"))
		if inner.Kind() == "object" {
			x.localObject(name, n, x.unwrap(value))
		} else {
			x.walk(value)
		}
		return
	}
	d := x.declare(kindOf(inner, b.kind), name.Text(), name.Span(), whole, bodyOf(value))
	switch {
	case b.scope.public:
		d.Flags, d.group = d.Flags&^fact.Local, nil
		if b.exported {
			d.Flags |= fact.Exported
		}
		if b.kind == fact.Constant && isPath(inner) && inner.End() == value.End() && inner.Text() != "undefined" {
			d.Flags |= fact.Alias
			x.rename(lastName(inner), d.Name, true) // "new" of the alias runs the class's constructor
		}
	case d.Kind != fact.Class:
		d.Flags |= fact.Closure
	}
	b.scope.define(d.Name, values, &binding{declaration: d})
	x.inside(d, func() { x.walk(n.Field("type")) })
	x.value(d, value)
}

// localObject reads the literal that a local variable starts as. The variable
// is declared only if that gives its methods a name.
func (x *extractor) localObject(name, declarator, object syntax.Node) {
	if !hasMethods(object) {
		x.object(object, nil)
		return
	}
	d := x.declare(fact.Variable, name.Text(), name.Span(), declarator, object)
	d.Flags |= fact.Closure
	x.scope.bindings[spacedName{d.Name, values}] = &binding{declaration: d}
	x.object(object, d)
}

// kindOf returns the kind of a declaration with the given value.
func kindOf(value syntax.Node, otherwise fact.Kind) fact.Kind {
	switch {
	case value.Kind() == "class":
		return fact.Class
	case !isFunction(value):
		return otherwise
	case otherwise == fact.Field:
		return fact.Method
	}
	return fact.Function
}

// bodyOf returns where the signature of a declaration with the given value ends.
func bodyOf(value syntax.Node) syntax.Node {
	if inner := bare(value); isFunction(inner) || inner.Kind() == "class" {
		return inner.Field("body")
	}
	return value
}

// value reads the initial value of a declaration.
func (x *extractor) value(d *declaration, n syntax.Node) {
	x.inside(d, func() {
		switch n = x.unwrap(n); {
		case isFunction(n):
			x.function(n, d)
		case n.Kind() == "class":
			x.classBody(n, d)
		case n.Kind() == "object":
			x.object(n, d)
		case n.Kind() == "call_expression" && n.Field("function").Text() == "Object.freeze" && firstNamed(n.Field("arguments")).Kind() == "object":
			x.walk(n.Field("function"))
			x.references[len(x.references)-1].Role = fact.RoleCall
			x.object(firstNamed(n.Field("arguments")), d)
		default:
			x.walk(n)
		}
	})
}

// binder says what the names in a pattern become.
type binder struct {
	// scope is nil where the pattern assigns to names that exist.
	scope *scope
	// kind is set where a statement declares the names.
	kind     fact.Kind
	exported bool
	// from is the module that the pattern takes apart, if it is one.
	from *Origin
}

func (x *extractor) pattern(n syntax.Node, b binder) {
	switch n.Kind() {
	case "identifier":
		x.bindName(n, n, b, local)
	case "object_pattern":
		for property := range n.NamedChildren() {
			x.property(property, b)
		}
	case "array_pattern", "rest_pattern":
		b.from = nil
		for child := range n.NamedChildren() {
			x.pattern(child, b)
		}
	case "assignment_pattern":
		x.pattern(n.Field("left"), b)
		x.walk(n.Field("right"))
	case "member_expression", "subscript_expression":
		x.use(n, fact.RoleWrite, 0)
	default:
		x.walk(n)
	}
}

// bindName binds a name of a pattern, and returns its declaration if it gets one.
func (x *extractor) bindName(name, whole syntax.Node, b binder, to *binding) *declaration {
	if b.scope == nil {
		x.use(name, fact.RoleWrite, 0)
		return nil
	}
	if b.kind == "" || !b.scope.public || to != local && !b.exported {
		b.scope.define(name.Text(), values, to)
		return nil
	}
	d := x.declare(b.kind, name.Text(), name.Span(), whole, syntax.Node{})
	if b.exported {
		d.Flags |= fact.Exported
	}
	b.scope.define(d.Name, values, &binding{declaration: d})
	return d
}

// property reads one property of an object pattern.
func (x *extractor) property(n syntax.Node, b binder) {
	key, target := n, n
	switch n.Kind() {
	case "shorthand_property_identifier_pattern":
	case "object_assignment_pattern":
		key, target = n.Field("left"), n.Field("left")
		defer x.walk(n.Field("right"))
	case "pair_pattern":
		key, target = n.Field("key"), n.Field("value")
		if target.Kind() == "assignment_pattern" {
			defer x.walk(target.Field("right"))
			target = target.Field("left")
		}
	default:
		x.pattern(n, b)
		return
	}
	from := b.from
	b.from = nil
	at, named := keySpan(key)
	if !named || key.Kind() == "object_pattern" || key.Kind() == "array_pattern" {
		x.except(key, syntax.Node{}, syntax.Node{})
		x.pattern(target, b)
		return
	}
	if b.scope == nil && key == target {
		x.use(target, fact.RoleWrite, 0)
		return
	}
	r := x.refer(at, fact.RoleValue, Pattern|fact.Member)
	if key != target && target.Kind() != "identifier" {
		x.pattern(target, b)
		return
	}
	if from != nil && from.Name == Default && !b.exported && b.scope != nil {
		r.Role, r.Flags, r.origin = fact.RoleImport, Pattern, &Origin{Module: from.Module, Name: r.Name, form: from.form}
		x.bindImport(b.scope, target.Text(), r.origin)
		return
	}
	x.rename(r.Name, target.Text(), false)
	if d := x.bindName(target, n, b, &binding{destructured: true}); d != nil && b.kind == fact.Constant && n.End() == target.End() {
		d.Flags |= fact.Alias
	}
}

// keySpan returns the name in a property's key, unless it is computed.
func keySpan(key syntax.Node) (fact.Span, bool) {
	if key.Kind() == "computed_property_name" {
		return stringContent(firstNamed(key))
	}
	if content, ok := stringContent(key); ok {
		return content, true
	}
	return key.Span(), key.Valid()
}
