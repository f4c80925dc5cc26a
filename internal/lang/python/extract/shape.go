package extract

import (
	"strconv"
	"strings"
)

// Shape is what [fact.Decl.Shape] holds.
type Shape struct {
	// Property runs when it is read, and Setter when it is assigned or deleted.
	Property, Setter bool
	// Generated is a class that is given a constructor, as a dataclass is.
	Generated bool
	// Fixture is the name by which tests ask for a pytest fixture; with Autouse they need not.
	Fixture string
	Autouse bool
	// Decorator is the outermost one that may keep the declaration to call it later.
	Decorator string
	// Least and Most bound the number of a function's arguments; Most is [Unbounded] for *args.
	Least, Most int
}

// Unbounded is the [Shape.Most] of a function that takes any number of arguments.
const Unbounded = 255

func (s Shape) String() string {
	if s == (Shape{}) {
		return ""
	}
	var set []byte
	for i, on := range []bool{s.Property, s.Setter, s.Generated, s.Autouse} {
		if on {
			set = append(set, switchLetters[i])
		}
	}
	return strings.Join([]string{string(set), strconv.Itoa(s.Least), strconv.Itoa(s.Most), s.Fixture, s.Decorator}, " ")
}

const switchLetters = "psga"

// ParseShape is the inverse of [Shape.String].
func ParseShape(text string) (s Shape) {
	parts := strings.SplitN(text, " ", 5)
	if len(parts) < 5 {
		return s
	}
	for i, on := range []*bool{&s.Property, &s.Setter, &s.Generated, &s.Autouse} {
		*on = strings.IndexByte(parts[0], switchLetters[i]) >= 0
	}
	s.Least, _ = strconv.Atoi(parts[1]) // String wrote both
	s.Most, _ = strconv.Atoi(parts[2])
	s.Fixture, s.Decorator = parts[3], parts[4]
	return s
}
