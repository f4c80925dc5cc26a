package typescript

import (
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/typescript/extract"
	"github.com/sextant-nav/sextant/internal/syntax"
)

func (*language) ReadCode(f *fact.File) *lang.Code {
	r := codeReader{lang.NewCode()}
	for n := range extract.Parse(f).Descendants() {
		r.read(n)
	}
	return r.Code
}

type codeReader struct{ *lang.Code }

func (r codeReader) mark(span fact.Span, manner lang.Manner) {
	r.Marks = append(r.Marks, lang.Mark{Span: span, Manner: manner})
}

func (r codeReader) read(n syntax.Node) {
	switch n.Kind() {
	case "call_expression", "new_expression":
		r.Calls = append(r.Calls, callOf(n))
		if n.Field("function").Text() == "Promise.reject" {
			r.mark(n.Span(), lang.Returned)
		}
	case "await_expression":
		r.awaited(n.FirstChild().Next())
		r.Parts[n.Span()] = n.Operands()
	case "finally_clause":
		r.mark(n.Span(), lang.Deferred)
	case "throw_statement":
		manner, thrown := lang.Thrown, n.FirstChild().Next()
		if hasCause(thrown) {
			manner = lang.Wrapped
		}
		r.mark(thrown.Span(), manner)
	case "string", "template_string":
		if text := n.Text(); len(text) >= 2 {
			r.Texts[n.Span()] = text[1 : len(text)-1]
		}
	case "binary_expression":
		if n.Field("operator").Kind() == "+" {
			r.Parts[n.Span()] = n.Operands()
		}
	case "parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression":
		if operands := n.Operands(); len(operands) > 0 {
			r.Parts[n.Span()] = operands[:1]
		}
	case "array", "object":
		r.Lists[n.Span()] = n.Operands()
	case "pair":
		r.Parts[n.Span()] = []fact.Span{n.Field("value").Span()}
	case "variable_declarator", "public_field_definition":
		r.Bindings = append(r.Bindings, lang.Binding{Name: n.Field("name").Span(), Value: n.Field("value").Span()})
	case "assignment_expression", "augmented_assignment_expression":
		r.Bindings = append(r.Bindings, lang.Binding{Name: n.Field("left").Span(), Value: n.Field("right").Span(), Appends: n.Field("operator").Valid()})
	}
}

// awaited marks the call that is awaited or, for Promise.all and its like, those that it is given.
func (r codeReader) awaited(n syntax.Node) {
	if n.Kind() == "parenthesized_expression" {
		n = n.FirstChild().Next()
	}
	if strings.HasPrefix(n.Field("function").Text(), "Promise.") {
		r.mark(n.Field("arguments").Span(), lang.Awaited)
	} else if n.Kind() == "call_expression" {
		r.mark(callOf(n).Name, lang.Awaited)
	} else if n.Parent().FieldName() == "function" {
		r.mark(callOf(n.Parent().Parent()).Name, lang.Awaited)
	}
}

func callOf(n syntax.Node) lang.Call {
	call := lang.Call{Span: n.Span()}
	callee := n.Field("function")
	if !callee.Valid() {
		callee = n.Field("constructor")
	}
	// The grammar reads `await f<T>(x)` as a call of `await f`.
	if callee.Kind() == "await_expression" {
		callee = callee.FirstChild().Next()
	}
	switch callee.Kind() {
	case "identifier":
		call.Name = callee.Span()
	case "member_expression":
		call.Name, call.Receiver = callee.Field("property").Span(), callee.Field("object").Span()
	}
	if args := n.Field("arguments"); args.Kind() == "template_string" {
		call.Args = []fact.Span{args.Span()}
	} else {
		call.Args = args.Operands()
	}
	return call
}

// hasCause reports whether an error is made with the option "cause".
func hasCause(n syntax.Node) bool {
	for arg := range n.Field("arguments").NamedChildren() {
		for option := range arg.NamedChildren() {
			if arg.Kind() == "object" && (option.Text() == "cause" || option.Field("key").Text() == "cause") {
				return true
			}
		}
	}
	return false
}
