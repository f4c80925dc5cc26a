package extract

import (
	"strconv"
	"strings"

	"github.com/sextant-nav/sextant/internal/syntax"
)

// Shape is what syntax says of a member's type: enough to tell that it cannot
// implement another member, though never that it does.
type Shape struct {
	// Callable is set when the parameters are known.
	Callable bool
	// Required counts the arguments that a call must give.
	Required int
	// Rest is set when it takes any number more.
	Rest bool
	// Parameters and Result are classes of types, "" where unknown. The result
	// of a field is its type.
	Parameters []string
	Result     string
	// Hidden is private or protected, and Accessor is a getter or a setter.
	Hidden, Accessor bool
	// Assigned is declared by an assignment, which may replace another member.
	Assigned bool

	// Literal is set for a member of an object literal or an unnamed type.
	Literal bool
	// Keys are the members that the literal is sure to have.
	Keys []string
	// Open is set when it may have others, and for a class whose base is computed.
	Open bool
}

// The classes of types, besides the names of primitives and of declared types.
const (
	functionClass = "()"
	arrayClass    = "[]"
	promiseClass  = "Promise"
)

// IsDeclared reports whether a class of types is the name of a declared type.
func IsDeclared(class string) bool { return class != "" && class != functionClass && !isData(class) }

func isData(class string) bool {
	switch class {
	case "string", "number", "boolean", "bigint", "symbol", "void", arrayClass, promiseClass:
		return true
	}
	return false
}

// classOf sorts a type annotation roughly, or returns "".
func classOf(n syntax.Node) string {
	for n.Kind() == "type_annotation" || n.Kind() == "parenthesized_type" || n.Kind() == "readonly_type" {
		n = firstNamed(n)
	}
	switch n.Kind() {
	case "predefined_type":
		if isData(n.Text()) {
			return n.Text()
		}
	case "function_type":
		return functionClass
	case "array_type", "tuple_type":
		return arrayClass
	case "type_identifier":
		return n.Text()
	case "generic_type":
		switch name := n.Field("name").Text(); name {
		case "Array", "ReadonlyArray":
			return arrayClass
		case promiseClass:
			return name
		}
	}
	return ""
}

// shapeOf returns the shape of a member, or of a function.
func shapeOf(m syntax.Node, name string) Shape {
	access := m.Child("accessibility_modifier").Text()
	s := Shape{Hidden: access == "private" || access == "protected" || strings.HasPrefix(name, "#")}
	function := m
	switch annotated, value := firstNamed(m.Field("type")), bare(m.Field("value")); {
	case m.Child("get").Valid() || m.Child("set").Valid():
		s.Accessor, s.Result = true, classOf(m.Field("return_type"))
		return s
	case annotated.Kind() == "function_type":
		function = annotated
	case annotated.Valid():
		s.Result = classOf(annotated)
		return s
	case isFunction(value):
		function = value
	case value.Kind() == "string" || value.Kind() == "number":
		s.Result = value.Kind()
	}
	if function.Field("parameter").Valid() {
		s.Callable, s.Required, s.Parameters = true, 1, []string{""}
	}
	s.Callable = s.Callable || function.Field("parameters").Valid()
	for p := range function.Field("parameters").NamedChildren() {
		switch pattern := p.Field("pattern").Kind(); pattern {
		case "", "this":
		case "rest_pattern":
			s.Rest = true
		default:
			s.Parameters = append(s.Parameters, classOf(p.Field("type")))
			if p.Kind() == "required_parameter" && !p.Field("value").Valid() {
				s.Required = len(s.Parameters)
			}
		}
	}
	if s.Callable {
		s.Result = classOf(function.Field("return_type"))
		if function.Child("async").Valid() && !function.Child("*").Valid() {
			s.Result = promiseClass
		}
	}
	return s
}

// siblingsOf returns the Keys and Open of a literal.
func (x *extractor) siblingsOf(literal syntax.Node) *Shape {
	const most = 32 // every member repeats them
	s := &Shape{}
	for m := range literal.NamedChildren() {
		key := m.Field("name")
		switch m.Kind() {
		case "spread_element":
			s.Open = true
		case "shorthand_property_identifier":
			key = m
		case "pair":
			key = m.Field("key")
		}
		if name, _ := x.keyName(key); key.Valid() && !m.Child("?").Valid() && !strings.ContainsAny(name, ",|") {
			if len(s.Keys) == most {
				s.Open = true
				break
			}
			s.Keys = append(s.Keys, name)
		}
	}
	return s
}

func (s *Shape) switches() map[byte]*bool {
	return map[byte]*bool{'c': &s.Callable, 'r': &s.Rest, 'h': &s.Hidden, 'a': &s.Accessor, 's': &s.Assigned, 'l': &s.Literal, 'o': &s.Open}
}

// String returns the shape as [fact.Decl.Shape] holds it.
func (s Shape) String() string {
	var set []byte
	switches := s.switches()
	for _, letter := range []byte("crhaslo") {
		if *switches[letter] {
			set = append(set, letter)
		}
	}
	parameters := ""
	for _, class := range s.Parameters {
		parameters += class + ","
	}
	return strings.Join([]string{string(set), strconv.Itoa(s.Required), parameters, s.Result, strings.Join(s.Keys, ",")}, "|")
}

// ParseShape is the inverse of [Shape.String].
func ParseShape(text string) Shape {
	var s Shape
	parts := strings.Split(text, "|")
	if len(parts) != 5 {
		return s
	}
	for letter, on := range s.switches() {
		*on = strings.IndexByte(parts[0], letter) >= 0
	}
	s.Required, _ = strconv.Atoi(parts[1]) // 0 will do for nonsense
	if parts[2] != "" {
		s.Parameters = strings.Split(strings.TrimSuffix(parts[2], ","), ",")
	}
	if s.Result = parts[3]; parts[4] != "" {
		s.Keys = strings.Split(parts[4], ",")
	}
	return s
}
