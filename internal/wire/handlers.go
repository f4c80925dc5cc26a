package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// CodeOf returns a declaration as code that runs.
func CodeOf(sym lang.Symbol) Code {
	return Code{ID: sym.ID, Name: sym.ID.Display(), Kind: sym.Kind, Path: sym.Path(), Line: sym.Line(), Span: sym.Span}
}

// function returns a function's declaration or, if it has none, the one around it.
func (a *analysis) function(f *expr.Func) Code {
	file := a.File(f.File.Path)
	if d := file.DeclaredAt(f.At); d != nil && f.Name != "" {
		return CodeOf(lang.Symbol{Decl: d, File: file})
	}
	c := CodeOf(a.owner(f.File, f.Start))
	c.Inline, c.Line, c.Span = true, file.Lines().Line(f.Start), f.Span
	return c
}

// servingMethods are those by which an object is a handler or middleware.
var servingMethods = []string{"ServeHTTP", "ConsumeClaim", "canActivate", "intercept"}

// runnable returns the function or router that a value is or serves by, or nil.
func (a *analysis) runnable(v *value) *value {
	if v.kind == function || v.kind == router {
		return v
	}
	typ := cmp.Or(v.of, v)
	for i := 0; typ.kind == class && i < len(servingMethods); i++ {
		if method := a.member(v, servingMethods[i], typ.source).best(); method.kind == function {
			return method
		}
	}
	return nil
}

// unwrap looks through calls such as auth(logged(h)). It returns those calls, and the value inside.
func (a *analysis) unwrap(o operand, depth int) (wrappers []Code, inner *value) {
	v := a.eval(o).best()
	for _, call := range v.made {
		if v.kind == router || depth > mostFrames || call.Op != expr.Call {
			break
		}
		for i, arg := range call.operands() {
			if a.isDependency(call, i) {
				continue
			}
			if wrappers, inner = a.unwrap(arg, depth+1); a.runnable(inner) == nil && (inner.kind != class || call.Named == nil) {
				continue
			}
			if name := call.Callee(); strings.Contains(strings.ToLower(name), "chain") && i+1 < len(call.Args) {
				wrappers = append(a.middleware(call.operands()[i+1:]), wrappers...) // chain(h, logged, auth)
			} else if name != "HandlerFunc" && name != "Handler" {
				wrappers = append([]Code{a.callee(call)}, wrappers...)
			}
			return wrappers, inner
		}
	}
	return a.delegate(v)
}

// isDependency reports whether a call takes an argument as the very type that it has, and so not as any handler.
func (a *analysis) isDependency(call operand, arg int) bool {
	v := a.eval(operand{call.Args[arg], call.env}).best()
	if !v.isOwnObject() {
		return false
	}
	callee := a.eval(operand{call.X, call.env}).best()
	if callee.kind != function || arg >= len(callee.source.Func.Params) {
		return false
	}
	typ := callee.source.Func.Params[arg].Type
	return typ != nil && a.eval(operand{Expr: typ}).best().source == v.of.source
}

// delegate returns the router to which an object hands its requests, with the method that
// does so if that does more. It returns any other value as it is.
func (a *analysis) delegate(v *value) (wrappers []Code, inner *value) {
	if !v.isOwnObject() {
		return nil, v
	}
	serve := a.runnable(v)
	if serve == nil {
		return nil, cmp.Or(a.embedded(v), v)
	}
	f := serve.source.Func
	calls := slices.DeleteFunc(slices.Clone(f.File.Calls), func(call *expr.Expr) bool { return !f.Holds(call) })
	for _, call := range calls {
		if call.Op != expr.Call || call.X.Op != expr.Member || call.X.Text != f.Name {
			continue
		}
		if inner = a.eval(operand{call.X.X, &frame{callee: f, call: operand{Expr: call}, self: v}}).best(); inner.kind != router {
			continue
		}
		if len(calls) > 1 {
			wrappers = []Code{a.function(f)}
		}
		return wrappers, inner
	}
	return nil, v
}

// handler names what runs for an operand, given the value inside it. What a
// function of the repository makes goes by that function's name.
func (a *analysis) handler(o operand, v *value) Code {
	run := a.runnable(v)
	if run != nil && run.kind == function && (run.source.Func.Name != "" || v.made == nil) {
		// A wrapped function goes by the name of the constant that holds it.
		c := a.function(run.source.Func)
		c.Inline = c.Inline && o.Text != c.Name
		return c
	}
	for _, call := range v.made {
		if c := a.callee(call); c.Path != "" {
			return c
		}
	}
	switch {
	case v.made != nil && o.Op == expr.Member && holeName(o.Expr) != "…":
		return Code{Name: o.Source(), Kind: fact.External} // auth.required says more than the call that made it
	case v.made != nil:
		return a.callee(v.made[0])
	case v.id != "":
		return CodeOf(a.Symbol(v.id))
	case v.kind == class:
		return CodeOf(a.owner(v.source.File, v.source.Class.At))
	}
	return Code{Name: strings.Replace(holeName(o.Expr), "…", "something unknown", 1), Kind: fact.External}
}

// callee names what a call calls.
func (a *analysis) callee(call operand) Code {
	if v := a.eval(operand{call.X, call.env}).best(); v.kind == function && v.made == nil {
		return a.function(v.source.Func)
	} else if v.made != nil && v.kind != router && call.X.Op != expr.Member {
		return a.handler(operand{call.X, call.env}, v)
	}
	return Code{Name: builderName(call.Expr), Kind: fact.External}
}

// builderName names a dependency's call. A chain such as Cors::default().max_age(60) goes by its start.
func builderName(call *expr.Expr) string {
	for call.X.Op == expr.Member && call.X.X.Op == expr.Call {
		call = call.X.X
	}
	name, callee := holeName(call.X), call.X
	if name == "…" && callee.Op == expr.Member {
		return callee.X.Text + strings.TrimSpace(callee.File.Source[callee.X.End:max(callee.At, callee.X.End)]) + callee.Text
	}
	return name
}

// flatten replaces lists by their items.
func (a *analysis) flatten(operands []operand) []operand {
	var flat []operand
	for _, o := range operands {
		if v := a.eval(o).best(); v.kind == list {
			flat = append(flat, a.items(v, 0)...)
		} else {
			flat = append(flat, o)
		}
	}
	return flat
}

// middleware names some. Where a library only adapts a function of the repository, it names that.
func (a *analysis) middleware(operands []operand) []Code {
	var code []Code
	for _, o := range a.flatten(operands) {
		v := a.eval(o).best()
		if layers := a.layers(v); layers != nil {
			code = append(code, a.middleware(layers)...)
			continue
		}
		if wrappers, inner := a.unwrap(o, 0); len(wrappers) > 0 && !slices.ContainsFunc(wrappers, func(c Code) bool { return c.Path != "" }) {
			v = inner
		}
		if o.Op == expr.Call && v.made != nil && v.made[0].Expr == o.Expr {
			code = append(code, a.callee(o))
		} else {
			code = append(code, a.handler(o, v))
		}
	}
	return code
}

// layers returns those of a stack such as tower's ServiceBuilder::new().layer(a).layer(b), outermost first.
func (a *analysis) layers(stack *value) []operand {
	var layers []operand
	for v := stack; v != nil && v.kind == foreign; v = v.of {
		if v.name == "layer" && v.made != nil {
			layers = slices.Concat(v.made[len(v.made)-1].operands(), layers)
		}
	}
	return layers
}
