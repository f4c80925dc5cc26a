package python

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/expr"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// transparent are the methods whose result stands for their receiver.
var transparent = []string{"strip", "rstrip", "lstrip", "lower", "upper", "encode", "as_view"}

// call reads one. A decorator's is also given what it decorates, as named arguments.
func (r *exprReader) call(n syntax.Node, decorated *expr.Expr) *expr.Expr {
	at, callee, given := n.Span(), r.expr(n.Field("function")), n.Field("arguments").Operands()
	if n.Field("arguments").Kind() != "argument_list" {
		given = []syntax.Node{n.Field("arguments")}
	}
	var args []*expr.Expr
	for _, argument := range given {
		if kind := argument.Kind(); kind != "keyword_argument" && kind != "dictionary_splat" {
			args = append(args, r.expr(argument))
		}
	}
	named := r.keyed(n.Field("arguments").Span(), given)
	if decorated != nil {
		named.Keys, named.Args = append(named.Keys, decorated.Keys...), append(named.Args, decorated.Args...)
	}
	switch isMethod := callee.Op == expr.Member; {
	case isMethod && slices.Contains(transparent, callee.Text):
		return callee.X
	case isMethod && callee.Text == "format" && callee.X.Op == expr.Text:
		return r.format(at, callee.X, braceField(), args, named)
	case isMethod && (callee.Text == "append" || callee.Text == "extend") && callee.X.Op == expr.Name && len(args) == 1:
		r.bind(n.Field("function").Field("object"), nil, r.New(expr.List, at, callee.X, args[0]))
	}
	call := r.Call(at, callee, args)
	call.Named = named
	return call
}

// The fields of the two kinds of format, each with its name or number as a group.
var (
	percentField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%()[-+ #0-9.]*[sdrif]`) })
	braceField   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{(\w*)[^{}]*\}`) })
)

// format fills in the fields of a constant text. The named arguments may be nil.
func (r *exprReader) format(at fact.Span, text *expr.Expr, field *regexp.Regexp, args []*expr.Expr, named *expr.Expr) *expr.Expr {
	if text.Op != expr.Text {
		return r.New(expr.Unknown, at)
	}
	joined, from := r.New(expr.Concat, at), 0
	for i, m := range field.FindAllStringSubmatchIndex(text.Text, -1) {
		key, value := text.Text[m[2]:m[3]], r.New(expr.Unknown, at)
		if number, err := strconv.Atoi(key); err == nil {
			i = number
		}
		if named != nil && key != "" && slices.Contains(named.Keys, key) {
			value = named.Args[slices.Index(named.Keys, key)]
		} else if i < len(args) {
			value = args[i]
		}
		joined.Args, from = append(joined.Args, r.Text(text.Span, text.Text[from:m[0]]), value), m[1]
	}
	joined.Args = append(joined.Args, r.Text(text.Span, text.Text[from:]))
	return joined
}

// decorated reads a definition, and each decorator as a call. One that has arguments
// is also given the definition as "decorated" and the decorators under it as "wrappers".
func (r *exprReader) decorated(n syntax.Node) {
	value := r.definition(n.Field("definition"))
	var under []*expr.Expr
	for _, decorator := range slices.Backward(n.Operands()) {
		if decorator.Kind() != "decorator" {
			continue
		}
		applied := decorator.FirstOperand()
		if applied.Kind() != "call" {
			under = slices.Insert(under, 0, r.expr(applied))
			r.Call(applied.Span(), under[0], []*expr.Expr{value})
			continue
		}
		given := r.Object(decorator.Span(), nil, []string{"decorated", "wrappers"}, []*expr.Expr{value, r.New(expr.List, decorator.Span(), slices.Clone(under)...)})
		under = slices.Insert(under, 0, r.call(applied, given))
	}
}

// definition reads a def or a class, and returns its value.
func (r *exprReader) definition(n syntax.Node) *expr.Expr {
	name, holder := n.Field("name"), r.class
	var value *expr.Expr
	if n.Kind() == "class_definition" {
		value = r.Type(n.Span(), name.Text(), name.Start())
		for _, base := range n.Field("superclasses").Operands() {
			if base.Kind() != "keyword_argument" {
				value.Class.Bases = append(value.Class.Bases, r.annotation(base))
			}
		}
		r.class = value
		r.Block(func() { r.Children(n.Field("body")) })
		r.class = holder
	} else if value = r.function(n); holder == nil {
		r.Declare(name.Text(), name.Start(), nil, value)
	}
	if holder != nil {
		holder.Class.Members[name.Text()] = r.Field(name.Text(), name.Start(), nil, value)
		if name.Text() == "__init__" {
			holder.Class.Constructor = value.Func
		}
	}
	return value
}

// function reads a def or a lambda.
func (r *exprReader) function(n syntax.Node) *expr.Expr {
	holder, branches := r.class, r.branches
	r.class, r.branches = nil, 0
	defer func() { r.class, r.branches = holder, branches }()
	return r.Function(n.Span(), n.Field("name").Text(), max(n.Start(), n.Field("name").Start()), func(f *expr.Func) {
		parameters := n.Field("parameters").Operands()
		isStatic := n.Parent().Kind() != "module" && n.Parent().Kind() != "block" && // these hold no decorator, and may be long
			slices.ContainsFunc(n.Parent().Operands(), func(d syntax.Node) bool { return d.Text() == "@staticmethod" })
		if holder != nil && n.Kind() != "lambda" && !isStatic && len(parameters) > 0 {
			f.Class = holder.Class
			r.Receiver(parameterName(parameters[0]).Text(), holder)
			parameters = parameters[1:]
		}
		for _, p := range parameters {
			if strings.HasSuffix(p.Kind(), "separator") {
				continue
			}
			name, otherwise := parameterName(p), r.Optional(p.Field("value"))
			if v := r.Param(name.Text(), name.Start(), r.annotation(p.Field("type"))); otherwise != nil {
				v.Writes = []expr.Write{{Value: otherwise}}
			}
		}
		if f.Result = r.annotation(n.Field("return_type")); n.Kind() == "lambda" {
			r.Return(r.expr(n.Field("body")))
		} else {
			r.Children(n.Field("body"))
		}
	})
}

func parameterName(p syntax.Node) syntax.Node {
	for p.Valid() && p.Kind() != "identifier" {
		p = p.FirstOperand()
	}
	return p
}
