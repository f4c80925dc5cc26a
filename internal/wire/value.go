package wire

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/expr"
)

type valueKind uint8

// The kinds of values, with the fields that each uses.
const (
	unknown  valueKind = iota
	text               // parts, and for a parsed URL module
	choice             // items
	list               // source, env
	object             // source, env, and of for its type
	function           // source, env, and of for the object that it is a method of
	class              // source
	instance           // of, and env for the call of its constructor
	module             // file, or for a package module
	foreign            // a dependency's name in module, reached from of
	router             // node
)

// value is what is known of an expression's value. It is not changed once returned.
type value struct {
	kind   valueKind
	parts  template
	items  []*value
	source *expr.Expr
	env    *frame
	of     *value
	file   *expr.File
	module string
	name   string
	node   *node

	// id is the symbol that the compiler named for it, if one was asked.
	id fact.ID
	// identity tells it from other values of its type: the variable or the call that it is known by.
	identity any
	// made are the calls that returned it, outermost first.
	made []operand
	// needs is what would have to be chosen to know more.
	needs *need
	// isQueue marks a text that stands for a declared queue, and so for its name.
	isQueue bool
	// service is set for an RPC client.
	service *stub
}

var nothing = &value{}

// operand is an expression with the calls that led to it.
type operand struct {
	*expr.Expr
	env *frame
}

// frame binds the parameters of a function to the arguments of one call.
type frame struct {
	callee *expr.Func
	call   operand
	self   *value
	// outer binds the functions around the callee.
	outer *frame
}

func (f *frame) binding(callee *expr.Func) *frame {
	for f != nil && f.callee != callee {
		f = f.outer
	}
	return f
}

// need is an open choice: of a function's caller, or of a list's item.
type need struct {
	caller *expr.Func
	item   *expr.Expr
	items  []operand
}

// with returns a changed copy.
func (v *value) with(change func(*value)) *value {
	changed := *v
	change(&changed)
	return &changed
}

// madeBy returns the value, and each that it may be, as the result of a call.
func (v *value) madeBy(call operand) *value {
	return v.with(func(v *value) {
		v.made, v.items = append([]operand{call}, v.made...), slices.Clone(v.items)
		for i, item := range v.items {
			v.items[i] = item.madeBy(call)
		}
	})
}

// options returns the values that v may be.
func (v *value) options() []*value {
	if v.kind == choice {
		return v.items
	}
	return []*value{v}
}

// texts returns the texts that v may be.
func (v *value) texts() []template {
	var texts []template
	for _, o := range v.options() {
		texts = append(texts, o.parts)
	}
	return texts
}

// isSet reports whether v is sure not to be missing or empty.
func (v *value) isSet() bool {
	return !slices.ContainsFunc(v.options(), func(o *value) bool {
		return o.kind == unknown || o.kind == foreign || o.kind == text && !slices.ContainsFunc(o.parts, func(p part) bool { return !p.isHole && p.text != "" })
	})
}

// isOwnObject reports whether v is an object of a type that the repository declares.
func (v *value) isOwnObject() bool {
	return (v.kind == object || v.kind == instance) && v.of != nil && v.of.kind == class
}

// best returns the first option of which anything is known.
func (v *value) best() *value {
	options := v.options()
	return options[max(slices.IndexFunc(options, func(o *value) bool { return o.kind != unknown }), 0)]
}

// mostOptions bounds the values that an expression is taken to have.
const mostOptions = 12

// oneOf returns a value that may be any of some. Of those that are not known it
// keeps only the ones that a choice may reveal.
func oneOf(values []*value) *value {
	var options []*value
	for _, v := range values {
		for _, o := range v.options() {
			isSame := func(p *value) bool {
				return p == o || p.kind == text && o.kind == text && p.parts.String() == o.parts.String()
			}
			if (o.kind != unknown || o.needs != nil) && len(options) < mostOptions && !slices.ContainsFunc(options, isSame) {
				options = append(options, o)
			}
		}
	}
	switch len(options) {
	case 0:
		return nothing
	case 1:
		return options[0]
	}
	// A variable of the environment, or else a constant, is one hole that has a default.
	isVariable := func(o *value) bool { return len(o.parts) == 1 && o.parts[0].isVariable }
	if i := slices.IndexFunc(options, isVariable); i >= 0 && len(options) == 2 {
		if other := options[1-i]; other.kind == text && other.parts.isConstant() {
			hole := options[i].parts[0]
			hole.otherwise = other.parts.String()
			return textOf(hole)
		}
	}
	return &value{kind: choice, items: options}
}

// template is a text with holes.
type template []part

// part is constant text, or a hole for what is not constant.
type part struct {
	text   string
	isHole bool
	// isVariable marks a hole for a variable of the environment, which may have a default.
	isVariable bool
	otherwise  string
	needs      *need
}

func textOf(parts ...part) *value { return &value{kind: text, parts: parts} }

func (t template) String() string {
	var b strings.Builder
	for _, p := range t {
		switch {
		case p.isVariable:
			b.WriteString("${" + p.text + "}")
		case p.isHole:
			b.WriteString("{" + p.text + "}")
		default:
			b.WriteString(p.text)
		}
	}
	return b.String()
}

func (t template) isConstant() bool {
	return !slices.ContainsFunc(t, func(p part) bool { return p.isHole })
}

// isVague reports whether a text has holes and no constant word.
func (t template) isVague() bool {
	return !t.isConstant() && !slices.ContainsFunc(t, func(p part) bool { return !p.isHole && strings.Trim(p.text, "/. ") != "" })
}

// isVagueTopic is like isVague, but two ends that read the same variable agree, whatever its value.
func (t template) isVagueTopic() bool {
	return t.defaults().isVague() && !slices.ContainsFunc(t, func(p part) bool { return p.isVariable })
}

// defaults returns the text with each variable that has a default replaced by it.
func (t template) defaults() template {
	filled := slices.Clone(t)
	for i, p := range t {
		if p.otherwise != "" {
			filled[i] = part{text: p.otherwise}
		}
	}
	return filled
}

// isOpenOnlyAtStart reports whether a text has constant words, and needs nothing past its first part.
func (t template) isOpenOnlyAtStart() bool { return len(t) > 1 && !t.isVague() && t[1:].need() == nil }

func (t template) need() *need {
	for _, p := range t {
		if p.needs != nil {
			return p.needs
		}
	}
	return nil
}

// holeName returns a short name for an expression, with nothing in it that divides a path or a topic.
func holeName(e *expr.Expr) string {
	for e.Op == expr.Call && len(e.Args) == 1 {
		e = e.Args[0]
	}
	if name := e.Source(); len(name) <= 30 && !strings.ContainsAny(name, "/{}?# \n\t") && name != "" {
		return name
	}
	return "…"
}
