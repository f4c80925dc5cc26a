package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// node is a router, or a group of routes in one.
type node struct {
	lib      *library
	identity any
	// group says how a group hangs on its router; it is nil for a router.
	group *edge
	// mounts say where a router is part of others.
	mounts []*edge
	// model is the node, made in a function, of which this is one call's copy.
	model   *node
	methods []string
	uses    []*middleware
}

type nodeKey struct {
	lib      *library
	identity any
	parent   *node
	prefix   string
	methods  string
}

// edge leads from a node or a route to the node that holds it.
type edge struct {
	to         *node
	prefix     template
	middleware []Code
	// chain holds the call that made the edge, and its callers.
	chain []*expr.Expr
}

// middleware is one call that adds some to a node.
type middleware struct {
	code  []Code
	under []template
	chain []*expr.Expr
}

func (n *node) value() *value { return &value{kind: router, node: n} }

func (n *node) top() *node {
	for n.group != nil {
		n = n.group.to
	}
	return n
}

func (a *analysis) intern(key nodeKey) (n *node, isNew bool) {
	if isNew = a.nodes[key] == nil; isNew {
		a.nodes[key] = &node{lib: key.lib, identity: key.identity}
	}
	return a.nodes[key], isNew
}

// root returns the router that is known by a call, a variable or a function.
func (a *analysis) root(lib *library, identity any) *node {
	n, _ := a.intern(nodeKey{lib: lib, identity: identity})
	return n
}

// instantiate returns one call's own copy of a router that a function makes. What the
// function adds shows in every copy, and what is added to a copy in that alone.
func (a *analysis) instantiate(n *node, maker *expr.Func, call *expr.Expr) *node {
	if made, ok := n.top().identity.(*expr.Expr); !ok || !maker.Holds(made) {
		return n
	}
	duplicate, isNew := a.intern(nodeKey{lib: n.lib, identity: call, parent: n})
	if !isNew {
		return duplicate
	}
	if duplicate.model, duplicate.methods = n, n.methods; n.group == nil {
		n.mounts = append(n.mounts, &edge{to: duplicate, chain: []*expr.Expr{call}})
	} else {
		duplicate.group = &edge{a.instantiate(n.group.to, maker, call), n.group.prefix, n.group.middleware, n.group.chain}
	}
	return duplicate
}

// receiver returns the router on which a call is made, and what would say more of it.
func (a *analysis) receiver(m *match) (*node, *need) {
	project := a.Entry(m.call.File.Path).Place.Project
	if m.lib.List != "" {
		return a.root(m.lib, m.call.Expr), nil // see [analysis.listed]
	}
	if m.call.X.Op != expr.Member {
		return a.root(m.lib, project), nil
	}
	o := operand{m.call.X.X, m.call.env}
	v := a.eval(o).best()
	if inner := a.embedded(v); inner != nil && inner.node.lib == m.lib {
		v = inner
	}
	switch {
	case v.kind == router:
		return v.node, cmp.Or(v.needs, a.eval(o).options()[0].needs)
	case v.kind == foreign && v.name == self && v.identity == nil:
		return a.root(m.lib, project), nil
	case v.identity != nil:
		return a.root(m.lib, v.identity), v.needs
	}
	return a.root(m.lib, [2]any{o.In, o.Source()}), v.needs
}

// embedded returns the library's router that an object embeds, or nil.
func (a *analysis) embedded(v *value) *value {
	if !v.isOwnObject() {
		return nil
	}
	c := v.of.source.Class
	for _, base := range c.Bases {
		if typ := a.eval(operand{Expr: base}).best(); c.Members[base.Text] == nil || typ.kind != foreign || !a.isLibrary(c.File.Language, typ.module) {
			continue
		}
		if inner := a.member(v, base.Text, base).best(); inner.kind == router {
			return inner
		}
	}
	return nil
}

// routerOf returns the router that a value is, or nil. One of the repository's own type is known by its literal.
func (a *analysis) routerOf(v *value, lib *library) *node {
	if v.kind == router {
		return v.node
	}
	if v.identity == nil || v.of == nil || v.of.kind != class || !lib.owns(v.of.source.Class.Name) || lib.own == "" {
		return nil
	}
	return a.root(lib, v.identity)
}

// routerResult returns the router or group that a call gives, or nil.
func (a *analysis) routerResult(m *match) *value {
	if m.action == "strip" {
		_, inner := a.unwrap(m.first("router"), 0)
		if inner.kind != router {
			return nil
		}
		stripper := a.root(m.lib, m.call.Expr)
		a.attach(inner.node, &edge{to: stripper, prefix: a.text(m.first("path")), chain: []*expr.Expr{m.call.Expr}})
		return stripper.value()
	}
	if m.action == "route" && !m.lib.Chains {
		return &value{name: "route"}
	}
	parent, needs := a.root(m.lib, m.call.Expr), (*need)(nil)
	if m.action != "scope" {
		if m.call.X.Op == expr.Member && a.eval(operand{m.call.X.X, m.call.env}).name == "route" {
			return &value{name: "route"} // it adds to a route; see [analysis.amend]
		}
		parent, needs = a.receiver(m)
	}
	if m.action != "group" && m.action != "scope" {
		return &value{kind: router, node: parent, needs: needs}
	}
	prefix := a.text(m.first("path"))
	methods, methodNeeds := []string(nil), (*need)(nil)
	if m.roles["method"] != nil {
		methods, methodNeeds = a.methods(m, AnyMethod)
	}
	n, isNew := a.intern(nodeKey{m.lib, m.call.Expr, parent, prefix.String(), strings.Join(methods, " ")})
	if isNew {
		n.group, n.methods = &edge{parent, prefix, a.middleware(m.roles["middleware"]), []*expr.Expr{m.call.Expr}}, methods
	}
	return &value{kind: router, node: n, needs: cmp.Or(needs, prefix.need(), methodNeeds)}
}

// attach makes a router part of another.
func (a *analysis) attach(child *node, e *edge) {
	top := child.top()
	if top != e.to.top() && !slices.ContainsFunc(top.mounts, func(old *edge) bool { return old.to == e.to && old.prefix.String() == e.prefix.String() }) {
		top.mounts = append(top.mounts, e)
	}
}

// mount notes that a router, or a function that is handed one, is part of another.
// Where the call takes any handler, one that is no router answers all under the path.
func (a *analysis) mount(m *match, isLast bool) *need {
	parent, needs := a.receiver(m)
	prefixes, prefixNeeds := a.allTexts([]operand{m.first("path")})
	if m.lib.List != "" {
		a.include(m, parent, prefixes)
		return nil
	}
	given, isHandler := m.first("router"), m.roles["handler"] != nil
	if isHandler {
		given = m.first("handler")
	}
	child := a.eval(given).best()
	if n := cmp.Or(needs, prefixNeeds, child.needs); n != nil && !isLast {
		return n
	}
	if isHandler {
		if _, inner := a.unwrap(given, 0); inner.kind != router {
			return a.route(m, true)
		}
	}
	if child.kind == module {
		child = a.export(child.file, expr.Default, map[*expr.File]bool{}).best()
	}
	// actix-web takes a tuple of services.
	children := []*value{child}
	for _, item := range a.items(child, 0) {
		children = append(children, a.eval(item).best())
	}
	for _, child := range children {
		var wrappers []Code
		n := a.routerOf(child, m.lib)
		if n == nil && child.kind == function && !isHandler {
			n = a.root(m.lib, child.source.Func)
			if f := child.source.Func; len(f.Annotations) == 0 && len(f.Params) > 0 {
				a.plugins[f] = m.lib
			}
		} else if n == nil {
			wrappers, child = a.unwrap(given, 0)
			n = child.node
		}
		for _, prefix := range prefixes {
			if n != nil {
				e := &edge{parent, prefix, append(a.middleware(m.roles["middleware"]), wrappers...), m.site.chain}
				if a.attach(n, e); m.lib.ReplacesPrefix && m.roles["path"] != nil && n.group != nil {
					a.replaced[e] = n.group.prefix
				}
			}
		}
	}
	return nil
}

// serverHooks are the kinds of hooks that run for a server's own life, and for no request.
var serverHooks = []string{"onReady", "onListen", "onClose", "preClose", "onRoute", "onRegister"}

// use notes middleware. A router among it is mounted, behind what comes before it.
func (a *analysis) use(m *match, isLast bool) *need {
	if m.call.X.Op == expr.Member && a.eval(operand{m.call.X.X, m.call.env}).name == "route" {
		return nil
	}
	if slices.Contains(serverHooks, a.text(m.first("kind")).String()) {
		return nil
	}
	parent, needs := a.receiver(m)
	under, pathNeeds := a.allTexts(m.roles["text"])
	for _, o := range m.roles["middleware"] {
		needs = cmp.Or(needs, a.eval(o).best().needs) // it may be a router
	}
	if n := cmp.Or(needs, pathNeeds); n != nil && !isLast {
		return n
	}
	var code []Code
	isMount := false
	for _, o := range a.flatten(m.roles["middleware"]) {
		child := a.routerOf(a.eval(o).best(), m.lib)
		if child == nil {
			code = append(code, a.middleware([]operand{o})...)
			continue
		}
		prefixes := under
		if isMount = true; prefixes == nil {
			prefixes = []template{nil}
		}
		for _, prefix := range prefixes {
			a.attach(child, &edge{parent, prefix, code, m.site.chain})
		}
	}
	if !isMount && !slices.ContainsFunc(parent.uses, func(u *middleware) bool { return slices.Equal(u.chain, m.site.chain) && slices.Equal(u.code, code) }) {
		parent.uses = append(parent.uses, &middleware{code, under, m.site.chain})
	}
	return nil
}

// listen notes the middleware around a router that a server is given.
func (a *analysis) listen(m *match, _ bool) *need {
	if wrappers, inner := a.unwrap(m.first("handler"), 0); inner.kind == router && len(wrappers) > 0 {
		a.attach(inner.node, &edge{to: a.root(m.lib, m.call.Expr), middleware: wrappers})
	}
	return nil
}
