package rust

import (
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// failing maps the macros and constructors that end a function with an error to how they do.
var failing = map[string]lang.Manner{
	"Err": lang.Returned, "bail": lang.Returned, "ensure": lang.Returned,
	"panic": lang.Thrown, "unreachable": lang.Thrown, "unimplemented": lang.Thrown, "todo": lang.Thrown,
}

// wrappers are the methods that put an error inside another.
var wrappers = map[string]bool{"map_err": true, "context": true, "with_context": true, "wrap_err": true, "wrap_err_with": true}

func (language) ReadCode(f *fact.File) *lang.Code {
	r := codeReader{lang.NewCode(), f}
	tree, err := syntax.Parse(syntax.Rust, f.Source)
	if err != nil {
		return r.Code // the file is a gap already
	}
	for n := range tree.Root().Descendants() {
		r.read(n)
	}
	return r.Code
}

type codeReader struct {
	*lang.Code
	file *fact.File
}

func (r codeReader) mark(span fact.Span, manner lang.Manner) {
	r.Marks = append(r.Marks, lang.Mark{Span: span, Manner: manner})
}

func (r codeReader) read(n syntax.Node) {
	switch n.Kind() {
	case "call_expression":
		r.add(callOf(n))
	case "macro_invocation":
		r.add(lang.Call{Span: n.Span(), Name: lastName(n.Field("macro")).Span(), Args: tokenArgs(n.Child("token_tree"))})
	case "token_tree":
		r.readTokens(n)
	case "await_expression":
		r.mark(callOf(n.FirstChild()).Name, lang.Awaited)
		r.Parts[n.Span()] = []fact.Span{n.FirstChild().Span()}
	case "try_expression":
		manner := lang.Returned
		if wrappers[r.file.Text(callOf(n.FirstChild()).Name)] {
			manner = lang.Wrapped
		}
		r.mark(n.Span(), manner)
		r.Parts[n.Span()] = []fact.Span{n.FirstChild().Span()}
	case "string_literal", "raw_string_literal":
		if open, end := strings.IndexByte(n.Text(), '"'), strings.LastIndexByte(n.Text(), '"'); open < end {
			r.Texts[n.Span()] = strings.ReplaceAll(n.Text()[open+1:end], "\\\n", "")
		}
	case "reference_expression":
		r.Parts[n.Span()] = []fact.Span{n.Field("value").Span()}
	case "binary_expression", "parenthesized_expression":
		if operator := n.Field("operator"); !operator.Valid() || operator.Kind() == "+" {
			r.Parts[n.Span()] = n.Operands()
		}
	case "array_expression":
		r.Lists[n.Span()] = n.Operands()
	case "let_declaration":
		r.Bindings = append(r.Bindings, lang.Binding{Name: n.Field("pattern").Span(), Value: n.Field("value").Span()})
	case "const_item", "static_item":
		r.Bindings = append(r.Bindings, lang.Binding{Name: n.Field("name").Span(), Value: n.Field("value").Span()})
	case "assignment_expression", "compound_assignment_expr":
		r.Bindings = append(r.Bindings, lang.Binding{Name: n.Field("left").Span(), Value: n.Field("right").Span(), Appends: n.Field("operator").Valid()})
	}
}

func (r codeReader) add(call lang.Call) {
	r.Calls = append(r.Calls, call)
	if manner, ok := failing[r.file.Text(call.Name)]; ok && call.Receiver.Empty() {
		r.mark(call.Span, manner)
	}
}

// callOf returns the call that a node is, or a call of nothing.
func callOf(n syntax.Node) lang.Call {
	if n.Kind() != "call_expression" {
		return lang.Call{}
	}
	callee := n.Field("function")
	if callee.Kind() == "generic_function" {
		callee = callee.Field("function")
	}
	return lang.Call{Span: n.Span(), Name: lastName(callee).Span(), Receiver: callee.Field("value").Span(), Args: n.Field("arguments").Operands()}
}

func lastName(n syntax.Node) syntax.Node {
	switch n.Kind() {
	case "identifier":
		return n
	case "field_expression":
		return n.Field("field")
	}
	return n.Field("name")
}

// readTokens finds the calls among a macro's arguments, which the grammar leaves as tokens.
func (r codeReader) readTokens(n syntax.Node) {
	name := n.Prev()
	if name.Kind() == "!" {
		name = name.Prev()
	}
	if name.Kind() != "identifier" || n.Parent().Kind() != "token_tree" || n.FirstChild().Kind() != "(" {
		return
	}
	r.Calls = append(r.Calls, lang.Call{Span: fact.NewSpan(name.Start(), n.End()), Name: name.Span(), Args: tokenArgs(n)})
	if dot := n.Next(); dot.Text() == "." && dot.Next().Text() == "await" {
		r.mark(name.Span(), lang.Awaited)
	}
}

// tokenArgs cuts what is between a token tree's brackets at its commas.
func tokenArgs(n syntax.Node) []fact.Span {
	var args []fact.Span
	isOpen := false
	for t := n.FirstChild().Next(); t.Next().Valid(); t = t.Next() {
		switch {
		case t.Kind() == ",":
			isOpen = false
		case isOpen:
			args[len(args)-1].End = t.End()
		case t.Kind() != "&" && !strings.HasSuffix(t.Kind(), "comment"):
			args, isOpen = append(args, t.Span()), true
		}
	}
	return args
}
