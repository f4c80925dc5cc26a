package extract

import (
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/syntax"
)

type scopeKind uint8

const (
	moduleScope scopeKind = iota
	classScope
	functionScope
	// innerScope is that of a lambda, a comprehension or type parameters.
	innerScope
)

type scope struct {
	kind  scopeKind
	outer *scope
	names map[string]*binding
	// prefix starts the name paths of what is declared in the scope.
	prefix string
	// local is set inside a function.
	local bool

	// These are for a class.
	name           string
	id             fact.ID
	protocol, enum bool

	// leaks is set for a function whose body bears on other files, whatever it is declared to return.
	leaks bool
}

// binding is all that one scope binds a name to.
type binding struct {
	// from is the offset at which the first binding takes effect.
	from int
	// defined is set by a def or a class, and class by the latter.
	defined, class bool
	assignments    int
	origins        []Origin
	// declared is set once a variable has its declaration.
	declared bool
	// receiver is the class of a method's first parameter; isClass says that the parameter is that class.
	receiver *scope
	isClass  bool
	// elsewhere is the scope that a global or nonlocal statement sends the name to.
	elsewhere *scope
}

// isSymbol reports whether a binding of the scope has a declaration. A variable
// that is imported too has none: it is a fallback for the import, or wraps it.
func (s *scope) isSymbol(b *binding) bool {
	return b.defined || s.kind <= classScope && b.assignments > 0 && len(b.origins) == 0
}

func (s *scope) bind(name string, from int) *binding {
	if s.names[name] == nil {
		s.names[name] = &binding{from: from}
	}
	return s.names[name]
}

// find returns what a name at an offset is bound to, and where; nil for a builtin.
func (s *scope) find(name string, at int) (*binding, *scope) {
	// A class's names are hidden from the functions in it.
	for seesClass := true; s != nil; s = s.outer {
		switch b := s.names[name]; {
		case b == nil, s.kind == classScope && (!seesClass || at < b.from):
		case b.elsewhere != nil:
			return b.elsewhere.find(name, at)
		default:
			return b, s
		}
		seesClass = seesClass && s.kind == innerScope
	}
	return nil, nil
}

// leak marks the functions around the scope.
func (s *scope) leak() {
	for ; s != nil; s = s.outer {
		s.leaks = true
	}
}

// enter walks something in a new scope, which it returns.
func (x *extractor) enter(s *scope, walk func()) *scope {
	s.outer, s.names = x.scope, map[string]*binding{}
	s.local = s.kind == functionScope || s.outer.local
	if s.kind == innerScope {
		s.prefix = s.outer.prefix
	}
	x.scope = s
	walk()
	x.scope = s.outer
	return s
}

// collect binds the names that the code in n binds in the present scope.
func (x *extractor) collect(n syntax.Node) {
	for child := range n.NamedChildren() {
		switch child.Kind() {
		case "function_definition", "class_definition":
			b := x.scope.bind(child.Field("name").Text(), child.End())
			b.defined, b.class = true, b.class || child.Kind() == "class_definition"
			continue
		case "import_statement", "import_from_statement":
			x.collectImport(child)
			continue
		case "global_statement", "nonlocal_statement":
			x.redirect(child)
			continue
		case "lambda", "identifier", "comment":
			continue
		}
		for _, name := range boundBy(child) {
			x.scope.bind(name.Text(), boundFrom(child, name)).assignments++
		}
		x.collect(child)
	}
}

func boundFrom(binder, name syntax.Node) int {
	if binder.Kind() == "assignment" {
		return binder.End()
	}
	return name.Start()
}

func (x *extractor) redirect(statement syntax.Node) {
	to := x.module
	if statement.Kind() == "nonlocal_statement" {
		to = x.scope.outer
	} else {
		x.scope.leak()
	}
	if x.scope != x.module {
		for name := range statement.NamedChildren() {
			x.scope.bind(name.Text(), 0).elsewhere = to
		}
	}
}

// boundBy returns the identifiers that a node itself assigns to.
func boundBy(n syntax.Node) []syntax.Node {
	switch n.Kind() {
	case "assignment", "augmented_assignment", "for_statement":
		return targets(n.Field("left"))
	case "named_expression":
		return targets(n.Field("name"))
	case "as_pattern":
		if operands := n.Operands(); len(operands) > 1 {
			return targets(operands[len(operands)-1])
		}
	case "type_alias_statement":
		return targets(aliasName(n))
	case "splat_pattern":
		return targets(n.FirstOperand())
	case "dotted_name":
		// In a pattern, a name on its own captures.
		if len(n.Operands()) == 1 && n.Parent().Kind() != "class_pattern" {
			return n.Operands()
		}
	}
	return nil
}

var unpackings = []string{
	"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "parenthesized_expression",
	"list_splat_pattern", "dictionary_splat_pattern", "list_splat", "as_pattern_target",
}

// targets returns the identifiers that an assignment to n binds.
func targets(n syntax.Node) []syntax.Node {
	if n.Kind() == "identifier" {
		return []syntax.Node{n}
	}
	var names []syntax.Node
	if slices.Contains(unpackings, n.Kind()) {
		for child := range n.NamedChildren() {
			names = append(names, targets(child)...)
		}
	}
	return names
}

// aliasName returns the name in a type statement. The grammar also takes
// "type(x).y = z" for one, which has none.
func aliasName(statement syntax.Node) syntax.Node {
	name := statement.FirstOperand().FirstOperand()
	if name.Kind() == "generic_type" {
		name = name.FirstOperand()
	}
	if name.Kind() != "identifier" {
		return syntax.Node{}
	}
	return name
}
