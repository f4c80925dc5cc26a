package extract

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lexical"
	"github.com/sextant-nav/sextant/internal/syntax"
)

func isFunction(n syntax.Node) bool {
	kind := n.Kind()
	return kind == "arrow_function" || kind == "function_expression" || kind == "generator_function"
}

func (x *extractor) functionDeclaration(n syntax.Node) {
	name := n.Field("name")
	d := x.declare(fact.Function, name.Text(), name.Span(), statementOf(n), n.Field("body"))
	x.scope.define(d.Name, values, &binding{declaration: d})
	x.function(n, d)
}

// functionExpression reads a function that is not the value of a declaration.
func (x *extractor) functionExpression(n syntax.Node) {
	var d *declaration
	if name := n.Field("name"); name.Valid() {
		d = x.declare(fact.Function, name.Text(), name.Span(), n, n.Field("body"))
		d.Flags, d.group = fact.Local|fact.Closure, n
	}
	x.function(n, d)
}

// function reads anything with parameters. d is its declaration, or nil.
func (x *extractor) function(n syntax.Node, d *declaration) {
	name, parameters, body := n.Field("name"), n.Field("parameters"), n.Field("body")
	if name.Kind() == "computed_property_name" {
		x.children(name)
	}
	if isFunction(n) && name.Valid() && d != nil {
		// Its own name holds only inside it, and its parameters can hide that.
		defer x.enter(false)()
		x.scope.define(name.Text(), values, &binding{declaration: d})
		x.rename(d.Name, name.Text(), false)
	}
	defer x.enter(true)()
	if n.Kind() != "arrow_function" && n.Parent().Kind() != "class_body" {
		class := x.class
		x.class = nil
		defer func() { x.class = class }()
	}
	if body.Valid() && n.Field("return_type").Valid() && !x.js {
		x.sealed = append(x.sealed, body.Span())
	}
	x.inside(d, func() {
		for child := range n.NamedChildren() {
			switch {
			case child == name:
			case child == parameters:
				x.parameters(child)
			case child.FieldName() == "parameter":
				x.noteElement(child, n)
				x.pattern(child, binder{scope: x.scope})
			case child == body && body.Kind() == "statement_block":
				x.children(body)
			default:
				x.walk(child)
			}
		}
	})
}

func (x *extractor) parameters(list syntax.Node) {
	for p := range list.NamedChildren() {
		pattern := p.Field("pattern")
		if !pattern.Valid() {
			x.walk(p)
			continue
		}
		if x.class != nil && (p.Child("accessibility_modifier").Valid() || p.Child("readonly").Valid() || p.Child("override_modifier").Valid()) {
			d := x.declareMember(x.class, fact.Field, pattern, p, syntax.Node{})
			d.Flags |= fact.Closure
		}
		if x.noteOrigins(pattern, p.Field("type"), p.Field("value")); p == firstNamed(list) {
			x.noteElement(pattern, list.Parent())
		}
		x.pattern(pattern, binder{scope: x.scope})
		x.except(p, pattern, syntax.Node{})
	}
}

var (
	testCases  = lexical.SetOf("it test specify bench fit xit xtest")
	testSuites = lexical.SetOf("describe suite context fdescribe xdescribe")
	// testModifiers may follow the name of a case or a suite.
	testModifiers = lexical.SetOf("only skip todo each for concurrent sequential serial parallel fails failing skipIf runIf if fixme ignore")
	// testRunners may come before it.
	testRunners = lexical.SetOf("Deno t test QUnit")
)

// test declares a call such as it("title", () => …), and returns nil for any other.
func (x *extractor) test(call syntax.Node) *declaration {
	title := firstNamed(call.Field("arguments"))
	if title.Kind() != "string" && title.Kind() != "template_string" && !isPath(title) || call.Field("arguments").Kind() != "arguments" {
		return nil
	}
	var body syntax.Node
	for argument := title.Next(); argument.Valid(); argument = argument.Next() {
		if isFunction(argument) || x.f.Test && argument.Kind() == "call_expression" && !body.Valid() {
			body = argument
		}
	}
	if !body.Valid() {
		return nil
	}
	words := slices.DeleteFunc(calleeWords(call.Field("function")), func(word string) bool { return testModifiers[word] })
	if len(words) == 2 && testRunners[words[0]] {
		words = words[1:]
	}
	if len(words) != 1 || !testCases[words[0]] && !testSuites[words[0]] || isPath(title) && !x.f.Test {
		return nil
	}
	name := title.Text()
	if !isPath(title) {
		name = unescaped.Replace(strings.Join(strings.Fields(name[1:max(len(name)-1, 1)]), " "))
	}
	if inner := body.Field("body"); inner.Valid() {
		body = inner
	}
	d := x.declare(fact.Test, name, title.Span(), call, body)
	d.segment, d.group, d.Flags = strconv.Quote(name), call, fact.InTest
	if testCases[words[0]] {
		d.Flags |= fact.TestCase
	}
	return d
}

var unescaped = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, "\\`", "`")

// calleeWords returns the names in a callee such as it.each(table), or nil.
func calleeWords(n syntax.Node) []string {
	switch n.Kind() {
	case "identifier":
		return []string{n.Text()}
	case "call_expression":
		return calleeWords(n.Field("function"))
	case "member_expression":
		if words := calleeWords(n.Field("object")); words != nil {
			return append(words, n.Field("property").Text())
		}
	}
	return nil
}

// isPath reports whether an expression is names joined by dots.
func isPath(n syntax.Node) bool {
	for n.Kind() == "member_expression" {
		n = n.Field("object")
	}
	return n.Kind() == "identifier"
}

// lastName returns the name that an expression or a type ends in, or "".
func lastName(n syntax.Node) string {
	switch n = bare(n); n.Kind() {
	case "identifier", "type_identifier":
		return n.Text()
	case "member_expression", "nested_identifier":
		return n.Field("property").Text()
	case "generic_type", "nested_type_identifier":
		return lastName(n.Field("name"))
	}
	return ""
}
