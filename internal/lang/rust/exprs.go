package rust

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/expr"
	"github.com/sextant-nav/sextant/internal/syntax"
)

func (language) ReadExprs(f *fact.File) *expr.File {
	r := exprReader{&expr.TreeReader{Builder: expr.NewBuilder(f, false)}}
	r.Read = r.expr
	if tree, err := syntax.Parse(syntax.Rust, f.Source); err == nil { // else the file is a gap already
		r.Tree(tree.Root(), r.mark)
	}
	return r.Finish()
}

type exprReader struct{ *expr.TreeReader }

var (
	// transparent are the methods whose result stands for their receiver.
	transparent = strings.Fields(`unwrap expect clone to_string to_owned into as_str as_ref into_inner get_ref context
		with_context map_err ok ok_or parse try_into trim_end_matches lock iter into_iter into_make_service`)
	// holders are the types, variants and functions whose value stands for what it holds.
	holders = strings.Fields(`Ok Some Arc Box Rc Mutex RwLock String Result Option State Extension Data Lazy LazyLock`)
	// escapes are those that matter in a path or a statement.
	escapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, "\\\n", "")
	// placeholder matches one in a format string.
	placeholder = regexp.MustCompile(`\{\{|\}\}|\{(\w*)(?::[^}]*)?\}`)
)

// expr reads any node. An item's or statement's value is unknown.
func (r exprReader) expr(n syntax.Node) *expr.Expr {
	at := n.Span()
	switch n.Kind() {
	case "string_literal", "raw_string_literal":
		if open, end := strings.IndexByte(n.Text(), '"'), strings.LastIndexByte(n.Text(), '"'); open < end {
			if open > 0 {
				return r.Text(at, n.Text()[open+1:end])
			}
			return r.Text(at, escapes.Replace(n.Text()[1:end]))
		}
	case "identifier", "type_identifier", "self", "crate", "super":
		return r.Name(at, n.Text())
	case "scoped_identifier", "scoped_type_identifier":
		return r.Member(at, r.expr(n.Field("path")), n.Field("name").Text(), n.Field("name").Start())
	case "field_expression":
		return r.Member(at, r.expr(n.Field("value")), n.Field("field").Text(), n.Field("field").Start())
	case "reference_expression", "reference_type", "try_expression", "await_expression", "parenthesized_expression",
		"generic_function", "generic_type_with_turbofish", "unary_expression", "async_block", "else_clause":
		return r.expr(n.FirstOperand())
	case "generic_type":
		if typ := r.expr(n.Field("type")); !slices.Contains(holders, typ.Text) {
			return typ
		}
		return r.expr(n.Field("type_arguments").FirstOperand())
	case "binary_expression":
		if both := r.Children(n); n.Field("operator").Kind() == "+" {
			return r.New(expr.Concat, at, both...)
		}
	case "array_expression", "tuple_expression":
		return r.New(expr.List, at, r.Children(n)...)
	case "struct_expression":
		return r.object(n)
	case "call_expression":
		return r.call(at, r.expr(n.Field("function")), r.Children(n.Field("arguments")))
	case "macro_invocation":
		return r.macro(at, r.expr(n.Field("macro")), n.Child("token_tree"))
	case "closure_expression":
		return r.function(n, nil)
	case "block", "if_expression", "match_expression":
		return r.branches(n)
	default:
		r.statement(n)
	}
	return r.New(expr.Unknown, at)
}

// branches reads a block, an if or a match, whose value is that of its ends.
func (r exprReader) branches(n syntax.Node) *expr.Expr {
	either := r.New(expr.Either, n.Span())
	r.Block(func() {
		switch n.Kind() {
		case "if_expression":
			r.expr(n.Field("condition"))
			either.Args = []*expr.Expr{r.expr(n.Field("consequence")), r.expr(n.Field("alternative"))}
		case "match_expression":
			subject := r.expr(n.Field("value"))
			for _, arm := range n.Field("body").Operands() {
				r.Block(func() {
					r.bind(arm.Field("pattern").FirstOperand(), nil, subject)
					either.Args = append(either.Args, r.expr(arm.Field("value")))
				})
			}
		default:
			for _, part := range n.Operands() {
				if part.Kind() == "expression_statement" && !part.Child(";").Valid() {
					part = part.FirstOperand()
				}
				either.Args = []*expr.Expr{r.expr(part)}
			}
		}
	})
	if len(either.Args) == 1 {
		return either.Args[0]
	}
	return either
}

func (r exprReader) statement(n syntax.Node) {
	switch name := n.Field("name"); n.Kind() {
	case "use_declaration":
		r.use(n.Field("argument"), nil)
	case "let_declaration", "let_condition":
		r.bind(n.Field("pattern"), r.Optional(n.Field("type")), r.Optional(n.Field("value")))
	case "const_item", "static_item":
		r.bind(name, r.Optional(n.Field("type")), r.Optional(n.Field("value")))
	case "type_item":
		r.bind(name, nil, r.expr(n.Field("type")))
	case "assignment_expression":
		r.Assign(r.expr(n.Field("left")), r.expr(n.Field("right")))
	case "compound_assignment_expr":
		r.Assign(r.expr(n.Field("left")), r.New(expr.Concat, n.Span(), r.Children(n)...))
	case "return_expression":
		r.Return(r.expr(n.FirstOperand()))
	case "for_expression":
		item := r.Element(n.Field("pattern").Span(), r.expr(n.Field("value")))
		r.Block(func() {
			r.bind(n.Field("pattern"), nil, item)
			r.expr(n.Field("body"))
		})
	case "function_item":
		r.Declare(name.Text(), name.Start(), nil, r.function(n, nil))
	case "struct_item", "enum_item":
		class := r.Type(n.Span(), name.Text(), name.Start()).Class
		for _, field := range n.Field("body").Operands() {
			if name := field.Field("name"); name.Valid() {
				class.Members[name.Text()] = r.Field(name.Text(), name.Start(), r.Optional(field.Field("type")), nil)
			}
		}
	case "impl_item":
		r.Block(func() { r.impl(n) })
	case "mod_item", "trait_item", "while_expression":
		r.Block(func() { r.Children(n) })
	case "attribute_item", "macro_definition":
	default:
		r.Children(n)
	}
}

func (r exprReader) impl(n syntax.Node) {
	self := r.expr(n.Field("type"))
	r.Declare("Self", n.Start(), nil, self)
	for _, item := range n.Field("body").Operands() {
		switch name := item.Field("name"); item.Kind() {
		case "function_item":
			r.Field(name.Text(), name.Start(), nil, r.function(item, self))
		case "const_item":
			r.Field(name.Text(), name.Start(), nil, r.Optional(item.Field("value")))
		}
	}
}

// use declares what a use tree imports, under a path.
func (r exprReader) use(n syntax.Node, under []string) {
	extend := func(path syntax.Node) []string {
		return append(slices.Clip(under), strings.FieldsFunc(path.Text(), func(c rune) bool { return c == ':' || c == ' ' })...)
	}
	path, local := extend(n), lastName(n)
	switch n.Kind() {
	case "use_list":
		for _, item := range n.Operands() {
			r.use(item, under)
		}
		return
	case "scoped_use_list":
		r.use(n.Field("list"), extend(n.Field("path")))
		return
	case "use_wildcard":
		r.Passed = append(r.Passed, r.Import(n.Span(), strings.Join(extend(n.FirstOperand()), "::"), ""))
		return
	case "use_as_clause":
		path, local = extend(n.Field("path")), n.Field("alias")
	case "self":
		path = under
	}
	if len(path) > 1 {
		name := path[len(path)-1]
		value := r.Import(n.Span(), strings.Join(path[:len(path)-1], "::"), name)
		if local.Valid() {
			name = local.Text()
		}
		r.Declare(name, n.Start(), nil, value)
	}
}

// bind declares the names of a pattern. The type and the value may be nil.
func (r exprReader) bind(pattern syntax.Node, typ, value *expr.Expr) {
	switch parts := pattern.Operands(); {
	case pattern.Kind() == "identifier" || pattern.Kind() == "type_identifier":
		r.Declare(pattern.Text(), pattern.Start(), typ, value)
	case pattern.Kind() == "mut_pattern" || pattern.Kind() == "reference_pattern":
		r.bind(pattern.FirstOperand(), typ, value)
	case pattern.Kind() == "tuple_struct_pattern" && len(parts) == 2 && slices.Contains(holders, lastName(parts[0]).Text()):
		r.bind(parts[1], typ, value)
	default:
		for _, part := range parts {
			if part.FieldName() != "type" && pattern.Kind() != "scoped_identifier" {
				r.bind(part, nil, nil)
			}
		}
	}
}

// function reads a function or a closure; self is the type of the impl around it, if any.
func (r exprReader) function(n syntax.Node, self *expr.Expr) *expr.Expr {
	var attributes []*expr.Expr
	for item := n.Prev(); item.Kind() == "attribute_item" || strings.HasSuffix(item.Kind(), "comment"); item = item.Prev() {
		if a := item.Child("attribute"); a.Field("arguments").Valid() {
			attributes = append(attributes, r.Call(a.Span(), r.expr(a.FirstOperand()), r.tokens(a.Field("arguments"))))
		}
	}
	return r.Function(n.Span(), n.Field("name").Text(), max(n.Field("name").Start(), n.Start()), func(f *expr.Func) {
		r.Annotate(f, attributes)
		f.Result = r.Optional(n.Field("return_type"))
		for _, p := range n.Field("parameters").Operands() {
			switch pattern := p.Field("pattern"); p.Kind() {
			case "self_parameter":
				r.Receiver("self", self)
			case "parameter":
				v := r.Param(pattern.Text(), pattern.Start(), r.expr(p.Field("type")))
				if pattern.Kind() != "identifier" {
					r.bind(pattern, nil, r.Use(pattern.Span(), v))
				}
			default:
				r.Param(p.Text(), p.Start(), nil)
			}
		}
		r.Return(r.expr(n.Field("body")))
	})
}

func (r exprReader) object(n syntax.Node) *expr.Expr {
	var keys []string
	var values []*expr.Expr
	for _, field := range n.Field("body").Operands() {
		key, value := field.FirstOperand().Text(), field.FirstOperand()
		if field.Kind() == "field_initializer" {
			value = field.Field("value")
		} else if field.Kind() == "base_field_initializer" {
			key = ""
		}
		keys, values = append(keys, key), append(values, r.expr(value))
	}
	return r.Object(n.Span(), r.expr(n.Field("name")), keys, values)
}

func (r exprReader) call(at fact.Span, callee *expr.Expr, args []*expr.Expr) *expr.Expr {
	switch isMember := callee.Op == expr.Member; {
	case len(args) == 1 && (slices.Contains(holders, callee.Text) ||
		isMember && slices.Contains(holders, callee.X.Text) && slices.Contains([]string{"new", "from", "clone"}, callee.Text)):
		return resultOf(args[0])
	case isMember && slices.Contains(transparent, callee.Text) && r.Source[max(callee.At-1, 0)] != ':':
		return callee.X
	case isMember && strings.HasPrefix(callee.Text, "unwrap_or") && len(args) == 1:
		return r.New(expr.Either, at, callee.X, resultOf(args[0]))
	}
	return r.Call(at, callee, args)
}

// resultOf returns what a closure gives, or any other value itself.
func resultOf(e *expr.Expr) *expr.Expr {
	if e.Op == expr.Function && len(e.Func.Returns) == 1 {
		return e.Func.Returns[0]
	}
	return e
}

func (r exprReader) macro(at fact.Span, callee *expr.Expr, tree syntax.Node) *expr.Expr {
	args := r.tokens(tree)
	switch name := callee.Text; {
	case name == "vec" || name == "services": // actix-web's makes a tuple
		return r.New(expr.List, at, args...)
	case name == "concat":
		return r.New(expr.Concat, at, args...)
	case name == "env":
		return r.Call(at, r.Import(at, "std::env", "var"), args)
	case name == "format" && len(args) > 0 && args[0].Op == expr.Text:
		return r.format(at, args[0], args[1:])
	}
	return r.Call(at, callee, args)
}

func (r exprReader) format(at fact.Span, format *expr.Expr, args []*expr.Expr) *expr.Expr {
	joined, from := r.New(expr.Concat, at), 0
	// within finds a placeholder's name in the source, where escapes make the text longer.
	within := func(from, to int) fact.Span {
		start := format.Start + from + strings.Index(format.Source()[from:], "{"+format.Text[from:to]) + 1
		return fact.NewSpan(start, start+to-from)
	}
	for _, m := range placeholder.FindAllStringSubmatchIndex(format.Text, -1) {
		joined.Args, from = append(joined.Args, r.Text(format.Span, format.Text[from:m[0]])), m[1]
		switch {
		case m[2] < 0:
			joined.Args = append(joined.Args, r.Text(format.Span, format.Text[m[0]:m[0]+1]))
		case m[2] < m[3]:
			joined.Args = append(joined.Args, r.Name(within(m[2], m[3]), format.Text[m[2]:m[3]]))
		case len(args) > 0:
			joined.Args, args = append(joined.Args, args[0]), args[1:]
		}
	}
	joined.Args = append(joined.Args, r.Text(format.Span, format.Text[from:]))
	return joined
}

// tokens reads the arguments of a macro or attribute, which the grammar leaves as
// tokens. It knows literals, paths, members and calls; name = value is an object.
func (r exprReader) tokens(tree syntax.Node) []*expr.Expr {
	var args []*expr.Expr
	var current *expr.Expr
	key, isCompound := "", false
	for t := tree.FirstChild().Next(); t.Valid(); t = t.Next() {
		at := t.Span()
		if current != nil {
			at.Start = current.Start
		}
		switch joint := t.Prev().Text(); {
		case t.Kind() == "," || !t.Next().Valid():
			if current != nil && isCompound {
				current = r.New(expr.Unknown, current.Span)
			}
			if current != nil && key != "" {
				current = r.Object(current.Span, nil, []string{key}, []*expr.Expr{current})
			}
			if current != nil {
				args = append(args, current)
			}
			current, key, isCompound = nil, "", false
		case t.Text() == "=" && current != nil:
			current, key = nil, current.Text
		case !t.Named() || strings.HasSuffix(t.Kind(), "comment"):
		case current == nil:
			current = r.token(t)
		case joint == "." || joint == "::":
			current = r.Member(at, current, t.Text(), t.Start())
		case t.Kind() == "token_tree" && joint == "!":
			current = r.macro(at, current, t)
		case t.Kind() == "token_tree" && t.Prev().Named() && t.FirstChild().Kind() == "(":
			current = r.call(at, current, r.tokens(t))
		default:
			// An operator or a keyword came before. What follows is read for its calls.
			current, isCompound = r.token(t), true
		}
	}
	return args
}

// token reads one token. The calls between brackets are read too.
func (r exprReader) token(t syntax.Node) *expr.Expr {
	if t.Kind() != "token_tree" {
		return r.expr(t)
	}
	return r.New(expr.List, t.Span(), r.tokens(t)...)
}

// lastName returns the identifier that a path or a member ends in, or no node.
func lastName(n syntax.Node) syntax.Node {
	switch n.Kind() {
	case "identifier":
		return n
	case "field_expression":
		return n.Field("field")
	case "generic_function":
		return lastName(n.Field("function"))
	}
	return n.Field("name")
}
