package wire

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// way is one way from a router that is part of no other down to a route.
type way struct {
	path       template
	middleware []Code
	methods    []string
	// isLoose is set where the router at its start serves only as part of another.
	isLoose bool
}

// mostWays bounds the places at which one route is taken to be mounted.
const mostWays = 16

// ways returns the ways through an edge, given the part below it.
func (a *analysis) ways(e *edge, below way, above []*node) []way {
	n := e.to
	if slices.Contains(above, n) {
		return nil
	}
	if own := a.replaced[e]; len(own) <= len(below.path) && own.String() == below.path[:len(own)].String() {
		below.path = below.path[len(own):]
	}
	w := way{path: joinPaths(e.prefix, below.path), middleware: slices.Concat(e.middleware, below.middleware), methods: below.methods}
	if n.lib.KeepsSlash && below.path.String() == "/" && !strings.HasSuffix(w.path.String(), "/") {
		w.path = slices.Concat(w.path, below.path)
	}
	if w.methods == nil {
		w.methods = n.methods
	}
	var added []Code
	for source := n; source != nil && (source == n || !slices.Contains(above, source)); source = source.model {
		var own []Code
		for _, u := range source.uses {
			switch {
			case !u.reaches(n.lib, e, w.path):
			case n.lib.Middleware == "earlier" || n.lib.Middleware == "outer":
				own = slices.Concat(u.code, own) // the last layer is the outermost
			default:
				own = append(own, u.code...)
			}
		}
		added = append(own, added...)
	}
	w.middleware = append(added, w.middleware...)
	next := n.mounts
	if n.group != nil {
		next = []*edge{n.group}
	}
	var found []way
	for _, up := range next {
		if len(found) < mostWays {
			found = append(found, a.ways(up, w, append(slices.Clip(above), n))...)
		}
	}
	if found == nil {
		w.isLoose = n.isPart()
		return []way{w}
	}
	return found
}

// isPart reports whether a router serves only once it is mounted.
func (n *node) isPart() bool {
	for n.model != nil {
		n = n.model
	}
	switch made := n.identity.(type) {
	case *expr.Func:
		return n.lib.does("mount")
	case *expr.Expr:
		return n.lib.has("part", operand{Expr: made})
	}
	return false
}

// reaches reports whether middleware applies to what an edge adds at a path. Order
// counts only where one function does both.
func (u *middleware) reaches(lib *library, e *edge, at template) bool {
	if u.under != nil && !slices.ContainsFunc(u.under, func(under template) bool {
		return matchPath(strings.TrimRight(under.String(), "/*")+"/*", at.String()+"/") >= 0
	}) {
		return false
	}
	for _, use := range u.chain {
		for _, add := range e.chain {
			if lib.Middleware != "" && lib.Middleware != "outer" && use.File == add.File && use.In == add.In && use != add {
				return (use.At < add.At) == (lib.Middleware == "later")
			}
		}
	}
	return true
}

// joinPaths puts exactly one slash between two paths. A path that is only a slash adds nothing to a prefix.
func joinPaths(prefix, rest template) template {
	head, tail := prefix.String(), rest.String()
	switch {
	case head == "" || head == "/" && tail != "":
		return rest
	case tail == "" || tail == "/":
		return prefix
	case strings.HasSuffix(head, "/") && tail[0] == '/':
		rest = slices.Clone(rest)
		rest[0].text = rest[0].text[min(1, len(rest[0].text)):]
	case !strings.HasSuffix(head, "/") && tail[0] != '/':
		rest = append(template{{text: "/"}}, rest...)
	}
	return slices.Concat(prefix, rest)
}
