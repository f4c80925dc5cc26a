package fact

// TopLevel stands in for the index of a declaration where there is none.
const TopLevel = -1

// Decl is one declaration. Several may share an ID: the signatures of an
// overload set, or twins behind different build tags. They are one symbol.
type Decl struct {
	ID ID `cbor:"1,keyasint"`
	// Name is the declaration's own name, as its uses spell it.
	Name string `cbor:"2,keyasint"`
	Kind Kind   `cbor:"3,keyasint"`
	// Span is the whole declaration without its doc comment; it covers NameSpan.
	Span     Span `cbor:"4,keyasint"`
	NameSpan Span `cbor:"5,keyasint"`
	// Doc is the doc comment with its markers; empty when there is none.
	Doc Span `cbor:"6,keyasint"`
	// Body is the offset at which the body or initial value starts, or 0.
	Body int `cbor:"7,keyasint,omitempty"`
	// Signature is the header on one line, without comments.
	Signature string `cbor:"8,keyasint,omitempty"`
	// Owner is the type, interface or impl block that this is a member of.
	Owner ID        `cbor:"9,keyasint,omitempty"`
	Flags DeclFlags `cbor:"10,keyasint,omitempty"`
	// Shape is what the language needs to match implementations to interfaces;
	// nothing else reads it.
	Shape string `cbor:"11,keyasint,omitempty"`
	// Parent is the index of the declaration around this one; see [File.Arrange].
	Parent int `cbor:"12,keyasint,omitempty"`
}

// Is reports whether the declaration has any of the flags.
func (d *Decl) Is(flags DeclFlags) bool { return d.Flags&flags != 0 }

// DeclFlags are the properties of a declaration.
type DeclFlags uint16

const (
	// Exported is visible outside its package, module or crate.
	Exported DeclFlags = 1 << iota
	// InTest is a test, or code that only tests can use, in a file that is not
	// a test file as a whole.
	InTest
	// Abstract is a member of an interface or trait, or declared abstract: a
	// call of it is dispatched.
	Abstract
	// Static belongs to a type, not to its values.
	Static
	// Local is declared inside a function.
	Local
	// Closure owns no sites: those in it belong to the declaration around it.
	Closure
	// Alias is a top-level constant that merely renames what its last site means.
	Alias
	// TestCase is what a test runner runs: a test, benchmark, fuzz target or example.
	TestCase
	// Optional is a member that an implementation may leave out.
	Optional
)

// Kind is what sort of thing a declaration declares.
type Kind string

// The kinds of declarations.
const (
	Function    Kind = "function"
	Method      Kind = "method"
	Constructor Kind = "constructor"
	Component   Kind = "component"
	Macro       Kind = "macro"
	Test        Kind = "test" // a test with a title in place of a name
	Type        Kind = "type"
	Struct      Kind = "struct"
	Class       Kind = "class"
	Enum        Kind = "enum"
	Interface   Kind = "interface"
	Trait       Kind = "trait"
	Impl        Kind = "impl"
	Field       Kind = "field"
	Variant     Kind = "variant"
	Constant    Kind = "constant"
	Variable    Kind = "variable"
	Module      Kind = "module"
	// External is a dependency's symbol of which only the ID is known.
	External Kind = "external"
)

// IsCode reports whether declarations of this kind are functions of some sort.
func (k Kind) IsCode() bool {
	switch k {
	case Function, Method, Constructor, Component, Macro, Test:
		return true
	}
	return false
}

// IsType reports whether declarations of this kind declare a type.
func (k Kind) IsType() bool {
	switch k {
	case Type, Struct, Class, Enum, Interface, Trait:
		return true
	}
	return false
}
