package rust

import (
	"github.com/sextant-nav/sextant/internal/lang/expr"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// failing maps the macros and constructors that end a function with an error to how they do.
var failing = map[string]expr.Manner{
	"Err": expr.Returned, "bail": expr.Returned, "ensure": expr.Returned,
	"panic": expr.Thrown, "unreachable": expr.Thrown, "unimplemented": expr.Thrown, "todo": expr.Thrown,
}

// wrappers are the methods that put an error inside another.
var wrappers = map[string]bool{"map_err": true, "context": true, "with_context": true, "wrap_err": true, "wrap_err_with": true}

// mark notes what a node says of how calls run, or of errors.
func (r exprReader) mark(n syntax.Node) {
	called := func(call syntax.Node) syntax.Node { return lastName(call.Field("function")) }
	switch n.Kind() {
	case "call_expression":
		if manner, ok := failing[called(n).Text()]; ok && n.Field("function").Kind() != "field_expression" {
			r.Mark(n.Span(), manner)
		}
	case "macro_invocation":
		if manner, ok := failing[lastName(n.Field("macro")).Text()]; ok {
			r.Mark(n.Span(), manner)
		}
	case "await_expression":
		r.Mark(called(n.FirstChild()).Span(), expr.Awaited)
	case "try_expression":
		manner := expr.Returned
		if wrappers[called(n.FirstChild()).Text()] {
			manner = expr.Wrapped
		}
		r.Mark(n.Span(), manner)
	case "token_tree":
		// The grammar leaves a macro's arguments as tokens.
		if name, dot := n.Prev(), n.Next(); name.Kind() == "identifier" && dot.Text() == "." && dot.Next().Text() == "await" {
			r.Mark(name.Span(), expr.Awaited)
		}
	}
}
