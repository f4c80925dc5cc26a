package source

import (
	"go/ast"
	"go/token"
	"strconv"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
)

func (x *extractor) values(list ...ast.Expr) {
	for _, e := range list {
		x.expr(e, fact.RoleValue)
	}
}

// expr walks an expression or a type, which may be nil, in the given role.
func (x *extractor) expr(e ast.Expr, role fact.Role) operand {
	switch e := e.(type) {
	case *ast.Ident:
		return x.name(e, role, 0)
	case *ast.SelectorExpr:
		return x.selector(e, role, 0)
	case *ast.BasicLit:
		if e.Kind == token.STRING || e.Kind == token.CHAR {
			x.f.Strings = append(x.f.Strings, x.span(e))
		}
	case *ast.CallExpr:
		return x.call(e)
	case *ast.CompositeLit:
		return x.literal(e, nil)
	case *ast.FuncLit:
		x.inside(x.around, false, func() { x.function(nil, e.Type, e.Body) })
	case *ast.ParenExpr:
		return x.expr(e.X, role)
	case *ast.StarExpr:
		if isType(role) {
			return x.expr(e.X, role).then("&")
		}
		return x.expr(e.X, fact.RoleValue).then("*")
	case *ast.UnaryExpr:
		return x.expr(e.X, part(role)).then(e.Op.String())
	case *ast.BinaryExpr:
		x.expr(e.X, part(role))
		x.expr(e.Y, part(role))
	case *ast.IndexExpr, *ast.IndexListExpr:
		base, indexes := splitInstance(e)
		if role == fact.RoleExtends {
			x.expr(base, role)
		} else {
			x.expr(base, part(role))
		}
		for _, index := range indexes {
			x.expr(index, part(role))
		}
	case *ast.SliceExpr:
		x.values(e.X, e.Low, e.High, e.Max)
	case *ast.TypeAssertExpr:
		x.values(e.X)
		return x.expr(e.Type, fact.RoleType)
	case *ast.KeyValueExpr:
		x.values(e.Key, e.Value)
	default:
		x.typeLiteral(e)
	}
	return operand{}
}

func (x *extractor) typeLiteral(e ast.Expr) {
	switch e := e.(type) {
	case *ast.ArrayType:
		x.values(e.Len)
		x.expr(e.Elt, fact.RoleType)
	case *ast.Ellipsis:
		x.expr(e.Elt, fact.RoleType)
	case *ast.MapType:
		x.expr(e.Key, fact.RoleType)
		x.expr(e.Value, fact.RoleType)
	case *ast.ChanType:
		x.expr(e.Value, fact.RoleType)
	case *ast.FuncType:
		x.fieldTypes(e.Params)
		x.fieldTypes(e.Results)
	case *ast.StructType, *ast.InterfaceType:
		x.anonymous(e)
	}
}

func isType(role fact.Role) bool { return role == fact.RoleType || role == fact.RoleExtends }

// part returns the role of the parts of an expression in the given role.
func part(role fact.Role) fact.Role {
	if isType(role) {
		return fact.RoleType
	}
	return fact.RoleValue
}

// base walks a type that another embeds, renames or is defined by, and so may
// lend it methods.
func (x *extractor) base(e ast.Expr) { x.expr(e, fact.RoleExtends) }

func (x *extractor) site(name *ast.Ident, role fact.Role, flags fact.SiteFlags) *fact.Site {
	span := x.span(name)
	x.f.Sites = append(x.f.Sites, fact.Site{Span: span, Name: x.f.Text(span), Role: role, Flags: flags})
	return &x.f.Sites[len(x.f.Sites)-1]
}

// fixed adds a site whose meaning is certain.
func (x *extractor) fixed(name *ast.Ident, role fact.Role, flags fact.SiteFlags, target fact.Target, meansType bool) {
	s := x.site(name, role, flags|fact.Fixed)
	s.State, s.Targets = fact.Resolved, []fact.Target{target}
	if meansType && !isType(role) {
		s.As = fact.RoleType
	}
}

func (x *extractor) name(name *ast.Ident, role fact.Role, flags fact.SiteFlags) operand {
	if b := x.scope.lookup(name.Name); b != nil {
		if b.typ != "" {
			x.fixed(name, role, flags, fact.Target{ID: b.typ, Path: x.f.Path}, true)
		}
		return b.operand
	}
	if name.Name == "_" || Unsited(name.Name) && !x.redeclared[name.Name] {
		return operand{}
	}
	same, typ := x.sharing.named(x.container, name.Name)
	x.site(name, role, flags).Same = same
	return typ
}

func (x *extractor) selector(e *ast.SelectorExpr, role fact.Role, flags fact.SiteFlags) operand {
	flags |= fact.Member
	if pkg := x.packageOf(e.X); pkg != nil {
		return x.qualified(pkg.path, e.Sel, role, flags|Qualified)
	}
	var selected operand
	// In a type, X is a package whose name its path does not suggest.
	if !isType(role) {
		selected = x.member(x.expr(e.X, fact.RoleValue), e.Sel.Name)
	}
	if e.Sel.Name != "_" {
		x.site(e.Sel, role, flags)
		x.sharing.selection(x.f.Sites, selected)
	}
	return selected
}

func (x *extractor) qualified(importPath string, name *ast.Ident, role fact.Role, flags fact.SiteFlags) operand {
	switch {
	case importPath == "C" || name.Name == "_":
		return operand{}
	case importPath == "unsafe":
		x.fixed(name, role, flags, fact.Target{ID: fact.NewID(shape.Language, importPath, name.Name)}, name.Name == "Pointer")
		return operand{}
	}
	same, typ := x.sharing.named(importPath, name.Name)
	x.site(name, role, flags).Same = same
	return typ
}

func (x *extractor) call(e *ast.CallExpr) operand {
	var flags fact.SiteFlags
	if len(e.Args) == 0 {
		flags = Niladic
	}
	function, indexes := splitInstance(e.Fun)
	if len(indexes) > 0 {
		flags |= Indexed
	}
	var callee operand
	switch function := function.(type) {
	case *ast.Ident:
		callee = x.name(function, fact.RoleCall, flags)
	case *ast.SelectorExpr:
		callee = x.selector(function, fact.RoleCall, flags)
	default:
		x.values(function)
	}
	x.values(indexes...)
	x.values(e.Args...)
	// With arguments, a generic function's result could be of any type.
	if flags != Niladic {
		return operand{}
	}
	return callee.then("()")
}

// literal walks a composite literal. One that leaves out its type has the
// implied one, which is nil where syntax does not give it.
func (x *extractor) literal(e *ast.CompositeLit, implied ast.Expr) operand {
	typ, result := e.Type, x.expr(e.Type, fact.RoleType)
	if typ == nil {
		typ = implied
	}
	var key, element ast.Expr
	mayBeStruct := false
	switch t := stripPointer(typ).(type) {
	case *ast.ArrayType:
		element = t.Elt
	case *ast.MapType:
		key, element = t.Key, t.Value
	default:
		mayBeStruct = true
	}
	for _, item := range e.Elts {
		if pair, ok := item.(*ast.KeyValueExpr); ok {
			if name, ok := pair.Key.(*ast.Ident); ok && mayBeStruct {
				x.key(name, typ)
			} else {
				x.element(pair.Key, key)
			}
			item = pair.Value
		}
		x.element(item, element)
	}
	return result
}

func (x *extractor) element(e, implied ast.Expr) {
	if literal, ok := e.(*ast.CompositeLit); ok {
		x.literal(literal, implied)
	} else {
		x.values(e)
	}
}

// key adds the site of a name before a colon in a literal of the given type.
// Were that a map, the name would mean what it does in this scope.
func (x *extractor) key(name *ast.Ident, typ ast.Expr) {
	if name.Name == "_" || name.Name == "true" || name.Name == "false" {
		return
	}
	x.site(name, fact.RoleWrite, Key)
	if typ == nil {
		return
	}
	var of operand
	if literal, ok := stripPointer(typ).(*ast.StructType); ok {
		of = x.sharing.file.then("struct" + strconv.Itoa(x.offset(literal.Pos())))
	} else if ref := x.shapeOf(stripPointer(typ)); ref[0] != '$' && x.scope.lookup(name.Name) == nil {
		_, of = x.sharing.named(x.container, "{}")
		of = of.then(ref)
	}
	x.sharing.selection(x.f.Sites, of.then(name.Name))
}

func stripPointer(e ast.Expr) ast.Expr {
	e = ast.Unparen(e)
	if star, ok := e.(*ast.StarExpr); ok {
		return ast.Unparen(star.X)
	}
	return e
}

// splitInstance takes T[A, B] apart. Any other expression has no indexes.
func splitInstance(e ast.Expr) (base ast.Expr, indexes []ast.Expr) {
	switch e := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		return ast.Unparen(e.X), []ast.Expr{e.Index}
	case *ast.IndexListExpr:
		return ast.Unparen(e.X), e.Indices
	default:
		return e, nil
	}
}

// typeName returns T for *pkg.T[A] and the like, and otherwise nil.
func typeName(e ast.Expr) *ast.Ident {
	switch base, _ := splitInstance(stripPointer(e)); base := base.(type) {
	case *ast.Ident:
		return base
	case *ast.SelectorExpr:
		return base.Sel
	}
	return nil
}
