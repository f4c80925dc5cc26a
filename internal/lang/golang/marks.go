package golang

import (
	"go/ast"
	"go/types"
	"regexp"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// wrapping matches the expressions that put one error inside another.
var wrapping = regexp.MustCompile(`%w|^errors\.(?:Join|Wrapf?|WithMessagef?|WithStack)\(|.\(.*[ (]\w*[eE]rr[,)]|: \w*[eE]rr[,}]`)

// mark notes how calls run and where errors leave, in a node that is in a function of the given type or in none.
func (r exprReader) mark(root ast.Node, function *ast.FuncType) {
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Body != nil {
				r.mark(n.Body, n.Type)
			}
			return false
		case *ast.FuncLit:
			r.mark(n.Body, n.Type)
			return false
		case *ast.CallExpr:
			if name, ok := n.Fun.(*ast.Ident); ok && name.Name == "panic" {
				r.Mark(r.span(n), expr.Thrown)
			}
		case *ast.DeferStmt:
			r.later(n.Call, expr.Deferred)
		case *ast.GoStmt:
			r.later(n.Call, expr.Goroutine)
		case *ast.ReturnStmt:
			r.returned(n, function)
		}
		return true
	})
}

// calledName returns the identifier that a callee ends in, or nil.
func calledName(callee ast.Expr) *ast.Ident {
	switch callee := ast.Unparen(callee).(type) {
	case *ast.IndexExpr:
		return calledName(callee.X)
	case *ast.IndexListExpr:
		return calledName(callee.X)
	case *ast.SelectorExpr:
		return callee.Sel
	case *ast.Ident:
		return callee
	}
	return nil
}

// later marks what a go or defer statement puts off. Its receiver and arguments
// are evaluated at once.
func (r exprReader) later(n *ast.CallExpr, manner expr.Manner) {
	if name := calledName(n.Fun); name != nil {
		r.Mark(r.span(name), manner)
	}
	for _, e := range append([]ast.Expr{n.Fun}, n.Args...) {
		if literal, ok := ast.Unparen(e).(*ast.FuncLit); ok {
			r.Mark(r.span(literal), manner)
		}
	}
}

func (r exprReader) returned(n *ast.ReturnStmt, function *ast.FuncType) {
	if function == nil || function.Results.NumFields() == 0 || len(n.Results) == 0 {
		return
	}
	resultType := types.ExprString(function.Results.List[len(function.Results.List)-1].Type)
	last := r.span(n.Results[len(n.Results)-1])
	text := r.Source[last.Start:last.End]
	if resultType != "error" && !strings.HasSuffix(resultType, "Error") || strings.HasPrefix(resultType, "func") || text == "nil" {
		return
	}
	manner := expr.Returned
	if !strings.Contains(text, "func(") && wrapping.MatchString(text) {
		manner = expr.Wrapped
	}
	r.Mark(last, manner)
}
