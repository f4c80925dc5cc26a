package extract

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// assignment walks one, or a type statement.
func (x *extractor) assignment(n syntax.Node) {
	if n.Kind() == "type_alias_statement" {
		x.typeStatement(n)
		return
	}
	left, annotation, right := n.Field("left"), n.Field("type"), n.Field("right")
	x.target(left, n)
	x.walk(annotation, fact.RoleType)
	x.walk(right, roleIf(lastName(annotation).Text() == "TypeAlias", fact.RoleType))
	if left.Text() == "__all__" && x.scope == x.module {
		x.published(right)
	}
	for child := range n.NamedChildren() {
		if child.IsError() {
			x.children(child, fact.RoleValue)
		}
	}
}

func (x *extractor) typeStatement(n syntax.Node) {
	name := aliasName(n)
	if !name.Valid() {
		for i, side := range n.Operands() {
			x.children(side, roleIf(i == 0, fact.RoleWrite))
		}
		return
	}
	x.target(name, n)
	x.enter(&scope{kind: innerScope}, func() {
		x.typeParameters(name.Parent().Child("type_parameter"))
		for _, value := range n.Operands()[1:] {
			x.walk(value, fact.RoleType)
		}
	})
}

// published makes sites of the names that __all__ lists.
func (x *extractor) published(list syntax.Node) {
	for _, item := range list.Operands() {
		name := quotedName(item)
		if x.module.names[name.Text()] != nil {
			x.bare(name.Span(), fact.RoleImport, 0)
		} else if name.Valid() {
			x.need("." + name.Text()) // an import of all names loads the module of that name
		}
	}
}

// binder walks a node that binds a name besides doing something else.
func (x *extractor) binder(n syntax.Node, role fact.Role) {
	operands := n.Operands()
	for i, child := range operands {
		if isTarget := i == 0 && n.Kind() != "as_pattern" || i > 0 && i == len(operands)-1 && n.Kind() == "as_pattern"; isTarget {
			x.target(child, child)
		} else {
			x.walk(child, roleIf(role == fact.RoleType, role))
		}
	}
}

// target walks what a statement assigns to. With no statement it declares nothing.
func (x *extractor) target(n, statement syntax.Node) {
	switch {
	case n.Kind() == "identifier":
		// In a class a name is bound only after its statement.
		b, in := x.scope.find(n.Text(), len(x.f.Source)+1)
		switch {
		case b == nil || !in.isSymbol(b) && len(b.origins) == 0:
		case in.isSymbol(b) && !b.defined && !b.declared && statement.Valid() && !x.scope.isFunctionOutside(in):
			b.declared = true
			x.variable(in, n, statement, b.assignments == 1)
		case in.isSymbol(b):
			fix(x.site(n, fact.RoleWrite, 0), fact.Target{ID: x.id(in.prefix + n.Text()), Path: x.f.Path})
		default:
			x.bound(x.site(n, fact.RoleWrite, 0), Binding{Origins: b.origins})
		}
	case n.Kind() == "attribute":
		x.name(n, fact.RoleWrite, 0)
		if self := x.receiverOf(n.Field("object")); self != nil && statement.Valid() {
			x.scope.leak()
			x.field(self.receiver, n.Field("attribute"), statement)
		}
	case slices.Contains(unpackings, n.Kind()) || n.Kind() == "expression_list":
		for child := range n.NamedChildren() {
			x.target(child, statement)
		}
	default:
		x.walk(n, fact.RoleValue)
	}
}

// isFunctionOutside reports whether a function lies between the scope and one around it.
func (s *scope) isFunctionOutside(around *scope) bool {
	for ; s != around; s = s.outer {
		if s.kind == functionScope {
			return true
		}
	}
	return false
}

// variable declares a name of a module or a class, which may be assigned only once.
func (x *extractor) variable(in *scope, name, statement syntax.Node, once bool) {
	d, value := x.assigned(in, name, statement), statement.Field("right")
	if statement.Field("left") != name {
		value = syntax.Node{}
	}
	annotation := lastName(statement.Field("type")).Text()
	switch {
	case statement.Kind() == "type_alias_statement" || annotation == "TypeAlias":
		d.Kind = fact.Type
	case in.enum && value.Valid():
		d.Kind = fact.Variant
	case in.kind == classScope:
		d.Kind = fact.Field
		if value.Kind() == "call" && value.Field("function").Text() == "property" {
			d.Shape = Shape{Property: true}.String()
		}
	case value.Kind() == "lambda":
		d.Kind = fact.Function
	case d.Name == strings.ToUpper(d.Name) || annotation == "Final":
		d.Kind = fact.Constant
	default:
		d.Kind = fact.Variable
	}
	if in == x.module && once && x.isSymbolPath(value) {
		d.Flags |= fact.Alias
		if renamed := lastName(value).Text(); isCapitalized(renamed) {
			x.rename(fact.Rename{From: renamed, To: d.Name, Exported: true}) // it may be a base
		}
	}
	x.f.Decls = append(x.f.Decls, d)
}

// isSymbolPath reports whether a node is a name of the module's, or a chain of members of one.
func (x *extractor) isSymbolPath(n syntax.Node) bool {
	for n.Kind() == "attribute" {
		n = n.Field("object")
	}
	return n.Kind() == "identifier" && (x.module.names[n.Text()] != nil || x.stars)
}

// field declares an attribute that a method gives its object, unless the class has one of that name.
func (x *extractor) field(class *scope, name, statement syntax.Node) {
	// The key is no identifier, so the class's body cannot see it.
	key := "." + name.Text()
	if class.names[name.Text()] == nil && class.names[key] == nil && !name.Span().Empty() {
		class.bind(key, 0)
		d := x.assigned(class, name, statement)
		d.Kind, d.Flags = fact.Field, d.Flags|fact.Closure
		x.f.Decls = append(x.f.Decls, d)
	}
}

func (x *extractor) assigned(in *scope, name, statement syntax.Node) fact.Decl {
	d := x.declaration(in, name, statement.Span())
	d.Body, d.Doc = statement.Field("right").Start(), x.commentAbove(statement)
	if d.Signature = d.Name; statement.Field("type").Valid() {
		d.Signature += ": " + signature(statement.Field("type"), statement.End())
	}
	return d
}
