package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lexical"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// walk finds the declarations and sites in a node. The role is that of the name
// which the node is, or ends with.
func (x *extractor) walk(n syntax.Node, role fact.Role) {
	switch n.Kind() {
	case "", "comment", "future_import_statement", "global_statement", "nonlocal_statement":
	case "identifier", "attribute", "member_type":
		x.name(n, role, 0)
	case "import_statement", "import_from_statement":
		x.importStatement(n)
	case "decorated_definition":
		x.definition(n, n.Field("definition"))
	case "function_definition", "class_definition":
		x.definition(n, n)
	case "assignment", "augmented_assignment", "type_alias_statement":
		x.assignment(n)
	case "for_statement", "named_expression", "as_pattern":
		x.binder(n, role)
	case "call":
		x.call(n)
	case "keyword_argument":
		x.walk(n.Field("value"), fact.RoleValue)
	case "subscript", "generic_type":
		x.subscript(n, role)
	case "type":
		x.children(n, fact.RoleType)
	case "string":
		x.literal(n, role)
	case "lambda":
		x.enter(&scope{kind: innerScope}, func() {
			x.parameters(n.Field("parameters"))
			x.collect(n)
			x.walk(n.Field("body"), fact.RoleValue)
		})
	case "list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression":
		x.comprehension(n)
	case "except_clause", "except_group_clause":
		for child := range n.NamedChildren() {
			x.walk(child, roleIf(child.Kind() != "block", fact.RoleType))
		}
	case "raise_statement":
		// Raising a class makes an instance of it.
		for i, child := range n.Operands() {
			x.walk(child, roleIf(i == 0 && isCapitalized(lastName(child).Text()), fact.RoleCall))
		}
	case "delete_statement":
		x.target(n.FirstOperand(), syntax.Node{})
	case "dotted_name":
		x.patternName(n)
	case "keyword_pattern":
		for _, child := range n.Operands()[1:] {
			x.walk(child, fact.RoleValue)
		}
	case "yield":
		x.scope.leak() // it makes an async function's result another type
		x.children(n, fact.RoleValue)
	case "parenthesized_expression":
		x.children(n, role)
	default:
		x.children(n, roleIf(role == fact.RoleType, role))
	}
}

// roleIf returns a role where a condition holds, and else that of a value.
func roleIf(condition bool, role fact.Role) fact.Role {
	if condition {
		return role
	}
	return fact.RoleValue
}

// isCapitalized reports whether a name is written as those of classes are.
func isCapitalized(name string) bool { return lexical.IsCapitalized(strings.TrimLeft(name, "_")) }

// lastName returns the identifier that a name, a member or a subscript of one ends with.
func lastName(n syntax.Node) syntax.Node {
	switch n.Kind() {
	case "identifier":
		return n
	case "attribute":
		return n.Field("attribute")
	case "subscript", "type", "generic_type":
		return lastName(n.FirstOperand())
	}
	return syntax.Node{}
}

func (x *extractor) call(n syntax.Node) {
	callee, arguments := n.Field("function"), n.Field("arguments")
	if !x.ownClass(callee) {
		x.walk(callee, fact.RoleCall)
	}
	if arguments.Kind() != "argument_list" {
		x.walk(arguments, fact.RoleValue)
		return
	}
	name := lastName(callee).Text()
	for i, argument := range arguments.Operands() {
		switch {
		case argument.Kind() == "keyword_argument" && (isCapitalized(name) || name == "cls"):
			x.site(argument.Field("name"), fact.RoleWrite, fact.Member|Keyword)
		case i == 1 && name == "getattr":
			x.reflected(argument)
		case x.f.Test && (name == "usefixtures" || name == "getfixturevalue"):
			x.fixtureNamed(argument)
		}
		isType := i == 1 && (name == "isinstance" || name == "issubclass") ||
			i == 0 && (name == "super" || name == "cast" && (callee.Kind() == "identifier" || isTyping(callee.Field("object").Text())))
		x.walk(argument, roleIf(isType, fact.RoleType))
	}
}

func isTyping(name string) bool { return name == "typing" || name == "t" }

// subscript walks x[y], which in a type, a base or a callee is a generic class with its arguments.
func (x *extractor) subscript(n syntax.Node, role fact.Role) {
	operands := n.Operands()
	name := lastName(operands[0]).Text()
	generic := role == fact.RoleType || role == fact.RoleExtends || role == fact.RoleCall && isCapitalized(name) && name != strings.ToUpper(name)
	x.walk(operands[0], roleIf(generic, role))
	if operands = operands[1:]; n.Kind() == "generic_type" {
		operands = n.Child("type_parameter").Operands()
	}
	for i, argument := range operands {
		if argument.Kind() == "type" {
			argument = argument.FirstOperand()
		}
		x.walk(argument, roleIf(generic && name != "Literal" && (name != "Annotated" || i == 0), fact.RoleType))
	}
}

func (x *extractor) comprehension(n syntax.Node) {
	// The first iterable is evaluated outside.
	first := n.Child("for_in_clause").Field("right")
	x.walk(first, fact.RoleValue)
	x.enter(&scope{kind: innerScope}, func() {
		for clause := range n.NamedChildren() {
			if clause.Kind() == "for_in_clause" {
				for _, name := range targets(clause.Field("left")) {
					x.scope.bind(name.Text(), 0)
				}
			}
		}
		for child := range n.NamedChildren() {
			if child.Kind() != "for_in_clause" {
				x.walk(child, fact.RoleValue)
				continue
			}
			for part := range child.NamedChildren() {
				if part != first {
					x.walk(part, fact.RoleValue)
				}
			}
		}
	})
}

// patternName walks a name in a match statement's pattern: a class, a constant or a capture.
func (x *extractor) patternName(n syntax.Node) {
	names := n.Operands()
	if len(boundBy(n)) > 0 {
		x.target(names[0], names[0])
		return
	}
	x.dotted(len(names), func(i int) fact.Span { return names[i].Span() }, roleIf(n.Parent().Kind() == "class_pattern", fact.RoleType))
}

// dotted makes the sites of a chain of names that has no nodes of its own.
func (x *extractor) dotted(length int, span func(int) fact.Span, role fact.Role) {
	chained := false
	for i := range length {
		var flags fact.SiteFlags
		if i < length-1 {
			flags = Qualifier
		}
		use := roleIf(i == length-1 || role == fact.RoleType, role)
		if i == 0 {
			chained = x.bare(span(i), use, flags)
			continue
		}
		if chained {
			flags |= Chained
		}
		x.siteAt(span(i), use, flags|fact.Member)
		chained = true
	}
}

// literal walks a string: the code in an f-string, or the names in a quoted type.
func (x *extractor) literal(n syntax.Node, role fact.Role) {
	x.children(n, fact.RoleValue)
	content := plainContent(n)
	if role != fact.RoleType || !content.Valid() {
		return
	}
	text, _, _ := strings.Cut(content.Text(), "Literal[")
	var chain []fact.Span
	for at := 0; at < len(text); at++ {
		start := at
		for at < len(text) && lexical.IsWordByte(text[at]) {
			at++
		}
		if word := text[start:at]; word != "" && word != "None" && !unicode.IsDigit(rune(word[0])) {
			chain = append(chain, fact.NewSpan(content.Start()+start, content.Start()+at))
		}
		if at >= len(text)-1 || text[at] != '.' {
			x.dotted(len(chain), func(i int) fact.Span { return chain[i] }, role)
			chain = nil
		}
	}
}

// plainContent returns the text of a string that has nothing else in it.
func plainContent(n syntax.Node) syntax.Node {
	if n.Kind() != "string" || len(n.Operands()) != 3 {
		return syntax.Node{}
	}
	return n.Child("string_content")
}

// quotedName returns the content of a string that is one identifier.
func quotedName(n syntax.Node) syntax.Node {
	content := plainContent(n)
	if strings.ContainsFunc(content.Text(), func(r rune) bool { return r < utf8.RuneSelf && !lexical.IsWordByte(byte(r)) }) {
		return syntax.Node{}
	}
	return content
}
