package expr

import "github.com/sextant-nav/sextant/index/fact"

// Builder makes a [File], and ties names to variables as a language walks its tree.
type Builder struct {
	*File
	// Func is the function being read, or nil.
	Func *Func

	scope *scope
	// hoists is set where a local name may be used above its declaration.
	hoists bool
	// late is what has to wait until all names are declared.
	late []func()
}

type scope struct {
	outer *scope
	names map[string]*Var
}

func (s *scope) find(name string) (*Var, *scope) {
	for ; s != nil; s = s.outer {
		if v := s.names[name]; v != nil {
			return v, s
		}
	}
	return nil, nil
}

// NewBuilder starts a file. With hoists, a local name may be used above its declaration.
func NewBuilder(f *fact.File, hoists bool) *Builder {
	file := &File{
		Path: f.Path, Language: f.Language, Source: f.Source,
		Top: map[string]*Var{}, Declared: map[int]*Var{}, Exports: map[string]*Expr{}, Stores: map[string][]Store{},
	}
	return &Builder{File: file, scope: &scope{names: file.Top}, hoists: hoists}
}

// Finish returns the file.
func (b *Builder) Finish() *File {
	for _, do := range b.late {
		do()
	}
	b.callsAt = make(map[int]*Expr, len(b.Calls))
	for _, call := range b.Calls {
		if call.Op == Call && b.callsAt[call.At] == nil {
			b.callsAt[call.At] = call
		}
	}
	return b.File
}

// Block reads something in a scope of its own.
func (b *Builder) Block(read func()) {
	b.scope = &scope{outer: b.scope, names: map[string]*Var{}}
	read()
	b.scope = b.scope.outer
}

// New returns an expression of the given operands.
func (b *Builder) New(op Op, at fact.Span, args ...*Expr) *Expr {
	return &Expr{Op: op, Span: at, File: b.File, In: b.Func, At: at.Start, Args: args}
}

// Text returns a constant text.
func (b *Builder) Text(at fact.Span, text string) *Expr {
	e := b.New(Text, at)
	e.Text = text
	return e
}

// Import returns a name of a module or, for the empty name, the module.
func (b *Builder) Import(at fact.Span, module, name string) *Expr {
	e := b.New(Import, at)
	e.Module, e.Text = module, name
	return e
}

// Name returns a use of a name.
func (b *Builder) Name(at fact.Span, name string) *Expr {
	e, here := b.New(Name, at), b.scope
	e.Text = name
	if e.Var, _ = here.find(name); e.Var == nil {
		b.late = append(b.late, func() {
			if e.Var = b.Top[name]; b.hoists {
				e.Var, _ = here.find(name)
			}
		})
	}
	return e
}

// Member returns x.name, whose name is at an offset.
func (b *Builder) Member(at fact.Span, x *Expr, name string, nameAt int) *Expr {
	e := b.New(Member, at)
	e.X, e.Text, e.At = x, name, nameAt
	return e
}

// Element returns any one item of a list.
func (b *Builder) Element(at fact.Span, list *Expr) *Expr {
	e := b.New(Element, at)
	e.X = list
	return e
}

// Call returns a call.
func (b *Builder) Call(at fact.Span, callee *Expr, args []*Expr) *Expr {
	e := b.New(Call, at, args...)
	e.X, e.At = callee, callee.At
	if callee.Op == Member && callee.X.Op == Call {
		callee.X.Then = e
	}
	for _, arg := range args {
		if arg.Op == Function {
			arg.Func.Given = e
		}
	}
	b.Calls = append(b.Calls, e)
	return e
}

// Object returns a literal, whose type may be nil.
func (b *Builder) Object(at fact.Span, typ *Expr, keys []string, values []*Expr) *Expr {
	e := b.New(Object, at, values...)
	e.X, e.Keys = typ, keys
	if typ != nil {
		e.At, b.Calls = typ.At, append(b.Calls, e)
		for i, key := range keys {
			b.Stores[key] = append(b.Stores[key], Store{e, values[i]})
		}
	}
	return e
}

// Field declares a name that no scope holds. Its type and value may be nil.
func (b *Builder) Field(name string, at int, typ, value *Expr) *Var {
	v := &Var{Name: name, At: at, In: b.Func, Param: NoParam, Type: typ}
	if value != nil {
		v.Writes = []Write{{Value: value}}
	}
	b.Declared[at] = v
	return v
}

// Declare is like [Builder.Field], and puts the name in the present scope.
func (b *Builder) Declare(name string, at int, typ, value *Expr) *Var {
	v := b.Field(name, at, typ, value)
	b.scope.names[name] = v
	return v
}

// IsDeclaredHere reports whether the innermost scope has a name.
func (b *Builder) IsDeclaredHere(name string) bool { return b.scope.names[name] != nil }

// Param declares the next parameter of the function being read.
func (b *Builder) Param(name string, at int, typ *Expr) *Var {
	v := b.Declare(name, at, typ, nil)
	v.Param, b.Func.Params = len(b.Func.Params), append(b.Func.Params, v)
	return v
}

// Receiver declares the name by which a method knows its object.
func (b *Builder) Receiver(name string, typ *Expr) {
	b.scope.names[name] = &Var{Name: name, At: b.Func.Start, In: b.Func, Param: Self, Type: typ}
}

// Use returns a use of a variable that may have no name.
func (b *Builder) Use(at fact.Span, v *Var) *Expr {
	e := b.New(Name, at)
	e.Text, e.Var = v.Name, v
	return e
}

// Assign writes to a name or a member.
func (b *Builder) Assign(target, value *Expr) {
	switch here := b.scope; target.Op {
	case Member:
		b.Stores[target.Text] = append(b.Stores[target.Text], Store{target.X, value})
	case Name:
		b.late = append(b.late, func() {
			if v := target.Var; v != nil {
				v.Writes = append(v.Writes, Write{From: value.End, Value: value, Conditional: here.names[v.Name] != v})
			}
		})
	}
}

// Function reads a function, whose name may be empty.
func (b *Builder) Function(at fact.Span, name string, nameAt int, read func(*Func)) *Expr {
	e := b.New(Function, at)
	e.Func = &Func{Span: at, File: b.File, Name: name, At: nameAt, Outer: b.Func}
	b.Func = e.Func
	b.Block(func() { read(e.Func) })
	b.Func = e.Func.Outer
	return e
}

// Return notes a result of the function being read.
func (b *Builder) Return(value *Expr) {
	if b.Func != nil {
		b.Func.Returns = append(b.Func.Returns, value)
	}
}

// Annotate gives a function its decorators or attributes.
func (b *Builder) Annotate(f *Func, annotations []*Expr) {
	if len(annotations) > 0 {
		f.Annotations, b.Annotated = annotations, append(b.Annotated, f)
	}
}

// Type declares a type that has no members yet.
func (b *Builder) Type(at fact.Span, name string, nameAt int) *Expr {
	e := b.New(Type, at)
	e.Class = &Class{File: b.File, Name: name, At: nameAt, Members: map[string]*Var{}}
	b.Declare(name, nameAt, nil, e)
	return e
}
