package wire

import (
	"path"
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// callersOf returns the calls of a function, tests aside.
func (a *analysis) callersOf(f *expr.Func) []*expr.Expr {
	if calls, ok := a.callers[f]; ok {
		return calls
	}
	a.callers[f] = nil
	name, files := f.Name, []string{f.File.Path}
	if f.Class != nil && f.Class.Constructor == f {
		name = f.Class.Name
	}
	if name != "" && (f.Outer == nil || f.File.Language == "typescript") {
		files = append(files, a.spelling(f.File.Language, name)...)
	}
	// A module's main export goes by any name.
	main := f.File.Exports[expr.Default]
	isMain := main != nil && (main.Func == f || main.Text == name && name != "")
	for specifier, importers := range a.importers[f.File.Language] {
		if isMain && path.Base(stem(specifier)) == path.Base(stem(f.File.Path)) {
			files = append(files, importers...)
		}
	}
	slices.Sort(files)
	var calls []*expr.Expr
	for _, file := range slices.Compact(files) {
		exprs := a.exprs(file)
		for i := 0; exprs != nil && i < len(exprs.Calls); i++ {
			call := exprs.Calls[i]
			isNamed := name != "" && call.Callee() == name || name == "" && call.X.Op == expr.Name && call.X.Var != nil && file == f.File.Path
			if call.Op == expr.Call && (isNamed || isMain && call.X.Imported() != nil) && a.calls(call, f) && !a.owner(exprs, call.At).IsTest() && !a.isUnused(call) {
				calls = append(calls, call)
			}
			isGiven := func(arg *expr.Expr) bool { return arg.Func == f || name != "" && arg.Text == name && a.is(arg, f) }
			if arg := slices.IndexFunc(call.Args, isGiven); arg >= 0 && call.Op == expr.Call && !a.owner(exprs, call.At).IsTest() {
				calls = append(calls, a.invocations(call, arg, 0)...)
			}
		}
	}
	a.callers[f] = calls
	return calls
}

// is reports whether an expression's value is a function.
func (a *analysis) is(e *expr.Expr, f *expr.Func) bool {
	v := a.eval(operand{Expr: e}).best()
	return v.kind == function && v.source.Func == f
}

// calls reports whether a call is of a function, directly, through an interface, or for some item of a list.
func (a *analysis) calls(call *expr.Expr, f *expr.Func) bool {
	for _, callee := range a.eval(operand{Expr: call.X}).options() {
		switch {
		case callee.kind == function && callee.source.Func == f, callee.kind == class && callee.source.Class.Constructor == f:
			return true
		case callee.needs != nil && callee.needs.item != nil && a.chosen[callee.needs.item].Expr == nil:
			found := false
			a.chooseEach(callee.needs, func() { found = found || a.calls(call, f) })
			return found
		case callee.kind == unknown && callee.id != "" && a.Symbol(callee.id).Is(fact.Abstract):
			return len(call.Args) == len(f.Params) && a.owner(f.File, f.At).Owner != ""
		}
	}
	return false
}

// invocations returns the places at which the function that a call is of calls one
// of its arguments, also by handing it on.
func (a *analysis) invocations(call *expr.Expr, arg, depth int) []*expr.Expr {
	callee := a.eval(operand{Expr: call.X}).best()
	if callee.kind != function || arg >= len(callee.source.Func.Params) || depth > mostCallers {
		return nil
	}
	param := callee.source.Func.Params[arg]
	var found []*expr.Expr
	for _, inner := range callee.source.File.Calls {
		if inner.Op == expr.Call && inner.X.Var == param {
			found = append(found, inner)
		} else if i := slices.IndexFunc(inner.Args, func(e *expr.Expr) bool { return e.Var == param }); i >= 0 && inner.Op == expr.Call {
			found = append(found, a.invocations(inner, i, depth+1)...)
		}
	}
	return found
}

// isUnused reports whether a call is in a generated function that nothing calls.
// Generators write several ways in, of which a program takes one.
func (a *analysis) isUnused(call *expr.Expr) bool {
	return call.In != nil && call.In.Outer == nil && a.Entry(call.File.Path).Generated && len(a.callersOf(call.In)) == 0
}
