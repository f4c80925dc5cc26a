package extract

import (
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/syntax"
)

func (x *extractor) children(n syntax.Node) {
	for child := n.FirstChild(); child.Valid(); child = child.Next() {
		if child.Named() {
			x.walk(child)
		}
	}
}

// except walks the children of a node but for some.
func (x *extractor) except(n syntax.Node, a, b syntax.Node) {
	for child := range n.NamedChildren() {
		if child != a && child != b {
			x.walk(child)
		}
	}
}

// walk reads any node. A name that nothing gives another role is a value.
func (x *extractor) walk(n syntax.Node) {
	switch n.Kind() {
	case "", "comment", "string", "number", "regex", "predefined_type", "jsx_closing_element", "jsx_text":
	case "identifier", "member_expression", "subscript_expression":
		x.use(n, fact.RoleValue, 0)
	case "type_identifier", "nested_type_identifier":
		x.use(n, fact.RoleType, 0)
	case "call_expression":
		x.call(n)
	case "new_expression":
		x.use(n.Field("constructor"), fact.RoleCall, Constructs)
		x.except(n, n.Field("constructor"), syntax.Node{})
	case "decorator":
		x.use(firstNamed(n), fact.RoleCall, 0)
	case "jsx_opening_element", "jsx_self_closing_element":
		x.element(n)
	case "assignment_expression":
		x.assignment(n)
	case "augmented_assignment_expression":
		x.use(n.Field("left"), fact.RoleWrite, 0)
		x.walk(n.Field("right"))
	case "update_expression":
		x.use(n.Field("argument"), fact.RoleWrite, 0)
	case "binary_expression":
		x.binary(n)
	case "object":
		x.object(n, nil)

	case "statement_block", "for_statement", "switch_body":
		defer x.enter(false)()
		x.children(n)
	case "for_in_statement":
		x.loop(n)
	case "catch_clause":
		defer x.enter(false)()
		x.pattern(n.Field("parameter"), binder{scope: x.scope})
		x.except(n, n.Field("parameter"), syntax.Node{})
	case "import_statement":
		x.importStatement(n)
	case "import_alias":
		x.importAlias(n)
	case "export_statement":
		x.exportStatement(n)
	case "ambient_declaration":
		x.ambient(n)
	case "lexical_declaration", "variable_declaration":
		x.variables(n)
	case "function_declaration", "generator_function_declaration", "function_signature":
		x.functionDeclaration(n)
	case "function_expression", "generator_function", "arrow_function":
		x.functionExpression(n)
	case "function_type", "constructor_type", "call_signature", "construct_signature", "method_signature", "method_definition":
		x.function(n, nil)
	case "class_declaration", "abstract_class_declaration", "class":
		x.classDeclaration(n)

	case "interface_declaration":
		x.interfaceDeclaration(n)
	case "type_alias_declaration":
		x.typeAlias(n)
	case "enum_declaration":
		x.enum(n)
	case "internal_module", "module":
		x.namespace(n)
	case "object_type":
		x.typeMembers(n, nil)
	case "type_parameter", "mapped_type_clause":
		x.noteOrigins(n.Field("name"), n.Field("constraint"))
		x.scope.define(n.Field("name").Text(), types, local)
		x.except(n, n.Field("name"), syntax.Node{})
	case "infer_type":
		x.scope.define(firstNamed(n).Text(), types, local)
		x.except(n, firstNamed(n), syntax.Node{})
	case "index_signature", "required_parameter", "optional_parameter", "type_predicate", "asserts":
		// Here a parameter is a tuple's label, or the subject of a predicate.
		x.except(n, n.Field("name"), n.Child("identifier"))
	case "type_query":
		x.use(firstNamed(n), fact.RoleType, 0)
	case "ERROR":
		x.salvage(n)
	default:
		x.children(n)
	}
}

func firstNamed(n syntax.Node) syntax.Node {
	for child := range n.NamedChildren() {
		if child.Kind() != "comment" {
			return child
		}
	}
	return syntax.Node{}
}

// isWrapper reports whether a node has the value of its first child.
func isWrapper(n syntax.Node) bool {
	switch n.Kind() {
	case "parenthesized_expression", "non_null_expression", "as_expression", "satisfies_expression", "instantiation_expression":
		return true
	}
	return false
}

// bare returns an expression without its parentheses and assertions.
func bare(n syntax.Node) syntax.Node {
	for isWrapper(n) {
		n = firstNamed(n)
	}
	return n
}

// unwrap is like bare, and reads the types of the assertions.
func (x *extractor) unwrap(n syntax.Node) syntax.Node {
	for isWrapper(n) {
		x.except(n, firstNamed(n), syntax.Node{})
		n = firstNamed(n)
	}
	return n
}

// use reads an expression or type whose last name has the given role, and
// returns the reference to that name, if it ends in one.
func (x *extractor) use(n syntax.Node, role fact.Role, flags fact.SiteFlags) *reference {
	switch n = x.unwrap(n); n.Kind() {
	case "identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern":
		r := x.refer(n.Span(), role, flags)
		r.scope, r.space = x.scope, values
		if role == fact.RoleImport {
			r.space = both
		}
		return r
	case "type_identifier":
		r := x.refer(n.Span(), role, flags)
		r.scope, r.space = x.scope, types
		return r
	case "generic_type":
		defer x.walk(n.Field("type_arguments"))
		return x.use(n.Field("name"), role, flags)
	case "nested_type_identifier":
		return x.member(n.Field("module"), n.Field("name").Span(), role, flags)
	case "member_expression", "nested_identifier":
		if n.Field("object").Kind() == "import" {
			break // import.meta is a keyword, and no member of anything
		}
		return x.member(n.Field("object"), n.Field("property").Span(), role, flags)
	case "subscript_expression":
		if name, ok := stringContent(n.Field("index")); ok && !name.Empty() {
			return x.member(n.Field("object"), name, role, flags)
		}
		x.noteSubscript(n, role)
		x.children(n)
	case "this":
		if flags&Constructs != 0 && x.class != nil {
			x.refer(n.Span(), role, flags).declaration = x.class
		}
	case "call_expression":
		x.call(n)
		if module, ok := requiredModule(n); ok && role == fact.RoleCall {
			// What the module exports is called without ever getting a name.
			at, _ := stringContent(firstNamed(n.Field("arguments")))
			r := x.refer(at, role, flags)
			r.origin = &Origin{Module: module, Name: Default, form: "require"}
			x.renameImport(r.origin, r.Name, false)
		}
	case "await_expression":
		// The grammar reads "await f<T>(x)" as a call of "await f".
		return x.use(firstNamed(n), role, flags)
	case "unary_expression":
		// Likewise "!f<T>(x)".
		return x.use(n.Field("argument"), role, flags)
	case "object_pattern", "array_pattern":
		x.pattern(n, binder{})
	default:
		x.walk(n)
	}
	return nil
}

func (x *extractor) refer(at fact.Span, role fact.Role, flags fact.SiteFlags) *reference {
	r := &reference{Site: fact.Site{Span: at, Name: x.f.Text(at), Role: role, Flags: flags}}
	if !at.Empty() {
		x.references = append(x.references, r)
	}
	return r
}

func (x *extractor) member(object syntax.Node, name fact.Span, role fact.Role, flags fact.SiteFlags) *reference {
	qualifier := fact.RoleValue
	if role == fact.RoleType || role == fact.RoleImplements || object.FieldName() == "module" {
		qualifier = fact.RoleType
	}
	var receiver *reference
	if kind := bare(object).Kind(); kind == "await_expression" || kind == "unary_expression" {
		x.walk(object)
	} else if receiver = x.use(object, qualifier, Qualifier); receiver != nil && qualifier == fact.RoleType {
		receiver.space = both
	}
	if object.Kind() == "super" {
		flags |= Super
	}
	r := x.refer(name, role, flags|fact.Member)
	if module, ok := requiredModule(object); ok {
		r.origin = &Origin{Module: module, Name: r.Name, form: "require"}
	} else if !isWrapper(object) {
		r.receiver = receiver
	}
	return r
}

// stringContent returns what is between the quotes of a literal without substitutions.
func stringContent(n syntax.Node) (fact.Span, bool) {
	literal := n.Kind() == "string" || n.Kind() == "template_string" && !n.Child("template_substitution").Valid()
	if !literal || n.End()-n.Start() < len(`""`) {
		return fact.Span{}, false
	}
	return fact.NewSpan(n.Start()+1, n.End()-1), true
}

func (x *extractor) call(n syntax.Node) {
	callee := n.Field("function")
	test := x.test(n)
	x.inside(test, func() {
		switch {
		case callee.Kind() == "super":
			x.superCall(callee)
		case callee.Kind() == "import" || callee.Text() == "require":
			x.isModule = x.isModule || x.js && callee.Kind() != "import"
			x.noteImport(firstNamed(n.Field("arguments")))
		default:
			x.use(callee, fact.RoleCall, 0)
		}
		x.except(n, callee, syntax.Node{})
	})
}

func (x *extractor) superCall(keyword syntax.Node) {
	x.refer(keyword.Span(), fact.RoleCall, Constructs|Super)
	if x.class != nil {
		x.rename(x.class.base, keyword.Text(), false)
	}
}

func (x *extractor) element(n syntax.Node) {
	x.elements++
	name := n.Field("name")
	if text := name.Text(); name.Kind() == "member_expression" || name.Kind() == "identifier" && isComponentName(text) {
		x.use(name, fact.RoleCall, 0)
	}
	for child := range n.NamedChildren() {
		switch {
		case child == name:
		case child.Kind() == "jsx_attribute":
			x.except(child, child.FirstChild(), syntax.Node{})
		default:
			x.walk(child)
		}
	}
}

// isComponentName tells a component from an element of the platform.
func isComponentName(name string) bool {
	return name != "" && (name[0] < 'a' || name[0] > 'z') && !strings.Contains(name, "-")
}

func (x *extractor) binary(n syntax.Node) {
	if n.Field("operator").Kind() != "instanceof" {
		x.children(n)
		return
	}
	x.walk(n.Field("left"))
	x.use(n.Field("right"), fact.RoleType, 0)
}

func (x *extractor) loop(n syntax.Node) {
	defer x.enter(false)()
	left := n.Field("left")
	if n.Field("operator").Kind() == "of" {
		x.noteOrigins(left, n.Field("right"))
	}
	if keyword := n.Field("kind"); keyword.Valid() {
		x.pattern(left, binder{scope: x.scopeOf(keyword)})
	} else {
		x.use(left, fact.RoleWrite, 0)
	}
	x.except(n, left, syntax.Node{})
}

// salvage takes what sites it can from text that did not parse.
func (x *extractor) salvage(n syntax.Node) {
	for child := range n.NamedChildren() {
		role := fact.RoleValue
		if strings.HasPrefix(x.f.Source[child.End():], "(") {
			role = fact.RoleCall
		}
		switch kind := child.Kind(); {
		case kind == "property_identifier", kind == "private_property_identifier",
			kind == "identifier" && strings.HasSuffix(x.f.Source[:child.Start()], "."):
			x.refer(child.Span(), role, fact.Member)
		case kind == "identifier", kind == "member_expression", strings.HasPrefix(kind, "shorthand_property_identifier"):
			x.use(child, role, 0)
		default:
			x.walk(child)
		}
	}
}
