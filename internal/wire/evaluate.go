package wire

import (
	"slices"

	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// The bounds of working out one call's arguments. Past them a value is unknown.
const (
	mostSteps  = 50_000
	mostFrames = 10
)

// eval returns what is known of an operand's value.
func (a *analysis) eval(o operand) *value {
	if v := a.known[o]; v != nil {
		return v
	}
	if a.steps++; a.steps > mostSteps || a.evaluating[o] {
		return nothing
	}
	a.evaluating[o] = true
	v := a.compute(o)
	delete(a.evaluating, o)
	if len(a.chosen) == 0 && a.steps <= mostSteps {
		a.known[o] = v
	}
	return v
}

func (a *analysis) evalAll(exprs []*expr.Expr, env *frame) []*value {
	values := make([]*value, len(exprs))
	for i, e := range exprs {
		values[i] = a.eval(operand{e, env})
	}
	return values
}

func (a *analysis) compute(o operand) *value {
	switch o.Op {
	case expr.Text:
		return textOf(part{text: o.Text})
	case expr.Concat:
		return a.concat(o.operands(), "")
	case expr.Either:
		return oneOf(a.evalAll(o.Args, o.env))
	case expr.Fallback:
		if first := a.eval(operand{o.Args[0], o.env}); first.isSet() {
			return first
		}
		return oneOf(a.evalAll(o.Args, o.env))
	case expr.Name:
		return a.name(o)
	case expr.Member:
		return a.memberAt(o)
	case expr.Import:
		return a.importOf(o.Expr)
	case expr.Call:
		return a.call(o)
	case expr.Element:
		return a.element(o)
	case expr.Function:
		return &value{kind: function, source: o.Expr, env: o.env}
	case expr.Type:
		return &value{kind: class, source: o.Expr}
	case expr.List, expr.Object:
		v := &value{kind: object, source: o.Expr, env: o.env, identity: o.Expr}
		if o.X != nil {
			v.of = a.eval(operand{o.X, o.env}).best()
		}
		// A named type that is no struct has no fields for the items to be.
		if o.Op == expr.List && (v.of == nil || v.of.kind == class && v.of.source.Class.Converts) {
			v.kind = list
		}
		return v
	}
	return nothing
}

func (o operand) operands() []operand {
	operands := make([]operand, len(o.Args))
	for i, e := range o.Args {
		operands[i] = operand{e, o.env}
	}
	return operands
}

func (a *analysis) name(o operand) *value {
	if o.Var == nil {
		return a.global(o.Expr)
	}
	v := a.variable(o.Var, o)
	if o.Imported() != nil && v.kind == foreign && !a.isLibrary(o.File.Language, v.module) {
		// It may be an alias of the repository's own code.
		if resolved := a.resolved(o.Expr); resolved.kind != unknown && resolved.kind != foreign {
			return resolved
		}
	}
	return v
}

// variable returns the value of a variable at a use, which has no Expr if it is in another file.
func (a *analysis) variable(v *expr.Var, use operand) *value {
	var values []*value
	isWhole := false
	for _, w := range slices.Backward(v.Writes) {
		isHere := use.Expr != nil && use.In == w.Value.In && use.File == w.Value.File
		if v.Param != expr.NoParam && w.From == 0 || isHere && w.From > use.Start {
			continue
		}
		values = append(values, a.eval(operand{w.Value, use.env}))
		if isWhole = w.From > 0 && !w.Conditional && (isHere || use.Expr != nil && w.Value.In == v.In && v.In != nil); isWhole {
			break
		}
	}
	if v.Param != expr.NoParam && !isWhole {
		values = append(values, a.parameter(v, use.env))
	}
	slices.Reverse(values)
	return a.typed(oneOf(values), v.Type, v)
}

// typed falls back on the declared type, if any, of a value that is not known.
func (a *analysis) typed(v *value, typ *expr.Expr, identity any) *value {
	if v.kind != unknown && (v.kind != foreign || typ == nil || a.isLibrary(typ.File.Language, v.module) && v.module != "") {
		return v
	}
	result := &value{}
	if typ != nil {
		result = a.instanceOf(a.eval(operand{Expr: typ}).best())
	}
	return result.with(func(r *value) { r.needs, r.identity, r.made = v.needs, identity, v.made })
}

func (a *analysis) instanceOf(typ *value) *value {
	switch typ.kind {
	case class:
		return &value{kind: instance, of: typ}
	case foreign:
		return typ
	}
	return nothing
}

func (a *analysis) parameter(v *expr.Var, env *frame) *value {
	f := env.binding(v.In)
	if f != nil {
		if named, ok := f.call.named(v.Name); ok {
			return a.eval(named)
		}
	}
	switch {
	case f != nil && v.Param == expr.Self && f.self != nil:
		return f.self
	case v.Param == expr.Self:
		return nothing
	case f != nil && v.Param < len(f.call.Args):
		return a.eval(operand{f.call.Args[v.Param], f.call.env})
	case f != nil && len(v.Writes) > 0 && v.Writes[0].From == 0:
		return a.eval(operand{v.Writes[0].Value, env})
	case f != nil:
		return nothing
	case v.Param == 0 && a.plugins[v.In] != nil:
		return a.root(a.plugins[v.In], v.In).value()
	}
	for _, lib := range a.libraries {
		if v.Type == nil && lib.Language == v.In.File.Language && slices.Contains(lib.Parameters, v.Name) {
			return &value{kind: foreign, module: lib.Packages[0], name: self, identity: v, needs: &need{caller: v.In}}
		}
	}
	if call := v.In.Given; call != nil && v.Type == nil {
		// What a library hands to a callback is the library's: a connection, or a channel.
		if from := a.eval(operand{call.X, env}).best(); from.kind == foreign && slices.ContainsFunc(a.libraries, func(lib *library) bool {
			return lib.Language == call.File.Language && lib.Types == nil && lib.holds(from.module)
		}) {
			return from.with(func(f *value) { f.identity = v })
		}
	}
	return &value{needs: &need{caller: v.In}}
}

// element returns the item of a list that is chosen, or asks for a choice.
func (a *analysis) element(o operand) *value {
	if item, ok := a.chosen[o.Expr]; ok {
		return a.eval(item)
	}
	whole := a.eval(operand{o.X, o.env}).best()
	if items := a.items(whole, 0); len(items) > 0 {
		return &value{needs: &need{item: o.Expr, items: items}}
	}
	if whole.kind == function {
		return whole // it had type arguments
	}
	return &value{needs: whole.needs}
}

// items returns what a list holds, with the lists inside it spread.
func (a *analysis) items(v *value, depth int) []operand {
	if v.kind != list || depth > mostFrames {
		return nil
	}
	var items []operand
	for _, item := range (operand{v.source, v.env}).operands() {
		if inner := a.eval(item).best(); inner.kind == list {
			items = append(items, a.items(inner, depth+1)...)
		} else {
			items = append(items, item)
		}
	}
	return items
}

func (a *analysis) call(o operand) *value {
	if m := a.match(o, a.valueRules); m != nil {
		if v := a.result(m); v != nil {
			return v
		}
	}
	if o.X.Op == expr.Member && o.X.Text == "join" && len(o.Args) == 1 {
		if whole := a.eval(operand{o.X.X, o.env}); whole.kind == list {
			return a.concat(a.items(whole, 0), a.text(operand{o.Args[0], o.env}).String())
		}
	}
	v := nothing
	switch callee := a.eval(operand{o.X, o.env}).best(); callee.kind {
	case function:
		v = a.apply(callee, o)
	case class:
		c := callee.source.Class
		if c.Converts && len(o.Args) == 1 {
			return a.eval(operand{o.Args[0], o.env})
		}
		v = &value{kind: instance, of: callee, identity: o.Expr}
		if c.Constructor != nil {
			v.env = &frame{callee: c.Constructor, call: o}
		}
	case foreign:
		v = callee.with(func(c *value) { c.identity, c.made = o.Expr, nil })
		for _, lib := range a.libraries {
			isMaker := lib.owns(callee.name) || lib.owns(callee.owner()) && callee.owner() != self && (callee.name == "new" || callee.name == "default")
			if lib.isRouter && lib.Language == o.File.Language && lib.holds(callee.module) && isMaker {
				return a.root(lib, o.Expr).value()
			}
		}
	case text:
		if callee.isQueue {
			return callee
		}
	default:
		v = &value{needs: callee.needs}
	}
	return v.madeBy(o)
}

// apply returns what a function of the repository gives for one call.
func (a *analysis) apply(callee *value, call operand) *value {
	f := callee.source.Func
	if a.applying[f] || len(a.applying) > mostFrames {
		return nothing
	}
	a.applying[f] = true
	defer delete(a.applying, f)
	v := a.typed(oneOf(a.evalAll(f.Returns, &frame{callee: f, call: call, self: callee.of, outer: callee.env})), f.Result, call.Expr)
	if made := v.best(); made.kind == router {
		return a.instantiate(made.node, f, call.Expr).value()
	}
	return v
}

// result returns what a library's call gives, or nil if that is nothing special.
func (a *analysis) result(m *match) *value {
	values := m.roles["value"]
	switch m.action {
	case "env":
		hole := part{text: a.text(m.first("value")).String(), isHole: true, isVariable: true}
		if otherwise := a.eval(m.first("base")); otherwise.kind == text && otherwise.parts.isConstant() {
			hole.otherwise = otherwise.parts.String()
		}
		return textOf(hole)
	case "url":
		return parsedURL(a.concat(values, ""), m.lib)
	case "extend":
		return a.extend(m)
	case "format":
		return a.format(values)
	case "join":
		if len(values) == 2 && a.eval(values[0]).kind == list {
			return a.concat(a.items(a.eval(values[0]), 0), a.eval(values[1]).parts.String())
		}
		return a.concat(values, "/")
	case "resolve":
		return a.concat(append(m.roles["base"], values...), "/")
	case "either":
		return oneOf(a.evalAll(m.call.Args, m.call.env))
	case "queue":
		name := a.text(m.first("queue"))
		if name.String() == "" {
			name = template{{text: "<" + a.end(m, Binds).Place() + ">"}}
		}
		return &value{kind: text, parts: name, isQueue: true}
	case "client":
		return &value{kind: foreign, module: m.lib.Packages[0], service: &stub{m.lib, a.serviceName(m.first("service")), true}}
	case "same":
		if len(values) > 0 {
			return a.eval(values[0])
		}
	}
	return a.routerResult(m)
}

// owner returns the name of what a dependency's name was reached from.
func (v *value) owner() string {
	if v.of == nil {
		return self
	}
	return v.of.name
}
