// Package cfg reads Rust's conditional compilation, and chooses a few builds
// that between them compile as much of a repository as they can.
//
// A compiler sees one build at a time, and says nothing of code that is switched
// off in it. Conditions are read from tokens, so one that a macro adds is not
// seen, apart from those of cfg_if.
package cfg

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang/rust/token"
)

// Condition is a cfg predicate in a canonical spelling, such as
// all(unix,not(feature="std")). The empty one always holds.
type Condition string

// Read returns the condition that a range of tokens spells.
func Read(s *token.Stream, r token.Range) Condition {
	var b strings.Builder
	for i := r.From; i < r.To; i++ {
		if s.Text(i) != "," || s.Kind(i+1) != token.Close {
			b.WriteString(s.Text(i))
		}
	}
	return Condition(b.String())
}

// And returns the condition that holds where both do.
func (c Condition) And(d Condition) Condition {
	switch {
	case c == "" || c == d:
		return d
	case d == "":
		return c
	}
	return "all(" + c + "," + d + ")"
}

// Or returns the condition that holds where either does.
func (c Condition) Or(d Condition) Condition {
	switch {
	case c == "" || d == "":
		return ""
	case c == d:
		return c
	}
	return "any(" + c + "," + d + ")"
}

// Not returns the opposite condition.
func (c Condition) Not() Condition { return "not(" + c + ")" }

// TestOnly reports whether the condition can hold only in tests.
func (c Condition) TestOnly() bool {
	return strings.Contains(string(c), "test") && c.parse().needs("test")
}

// A predicate is an atom, such as unix or feature="std", or an operator with operands.
type predicate struct {
	atom, operator string
	operands       []predicate
}

func (c Condition) parse() predicate {
	s := token.Scan(string(c))
	return parseList(s, "all", s.All(), 0)
}

func parseList(s *token.Stream, operator string, r token.Range, depth int) predicate {
	const deepest = 200
	p := predicate{operator: operator}
	for _, part := range s.Split(r) {
		if s.Text(part.From+1) == "(" && depth < deepest {
			p.operands = append(p.operands, parseList(s, s.Text(part.From), s.Inside(part.From+1), depth+1))
		} else {
			p.operands = append(p.operands, predicate{atom: string(Read(s, part))})
		}
	}
	return p
}

func (p predicate) holds(isSet func(atom string) bool) bool {
	holds := func(q predicate) bool { return q.holds(isSet) }
	switch p.operator {
	case "":
		return isSet(p.atom)
	case "all":
		return !slices.ContainsFunc(p.operands, func(q predicate) bool { return !holds(q) })
	case "any":
		return slices.ContainsFunc(p.operands, holds)
	case "not":
		return !slices.ContainsFunc(p.operands, holds)
	}
	return false
}

func (p predicate) needs(atom string) bool {
	switch p.operator {
	case "all":
		return slices.ContainsFunc(p.operands, func(q predicate) bool { return q.needs(atom) })
	case "any":
		return len(p.operands) > 0 && !slices.ContainsFunc(p.operands, func(q predicate) bool { return !q.needs(atom) })
	}
	return p.atom == atom
}

// atoms appends the atoms that the list lacks.
func (p predicate) atoms(list []string) []string {
	if p.operator == "" && !slices.Contains(list, p.atom) {
		list = append(list, p.atom)
	}
	for _, q := range p.operands {
		list = q.atoms(list)
	}
	return list
}

var wellFormedAtom = regexp.MustCompile(`^\w+(="[^"]*")?$`)

// IsAtom reports whether a text is a flag, or a key with a quoted value.
func IsAtom(text string) bool { return wellFormedAtom.MatchString(text) }
