package typescript

import (
	"strings"

	"github.com/sextant-nav/sextant/internal/lang/expr"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// mark notes what a node says of how calls run, or of errors.
func (r exprReader) mark(n syntax.Node) {
	switch n.Kind() {
	case "call_expression":
		if n.Field("function").Text() == "Promise.reject" {
			r.Mark(n.Span(), expr.Returned)
		}
	case "await_expression":
		r.awaited(n.FirstOperand())
	case "finally_clause":
		r.Mark(n.Span(), expr.Deferred)
	case "throw_statement":
		manner, thrown := expr.Thrown, n.FirstOperand()
		if hasCause(thrown) {
			manner = expr.Wrapped
		}
		r.Mark(thrown.Span(), manner)
	}
}

// awaited marks the call that is awaited or, for Promise.all and its like, those that it is given.
func (r exprReader) awaited(n syntax.Node) {
	if n.Kind() == "parenthesized_expression" {
		n = n.FirstOperand()
	}
	switch callee := n.Field("function"); {
	case strings.HasPrefix(callee.Text(), "Promise."):
		r.Mark(n.Field("arguments").Span(), expr.Awaited)
	case n.Kind() == "call_expression":
		r.Mark(calledName(callee).Span(), expr.Awaited)
	case n.Parent().FieldName() == "function":
		// The grammar reads `await f<T>(x)` as a call of `await f`.
		r.Mark(calledName(n).Span(), expr.Awaited)
	}
}

// calledName returns the identifier that a callee ends in, or no node.
func calledName(callee syntax.Node) syntax.Node {
	if callee.Kind() == "identifier" {
		return callee
	}
	return callee.Field("property")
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
