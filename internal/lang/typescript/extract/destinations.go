package extract

import (
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// Destinations says where the values of some sites go, as far as one file shows: it
// returns the stretches of the file whose names say what type is expected there. Those
// are annotations, the names of functions that get the value, and the targets of
// assignments. A value is followed through variables and fields, by their names.
func Destinations(f *fact.File, sites []*fact.Site) []fact.Span {
	x := newExtractor(&fact.File{Path: f.Path, Source: f.Source}, nil)
	script, grammar := x.script()
	root, err := x.parse(grammar, script)
	if err != nil {
		return nil // the file is a gap already
	}
	t := tracker{followed: map[syntax.Node]bool{}}
	for _, site := range sites {
		if n := nodeAt(root, site.Span); site.Role == fact.RoleType {
			t.annotated(n)
		} else {
			t.follow(n)
		}
	}
	return t.destinations
}

// nodeAt returns the innermost node that covers a span.
func nodeAt(n syntax.Node, span fact.Span) syntax.Node {
	for child := range n.NamedChildren() {
		if child.Span().Covers(span) {
			return nodeAt(child, span)
		}
	}
	return n
}

type tracker struct {
	followed     map[syntax.Node]bool
	destinations []fact.Span
}

func (t *tracker) reach(n syntax.Node) {
	if n.Kind() == "member_expression" {
		n = n.Field("property")
	}
	if n.Valid() {
		t.destinations = append(t.destinations, n.Span())
	}
}

// annotated follows the variable, parameter or field of which a name is the type.
func (t *tracker) annotated(name syntax.Node) {
	n := name.Parent()
	for n.Kind() == "generic_type" || n.Kind() == "union_type" || n.Kind() == "array_type" || n.Kind() == "nested_type_identifier" {
		n = n.Parent()
	}
	if n.FieldName() == "type" {
		t.holder(n.Parent())
	}
}

// follow goes from an expression to where its value is taken.
func (t *tracker) follow(n syntax.Node) {
	if t.followed[n] {
		return
	}
	t.followed[n] = true
	switch parent, field := n.Parent(), n.FieldName(); parent.Kind() {
	case "arguments":
		t.reach(parent.Parent().Field("function"))
		t.reach(parent.Parent().Field("constructor"))
	case "as_expression", "satisfies_expression":
		t.reach(n.Next().Next())
		t.follow(parent)
	case "member_expression":
		if field == "property" {
			t.follow(parent)
		}
	case "ternary_expression":
		if field != "condition" {
			t.follow(parent)
		}
	case "binary_expression":
		if operator := parent.Field("operator").Kind(); operator == "||" || operator == "??" || operator == "&&" && field == "right" {
			t.follow(parent)
		}
	case "new_expression", "parenthesized_expression", "non_null_expression", "await_expression",
		"array", "object", "pair", "spread_element", "jsx_expression", "jsx_attribute":
		t.follow(parent)
	case "jsx_opening_element", "jsx_self_closing_element":
		t.reach(parent.Field("name"))
	case "variable_declarator", "public_field_definition", "required_parameter", "optional_parameter":
		if field == "value" {
			t.reach(parent.Field("type"))
			t.holder(parent)
		}
	case "assignment_expression":
		if left := parent.Field("left"); field == "right" {
			t.reach(left)
			t.assigned(left)
		}
	case "return_statement", "arrow_function":
		for parent.Valid() && !parent.Field("parameters").Valid() && !isFunction(parent) {
			parent = parent.Parent()
		}
		t.reach(parent.Field("return_type"))
	}
}

// holder follows the uses of what a declaration declares.
func (t *tracker) holder(declaration syntax.Node) {
	name := declaration.Field("name")
	if !name.Valid() {
		name = declaration.Field("pattern")
	}
	// A parameter's scope is its function, or the class if it may declare a field too.
	scope := declaration.Parent().Parent()
	if scope.Kind() == "export_statement" || scope.Field("name").Text() == "constructor" {
		scope = scope.Parent()
	}
	t.uses(name, scope)
}

// assigned follows the uses of a variable or a field that is given a value apart
// from its declaration, as in a test's set-up, and takes the type declared for it.
func (t *tracker) assigned(left syntax.Node) {
	name := left
	if left.Field("object").Kind() == "this" {
		name = left.Field("property")
	}
	for scope := left.Parent(); scope.Valid(); scope = scope.Parent() {
		for statement := range scope.NamedChildren() {
			for _, declaration := range append(statement.Operands(), statement) {
				if kind := declaration.Kind(); (kind == "variable_declarator" || kind == "public_field_definition") && declaration.Field("name").Text() == name.Text() {
					t.reach(declaration.Field("type"))
					t.holder(declaration)
					return
				}
			}
		}
	}
}

func (t *tracker) uses(name, scope syntax.Node) {
	for n := range scope.Descendants() {
		isField := n.FieldName() == "property" && n.Parent().Field("object").Kind() == "this"
		if (isField || n.Kind() == "identifier" || n.Kind() == "shorthand_property_identifier") && n != name && n.Text() == name.Text() {
			t.follow(n)
		}
	}
}
