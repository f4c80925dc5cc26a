package wire

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// This file is for libraries whose routes are the items of lists, as Django's are.
// Each call is a router of its own, and to include a list is to mount all its items.

// has reports whether an operand is a call by the name of one of the library's rules for an action.
func (l *library) has(action string, o operand) bool {
	return o.Op == expr.Call && slices.ContainsFunc(l.rules, func(r *rule) bool { return r.action == action && slices.Contains(r.names, o.Callee()) })
}

// unanchored drops the anchors of a path that is a regular expression, in a library whose paths are joined as such.
func (l *library) unanchored(path template) template {
	if path = slices.Clone(path); l.List != "" && len(path) > 0 {
		path[0].text = strings.TrimPrefix(path[0].text, "^")
		path[len(path)-1].text = strings.TrimSuffix(path[len(path)-1].text, "$")
	}
	return path
}

// include mounts the list, or the module's list, that a call includes.
func (a *analysis) include(m *match, parent *node, prefixes []template) {
	for _, o := range m.first("router").operands() {
		var children []*node
		if name := a.eval(o).best(); name.kind == text && o.Op != expr.Concat {
			children = a.listedBy(m.lib, a.located(o.File, name.parts.String(), ""), map[*expr.Expr]bool{})
		} else {
			children = a.listed(m.lib, o, map[*expr.Expr]bool{})
		}
		for _, child := range children {
			for _, prefix := range prefixes {
				a.attach(child, &edge{parent, m.lib.unanchored(prefix), nil, m.site.chain})
			}
		}
	}
}

func (a *analysis) listedBy(lib *library, module *expr.File, seen map[*expr.Expr]bool) []*node {
	if module == nil || module.Exports[lib.List] == nil {
		return nil
	}
	return a.listed(lib, operand{Expr: module.Exports[lib.List]}, seen)
}

// listed returns the routes and routers that a list may hold, whatever is added to it where.
func (a *analysis) listed(lib *library, o operand, seen map[*expr.Expr]bool) (found []*node) {
	if seen[o.Expr] {
		return nil
	}
	seen[o.Expr] = true
	var parts []operand
	switch {
	case lib.has("route", o) || lib.has("mount", o):
		return []*node{a.root(lib, o.Expr)}
	case o.Op == expr.List || o.Op == expr.Concat || o.Op == expr.Either:
		parts = o.operands()
	case o.Op == expr.Name && o.Var != nil && o.Imported() == nil:
		for _, w := range o.Var.Writes {
			parts = append(parts, operand{w.Value, o.env})
		}
	case o.Op == expr.Member && a.eval(operand{o.X, o.env}).best().kind == router:
		parts = []operand{{o.X, o.env}} // a router offers its routes as a list
	default:
		for _, v := range a.eval(o).options() {
			switch v.kind {
			case router:
				found = append(found, v.node)
			case module:
				found = append(found, a.listedBy(lib, v.file, seen)...)
			case list:
				parts = append(parts, operand{v.source, v.env})
			}
		}
	}
	for _, part := range parts {
		found = append(found, a.listed(lib, part, seen)...)
	}
	return found
}
