package lang

import (
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
)

// CodeReader is a [Language] that can say what a file's code does beyond its
// sites. It parses the record's source again, so nothing of this is stored.
type CodeReader interface {
	// ReadCode takes what it can from a file that does not parse.
	ReadCode(f *fact.File) *Code
}

// Code is the expressions of one file that questions about behaviour need.
type Code struct {
	Calls []Call
	Marks []Mark
	// Bindings are in the order of the source.
	Bindings []Binding
	// Texts maps each string literal to its content. Interpolations stay as written.
	Texts map[fact.Span]string
	// Parts maps an expression to those that it is made of: the operands of a
	// concatenation, or what is inside parentheses, a borrow or a cast.
	Parts map[fact.Span][]fact.Span
	// Lists maps an array, slice or object literal to its values.
	Lists map[fact.Span][]fact.Span
}

// NewCode returns code that has nothing yet.
func NewCode() *Code {
	return &Code{Texts: map[fact.Span]string{}, Parts: map[fact.Span][]fact.Span{}, Lists: map[fact.Span][]fact.Span{}}
}

// Call is a call, a macro's use or a tagged template.
type Call struct {
	// Span includes the receiver, so the calls of one chain share a start.
	fact.Span
	// Name is the last identifier of what is called, and Receiver what is before its dot.
	Name, Receiver fact.Span
	Args           []fact.Span
}

// Binding gives a variable a value.
type Binding struct {
	Name, Value fact.Span
	// Appends is set when the value is added to the variable's.
	Appends bool
}

// Mark says how the calls whose names are in a span run, or that the span ends
// its function with an error.
type Mark struct {
	fact.Span
	Manner Manner
}

// Manner is what a [Mark] says.
type Manner string

// The manners of calls, and of errors.
const (
	Deferred  Manner = "deferred"
	Goroutine Manner = "goroutine"
	Spawned   Manner = "spawned"
	Awaited   Manner = "awaited"

	Returned Manner = "returned"
	Wrapped  Manner = "wrapped"
	Thrown   Manner = "thrown"
)

// IsError reports whether the manner is that of an error.
func (m Manner) IsError() bool { return m == Returned || m == Wrapped || m == Thrown }

// CallAt returns the call of which a site is the name, or nil.
func (c *Code) CallAt(site *fact.Site) *Call {
	return c.call(func(call Call) bool { return call.Name.Contains(site.Start) })
}

// CallOf returns the call that is exactly an expression, or nil.
func (c *Code) CallOf(expression fact.Span) *Call {
	return c.call(func(call Call) bool { return call.Span == expression })
}

func (c *Code) call(match func(Call) bool) *Call {
	if i := slices.IndexFunc(c.Calls, match); i >= 0 {
		return &c.Calls[i]
	}
	return nil
}
