// Package shape is the notation in which facts hold Go types, so that method
// sets can be compared where there is no compiler.
//
//	term = head [ "(" [ term { "," term } ] ")" ]
//
// A head is a predeclared type ("int"), a type parameter ("$0"), a reference to
// a named type ("net/http Request", its ID without the language), or a
// constructor: "*(T)", "map(K,V)", "func((params),(results))". Parameter names,
// "byte", "rune" and "interface{}" are normalised away, so two terms with the
// same text are the same type. Terms that differ may still be the same type, by
// an alias or a type parameter.
//
// The Shape of a method is its signature. That of a type is a header: [Struct]
// or [Interface] of what it embeds, or [Alias] or [Defined] of another type. A
// dependency's type, whose members have no facts of their own, is followed by a
// line for each method.
package shape

import (
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
)

// Language is the first part of Go's IDs.
const Language = "go"

// The heads of type headers.
const (
	Struct    = "struct"
	Interface = "interface"
	Alias     = "="
	Defined   = "type"
)

// Heads that stand for more than one type.
const (
	// Unknown is a type that did not parse.
	Unknown = "?"
	// SomeArray is an array whose length is not a literal.
	SomeArray = "[?]"
)

// ErrorType is the ID of the predeclared interface "error".
const ErrorType fact.ID = Language + " builtin error"

// Term is a parsed type.
type Term struct {
	Head string
	Args []Term
}

// Parse reads the term at the start of text. It accepts anything.
func Parse(text string) Term {
	t, _ := parse(text)
	return t
}

func parse(text string) (t Term, rest string) {
	end := strings.IndexAny(text, "(),\n")
	if end < 0 {
		return Term{Head: text}, ""
	}
	t.Head, rest = text[:end], text[end:]
	if rest[0] != '(' {
		return t, rest
	}
	for rest = rest[1:]; rest != "" && rest[0] != ')' && rest[0] != '\n'; rest = strings.TrimPrefix(rest, ",") {
		var arg Term
		arg, rest = parse(rest)
		t.Args = append(t.Args, arg)
	}
	return t, strings.TrimPrefix(rest, ")")
}

// Format returns the text of a term, given that of its arguments.
func Format(head string, args ...string) string {
	return head + "(" + strings.Join(args, ",") + ")"
}

// IsParam reports whether the term is a type parameter.
func (t Term) IsParam() bool { return strings.HasPrefix(t.Head, "$") }

// Named returns the ID of the named type that the term refers to, if it does.
func (t Term) Named() (fact.ID, bool) {
	if t.Head == "error" {
		return ErrorType, true
	}
	if !strings.Contains(t.Head, " ") {
		return "", false
	}
	return fact.ID(Language + " " + unescape.Replace(t.Head)), true
}

// Pointee returns the term without a leading pointer.
func (t Term) Pointee() Term {
	if t.Head == "*" && len(t.Args) == 1 {
		return t.Args[0]
	}
	return t
}

// Walk calls visit for the term and all those in it.
func (t Term) Walk(visit func(Term)) {
	visit(t)
	for _, arg := range t.Args {
		arg.Walk(visit)
	}
}

// A folder's name, and so a container, may hold the notation's punctuation.
var (
	escape   = strings.NewReplacer("(", "%28", ")", "%29", ",", "%2C")
	unescape = strings.NewReplacer("%28", "(", "%29", ")", "%2C", ",")
)

// Ref returns the head that refers to a named type.
func Ref(id fact.ID) string { return escape.Replace(string(id[len(Language)+1:])) }

// Method is a method that a dependency's type declares.
type Method struct{ Name, Signature string }

// WithMethods returns the Shape of a dependency's type.
func WithMethods(header string, methods []Method) string {
	var b strings.Builder
	b.WriteString(header)
	for _, m := range methods {
		b.WriteString("\n" + m.Name + " " + m.Signature)
	}
	return b.String()
}

// Methods returns the methods that [WithMethods] put in a Shape.
func Methods(shape string) []Method {
	var methods []Method
	_, lines, _ := strings.Cut(shape, "\n")
	for line := range strings.Lines(lines) {
		name, signature, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		methods = append(methods, Method{name, signature})
	}
	return methods
}
