package source

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
)

// deepestShape bounds the nesting of a shape, whose cost is quadratic in it.
const deepestShape = 32

var synonyms = map[string]string{"byte": "uint8", "rune": "int32"}

var channels = map[ast.ChanDir]string{ast.SEND: "chan<-", ast.RECV: "<-chan", ast.SEND | ast.RECV: "chan"}

func (x *extractor) shapeOf(e ast.Expr) string { return shaper{x, 0}.of(e) }

func (x *extractor) signature(fn *ast.FuncType) string { return x.shapeOf(fn) }

// shaper writes a type in the notation of package shape.
type shaper struct {
	*extractor
	nesting int
}

func (s shaper) of(e ast.Expr) string {
	if s.nesting++; s.nesting > deepestShape {
		return shape.Unknown
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return s.ofName(e.Name)
	case *ast.SelectorExpr:
		return shape.Ref(fact.NewID(shape.Language, s.qualifier(e.X), e.Sel.Name))
	case *ast.IndexExpr, *ast.IndexListExpr:
		base, indexes := splitInstance(e)
		args := make([]string, len(indexes))
		for i, index := range indexes {
			args[i] = s.of(index)
		}
		return shape.Format(s.of(base), args...)
	case *ast.StarExpr:
		return shape.Format("*", s.of(e.X))
	case *ast.Ellipsis:
		return shape.Format("...", s.of(e.Elt))
	case *ast.ArrayType:
		return shape.Format(arrayHead(e.Len), s.of(e.Elt))
	case *ast.MapType:
		return shape.Format("map", s.of(e.Key), s.of(e.Value))
	case *ast.ChanType:
		return shape.Format(channels[e.Dir], s.of(e.Value))
	case *ast.FuncType:
		return shape.Format("func", s.tuple(e.Params), s.tuple(e.Results))
	case *ast.StructType:
		return shape.Format(shape.Struct, s.labelled(e.Fields)...)
	case *ast.InterfaceType:
		if len(e.Methods.List) == 0 {
			return "any"
		}
		return shape.Format(shape.Interface, slices.Sorted(slices.Values(s.labelled(e.Methods)))...)
	}
	return shape.Unknown
}

func (s shaper) ofName(name string) string {
	switch b := s.scope.lookup(name); {
	case b != nil && b.typ != "":
		return shape.Ref(b.typ)
	case b != nil && b.param != "":
		return b.param
	case synonyms[name] != "" && !s.redeclared[name]:
		return synonyms[name]
	case Unsited(name) && (!s.redeclared[name] || name == "any"):
		return name
	}
	return shape.Ref(fact.NewID(shape.Language, s.container, name))
}

// qualifier returns the import path before a type's name. For a package whose
// name is not conventional it is a guess, which finds nothing if it is wrong.
func (s shaper) qualifier(e ast.Expr) string {
	if pkg := s.packageOf(e); pkg != nil {
		return pkg.path
	}
	name, ok := e.(*ast.Ident)
	if !ok {
		return shape.Unknown
	}
	for _, i := range s.imports.all {
		if !token.IsIdentifier(i.name) && strings.Contains(strings.ReplaceAll(i.name, "-", ""), name.Name) {
			return i.path
		}
	}
	return shape.Unknown + name.Name
}

func (s shaper) tuple(list *ast.FieldList) string {
	var types []string
	for _, field := range fields(list) {
		types = append(types, slices.Repeat([]string{s.of(field.Type)}, max(1, len(field.Names)))...)
	}
	return shape.Format("", types...)
}

func (s shaper) labelled(list *ast.FieldList) []string {
	var members []string
	for _, field := range fields(list) {
		typ := s.of(field.Type)
		if len(field.Names) == 0 {
			members = append(members, typ)
		}
		for _, name := range field.Names {
			members = append(members, shape.Format(":"+name.Name, typ))
		}
	}
	return members
}

func arrayHead(length ast.Expr) string {
	if length == nil {
		return "[]"
	}
	if literal, ok := length.(*ast.BasicLit); ok {
		if n, err := strconv.ParseUint(literal.Value, 0, 64); err == nil {
			return "[" + strconv.FormatUint(n, 10) + "]"
		}
	}
	return shape.SomeArray
}
