package python

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/expr"
	"github.com/sextant-nav/sextant/internal/lang/python/extract"
	"github.com/sextant-nav/sextant/internal/lang/python/project"
	"github.com/sextant-nav/sextant/internal/syntax"
)

var _ expr.Reader = language{}

func (language) ReadExprs(f *fact.File) *expr.File {
	r := &exprReader{TreeReader: &expr.TreeReader{Builder: expr.NewBuilder(f, true)}}
	r.Read, r.Locate = r.expr, locator(f.Path)
	tree, err := syntax.Parse(syntax.Python, f.Source)
	if err != nil {
		return r.Finish() // the file is a gap already
	}
	r.Tree(tree.Root(), r.mark)
	for name, v := range r.Top {
		r.Exports[name] = r.Use(fact.NewSpan(len(f.Source), len(f.Source)), v)
	}
	return r.Finish()
}

// locator looks for a module in the folders around a file. One of another project is left to the compiler.
func locator(file string) func(module, name string) []string {
	return func(module, name string) []string {
		var stems, files []string
		if module = (extract.Origin{Module: module, Name: name}).Dotted(); strings.HasPrefix(module, ".") {
			stems = []string{project.Relative(file, module)}
		} else if rest := strings.ReplaceAll(module, ".", "/"); !project.IsStandard(module) {
			for dir := file; dir != "."; {
				dir = path.Dir(dir)
				stems = slices.Insert(stems, 0, path.Join(dir, rest), path.Join(dir, "src", rest))
			}
		}
		for _, stem := range stems {
			files = append(files, path.Join(stem, "__init__.py"), stem+".py")
		}
		return slices.DeleteFunc(files, func(found string) bool { return found == file })
	}
}

type exprReader struct {
	*expr.TreeReader
	// class is the one whose own body is being read, or nil.
	class *expr.Expr
	// branches counts the blocks around the present statement, within its function.
	branches int
}

// expr reads any node. A statement's value is unknown.
func (r *exprReader) expr(n syntax.Node) *expr.Expr {
	at := n.Span()
	switch n.Kind() {
	case "string":
		return r.text(n)
	case "concatenated_string":
		return r.New(expr.Concat, at, r.Children(n)...)
	case "identifier":
		return r.Name(at, n.Text())
	case "attribute":
		return r.Member(at, r.expr(n.Field("object")), n.Field("attribute").Text(), n.Field("attribute").Start())
	case "subscript":
		return r.subscript(n)
	case "parenthesized_expression", "await", "list_splat":
		return r.expr(n.FirstOperand())
	case "binary_operator", "boolean_operator":
		return r.operation(n)
	case "conditional_expression":
		if parts := r.Children(n); len(parts) == 3 {
			return r.New(expr.Either, at, parts[0], parts[2])
		}
	case "list", "tuple", "set", "expression_list":
		return r.New(expr.List, at, r.Children(n)...)
	case "dictionary":
		return r.keyed(at, n.Operands())
	case "call":
		return r.call(n, nil)
	case "assignment", "augmented_assignment", "named_expression":
		return r.assignment(n)
	case "lambda":
		return r.function(n)
	case "list_comprehension", "generator_expression":
		return r.comprehension(n)
	default:
		r.statement(n)
	}
	return r.New(expr.Unknown, at)
}

func (r *exprReader) statement(n syntax.Node) {
	switch n.Kind() {
	case "import_statement", "import_from_statement":
		extract.EachImport(n, func(item syntax.Node, local string, from extract.Origin) {
			r.Declare(local, item.Start(), nil, r.Import(item.Span(), from.Module, from.Name))
		})
		if n.Child("wildcard_import").Valid() {
			r.Passed = append(r.Passed, r.Import(n.Span(), extract.DottedText(n.Field("module_name")), ""))
		}
	case "decorated_definition":
		r.decorated(n)
	case "function_definition", "class_definition":
		r.definition(n)
	case "return_statement", "yield":
		r.Return(r.expr(n.FirstOperand()))
	case "for_statement":
		r.bind(n.Field("left"), nil, r.Element(n.Field("left").Span(), r.expr(n.Field("right"))))
		r.expr(n.Field("body"))
		r.expr(n.Field("alternative"))
	case "as_pattern":
		// Most objects are their own context managers.
		r.bind(n.Field("alias").FirstOperand(), nil, r.expr(n.FirstOperand()))
	case "block":
		r.branches++
		r.Children(n)
		r.branches--
	default:
		r.Children(n)
	}
}

// text reads a string, with the expressions of an f-string.
func (r *exprReader) text(n syntax.Node) *expr.Expr {
	var parts []*expr.Expr
	for part := range n.NamedChildren() {
		switch part.Kind() {
		case "string_content":
			parts = append(parts, r.Text(part.Span(), part.Text()))
		case "interpolation":
			parts = append(parts, r.expr(part.FirstOperand()))
		}
	}
	if !n.Child("interpolation").Valid() {
		return r.Text(n.Span(), n.Child("string_content").Text())
	}
	return r.New(expr.Concat, n.Span(), parts...)
}

func (r *exprReader) subscript(n syntax.Node) *expr.Expr {
	whole, index := r.expr(n.Field("value")), r.expr(n.Field("subscript"))
	switch {
	case whole.Text == "environ":
		return r.Call(n.Span(), r.Member(whole.Span, whole, "get", whole.End), []*expr.Expr{index})
	case index.Op == expr.Text:
		return r.Member(n.Span(), whole, index.Text, index.Start)
	}
	return r.New(expr.Unknown, n.Span())
}

func (r *exprReader) operation(n syntax.Node) *expr.Expr {
	left, right := r.expr(n.Field("left")), r.expr(n.Field("right"))
	switch n.Field("operator").Kind() {
	case "+":
		return r.sum(n.Span(), left, right)
	case "or":
		return r.New(expr.Fallback, n.Span(), left, right)
	case "%":
		if right.Op != expr.List {
			right = r.New(expr.List, right.Span, right)
		}
		return r.format(n.Span(), left, percentField(), right.Args, nil)
	}
	return r.New(expr.Unknown, n.Span())
}

// sum joins two texts, or two lists if either is written as one.
func (r *exprReader) sum(at fact.Span, left, right *expr.Expr) *expr.Expr {
	if left.Op == expr.List || right.Op == expr.List {
		return r.New(expr.List, at, left, right)
	}
	return r.New(expr.Concat, at, left, right)
}

// keyed reads the items of a dictionary, or the named arguments of a call.
func (r *exprReader) keyed(at fact.Span, items []syntax.Node) *expr.Expr {
	var keys []string
	var values []*expr.Expr
	for _, item := range items {
		switch key := item.FirstOperand(); item.Kind() {
		case "dictionary_splat":
			keys, values = append(keys, ""), append(values, r.expr(key))
		case "keyword_argument":
			keys, values = append(keys, key.Text()), append(values, r.expr(item.Field("value")))
		case "pair":
			keys, values = append(keys, strings.Trim(key.Text(), `'"`)), append(values, r.expr(item.Field("value")))
			r.expr(key)
		}
	}
	return r.Object(at, nil, keys, values)
}

func (r *exprReader) comprehension(n syntax.Node) *expr.Expr {
	list := r.New(expr.List, n.Span())
	r.Block(func() {
		for _, clause := range n.Operands() {
			if clause.Kind() == "for_in_clause" {
				r.bind(clause.Field("left"), nil, r.Element(clause.Field("left").Span(), r.expr(clause.Field("right"))))
			} else if clause != n.Field("body") {
				r.expr(clause)
			}
		}
		list.Args = []*expr.Expr{r.expr(n.Field("body"))}
	})
	return list
}

func (r *exprReader) assignment(n syntax.Node) *expr.Expr {
	left, value := n.Field("left"), r.Optional(n.Field("right"))
	if n.Kind() == "named_expression" {
		left, value = n.Field("name"), r.Optional(n.Field("value"))
	}
	if n.Kind() == "augmented_assignment" && value != nil {
		if value = r.sum(n.Span(), r.expr(left), value); n.Field("operator").Kind() != "+=" {
			value = r.New(expr.Unknown, n.Span())
		}
	}
	r.bind(left, r.annotation(n.Field("type")), value)
	if value == nil {
		return r.New(expr.Unknown, n.Span())
	}
	return value
}

// bind assigns to a target. The type and the value may be nil.
func (r *exprReader) bind(target syntax.Node, typ, value *expr.Expr) {
	switch name := target.Text(); {
	case target.Kind() == "identifier" && r.class != nil:
		r.class.Class.Members[name] = r.Field(name, target.Start(), typ, value)
	case target.Kind() == "identifier" && !r.IsDeclaredHere(name):
		r.Declare(name, target.Start(), typ, value)
	case target.Kind() == "identifier" && value != nil:
		// Python has no block scope, and this is how a write is told to be conditional.
		if assign := func() { r.Assign(r.Name(target.Span(), name), value) }; r.branches > 0 {
			r.Block(assign)
		} else {
			assign()
		}
	case target.Kind() == "attribute" && value != nil:
		member := r.expr(target)
		r.Assign(member, value)
		if self := member.X.Var; self != nil && self.Param == expr.Self && self.Type.Class.Members[member.Text] == nil {
			self.Type.Class.Members[member.Text] = r.Field(member.Text, member.At, typ, nil)
		}
	case strings.HasSuffix(target.Kind(), "pattern") || target.Kind() == "pattern_list":
		for _, item := range target.Operands() {
			r.bind(item, nil, nil)
		}
	case target.Kind() != "identifier":
		r.expr(target)
	}
}

// annotation returns the class that a type is mostly about, or nil.
func (r *exprReader) annotation(n syntax.Node) *expr.Expr {
	switch first := n.FirstOperand(); n.Kind() {
	case "":
		return nil
	case "type", "union_type", "binary_operator", "type_parameter":
		return r.annotation(first)
	case "string":
		return r.Name(n.Child("string_content").Span(), n.Child("string_content").Text())
	case "generic_type", "subscript":
		if strings.HasSuffix(first.Text(), "Optional") || strings.HasSuffix(first.Text(), "Annotated") {
			return r.annotation(append(n.Operands(), first)[1])
		}
		return r.annotation(first)
	}
	return r.expr(n)
}

// mark notes what a node says of how calls run, or of errors.
func (r *exprReader) mark(n syntax.Node) {
	switch operand := n.FirstOperand(); n.Kind() {
	case "await":
		callee := operand.Field("function")
		if name := callee.Field("attribute"); name.Valid() {
			callee = name
		}
		if callee.Text() == "gather" || callee.Text() == "wait_for" {
			callee = operand
		}
		r.Mark(callee.Span(), expr.Awaited)
	case "finally_clause":
		r.Mark(n.Span(), expr.Deferred)
	case "raise_statement":
		manner := expr.Thrown
		if cause := n.Field("cause"); cause.Valid() && cause.Kind() != "none" {
			manner = expr.Wrapped
		}
		if operand.Valid() {
			r.Mark(operand.Span(), manner)
		}
	}
}
