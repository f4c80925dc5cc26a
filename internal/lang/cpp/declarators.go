package cpp

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/tags"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// The Shapes of declarations, besides [lang.Overrides].
const (
	virtual = "virtual"
	// outOfLine names its scope by a qualifier, whose meaning syntax cannot tell.
	outOfLine = "out of line"
)

// declarator is what a declarator declares.
type declarator struct {
	name      syntax.Node
	qualifier []string
	// function is the part with the parameters, if the name is a function's and no pointer's.
	function syntax.Node
}

func readDeclarator(n syntax.Node) declarator {
	var d declarator
	for n.Valid() {
		switch kind := n.Kind(); kind {
		case "identifier", "field_identifier", "type_identifier", "primitive_type", "destructor_name", "operator_name":
			d.name = n
			return d
		case "operator_cast":
			d.name, d.function = n, n.Field("declarator")
			return d
		case "qualified_identifier":
			if scope := n.Field("scope"); scope.Valid() {
				name, _, _ := strings.Cut(scope.Text(), "<")
				d.qualifier = append(d.qualifier, strings.TrimSpace(name))
			}
			n = n.Field("name")
		case "template_type", "template_function", "template_method":
			n = n.Field("name")
		case "function_declarator":
			d.function, n = n, n.Field("declarator")
		case "pointer_declarator", "array_declarator", "pointer_type_declarator":
			d.function, n = syntax.Node{}, n.Field("declarator")
		case "init_declarator":
			n = n.Field("declarator")
		case "reference_declarator", "parenthesized_declarator", "attributed_declarator", "variadic_declarator":
			if kind == "reference_declarator" {
				d.function = syntax.Node{}
			}
			operands := slices.DeleteFunc(n.Operands(), func(o syntax.Node) bool { return o.Kind() == "ms_call_modifier" })
			if n = (syntax.Node{}); len(operands) > 0 {
				n = operands[0]
			}
		default:
			return declarator{}
		}
	}
	return declarator{}
}

// testMacros define a test from the names of its suite and itself.
var testMacros = []string{"TEST", "TEST_F", "TEST_P", "TYPED_TEST", "TYPED_TEST_P", "Test", "BOOST_AUTO_TEST_CASE", "START_TEST"}

// shape finds what a query's match really declares.
func shape(d *tags.Declaration) bool {
	switch d.Kind {
	case tags.Scope:
		if name := strings.Fields(strings.ReplaceAll(d.NameNode.Text(), "::", " ")); len(name) > 0 {
			d.Name, d.Qualifier = name[len(name)-1], name[:len(name)-1]
		}
		// The names of an inline namespace are those of the one around it.
		if d.Node.Child("inline").Valid() {
			d.Name, d.Qualifier = "", nil
		}
		return true
	case fact.Macro:
		return !isIncludeGuard(d.Node)
	}
	found := readDeclarator(d.NameNode)
	if !found.name.Valid() {
		return false
	}
	d.NameNode, d.NameSpan, d.Name, d.Qualifier = found.name, found.name.Span(), found.name.Text(), found.qualifier
	if found.name.Kind() == "operator_cast" {
		d.NameSpan.End = found.function.Start()
		d.Name = strings.Join(strings.Fields(d.Name[:d.NameSpan.End-d.NameSpan.Start]), " ")
	} else if found.name.Kind() == "operator_name" {
		d.Name = strings.Join(strings.Fields(d.Name), "")
	}
	if d.Kind == tags.Parameter {
		return true
	}
	inFunction := ancestor(d.Node, "compound_statement", "field_declaration_list").Kind() == "compound_statement"
	switch {
	case inFunction && (d.Kind == fact.Function || hasChild(d.Node, "extern") || found.function.Valid() && isPrototype(d.Node)):
		return false // a loop by a macro, or a redeclaration: the compiler says what its name means
	case d.Kind == fact.Variable && found.function.Valid() && !inFunction:
		if d.Kind = fact.Function; d.Node.Parent().Kind() == "friend_declaration" || isMacroUse(d) {
			return false
		}
	case d.Kind == fact.Function && !found.function.Valid():
		return false
	case d.Kind == fact.Function && isMacroUse(d):
		return shapeMacroBlock(d, found.function)
	case d.Kind == fact.Type && d.Node.Field("type").Field("body").Valid() && !d.Node.Field("type").Field("name").Valid() && found.name.Parent() == d.Node:
		d.Kind, d.Body = fact.Struct, d.Node.Field("type").Field("body").Start()
		if d.Node.Field("type").Kind() == "enum_specifier" {
			d.Kind = fact.Enum
		}
	}
	if body := d.Node.Field("type").Field("body"); d.Kind == fact.Type && body.Valid() {
		d.Body = body.Start()
	}
	switch {
	case len(d.Qualifier) > 0:
		d.Shape = outOfLine
	case found.function.Child("virtual_specifier").Valid():
		d.Shape = lang.Overrides
	case hasChild(d.Node, "virtual"):
		d.Shape = virtual
	}
	for d.Node.Parent().Kind() == "template_declaration" {
		d.Node = d.Node.Parent()
	}
	return true
}

// isPrototype reports whether a declaration in a function could not be a variable with arguments.
func isPrototype(declaration syntax.Node) bool {
	parameters := readDeclarator(declaration.Field("declarator")).function.Field("parameters").Operands()
	return len(parameters) == 0 || parameters[0].Field("type").Kind() == "primitive_type"
}

// isMacroUse reports whether a function has no type, and is no constructor.
func isMacroUse(d *tags.Declaration) bool {
	if d.Node.Field("type").Valid() || len(d.Qualifier) > 0 || d.NameNode.Kind() != "identifier" {
		return false
	}
	return readDeclarator(ancestor(d.Node, "class_specifier", "struct_specifier", "union_specifier").Field("name")).name.Text() != d.Name
}

// shapeMacroBlock names a block after the arguments of the macro that heads it.
func shapeMacroBlock(d *tags.Declaration, function syntax.Node) bool {
	parameters := function.Field("parameters")
	if !d.Node.Field("body").Valid() || len(parameters.Operands()) == 0 {
		return false
	}
	title := strings.Join(strings.FieldsFunc(parameters.Text(), func(r rune) bool { return strings.ContainsRune("(), \t\r\n", r) }), ".")
	if slices.Contains(testMacros, d.Name) {
		d.Kind, d.Name = fact.Test, title
	} else {
		d.Name += "(" + title + ")"
	}
	d.NameNode, d.NameSpan, d.Body = parameters, parameters.Span(), d.Node.Field("body").Start()
	return true
}

func isIncludeGuard(define syntax.Node) bool {
	around := define.Parent()
	return !define.Field("value").Valid() && around.Kind() == "preproc_ifdef" && around.Field("name").Text() == define.Field("name").Text()
}

// ancestor returns the nearest node around n that is of one of the kinds.
func ancestor(n syntax.Node, kinds ...string) syntax.Node {
	for n = n.Parent(); n.Valid() && !slices.Contains(kinds, n.Kind()); {
		n = n.Parent()
	}
	return n
}

func hasChild(n syntax.Node, text string) bool {
	for child := range n.Children() {
		if child.Text() == text {
			return true
		}
	}
	return false
}

// finish gives a declaration the container that its linkage calls for.
func finish(d *tags.Declaration, file string) {
	inAnonymous := false
	for outer := d; outer != nil; outer = outer.Outer {
		inAnonymous = inAnonymous || outer.Kind == tags.Scope && !outer.NameNode.Valid()
	}
	isFriend := d.Node.Parent().Kind() == "friend_declaration"
	if d.Kind == fact.Macro || isFriend {
		// Neither is a member of what it stands in.
		for d.Outer != nil && (d.Kind == fact.Macro || d.Outer.Kind != tags.Scope) {
			d.Outer = d.Outer.Outer
		}
		d.Owner, d.Flags = "", 0
		if isFriend {
			d.Kind = fact.Function
		}
	}
	around := d.Around()
	switch {
	case around != nil:
	case d.Kind == fact.Macro && isUnit(file), d.Kind != fact.Macro && inAnonymous, d.Kind == fact.Test, d.Name == "main", strings.HasSuffix(d.Name, ")"),
		(d.Kind == fact.Function || d.Kind == fact.Variable) && d.Says("static"):
		d.Container = file
	default:
		d.Container = global
	}
	d.Set(fact.Exported, !d.Is(fact.Local) && (d.Container == global || isHeader(file)))
	d.Set(fact.Abstract, d.Kind == fact.Method && (d.Node.Child("pure_virtual_clause").Valid() || d.Node.Field("default_value").Text() == "0"))

	owner := ""
	if len(d.Qualifier) > 0 {
		owner = d.Qualifier[len(d.Qualifier)-1]
	} else if d.Owner != "" {
		owner = around.Name
	}
	if d.Kind.IsCode() && owner != "" {
		if d.Kind = fact.Method; d.Name == owner {
			d.Kind = fact.Constructor
		}
	}
}
