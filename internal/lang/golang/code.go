package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"strconv"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

// wrapping matches the expressions that put one error inside another.
var wrapping = regexp.MustCompile(`%w|^errors\.(?:Join|Wrapf?|WithMessagef?|WithStack)\(|.\(.*[ (]\w*[eE]rr[,)]|: \w*[eE]rr[,}]`)

func (language) ReadCode(f *fact.File) *lang.Code {
	r := &codeReader{Code: lang.NewCode(), file: f}
	// With a syntax error, the parser still returns what it understood.
	if tree, _ := parser.ParseFile(token.NewFileSet(), "", f.Source, parser.SkipObjectResolution); tree != nil {
		r.base = tree.FileStart
		r.read(tree, nil)
	}
	return r.Code
}

type codeReader struct {
	*lang.Code
	file *fact.File
	base token.Pos
}

func (r *codeReader) span(n ast.Node) fact.Span {
	offset := func(p token.Pos) int { return max(0, min(int(p-r.base), len(r.file.Source))) }
	return fact.NewSpan(offset(n.Pos()), max(offset(n.Pos()), offset(n.End())))
}

func (r *codeReader) spans(list ...ast.Expr) []fact.Span {
	spans := make([]fact.Span, len(list))
	for i, e := range list {
		if pair, ok := e.(*ast.KeyValueExpr); ok {
			e = pair.Value
		}
		spans[i] = r.span(e)
	}
	return spans
}

// read reads a node that is in a function of the given type, or in none.
func (r *codeReader) read(root ast.Node, function *ast.FuncType) {
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Body != nil {
				r.read(n.Body, n.Type)
			}
			return false
		case *ast.FuncLit:
			r.read(n.Body, n.Type)
			return false
		case *ast.CallExpr:
			r.Calls = append(r.Calls, r.call(n))
			if name, ok := n.Fun.(*ast.Ident); ok && name.Name == "panic" {
				r.Marks = append(r.Marks, lang.Mark{Span: r.span(n), Manner: lang.Thrown})
			}
		case *ast.DeferStmt:
			r.later(n.Call, lang.Deferred)
		case *ast.GoStmt:
			r.later(n.Call, lang.Goroutine)
		case *ast.ReturnStmt:
			r.returned(n, function)
		default:
			r.value(n)
		}
		return true
	})
}

// value notes what is needed to follow a string to its literal.
func (r *codeReader) value(n ast.Node) {
	switch n := n.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(n.Value); err == nil && n.Kind == token.STRING {
			r.Texts[r.span(n)] = text
		}
	case *ast.BinaryExpr:
		if n.Op == token.ADD {
			r.Parts[r.span(n)] = r.spans(n.X, n.Y)
		}
	case *ast.ParenExpr:
		r.Parts[r.span(n)] = r.spans(n.X)
	case *ast.CompositeLit:
		r.Lists[r.span(n)] = r.spans(n.Elts...)
	case *ast.AssignStmt:
		for i, value := range n.Rhs[:min(len(n.Rhs), len(n.Lhs))] {
			r.Bindings = append(r.Bindings, lang.Binding{Name: r.span(n.Lhs[i]), Value: r.span(value), Appends: n.Tok == token.ADD_ASSIGN})
		}
	case *ast.ValueSpec:
		for i, value := range n.Values[:min(len(n.Values), len(n.Names))] {
			r.Bindings = append(r.Bindings, lang.Binding{Name: r.span(n.Names[i]), Value: r.span(value)})
		}
	}
}

func (r *codeReader) call(n *ast.CallExpr) lang.Call {
	call := lang.Call{Span: r.span(n), Args: r.spans(n.Args...)}
	callee := ast.Unparen(n.Fun)
	switch generic := callee.(type) {
	case *ast.IndexExpr:
		callee = generic.X
	case *ast.IndexListExpr:
		callee = generic.X
	}
	switch callee := callee.(type) {
	case *ast.Ident:
		call.Name = r.span(callee)
	case *ast.SelectorExpr:
		call.Name, call.Receiver = r.span(callee.Sel), r.span(callee.X)
	}
	return call
}

// later marks what a go or defer statement puts off. Its receiver and arguments
// are evaluated at once.
func (r *codeReader) later(n *ast.CallExpr, manner lang.Manner) {
	r.Marks = append(r.Marks, lang.Mark{Span: r.call(n).Name, Manner: manner})
	for _, e := range append([]ast.Expr{n.Fun}, n.Args...) {
		if literal, ok := ast.Unparen(e).(*ast.FuncLit); ok {
			r.Marks = append(r.Marks, lang.Mark{Span: r.span(literal), Manner: manner})
		}
	}
}

func (r *codeReader) returned(n *ast.ReturnStmt, function *ast.FuncType) {
	if function == nil || function.Results.NumFields() == 0 || len(n.Results) == 0 {
		return
	}
	resultType := types.ExprString(function.Results.List[len(function.Results.List)-1].Type)
	last := r.span(n.Results[len(n.Results)-1])
	text := r.file.Text(last)
	if resultType != "error" && !strings.HasSuffix(resultType, "Error") || strings.HasPrefix(resultType, "func") || text == "nil" {
		return
	}
	manner := lang.Returned
	if !strings.Contains(text, "func(") && wrapping.MatchString(text) {
		manner = lang.Wrapped
	}
	r.Marks = append(r.Marks, lang.Mark{Span: last, Manner: manner})
}
