package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// route is an end whose prefixes and middleware are not yet put together.
type route struct {
	*End
	*edge
	methods []string
	// controller is set where the route is part of an [application], and may have versions.
	controller *expr.Class
	versions   []template
}

// action is what a route does for some methods; nil stands for those of its group.
type action struct {
	methods    []string
	handler    operand
	middleware []operand
}

func (a *analysis) route(m *match, isLast bool) *need {
	if m.roles["path"] == nil && strings.HasSuffix(m.call.File.Source[:m.call.At], "::") {
		return nil // web::to(handler) has no place until something is given it
	}
	parent, needs := a.receiver(m)
	given := a.pathOf(m)
	if given.Empty() && parent.group == nil && (needs == nil || isLast) {
		var ok bool
		if given, ok = a.unknownPath(m); !ok {
			return nil
		}
	}
	paths, pathNeeds := a.allTexts([]operand{given})
	methods, methodNeeds := a.methods(m, "")
	if n := cmp.Or(pathNeeds, methodNeeds); n != nil && !isLast {
		// A prefix that callers give leaves the route where the rest of its path is written.
		if methodNeeds == nil && paths[0].isOpenOnlyAtStart() {
			return n
		}
		return m.site.wants(n)
	}
	if n := cmp.Or(needs, m.needs, a.eval(m.first("handler")).best().needs); n != nil && !isLast {
		return n
	}
	if methods[0] == "" {
		methods = nil
	}
	// Handlers may come as a list, of which the last answers.
	handlers := a.flatten(m.roles["handler"])
	acts := a.methodRouter(m.first("methods"))
	if n := len(handlers) - 1; n >= 0 {
		// The decorators under a route's may be other routes.
		around := slices.DeleteFunc(a.flatten(m.roles["middleware"]), func(o operand) bool { return a.eval(o).name == "route" })
		acts = []action{{methods, handlers[n], append(around, handlers[:n]...)}}
	}
	for _, act := range acts {
		a.amend(m, &act)
		wrappers, inner := a.unwrap(act.handler, 0)
		isSelf := inner.kind == router && (inner.node == parent || inner.node == parent.top())
		if isSelf {
			wrappers, inner = nil, a.eval(act.handler).best() // the handler is told of its router, as one that lists routes is
		}
		around := append(a.middleware(act.middleware), wrappers...)
		if inner.kind == router && !isSelf {
			// It sees the whole path, unless something strips a prefix.
			a.attach(inner.node, &edge{parent.top(), nil, around, m.site.chain})
			continue
		}
		for _, path := range paths {
			method, path := cutMethod(path)
			r := &route{End: a.end(m, Serves), edge: &edge{parent, m.lib.unanchored(path), around, m.site.chain}, methods: act.methods}
			if r.Vague = path.defaults().isVague(); method != "" {
				r.methods = []string{method}
			}
			if m.action == "mount" {
				r.prefix = joinPaths(r.prefix, template{{text: "/*"}})
			}
			if needs != nil && needs.caller != nil && (needs.caller.Name != "" || needs.caller.Outer == nil && needs.caller.Given == nil) {
				r.PrefixUnknown = true
				r.Evidence += "; no call of " + cmp.Or(needs.caller.Name, "its function") + " was found"
			}
			r.Handler = a.handler(act.handler, inner)
			a.routes = append(a.routes, a.views(m.lib, r, inner)...)
		}
	}
	return nil
}

// pathOf returns a route's path. In a chain, a route that has none repeats the one before.
func (a *analysis) pathOf(m *match) operand {
	if m.roles["path"] == nil && m.call.X.Op == expr.Member && m.call.X.X.Op == expr.Call {
		if before := a.match(operand{m.call.X.X, m.call.env}, a.rules); before != nil && before.action == "route" {
			return a.pathOf(before)
		}
	}
	return m.first("path")
}

// unknownPath returns the path of a route that neither has nor inherits one: its first argument, of
// which too little is known. It returns false for a call that adds no route, as Express's app.get(setting).
func (a *analysis) unknownPath(m *match) (operand, bool) {
	args := m.call.operands()
	switch {
	case len(args) == 0 || a.eval(args[0]).best().kind == function:
		return m.first("path"), true
	case args[0] == m.first("handler"):
		return operand{}, false
	case m.roles["handler"] == nil:
		m.roles["handler"] = args[:1]
	}
	m.roles["middleware"] = slices.DeleteFunc(m.roles["middleware"], func(o operand) bool { return o == args[0] })
	return args[0], true
}

// cutMethod divides a pattern such as "GET /users". The method is empty if there is none.
func cutMethod(pattern template) (method string, path template) {
	for i, p := range pattern {
		before, after, found := strings.Cut(p.text, " ")
		if !found || p.isHole {
			continue
		}
		switch method = pattern[:i].String() + before; {
		case method == "" || strings.Contains(method, "/"):
			return "", pattern
		case !pattern[:i].isConstant():
			method = AnyMethod
		case method != strings.ToUpper(method):
			return "", pattern
		}
		path = slices.Concat(template{{text: strings.TrimSpace(after)}}, pattern[i+1:])
		return method, slices.DeleteFunc(path, func(p part) bool { return p.text == "" })
	}
	return "", pattern
}

// amend adds what later calls say of a route that is returned: its methods and middleware.
func (a *analysis) amend(m *match, act *action) {
	for next := m.call.Then; next != nil && !m.lib.Chains; next = next.Then {
		for _, r := range m.lib.rules {
			if !slices.Contains(r.names, next.Callee()) {
				continue
			}
			if later := a.fit(operand{next, m.call.env}, r); later != nil {
				if later.roles["method"] != nil {
					act.methods, _ = a.methods(later, AnyMethod)
				}
				act.middleware = append(slices.Clip(act.middleware), later.roles["middleware"]...)
				break
			}
		}
	}
}

// methodRouter reads a chain such as get(list).post(create), or web::get().to(list).
func (a *analysis) methodRouter(o operand) []action {
	if v := a.eval(o).best(); v.made != nil {
		o = v.made[len(v.made)-1]
	}
	var calls []operand
	for e := o.Expr; e.Op == expr.Call; e = e.X.X {
		if calls = append(calls, operand{e, o.env}); e.X.Op != expr.Member {
			break
		}
	}
	var acts []action
	var methods []string
	for _, call := range slices.Backward(calls) {
		name, args := strings.TrimSuffix(call.Callee(), "_service"), call.operands()
		if method := methodOf(name); method != "" {
			methods = []string{method}
		} else if (name == "method" || name == "on") && len(args) > 0 {
			methods = []string{cmp.Or(methodOf(args[0].Text), AnyMethod)}
			args = args[1:]
		} else if name == "any" {
			methods = []string{AnyMethod}
		} else if name != "to" {
			for i := 0; i < len(acts) && strings.HasSuffix(name, "layer"); i++ {
				acts[i].middleware = slices.Concat(args, acts[i].middleware)
			}
			continue
		}
		if len(args) > 0 {
			acts = append(acts, action{methods: methods, handler: args[len(args)-1]})
		}
	}
	return acts
}

// compose makes an end of each way to each route.
func (a *analysis) compose() {
	for _, r := range a.routes {
		for _, w := range a.ways(r.edge, way{methods: r.methods}, nil) {
			if w.methods == nil {
				w.methods = []string{cmp.Or(r.to.lib.Method, AnyMethod)}
			}
			for _, method := range w.methods {
				whole := []way{w}
				if r.controller != nil {
					whole = a.application(r.Path).complete(r, method, w)
				}
				for _, w := range whole {
					a.ends = append(a.ends, r.at(method, w))
				}
			}
		}
	}
}

// at returns the end that a route is for one method and way.
func (r *route) at(method string, w way) *End {
	e, path := *r.End, w.path.defaults()
	e.Method, e.Pattern, e.Vague, e.PrefixUnknown = method, path.String(), e.Vague || path.isVague(), e.PrefixUnknown || w.isLoose
	if !path.isVague() && !strings.HasPrefix(e.Pattern, "*") && (len(path) == 0 || !path[0].isHole) && !strings.HasPrefix(e.Pattern, "/") {
		e.Pattern = "/" + e.Pattern
	}
	e.Subtree = r.to.lib.Subtrees && strings.HasSuffix(e.Pattern, "/")
	e.Middleware = slices.Concat(e.Middleware, w.middleware)
	if e.Middleware == nil {
		e.Middleware = []Code{}
	}
	return &e
}
