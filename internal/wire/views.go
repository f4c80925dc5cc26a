package wire

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// bareViews are the libraries' base classes that answer no method themselves.
var bareViews = []string{"View", "MethodView", "APIView", "GenericAPIView", "ViewSet", "GenericViewSet"}

// views returns the routes that one stands for if its handler is a class: one for
// each of the class's methods that answers, and one to the class for what it inherits from the library.
func (a *analysis) views(lib *library, r *route, handler *value) []*route {
	if handler.kind != class || lib.Views == nil {
		return []*route{r}
	}
	var routes []*route
	var suffixes []string
	add := func(methods []string, suffix string, code Code) {
		end, e, one := *r.End, *r.edge, *r
		end.Handler, e.prefix = code, slices.Concat(e.prefix, template{{text: suffix}})
		one.End, one.edge, one.methods = &end, &e, methods
		routes = append(routes, &one)
	}
	for _, view := range lib.Views {
		words := append(strings.Fields(view), "", "", "")
		method, name, suffix := words[0], words[1], words[2]
		if !slices.Contains(suffixes, suffix) {
			suffixes = append(suffixes, suffix)
		}
		if own := a.member(handler, name, handler.source).best(); own.kind == function && (r.methods == nil || slices.Contains(r.methods, method)) {
			add([]string{method}, suffix, a.function(own.source.Func))
		}
	}
	if routes == nil || a.inheritsViews(handler.source.Class, 0) {
		for _, suffix := range suffixes {
			add(r.methods, suffix, r.Handler)
		}
	}
	return routes
}

// inheritsViews reports whether a class has a base from a library that may answer requests.
func (a *analysis) inheritsViews(c *expr.Class, depth int) bool {
	return depth < mostFrames && slices.ContainsFunc(c.Bases, func(e *expr.Expr) bool {
		base := a.eval(operand{Expr: e}).best()
		if base.kind == class {
			return a.inheritsViews(base.source.Class, depth+1)
		}
		return !slices.Contains(bareViews, base.name) && (strings.Contains(base.name, "View") || strings.HasSuffix(base.name, "ModelMixin"))
	})
}
