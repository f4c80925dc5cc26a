package typescript

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/expr"
	"github.com/sextant-nav/sextant/internal/lang/typescript/extract"
	"github.com/sextant-nav/sextant/internal/syntax"
)

func (*language) ReadExprs(f *fact.File) *expr.File {
	r := exprReader{&expr.TreeReader{Builder: expr.NewBuilder(f, true)}}
	r.Read = r.expr
	r.Tree(extract.Parse(f), r.mark)
	return r.Finish()
}

type exprReader struct{ *expr.TreeReader }

func unquoted(n syntax.Node) string { return strings.Trim(n.Text(), "'\"`") }

// expr reads any node. A statement's value is unknown.
func (r exprReader) expr(n syntax.Node) *expr.Expr {
	at := n.Span()
	switch n.Kind() {
	case "string":
		return r.Text(at, unquoted(n))
	case "template_string":
		return r.template(n)
	case "identifier", "this", "shorthand_property_identifier", "type_identifier", "import":
		return r.Name(at, n.Text())
	case "member_expression":
		return r.Member(at, r.expr(n.Field("object")), n.Field("property").Text(), n.Field("property").Start())
	case "nested_type_identifier":
		return r.Member(at, r.expr(n.Field("module")), n.Field("name").Text(), n.Field("name").Start())
	case "subscript_expression":
		object, index := r.expr(n.Field("object")), r.expr(n.Field("index"))
		if index.Op == expr.Text {
			return r.Member(at, object, index.Text, index.Start)
		}
	case "parenthesized_expression", "await_expression", "as_expression", "satisfies_expression", "non_null_expression",
		"spread_element", "type_annotation", "union_type", "decorator":
		return r.expr(n.FirstOperand())
	case "generic_type":
		if name := n.Field("name"); name.Text() != "Promise" {
			return r.expr(name)
		}
		return r.expr(n.Field("type_arguments").FirstOperand())
	case "binary_expression":
		left, right := r.expr(n.Field("left")), r.expr(n.Field("right"))
		switch n.Field("operator").Kind() {
		case "+":
			return r.New(expr.Concat, at, left, right)
		case "||", "??":
			return r.New(expr.Fallback, at, left, right)
		}
	case "ternary_expression":
		r.expr(n.Field("condition"))
		return r.New(expr.Either, at, r.expr(n.Field("consequence")), r.expr(n.Field("alternative")))
	case "array":
		return r.New(expr.List, at, r.Children(n)...)
	case "object", "enum_body":
		return r.object(n)
	case "call_expression":
		return r.call(n, n.Field("function"))
	case "new_expression":
		return r.call(n, n.Field("constructor"))
	case "assignment_expression", "augmented_assignment_expression":
		return r.assign(n)
	case "arrow_function", "function_expression", "function", "generator_function":
		return r.function(n, n.Parent().Field("name"), nil)
	case "function_declaration", "generator_function_declaration":
		name := n.Field("name")
		return r.Use(at, r.Declare(name.Text(), name.Start(), nil, r.function(n, name, nil)))
	case "class_declaration", "abstract_class_declaration", "class", "interface_declaration":
		return r.class(n)
	default:
		r.statement(n)
	}
	return r.New(expr.Unknown, at)
}

func (r exprReader) statement(n syntax.Node) {
	switch name := n.Field("name"); n.Kind() {
	case "import_statement":
		r.imports(n)
	case "export_statement":
		r.exports(n)
	case "variable_declarator":
		r.bind(name, r.Optional(n.Field("type")), r.Optional(n.Field("value")))
	case "enum_declaration":
		r.bind(name, nil, r.expr(n.Field("body")))
	case "type_alias_declaration":
		r.bind(name, nil, r.expr(n.Field("value")))
	case "return_statement":
		r.Return(r.expr(n.FirstOperand()))
	case "for_in_statement":
		item := r.Element(n.Field("left").Span(), r.expr(n.Field("right")))
		r.Block(func() {
			r.bind(n.Field("left"), nil, item)
			r.expr(n.Field("body"))
		})
	case "statement_block", "for_statement", "if_statement", "switch_case":
		r.Block(func() { r.Children(n) })
	default:
		r.Children(n)
	}
}

func (r exprReader) template(n syntax.Node) *expr.Expr {
	joined, from := r.New(expr.Concat, n.Span()), n.Start()+1
	textUpTo := func(to int) {
		if from < to {
			joined.Args = append(joined.Args, r.Text(fact.NewSpan(from, to), r.Source[from:to]))
		}
	}
	for part := range n.NamedChildren() {
		if part.Kind() == "template_substitution" {
			textUpTo(part.Start())
			joined.Args, from = append(joined.Args, r.expr(part.FirstOperand())), part.End()
		}
	}
	textUpTo(n.End() - 1)
	return joined
}

func (r exprReader) object(n syntax.Node) *expr.Expr {
	var keys []string
	var values []*expr.Expr
	for _, item := range n.Operands() {
		var name syntax.Node
		var value *expr.Expr
		switch item.Kind() {
		case "pair", "enum_assignment":
			name, value = item.FirstOperand(), r.expr(item.Field("value"))
			if value.Op == expr.Function {
				value.Func.Name, value.Func.At = unquoted(name), name.Start()
			}
		case "method_definition":
			name = item.Field("name")
			value = r.function(item, name, nil)
		case "spread_element":
			value = r.expr(item)
		default:
			name, value = item, r.expr(item)
		}
		if name.Valid() {
			r.Field(unquoted(name), name.Start(), nil, value)
		}
		keys, values = append(keys, unquoted(name)), append(values, value)
	}
	return r.Object(n.Span(), nil, keys, values)
}

// transparent are the methods whose result stands for their receiver.
var transparent = []string{"bind", "toString", "trim", "replace", "toUpperCase", "toLowerCase"}

func (r exprReader) call(n, function syntax.Node) *expr.Expr {
	if function.Text() == "require" || function.Kind() == "import" {
		return r.Import(n.Span(), unquoted(n.Field("arguments").FirstOperand()), "")
	}
	given := n.Field("arguments")
	if function.Kind() == "subscript_expression" && function.Field("index").Kind() != "string" && given.Kind() == "arguments" {
		object := function.Field("object")
		callee := r.Member(function.Span(), r.expr(object), expr.Computed, object.End())
		return r.Call(n.Span(), callee, append([]*expr.Expr{r.expr(function.Field("index"))}, r.Children(given)...))
	}
	callee := r.expr(function)
	if given.Kind() == "template_string" {
		return r.Call(n.Span(), callee, []*expr.Expr{r.template(given)})
	}
	args := r.Children(given)
	if callee.Op == expr.Member && slices.Contains(transparent, callee.Text) {
		return callee.X
	}
	if callee.Op == expr.Member && (callee.Text == "forEach" || callee.Text == "map") && len(args) > 0 && args[0].Op == expr.Function && len(args[0].Func.Params) > 0 {
		item := args[0].Func.Params[0]
		item.Param, item.Writes = expr.NoParam, []expr.Write{{Value: r.Element(callee.X.Span, callee.X)}}
	}
	return r.Call(n.Span(), callee, args)
}

func (r exprReader) assign(n syntax.Node) *expr.Expr {
	left := n.Field("left")
	target, value := r.expr(left), r.expr(n.Field("right"))
	if n.Field("operator").Kind() == "+=" {
		value = r.New(expr.Concat, n.Span(), r.expr(left), value)
	}
	if value.Op == expr.Function && value.Func.Name == "" && target.Op == expr.Member && target.Text != "exports" {
		value.Func.Name, value.Func.At = target.Text, target.At
	}
	if left.Text() == "module.exports" {
		r.Exports[expr.Default] = value
	} else if object := left.Field("object").Text(); object == "exports" || object == "module.exports" {
		r.Exports[target.Text] = value
	}
	r.Assign(target, value)
	return value
}

// bind declares the names of a pattern. The type and the value may be nil.
func (r exprReader) bind(pattern syntax.Node, typ, value *expr.Expr) {
	switch pattern.Kind() {
	case "identifier", "type_identifier", "shorthand_property_identifier_pattern":
		r.Declare(pattern.Text(), pattern.Start(), typ, value)
	case "assignment_pattern", "object_assignment_pattern":
		if otherwise := r.expr(pattern.Field("right")); value != nil {
			value = r.New(expr.Fallback, pattern.Span(), value, otherwise)
		}
		r.bind(pattern.Field("left"), typ, value)
	case "rest_pattern":
		r.bind(pattern.FirstOperand(), nil, value)
	case "array_pattern":
		for _, item := range pattern.Operands() {
			r.bind(item, nil, nil)
		}
	case "object_pattern":
		for _, item := range pattern.Operands() {
			key, inner, part := item, item, value
			if item.Kind() == "pair_pattern" {
				key, inner = item.Field("key"), item.Field("value")
			} else if item.Kind() == "object_assignment_pattern" {
				key = item.Field("left")
			}
			if value != nil && value.Op == expr.Import && value.Text == "" {
				part = r.Import(key.Span(), value.Module, unquoted(key))
			} else if value != nil && item.Kind() != "rest_pattern" {
				part = r.Member(key.Span(), value, unquoted(key), key.Start())
			}
			r.bind(inner, nil, part)
		}
	}
}

// function reads a function or, with the type of its object, a method.
func (r exprReader) function(n, name syntax.Node, self *expr.Expr) *expr.Expr {
	at := n.Start()
	if name.Valid() {
		at = name.Start()
	}
	return r.Function(n.Span(), name.Text(), at, func(f *expr.Func) {
		if self != nil {
			f.Class = self.Class
			r.Receiver("this", self)
		}
		f.Result = r.Optional(n.Field("return_type"))
		if only := n.Field("parameter"); only.Valid() {
			r.Param(only.Text(), only.Start(), nil)
		}
		for _, p := range n.Field("parameters").Operands() {
			r.parameter(p, self)
		}
		if body := n.Field("body"); body.Kind() == "statement_block" {
			r.Children(body)
		} else {
			r.Return(r.expr(body))
		}
	})
}

func (r exprReader) parameter(p syntax.Node, self *expr.Expr) {
	pattern := p.Field("pattern")
	v := r.Param(pattern.Text(), pattern.Start(), r.Optional(p.Field("type")))
	if otherwise := p.Field("value"); otherwise.Valid() {
		v.Writes = []expr.Write{{Value: r.expr(otherwise)}}
	}
	if pattern.Kind() == "object_pattern" {
		r.bind(pattern, nil, r.Use(pattern.Span(), v))
	}
	if self != nil && (p.Child("accessibility_modifier").Valid() || p.Child("readonly").Valid()) {
		self.Class.Members[v.Name] = r.Field(v.Name, v.At, v.Type, r.Use(pattern.Span(), v))
	}
}

func (r exprReader) decorators(n syntax.Node) []*expr.Expr {
	var calls []*expr.Expr
	for child := range n.NamedChildren() {
		if child.Kind() == "decorator" {
			calls = append(calls, r.expr(child))
		}
	}
	return calls
}

func (r exprReader) class(n syntax.Node) *expr.Expr {
	self := r.Type(n.Span(), n.Field("name").Text(), n.Field("name").Start())
	class := self.Class
	class.Annotations = append(r.decorators(n.Parent()), r.decorators(n)...)
	if base := n.Child("class_heritage").Child("extends_clause").Field("value"); base.Valid() {
		class.Bases = []*expr.Expr{r.expr(base)}
	}
	var decorators []*expr.Expr
	for _, m := range n.Field("body").Operands() {
		name := m.Field("name")
		var value *expr.Expr
		switch m.Kind() {
		case "decorator":
			decorators = append(decorators, r.expr(m))
			continue
		case "method_definition":
			if value = r.function(m, name, self); name.Text() == "constructor" {
				class.Constructor = value.Func
			}
		default:
			// An initial value is read as a method's result, so that it has a "this".
			r.Function(m.Span(), "", m.Start(), func(*expr.Func) {
				r.Receiver("this", self)
				value = r.Optional(m.Field("value"))
			})
		}
		if value != nil && value.Op == expr.Function {
			value.Func.Class = class
			r.Annotate(value.Func, append(decorators, r.decorators(m)...))
		}
		if decorators = nil; name.Valid() {
			class.Members[name.Text()] = r.Field(name.Text(), name.Start(), r.Optional(m.Field("type")), value)
		}
	}
	return self
}

func (r exprReader) imports(n syntax.Node) {
	module := unquoted(n.Field("source"))
	declare := func(local syntax.Node, name string) {
		r.Declare(local.Text(), local.Start(), nil, r.Import(local.Span(), module, name))
	}
	if clause := n.Child("import_require_clause"); clause.Valid() {
		module = unquoted(clause.Field("source"))
		declare(clause.Child("identifier"), "")
	}
	for _, part := range n.Child("import_clause").Operands() {
		switch part.Kind() {
		case "identifier":
			declare(part, expr.Default)
		case "namespace_import":
			declare(part.Child("identifier"), "")
		default:
			for _, specifier := range part.Operands() {
				declare(localName(specifier), unquoted(specifier.Field("name")))
			}
		}
	}
}

// localName returns the name that an import or export specifier introduces.
func localName(specifier syntax.Node) syntax.Node {
	if alias := specifier.Field("alias"); alias.Valid() {
		return alias
	}
	return specifier.Field("name")
}

func (r exprReader) exports(n syntax.Node) {
	source, declaration := n.Field("source"), n.Field("declaration")
	switch {
	case n.Child("default").Valid() || n.Child("=").Valid():
		parts := n.Operands()
		if len(parts) > 0 {
			r.Exports[expr.Default] = r.expr(parts[len(parts)-1])
		}
	case declaration.Valid():
		r.expr(declaration)
		for _, d := range append(declaration.Operands(), declaration) {
			names := []syntax.Node{d.Field("name")}
			if names[0].Kind() == "object_pattern" {
				names = names[0].Operands()
			}
			for _, name := range names {
				if name.Kind() == "pair_pattern" {
					name = name.Field("value")
				}
				if name.Valid() {
					r.Exports[name.Text()] = r.Name(name.Span(), name.Text())
				}
			}
		}
	case n.Child("namespace_export").Valid():
		r.Exports[n.Child("namespace_export").FirstOperand().Text()] = r.Import(n.Span(), unquoted(source), "")
	case !n.Child("export_clause").Valid():
		r.Passed = append(r.Passed, r.Import(n.Span(), unquoted(source), ""))
	}
	for _, specifier := range n.Child("export_clause").Operands() {
		name := specifier.Field("name")
		if source.Valid() {
			r.Exports[localName(specifier).Text()] = r.Import(name.Span(), unquoted(source), name.Text())
		} else {
			r.Exports[localName(specifier).Text()] = r.Name(name.Span(), name.Text())
		}
	}
}
