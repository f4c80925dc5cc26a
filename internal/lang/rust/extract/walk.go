package extract

import (
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lexical"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// walk finds the declarations and sites in a node.
func (x *extractor) walk(n syntax.Node) {
	if n.IsMissing() && n.Named() || !n.Named() {
		return
	}
	switch kind := n.Kind(); kind {
	case "identifier", "scoped_identifier", "generic_function", "field_expression":
		x.pathSites(n, asValue)
	case "type_identifier", "scoped_type_identifier", "generic_type", "generic_type_with_turbofish":
		x.pathSites(n, asType)
	case "call_expression":
		call := use{role: fact.RoleCall, arguments: 1}
		for range n.Field("arguments").NamedChildren() {
			call.arguments++
		}
		x.pathSites(n.Field("function"), call)
		x.children(n.Field("arguments"))
	case "assignment_expression", "compound_assignment_expr":
		x.assignment(n)
	case "field_initializer":
		x.site(x.first(n.Field("field")), use{role: fact.RoleWrite, form: FieldUse}, "")
		x.walk(n.Field("value"))
	case "shorthand_field_initializer":
		x.shorthand(x.first(n))
	case "block":
		defer x.enter()()
		x.block, x.owner = x.span(n).Start+1, owner{}
		x.bindBlockItems(n)
		x.children(n)
	case "let_declaration", "let_condition":
		x.walk(n.Field("type"))
		x.walk(n.Field("value"))
		x.walk(n.Field("alternative"))
		x.pattern(n.Field("pattern"))
	case "if_expression", "while_expression":
		leave := x.enter()
		x.walk(n.Field("condition"))
		x.walk(n.Field("consequence"))
		x.walk(n.Field("body"))
		leave()
		x.walk(n.Field("alternative"))
	case "for_expression":
		x.walk(n.Field("value"))
		defer x.enter()()
		x.pattern(n.Field("pattern"))
		x.walk(n.Field("body"))
	case "match_arm", "closure_expression":
		defer x.enter()()
		x.children(n)
	case "match_pattern", "closure_parameters":
		for child := range n.NamedChildren() {
			if child.FieldName() == "condition" || child.Kind() == "parameter" {
				x.walk(child)
			} else {
				x.pattern(child)
			}
		}
	case "parameter":
		x.walk(n.Field("type"))
		if n.Parent().Parent().Kind() != "function_type" {
			x.pattern(n.Field("pattern"))
		}
	case "type_binding":
		x.site(x.first(n.Field("name")), asType, "")
		x.walk(n.Field("type"))
	case "use_declaration", "extern_crate_declaration":
		x.imports(n)
	case "macro_invocation":
		x.macroCall(n)
	case "lifetime", "label", "loop_label", "visibility_modifier":
	case "ERROR":
		x.broken(n)
		return
	default:
		if itemKinds[kind] != "" {
			x.item(n)
		} else {
			x.children(n)
		}
		return
	}
	x.strayErrors(n)
}

func (x *extractor) children(n syntax.Node) {
	if n.IsError() {
		x.broken(n)
		return
	}
	for child := range n.NamedChildren() {
		x.walk(child)
	}
}

// strayErrors covers the error nodes that lie between the fields of a node, and
// that a walk by field has passed over.
func (x *extractor) strayErrors(n syntax.Node) {
	if !n.HasError() {
		return
	}
	for child := range n.NamedChildren() {
		if child.IsError() && !x.file.Broken.Contain(x.span(child).Start) {
			x.broken(child)
		}
	}
}

// broken takes what it can from text that did not parse.
func (x *extractor) broken(n syntax.Node) {
	span, all := x.span(n), &x.file.Broken
	if last := len(*all) - 1; !span.Empty() && (last < 0 || (*all)[last].End <= span.Start) {
		*all = append(*all, span)
	}
	defer x.enter()()
	x.bind("*", blockItem) // the compiler may read it otherwise
	for child := range n.NamedChildren() {
		if child.FirstChild().Valid() {
			x.walk(child)
		} else if i := x.first(child); x.IsName(i) {
			x.looseName(i)
		}
	}
}

func (x *extractor) assignment(n syntax.Node) {
	// A bare name in lower case is a local, or a named argument of a macro.
	if left := n.Field("left"); left.Kind() != "identifier" || lexical.IsCapitalized(x.name(left)) {
		x.pathSites(left, use{role: fact.RoleWrite})
	}
	x.walk(n.Field("right"))
}

// shorthand records the name in T { name }, which is a field and also a value.
func (x *extractor) shorthand(i int) {
	if x.scope.lookup(x.Name(i), true) == variable {
		x.site(i, use{role: fact.RoleWrite, form: FieldUse}, "")
	} else {
		x.site(i, use{role: fact.RoleValue, form: Unparsed}, "")
	}
}

// pattern binds the variables of a pattern, and records the names that it uses.
func (x *extractor) pattern(n syntax.Node) {
	switch n.Kind() {
	case "identifier":
		if name := x.name(n); lexical.IsCapitalized(name) {
			x.patternPath(n)
		} else {
			x.bind(name, variable)
		}
	case "scoped_identifier", "scoped_type_identifier", "type_identifier", "generic_type", "generic_type_with_turbofish":
		x.patternPath(n)
	case "field_pattern":
		name := n.Field("name")
		x.site(x.first(name), use{role: fact.RoleValue, form: FieldUse}, "")
		if inner := n.Field("pattern"); inner.Valid() {
			x.pattern(inner)
		} else {
			x.bind(x.name(name), variable)
		}
	case "macro_invocation", "const_block", "ERROR":
		x.walk(n)
	default:
		for child := range n.NamedChildren() {
			if child.FieldName() == "type" {
				x.patternPath(child)
			} else {
				x.pattern(child)
			}
		}
	}
}

// patternPath records a path in a pattern. Matching on a variant is no call of
// it, and passes it nowhere, so it counts as a use of a type.
func (x *extractor) patternPath(n syntax.Node) {
	x.pathSites(n, use{role: fact.RoleType, inPattern: true})
}
