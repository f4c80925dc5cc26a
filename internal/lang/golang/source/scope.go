package source

import (
	"go/ast"
	"go/types"

	"github.com/sextant-nav/sextant/index/fact"
)

// binding is a name declared inside a function or a generic type.
type binding struct {
	name string
	// operand stands for a variable's type; see [sharing].
	operand operand
	// typ is set for a local type.
	typ fact.ID
	// param is the shape of a type parameter.
	param string
	// hides is one more than the index of the binding that this one hides.
	hides int
}

// scope is the stack of bindings at a point of the walk.
type scope struct {
	bindings []binding
	// innermost is one more than the index of a name's binding.
	innermost map[string]int
}

func (s *scope) lookup(name string) *binding {
	if i := s.innermost[name]; i > 0 {
		return &s.bindings[i-1]
	}
	return nil
}

func (s *scope) bind(b binding) {
	if s.innermost == nil {
		s.innermost = map[string]int{}
	}
	b.hides = s.innermost[b.name]
	s.bindings = append(s.bindings, b)
	s.innermost[b.name] = len(s.bindings)
}

// open starts a block, and returns what close needs to end it.
func (s *scope) open() int { return len(s.bindings) }

func (s *scope) close(block int) {
	for i := len(s.bindings) - 1; i >= block; i-- {
		s.innermost[s.bindings[i].name] = s.bindings[i].hides
	}
	s.bindings = s.bindings[:block]
}

// declaredIn reports whether the name was bound since the block was opened.
func (s *scope) declaredIn(block int, name string) bool { return s.innermost[name] > block }

// bindVariable declares a variable or constant. Without an operand for its type
// it gets one of its own.
func (x *extractor) bindVariable(name *ast.Ident, typ operand) {
	if !typ.known() {
		typ = x.sharing.fresh()
	}
	x.scope.bind(binding{name: name.Name, operand: typ})
}

// Predeclared reports whether a name means something that no package declares,
// unless one does.
func Predeclared(name string) bool { return types.Universe.Lookup(name) != nil }

// Unsited reports whether a name is a predeclared type or constant. Those get
// sites only in a file that declares them again. The predeclared functions
// always do, since many packages have their own min or clear.
func Unsited(name string) bool {
	object := types.Universe.Lookup(name)
	_, isFunction := object.(*types.Builtin)
	return object != nil && !isFunction
}
