package source

import (
	"go/ast"
	"go/token"

	"github.com/sextant-nav/sextant/index/fact"
)

// function walks a signature and its body, if it has one. The types of the
// parameters are outside the scope of their names.
func (x *extractor) function(receiver *ast.Field, signature *ast.FuncType, body *ast.BlockStmt) {
	type parameter struct {
		names []*ast.Ident
		typ   operand
	}
	var parameters []parameter
	add := func(list ...*ast.Field) {
		for _, field := range list {
			parameters = append(parameters, parameter{field.Names, x.expr(field.Type, fact.RoleType)})
		}
	}
	if receiver != nil {
		add(receiver)
	}
	add(fields(signature.Params)...)
	add(fields(signature.Results)...)
	if body == nil {
		return
	}
	block := x.scope.open()
	defer x.scope.close(block)
	for _, p := range parameters {
		for _, name := range p.names {
			x.bindVariable(name, p.typ)
		}
	}
	if x.depth == 0 && !x.piece.broken {
		x.bodies = append(x.bodies, x.span(body))
	}
	x.depth++
	x.inside(x.around, false, func() { x.statements(body.List, block) })
	x.depth--
}

func (x *extractor) fieldTypes(list *ast.FieldList) {
	for _, field := range fields(list) {
		x.expr(field.Type, fact.RoleType)
	}
}

func (x *extractor) statements(list []ast.Stmt, block int) {
	for _, s := range list {
		x.statement(s, block)
	}
}

// statement walks s, which is in the given block.
func (x *extractor) statement(s ast.Stmt, block int) {
	switch s := s.(type) {
	case nil:
	case *ast.ExprStmt:
		x.values(s.X)
	case *ast.AssignStmt:
		x.assignment(s, block)
	case *ast.ReturnStmt:
		x.values(s.Results...)
	case *ast.DeclStmt:
		x.declaration(s.Decl)
	case *ast.IncDecStmt:
		x.expr(s.X, fact.RoleWrite)
	case *ast.SendStmt:
		x.values(s.Chan, s.Value)
	case *ast.GoStmt:
		x.values(s.Call)
	case *ast.DeferStmt:
		x.values(s.Call)
	case *ast.LabeledStmt:
		x.statement(s.Stmt, block)
	default:
		x.compound(s)
	}
}

// compound walks a statement that is a block of its own.
func (x *extractor) compound(s ast.Stmt) {
	block := x.scope.open()
	defer x.scope.close(block)
	switch s := s.(type) {
	case *ast.BlockStmt:
		x.statements(s.List, block)
	case *ast.IfStmt:
		x.statement(s.Init, block)
		x.values(s.Cond)
		x.compound(s.Body)
		x.statement(s.Else, block)
	case *ast.ForStmt:
		x.statement(s.Init, block)
		x.values(s.Cond)
		x.statement(s.Post, block)
		x.compound(s.Body)
	case *ast.RangeStmt:
		x.assignment(&ast.AssignStmt{Lhs: []ast.Expr{s.Key, s.Value}, Tok: s.Tok, Rhs: []ast.Expr{s.X}}, block)
		x.compound(s.Body)
	case *ast.SwitchStmt:
		x.statement(s.Init, block)
		x.values(s.Tag)
		x.compound(s.Body)
	case *ast.CaseClause:
		x.values(s.List...)
		x.statements(s.Body, block)
	case *ast.TypeSwitchStmt:
		x.statement(s.Init, block)
		x.typeSwitch(s)
	case *ast.SelectStmt:
		x.compound(s.Body)
	case *ast.CommClause:
		x.statement(s.Comm, block)
		x.statements(s.Body, block)
	}
}

func (x *extractor) assignment(s *ast.AssignStmt, block int) {
	types := x.initialisers(len(s.Lhs), s.Rhs)
	for i, target := range s.Lhs {
		name, isName := target.(*ast.Ident)
		switch {
		case s.Tok != token.DEFINE || !isName:
			x.expr(target, fact.RoleWrite)
		case !x.scope.declaredIn(block, name.Name):
			x.bindVariable(name, types[i])
		}
	}
}

func (x *extractor) localValues(spec *ast.ValueSpec) {
	declared := x.expr(spec.Type, fact.RoleType)
	types := x.initialisers(len(spec.Names), spec.Values)
	for i, name := range spec.Names {
		if spec.Type != nil {
			types[i] = declared
		}
		x.bindVariable(name, types[i])
	}
}

// initialisers walks the values of n variables, and returns the operand of each.
func (x *extractor) initialisers(n int, values []ast.Expr) []operand {
	types := make([]operand, n)
	for i, value := range values {
		if typ := x.expr(value, fact.RoleValue); len(values) == n {
			types[i] = typ
		}
	}
	return types
}

// typeSwitch binds the switch's variable anew in each clause, where it has
// another type.
func (x *extractor) typeSwitch(s *ast.TypeSwitchStmt) {
	var variable *ast.Ident
	switch guard := s.Assign.(type) {
	case *ast.AssignStmt:
		variable, _ = guard.Lhs[0].(*ast.Ident)
		x.values(guard.Rhs...)
	case *ast.ExprStmt:
		x.values(guard.X)
	}
	for _, s := range s.Body.List {
		clause, ok := s.(*ast.CaseClause)
		if !ok {
			continue
		}
		var typ operand
		for _, e := range clause.List {
			if t := x.expr(e, fact.RoleType); len(clause.List) == 1 {
				typ = t
			}
		}
		block := x.scope.open()
		if variable != nil {
			x.bindVariable(variable, typ)
		}
		x.statements(clause.Body, block)
		x.scope.close(block)
	}
}
