package wire

import (
	"slices"

	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// settings returns the operands that a call's receiver has for a role: from the
// calls that made it or, failing that, from what was done to it afterwards.
func (a *analysis) settings(m *match, role string) []operand {
	var found []operand
	for _, callee := range a.eval(operand{m.call.X, m.call.env}).options() {
		given := a.given(callee, m.lib, role)
		for v := callee; v != nil && given == nil; v = v.of {
			for _, later := range a.configuring(m.lib) {
				if isSame(v, a.eval(later.call).best()) {
					given = append(given, later.roles[role]...)
				}
			}
		}
		found = append(found, given...)
		if callee.needs != nil && m.needs == nil {
			m.needs = callee.needs
		}
	}
	return found
}

// isSame reports whether two of a dependency's values are one object, or one package.
func isSame(v, w *value) bool {
	return v.kind == foreign && w.kind == foreign && v.module == w.module && v.name == w.name && v.identity == w.identity && (v.identity != nil || v.name == self)
}

// given returns the operands that the calls which made a value give a role.
func (a *analysis) given(v *value, lib *library, role string) []operand {
	var found []operand
	for ; v != nil && v.kind == foreign; v = v.of {
		for _, made := range v.made {
			for _, r := range lib.rules {
				if r.action != "settings" || !slices.Contains(r.names, made.Callee()) {
					continue
				}
				if fitted := a.fit(made, r); fitted != nil {
					found = append(found, fitted.roles[role]...)
				}
			}
		}
	}
	return found
}

// configuring returns what sets a default of a client that is made already, each with the client in
// place of its call: client.SetBaseURL(base), or client.defaults.baseURL = base.
func (a *analysis) configuring(lib *library) []*match {
	found, ok := a.configured[lib]
	if ok {
		return found
	}
	a.configured[lib] = nil
	for _, r := range lib.rules {
		if r.action != "settings" {
			continue
		}
		for _, name := range r.names {
			for _, path := range a.spelling(lib.Language, name) {
				if file := a.exprs(path); file != nil {
					found = append(found, a.configuringIn(file, r, name)...)
				}
			}
		}
	}
	a.configured[lib] = found
	return found
}

func (a *analysis) configuringIn(file *expr.File, r *rule, name string) []*match {
	var found []*match
	for _, call := range file.Calls {
		if call.Op == expr.Call && call.X.Op == expr.Member && call.X.Text == name && call.X.X.Imported() == nil {
			if m := a.fit(operand{Expr: call}, r); m != nil {
				m.call, found = operand{Expr: call.X.X}, append(found, m)
			}
		}
	}
	for _, arg := range r.args {
		for _, field := range arg.fields {
			for _, store := range file.Stores[field.key] {
				if store.Object.Op == expr.Member && store.Object.Text == name {
					found = append(found, &match{call: operand{Expr: store.Object.X}, roles: map[string][]operand{field.role: {{Expr: store.Value}}}})
				}
			}
		}
	}
	return found
}
