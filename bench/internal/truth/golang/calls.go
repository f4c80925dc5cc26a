package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/tools/go/packages"

	"github.com/sextant-nav/sextant/bench/internal/repo"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

type collector struct {
	truth.Truth
	repo *repo.Repo
	// named holds the fields and interface methods of top-level types.
	named map[token.Pos]bool
	// twins holds the places of declarations by their full names.
	twins map[string][]truth.Place
}

// place returns no path for a position outside the repository. It follows
// line directives only out of cgo's output: others name a grammar or template.
func (c *collector) place(fset *token.FileSet, pos token.Pos) truth.Place {
	for _, adjusted := range []bool{false, true} {
		position := fset.PositionFor(pos, adjusted)
		if file, ok := c.repo.Rel(position.Filename); ok {
			return truth.Place{Path: file, Line: position.Line}
		}
	}
	return truth.Place{}
}

func members(spec *ast.TypeSpec) []*ast.Ident {
	var fields []*ast.Field
	switch t := spec.Type.(type) {
	case *ast.StructType:
		fields = t.Fields.List
	case *ast.InterfaceType:
		fields = t.Methods.List
	}
	var names []*ast.Ident
	for _, field := range fields {
		names = append(names, field.Names...)
	}
	return names
}

func (c *collector) noteNamedMembers(pkg *packages.Package) {
	for _, file := range pkg.Syntax {
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.TypeSpec:
				for _, name := range members(node) {
					c.named[name.Pos()] = true
				}
			case *ast.File, *ast.GenDecl:
				return true
			}
			return false
		})
	}
}

func (c *collector) addFile(pkg *packages.Package, file *ast.File, name string) {
	c.Files = append(c.Files, name)
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			owner := ""
			if decl.Recv != nil && len(decl.Recv.List) > 0 {
				owner, _, _ = strings.Cut(strings.Trim(types.ExprString(decl.Recv.List[0].Type), "(*)"), "[")
			}
			c.declare(pkg, owner, decl.Name)
			c.addCalls(pkg, decl, decl.Name)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				c.addSpec(pkg, spec)
			}
		}
	}
}

func (c *collector) addSpec(pkg *packages.Package, spec ast.Spec) {
	switch spec := spec.(type) {
	case *ast.TypeSpec:
		for _, name := range members(spec) {
			c.declare(pkg, spec.Name.Name, name)
		}
	case *ast.ValueSpec:
		for _, name := range spec.Names {
			c.declare(pkg, "", name)
		}
		for i, value := range spec.Values {
			c.addCalls(pkg, value, spec.Names[min(i, len(spec.Names)-1)])
		}
	}
}

func (c *collector) declare(pkg *packages.Package, owner string, name *ast.Ident) {
	at := c.place(pkg.Fset, name.Pos())
	if at.Path == "" || name.Name == "_" || owner == "" && name.Name == "init" {
		return
	}
	full := fmt.Sprint(path.Dir(at.Path), " ", pkg.Name, " ", owner, ".", name.Name)
	c.twins[full] = append(c.twins[full], at)
	if _, ok := pkg.TypesInfo.Defs[name].(*types.Func); ok {
		line := c.repo.Line(at.Path, at.Line)
		before := line[:min(pkg.Fset.PositionFor(name.Pos(), false).Column-1, len(line))]
		c.Functions = append(c.Functions, truth.Function{Place: at, Column: utf8.RuneCountInString(before) + 1, Name: name.Name})
	}
}

func (c *collector) addCalls(pkg *packages.Package, node ast.Node, in *ast.Ident) {
	ast.Inspect(node, func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok {
			if name := calledName(pkg.TypesInfo, call.Fun); name != nil {
				c.addCall(pkg, name, in)
			}
		}
		return true
	})
}

func calledName(info *types.Info, fun ast.Expr) *ast.Ident {
	var generic ast.Expr
	switch fun := ast.Unparen(fun).(type) {
	case *ast.Ident:
		return fun
	case *ast.SelectorExpr:
		return fun.Sel
	case *ast.IndexExpr:
		generic = fun.X
	case *ast.IndexListExpr:
		generic = fun.X
	default:
		return nil
	}
	// handlers[i]() calls an element, not handlers.
	name := calledName(info, generic)
	if _, ok := info.Uses[name].(*types.Func); ok {
		return name
	}
	return nil
}

func (c *collector) addCall(pkg *packages.Package, name, in *ast.Ident) {
	call := truth.Call{Place: c.place(pkg.Fset, name.Pos()), Name: name.Name, Dispatch: truth.Static}
	if in.Name != "_" {
		call.In = c.place(pkg.Fset, in.Pos()).Line
	}
	callee := pkg.TypesInfo.Uses[name]
	switch callee := callee.(type) {
	case nil:
		c.Blind = append(c.Blind, truth.Region{Path: call.Path, From: call.Line, To: call.Line, Name: name.Name})
		return
	case *types.Func:
		if receiver := callee.Signature().Recv(); receiver != nil && types.IsInterface(receiver.Type()) {
			call.Dispatch, call.Optional = truth.Interface, !c.named[callee.Pos()]
		}
	case *types.Var:
		if callee.IsField() {
			call.Optional = !c.named[callee.Pos()]
		} else if callee.Kind() != types.PackageVar {
			return
		}
	default: // a conversion or a builtin
		return
	}
	if call.Callee = c.place(pkg.Fset, callee.Pos()); call.Callee.Path != "" && call.Path != "" {
		c.Calls = append(c.Calls, call)
	}
}
