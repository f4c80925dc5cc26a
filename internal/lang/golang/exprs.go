package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/expr"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
)

func (language) ReadExprs(f *fact.File) *expr.File {
	r := exprReader{Builder: expr.NewBuilder(f, false), types: map[string]ast.Expr{}}
	// With a syntax error, the parser still returns what it understood.
	if tree, _ := parser.ParseFile(token.NewFileSet(), "", f.Source, parser.SkipObjectResolution); tree != nil {
		r.base = tree.FileStart
		for _, d := range tree.Decls {
			r.noteTypes(d)
		}
		for _, d := range tree.Decls {
			r.walk(d)
			r.mark(d, nil)
		}
	}
	return r.Finish()
}

type exprReader struct {
	*expr.Builder
	base token.Pos
	// types holds what the file's own types stand for, which their literals may leave out.
	types map[string]ast.Expr
}

func (r exprReader) noteTypes(d ast.Decl) {
	if group, ok := d.(*ast.GenDecl); ok {
		for _, spec := range group.Specs {
			if t, ok := spec.(*ast.TypeSpec); ok {
				r.types[t.Name.Name] = t.Type
			}
		}
	}
}

// shape returns how a literal's type is made up, as far as the file says.
func (r exprReader) shape(typ ast.Expr) ast.Expr {
	switch t := typ.(type) {
	case *ast.StarExpr:
		return r.shape(t.X)
	case *ast.Ident:
		return r.types[t.Name]
	}
	return typ
}

func (r exprReader) span(n ast.Node) fact.Span {
	offset := func(p token.Pos) int { return max(0, min(int(p-r.base), len(r.Source))) }
	return fact.NewSpan(offset(n.Pos()), max(offset(n.Pos()), offset(n.End())))
}

func (r exprReader) at(n ast.Node) int { return r.span(n).Start }

// walk reads a declaration or a statement.
func (r exprReader) walk(node ast.Node) {
	switch n := node.(type) {
	case ast.Expr:
		r.expr(n)
	case *ast.ImportSpec:
		module, _ := strconv.Unquote(n.Path.Value)
		name := source.ConventionalName(module)
		if n.Name != nil {
			name = n.Name.Name
		}
		r.Declare(name, r.at(n), nil, r.Import(r.span(n), module, ""))
	case *ast.FuncDecl:
		if value := r.function(n, n.Name, n.Recv, n.Type, n.Body); n.Recv == nil {
			r.Declare(n.Name.Name, r.at(n.Name), nil, value)
		} else {
			r.Field(n.Name.Name, r.at(n.Name), nil, value)
		}
	case *ast.TypeSpec:
		r.typeSpec(n)
	case *ast.ValueSpec:
		values := r.values(n.Values, len(n.Names))
		for i, name := range n.Names {
			r.Declare(name.Name, r.at(name), r.typ(n.Type), values[i])
		}
	case *ast.AssignStmt:
		r.assign(n)
	case *ast.RangeStmt:
		list := r.expr(n.X)
		r.Block(func() {
			if key, ok := n.Key.(*ast.Ident); ok {
				r.Declare(key.Name, r.at(key), nil, nil)
			}
			if item, ok := n.Value.(*ast.Ident); ok {
				r.Declare(item.Name, r.at(item), nil, r.Element(r.span(item), list))
			}
			r.walk(n.Body)
		})
	case *ast.ReturnStmt:
		if results := r.exprs(n.Results); len(results) > 0 {
			r.Return(results[0])
		}
	case *ast.BlockStmt, *ast.IfStmt, *ast.ForStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.CaseClause, *ast.CommClause:
		r.Block(func() { r.children(n) })
	default:
		r.children(n)
	}
}

func (r exprReader) children(parent ast.Node) {
	ast.Inspect(parent, func(n ast.Node) bool {
		if n != nil && n != parent {
			r.walk(n)
		}
		return n == parent
	})
}

// values returns one value, or nil, for each of n names. Of a call's results only the first is known.
func (r exprReader) values(list []ast.Expr, n int) []*expr.Expr {
	return append(r.exprs(list), make([]*expr.Expr, n)...)
}

func (r exprReader) assign(n *ast.AssignStmt) {
	values := r.values(n.Rhs, len(n.Lhs))
	for i, left := range n.Lhs {
		name, isName := left.(*ast.Ident)
		switch {
		case isName && n.Tok == token.DEFINE && !r.IsDeclaredHere(name.Name):
			r.Declare(name.Name, r.at(name), nil, values[i])
		case values[i] != nil && n.Tok == token.ADD_ASSIGN:
			r.Assign(r.expr(left), r.New(expr.Concat, r.span(n), r.expr(left), values[i]))
		case values[i] != nil:
			r.Assign(r.expr(left), values[i])
		}
	}
}

func (r exprReader) typeSpec(n *ast.TypeSpec) {
	class := r.Type(r.span(n), n.Name.Name, r.at(n.Name)).Class
	var fields *ast.FieldList
	switch t := n.Type.(type) {
	case *ast.StructType:
		fields = t.Fields
	case *ast.InterfaceType:
		fields = t.Methods
	default:
		class.Converts = true
		if base := r.typ(t); base != nil {
			class.Bases = []*expr.Expr{base}
		}
		return
	}
	for _, field := range fields.List {
		typ := r.typ(field.Type)
		if len(field.Names) == 0 && typ != nil {
			class.Bases, class.Members[typ.Text] = append(class.Bases, typ), r.Field(typ.Text, typ.At, typ, nil)
		}
		for _, name := range field.Names {
			class.Members[name.Name] = r.Field(name.Name, r.at(name), typ, nil)
		}
	}
}

// typ returns the name of a type, without pointers and type arguments, or nil.
func (r exprReader) typ(e ast.Expr) *expr.Expr {
	switch e := e.(type) {
	case *ast.StarExpr:
		return r.typ(e.X)
	case *ast.IndexExpr:
		return r.typ(e.X)
	case *ast.IndexListExpr:
		return r.typ(e.X)
	case *ast.Ident, *ast.SelectorExpr:
		return r.expr(e)
	}
	return nil
}

func (r exprReader) function(n ast.Node, name *ast.Ident, receiver *ast.FieldList, typ *ast.FuncType, body *ast.BlockStmt) *expr.Expr {
	text, at := "", r.at(n)
	if name != nil {
		text, at = name.Name, r.at(name)
	}
	return r.Function(r.span(n), text, at, func(f *expr.Func) {
		if typ.Results.NumFields() > 0 {
			f.Result = r.typ(typ.Results.List[0].Type)
		}
		if receiver.NumFields() == 1 && len(receiver.List[0].Names) == 1 {
			r.Receiver(receiver.List[0].Names[0].Name, r.typ(receiver.List[0].Type))
		}
		for _, field := range typ.Params.List {
			fieldType := r.typ(field.Type)
			if len(field.Names) == 0 {
				r.Param("_", r.at(field), fieldType)
			}
			for _, name := range field.Names {
				r.Param(name.Name, r.at(name), fieldType)
			}
		}
		if body != nil {
			r.children(body)
		}
	})
}

func (r exprReader) exprs(list []ast.Expr) []*expr.Expr {
	values := make([]*expr.Expr, len(list))
	for i, e := range list {
		values[i] = r.expr(e)
	}
	return values
}

func (r exprReader) expr(node ast.Expr) *expr.Expr {
	at := r.span(node)
	switch n := node.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(n.Value); err == nil && n.Kind == token.STRING {
			return r.Text(at, text)
		}
	case *ast.Ident:
		if n.Name != "nil" && n.Name != "true" && n.Name != "false" {
			return r.Name(at, n.Name)
		}
	case *ast.SelectorExpr:
		return r.Member(at, r.expr(n.X), n.Sel.Name, r.at(n.Sel))
	case *ast.ParenExpr:
		return r.expr(n.X)
	case *ast.StarExpr:
		return r.expr(n.X)
	case *ast.TypeAssertExpr:
		return r.expr(n.X)
	case *ast.UnaryExpr:
		if x := r.expr(n.X); n.Op == token.AND {
			return x
		}
	case *ast.BinaryExpr:
		if x, y := r.expr(n.X), r.expr(n.Y); n.Op == token.ADD {
			return r.New(expr.Concat, at, x, y)
		}
	case *ast.IndexExpr:
		r.expr(n.Index)
		return r.Element(at, r.expr(n.X))
	case *ast.FuncLit:
		return r.function(n, nil, nil, n.Type, n.Body)
	case *ast.CompositeLit:
		return r.literal(n, n.Type)
	case *ast.CallExpr:
		return r.call(n)
	default:
		r.children(n)
	}
	return r.New(expr.Unknown, at)
}

func (r exprReader) call(n *ast.CallExpr) *expr.Expr {
	callee := r.typ(n.Fun)
	if callee == nil {
		callee = r.expr(n.Fun)
	}
	args := r.exprs(n.Args)
	switch builtin := callee.Op == expr.Name && len(args) > 0; {
	case builtin && callee.Text == "string":
		return args[0]
	case builtin && callee.Text == "append":
		return r.New(expr.List, r.span(n), args...)
	case builtin && callee.Text == "new":
		return r.Object(r.span(n), args[0], nil, nil)
	}
	return r.Call(r.span(n), callee, args)
}

// literal reads a composite literal, whose type may be that of the list around it.
func (r exprReader) literal(n *ast.CompositeLit, typ ast.Expr) *expr.Expr {
	var itemType ast.Expr
	var fields []string
	switch t := r.shape(typ).(type) {
	case *ast.ArrayType:
		itemType = t.Elt
	case *ast.MapType:
		itemType = t.Value
	case *ast.StructType:
		fields = r.fieldNames(t)
	}
	var keys []string
	var values []*expr.Expr
	for i, item := range n.Elts {
		key := ""
		if pair, ok := item.(*ast.KeyValueExpr); ok {
			key, item = r.expr(pair.Key).Text, pair.Value
		} else if i < len(fields) {
			key = fields[i]
		}
		if inner, ok := item.(*ast.CompositeLit); ok && inner.Type == nil {
			values = append(values, r.literal(inner, itemType))
		} else {
			values = append(values, r.expr(item))
		}
		if key != "" {
			keys = append(keys, key)
		}
	}
	if itemType != nil || len(keys) != len(values) {
		list := r.New(expr.List, r.span(n), values...)
		list.X = r.typ(typ)
		return list
	}
	return r.Object(r.span(n), r.typ(typ), keys, values)
}

// fieldNames returns the fields of a struct. An embedded one goes by its type's name.
func (r exprReader) fieldNames(t *ast.StructType) []string {
	var names []string
	for _, field := range t.Fields.List {
		if typ := r.typ(field.Type); len(field.Names) == 0 && typ != nil {
			names = append(names, typ.Text)
		}
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
	}
	return names
}
