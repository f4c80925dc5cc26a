package source

import (
	"go/ast"
	"go/token"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
)

func (x *extractor) declaration(d ast.Decl) {
	switch d := d.(type) {
	case *ast.FuncDecl:
		x.funcDecl(d)
	case *ast.GenDecl:
		x.genDecl(d)
	}
}

// topID returns the ID of a package's member. A package may have any number of
// "init" and "_", so those belong to their file.
func (x *extractor) topID(name string) fact.ID {
	container := x.container
	if name == "init" || name == "_" {
		container = fileContainer(x.f)
	}
	return x.mint(fact.NewID(shape.Language, container, name))
}

// mint numbers the repeats of an ID within the file.
func (x *extractor) mint(id fact.ID) fact.ID {
	x.minted[id]++
	return id.Nth(x.minted[id])
}

func (x *extractor) memberID(of fact.ID, name string) fact.ID {
	return x.mint(of + "." + fact.ID(name))
}

// declare adds a declaration, with what follows from its name and place.
func (x *extractor) declare(d fact.Decl, name *ast.Ident, doc *ast.CommentGroup) {
	d.Name, d.NameSpan = name.Name, x.span(name)
	d.Span = fact.NewSpan(min(d.Span.Start, d.NameSpan.Start), max(d.Span.End, d.NameSpan.End))
	if doc != nil {
		d.Doc = fact.NewSpan(x.offset(doc.Pos()), x.commentSpan(doc.List[len(doc.List)-1]).End)
	}
	switch {
	case x.depth > 0:
		d.Flags |= fact.Local | fact.Closure
	case name.IsExported():
		d.Flags |= fact.Exported
	}
	x.f.Decls = append(x.f.Decls, d)
}

// inside runs walk with id as the declaration that names the types it meets.
func (x *extractor) inside(id fact.ID, holder bool, walk func()) {
	around, wasHolder := x.around, x.holder
	x.around, x.holder = id, holder
	walk()
	x.around, x.holder = around, wasHolder
}

func (x *extractor) funcDecl(fn *ast.FuncDecl) {
	defer x.scope.close(x.scope.open())
	d := fact.Decl{Kind: fact.Function, Span: x.span(fn)}
	header := d.Span
	if fn.Body != nil {
		d.Body = x.offset(fn.Body.Lbrace)
		header.End = d.Body
	}
	d.Signature = x.oneLine(header)

	receiver, receiverName := x.receiver(fn.Recv)
	if receiverName != "" {
		d.Kind, d.Owner = fact.Method, fact.NewID(shape.Language, x.container, receiverName)
		d.ID, d.Shape = x.memberID(d.Owner, fn.Name.Name), x.signature(fn.Type)
	} else {
		d.ID = x.topID(fn.Name.Name)
		if x.f.Test && isTestCase(fn) {
			d.Flags = fact.TestCase
		}
	}
	x.declare(d, fn.Name, fn.Doc)
	x.inside(d.ID, false, func() {
		x.typeParams(fn.Type.TypeParams, func(_ int, name string) string { return "$" + name })
		x.function(receiver, fn.Type, fn.Body)
	})
}

// receiver binds a method's type parameters, and returns its receiver and the
// name of that one's type.
func (x *extractor) receiver(list *ast.FieldList) (*ast.Field, string) {
	if list == nil || len(list.List) == 0 {
		return nil, ""
	}
	base, params := splitInstance(stripPointer(list.List[0].Type))
	for i, param := range params {
		if name, ok := param.(*ast.Ident); ok {
			x.scope.bind(binding{name: name.Name, param: positional(i, "")})
		}
	}
	if name, ok := base.(*ast.Ident); ok {
		return list.List[0], name.Name
	}
	return list.List[0], ""
}

// positional names the parameters of a type as its methods do, by position.
func positional(i int, _ string) string { return "$" + strconv.Itoa(i) }

func (x *extractor) typeParams(list *ast.FieldList, shapeOf func(i int, name string) string) {
	i := 0
	for _, field := range fields(list) {
		for _, name := range field.Names {
			x.scope.bind(binding{name: name.Name, param: shapeOf(i, name.Name)})
			i++
		}
	}
	x.fieldTypes(list)
}

func isTestCase(fn *ast.FuncDecl) bool {
	for _, prefix := range []string{"Test", "Benchmark", "Fuzz", "Example"} {
		if rest, ok := strings.CutPrefix(fn.Name.Name, prefix); ok && fn.Name.Name != "TestMain" {
			first, _ := utf8.DecodeRuneInString(rest)
			return !unicode.IsLower(first) && (fn.Type.Params.NumFields() == 1) == (prefix != "Example")
		}
	}
	return false
}

func (x *extractor) genDecl(group *ast.GenDecl) {
	for _, spec := range group.Specs {
		span, keyword := x.span(spec), group.Tok.String()+" "
		doc := group.Doc
		if !group.Lparen.IsValid() {
			span = x.span(group)
		} else if len(group.Specs) > 1 {
			doc = nil
		}
		switch spec := spec.(type) {
		case *ast.ImportSpec:
			x.bodies = append(x.bodies, x.span(group)) // the surface lists the imports that matter to it
			return
		case *ast.TypeSpec:
			x.typeSpec(spec, span, firstDoc(spec.Doc, doc, spec.Comment))
		case *ast.ValueSpec:
			if x.depth > 0 {
				x.localValues(spec)
				continue
			}
			d := fact.Decl{Kind: fact.Variable, Span: span, Signature: keyword + x.valueHeader(spec)}
			if group.Tok == token.CONST {
				d.Kind = fact.Constant
			}
			x.topValues(spec, d, firstDoc(spec.Doc, doc, spec.Comment))
		}
	}
}

func firstDoc(groups ...*ast.CommentGroup) *ast.CommentGroup {
	for _, g := range groups {
		if g != nil {
			return g
		}
	}
	return nil
}

// valueHeader leaves out a value that is longer than a glance.
func (x *extractor) valueHeader(spec *ast.ValueSpec) string {
	const glance = 100
	span := x.span(spec)
	if len(spec.Values) > 0 && (span.End-span.Start > glance || strings.Contains(x.f.Text(span), "\n")) {
		span.End = x.offset(spec.Values[0].Pos())
		return strings.TrimSuffix(x.oneLine(span), " =")
	}
	return x.oneLine(span)
}

func (x *extractor) topValues(spec *ast.ValueSpec, d fact.Decl, doc *ast.CommentGroup) {
	if len(spec.Values) > 0 {
		d.Body = x.offset(spec.Values[0].Pos())
	}
	ids := make([]fact.ID, len(spec.Names))
	for i, name := range spec.Names {
		d.ID = x.topID(name.Name)
		ids[i] = d.ID
		x.declare(d, name, doc)
	}
	x.inside(ids[0], true, func() { x.expr(spec.Type, fact.RoleType) })
	for i, value := range spec.Values {
		x.inside(ids[min(i, len(ids)-1)], true, func() { x.expr(value, fact.RoleValue) })
	}
}

func (x *extractor) typeSpec(spec *ast.TypeSpec, span fact.Span, doc *ast.CommentGroup) {
	d := fact.Decl{Kind: fact.Type, Span: span}
	if x.depth > 0 {
		d.ID = x.memberID(x.around, spec.Name.Name)
		x.scope.bind(binding{name: spec.Name.Name, typ: d.ID})
	} else {
		d.ID = x.topID(spec.Name.Name)
	}
	defer x.scope.close(x.scope.open())
	x.inside(d.ID, false, func() {
		x.typeParams(spec.TypeParams, positional)
		header := x.span(spec)
		if members := x.describeComposite(&d, ast.Unparen(spec.Type)); members != nil {
			header.End = d.Body
			x.members(d, members, 0)
		} else {
			head := shape.Defined
			if spec.Assign.IsValid() {
				head = shape.Alias
			}
			d.Shape = shape.Format(head, x.shapeOf(spec.Type))
			x.base(spec.Type)
		}
		d.Signature = "type " + x.oneLine(header)
		x.declare(d, spec.Name, doc)
	})
}

// describeComposite completes the declaration of a struct or interface, and
// returns its members. For any other type it returns nil.
func (x *extractor) describeComposite(d *fact.Decl, typ ast.Expr) *ast.FieldList {
	var members *ast.FieldList
	var head string
	switch typ := typ.(type) {
	case *ast.StructType:
		d.Kind, head, members = fact.Struct, shape.Struct, typ.Fields
	case *ast.InterfaceType:
		d.Kind, head, members = fact.Interface, shape.Interface, typ.Methods
	default:
		return nil
	}
	var embedded []string
	for _, field := range members.List {
		if len(field.Names) == 0 && typeName(field.Type) != nil {
			embedded = append(embedded, x.shapeOf(field.Type))
		}
	}
	d.Shape, d.Body = shape.Format(head, embedded...), x.offset(members.Opening)
	return members
}

// members declares the fields of a struct or the methods of an interface.
func (x *extractor) members(owner fact.Decl, list *ast.FieldList, flags fact.DeclFlags) {
	for _, field := range list.List {
		names := field.Names
		d := fact.Decl{Kind: fact.Field, Span: x.span(field), Owner: owner.ID, Flags: flags}
		header := d.Span
		header.End = x.offset(field.Type.End())
		d.Signature = x.oneLine(header)
		if signature, ok := field.Type.(*ast.FuncType); ok && owner.Kind == fact.Interface {
			d.Kind, d.Flags, d.Shape = fact.Method, flags|fact.Abstract, x.signature(signature)
		}
		if name := typeName(field.Type); len(names) == 0 && name != nil && owner.Kind == fact.Struct {
			names = []*ast.Ident{name}
		}
		d.ID = owner.ID
		for _, name := range names {
			d.ID = x.memberID(owner.ID, name.Name)
			x.declare(d, name, firstDoc(field.Doc, field.Comment))
		}
		x.inside(d.ID, d.Kind == fact.Field && len(names) > 0, func() {
			if len(field.Names) == 0 {
				x.base(field.Type)
			} else {
				x.expr(field.Type, fact.RoleType)
			}
		})
		if field.Tag != nil {
			x.expr(field.Tag, fact.RoleValue)
		}
	}
}

// anonymous declares the members of a struct or interface that has no name. The
// type itself is declared only if it can have methods.
func (x *extractor) anonymous(typ ast.Expr) {
	d := fact.Decl{Span: x.span(typ), Flags: fact.Closure}
	members := x.describeComposite(&d, typ)
	if len(members.List) == 0 {
		return
	}
	plain := d.Shape == shape.Format(shape.Struct)
	name := "<" + string(d.Kind) + ">"
	if plain && x.holder {
		d.ID = x.around
	} else {
		d.ID = x.memberID(x.around, name)
	}
	if !plain {
		d.Name, d.Signature = name, string(d.Kind)
		d.NameSpan = fact.NewSpan(d.Span.Start, min(d.Span.Start+len(d.Kind), d.Span.End))
		if x.depth > 0 {
			d.Flags |= fact.Local
		}
		x.f.Decls = append(x.f.Decls, d)
	}
	x.members(d, members, fact.Closure)
}

func fields(list *ast.FieldList) []*ast.Field {
	if list == nil {
		return nil
	}
	return list.List
}
