// Package expr is the form in which every language says how its values come about:
// texts, names, members, calls, literals and functions. It is what is needed to
// follow a URL or a router from where it is made to where it is used, and to
// read the SQL or the path that a call is given.
//
// There is no control flow in it. A variable has its writes in the order of the
// source, and a function has all that it returns. Nothing of this is stored: it
// is read from a record's source, and is immutable once built.
package expr

import "github.com/sextant-nav/sextant/index/fact"

// Reader is a language that has this form.
type Reader interface {
	// ReadExprs takes what it can from a file that does not parse.
	ReadExprs(f *fact.File) *File
}

// File is the expressions of one file.
type File struct {
	Path, Language, Source string
	// Calls are the calls and the literals of a named type, inner before outer.
	Calls []*Expr
	// Top holds the names of the file's outermost scope.
	Top map[string]*Var
	// Declared holds variables, functions, types and members by the offset of their names.
	Declared map[int]*Var
	// Exports holds what a module exports; [Default] is its main value.
	Exports map[string]*Expr
	// Passed are the imports of which all names are exported too.
	Passed []*Expr
	// Locate, if set, returns the paths at which a module may be, or with a name the
	// module of that name inside it. The first that exists counts.
	Locate func(module, name string) []string
	// Stores are the writes to members, by the member's name.
	Stores map[string][]Store
	// Annotated are the functions that have annotations.
	Annotated []*Func
	// Marks say which calls do not run at once, and where a function ends with an error.
	Marks []Mark

	// callsAt holds the innermost call for each [Expr.At].
	callsAt map[int]*Expr
}

// CallAt returns the call of which a site is the name, or nil.
func (f *File) CallAt(site *fact.Site) *Expr { return f.callsAt[site.Start] }

// Default is the name of a module's main export.
const Default = "default"

// Computed is the name of a method that is chosen at run time: x[key](a) is read as x.[](key, a).
const Computed = "[]"

// Op is the sort of an expression.
type Op uint8

// The sorts of expressions, with the fields that each uses.
const (
	Unknown  Op = iota
	Text        // Text
	Concat      // Args
	Either      // one of Args
	Fallback    // the first of two Args or, where that is missing or empty, the second
	Name        // Text, and Var unless it is declared in another file
	Member      // X.Text
	Import      // Text of Module, or with no Text the module itself
	Call        // X(Args)
	Object      // Keys with Args, of type X if that is set; an empty key spreads its value
	List        // Args; with X, the fields of that type in their order
	Element     // any one item of X
	Function    // Func
	Type        // Class
)

// Expr is one expression.
type Expr struct {
	Op Op
	fact.Span
	File *File
	// In is the innermost function around it; nil at the top level.
	In *Func

	Text string
	// At is the offset of the identifier of a name or member.
	At     int
	Module string
	X      *Expr
	Args   []*Expr
	Keys   []string
	Var    *Var
	Func   *Func
	Class  *Class
	// Named is the object of a call's named arguments, in a language that has those.
	Named *Expr
	// Then is the call of which this is the receiver.
	Then *Expr
}

// Source returns the expression as it is written.
func (e *Expr) Source() string { return e.File.Source[e.Start:e.End] }

// Callee returns the name by which a call or a typed literal is made. For a
// renamed import it is the name that its module gives it.
func (e *Expr) Callee() string {
	if e.X == nil {
		return ""
	}
	if from := e.X.Imported(); from != nil && from.Text != "" && from.Text != Default {
		return from.Text
	}
	return e.X.Text
}

// Imported returns the import that an expression is or names, or nil.
func (e *Expr) Imported() *Expr {
	if e.Op == Name && e.Var != nil && len(e.Var.Writes) == 1 {
		e = e.Var.Writes[0].Value
	}
	if e.Op == Import {
		return e
	}
	return nil
}

// Var is a variable, a parameter, a member, or the name of a function or type.
type Var struct {
	Name string
	At   int
	In   *Func
	// Param is the index among its function's parameters, [Self] or [NoParam].
	Param int
	// Type is the declared type, or nil.
	Type   *Expr
	Writes []Write
}

// The values of [Var.Param] that are no index.
const (
	NoParam = -1
	Self    = -2
)

// Write gives a variable a value.
type Write struct {
	// From is the offset from which it holds.
	From  int
	Value *Expr
	// Conditional is set for a write in a deeper block than the declaration.
	Conditional bool
}

// Store gives a member of an object a value.
type Store struct{ Object, Value *Expr }

// Func is a function, a method or a closure.
type Func struct {
	fact.Span
	File *File
	// Name is empty for a function that has none; At is its offset.
	Name    string
	At      int
	Outer   *Func
	Params  []*Var
	Returns []*Expr
	// Result is the declared type of the first result, or nil.
	Result *Expr
	// Annotations are the decorators or attributes, as calls.
	Annotations []*Expr
	// Given is the call of which the function is written as an argument, or nil.
	Given *Expr
	// Class is set where methods are written inside their type.
	Class *Class
}

// Holds reports whether an expression is inside the function.
func (f *Func) Holds(e *Expr) bool { return f.File == e.File && f.Covers(e.Span) }

// Class is a named type.
type Class struct {
	File *File
	Name string
	At   int
	// Bases are the types that it extends, embeds or renames.
	Bases []*Expr
	// Members are those written inside the type.
	Members     map[string]*Var
	Constructor *Func
	Annotations []*Expr
	// Converts is set where calling the type gives its argument back.
	Converts bool
}
