package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// application is what a service says, away from its controllers, of all their routes.
type application struct {
	prefix     template
	unprefixed []selector
	// versionPrefix comes before a version in a path. It is nil where paths have no versions.
	versionPrefix *string
	versions      []template
	wrappers      []wrapper
}

// wrapper is middleware for the routes that some selectors pick, or without any for all.
type wrapper struct {
	code         []Code
	only, except []selector
}

// selector picks routes by their path and method, or by their controller.
type selector struct {
	path, method string
	controller   *expr.Class
}

func (a *analysis) application(file string) *application {
	service := a.service(file)
	if a.applications[service] == nil {
		a.applications[service] = &application{}
	}
	return a.applications[service]
}

// selectors reads paths, {path, method} objects and controllers. A bare path gets the suffix.
func (a *analysis) selectors(operands []operand, suffix string) []selector {
	var found []selector
	for _, o := range a.flatten(operands) {
		switch v := a.eval(o).best(); v.kind {
		case class:
			found = append(found, selector{controller: v.source.Class})
		case object:
			var s selector
			if path, ok := a.property(v, "path"); ok {
				s.path = a.text(path).String()
			}
			if method, ok := a.property(v, "method"); ok {
				s.method = methodOf(a.text(method).String())
			}
			found = append(found, s)
		default:
			path := a.text(o).String()
			if !isRest(path) {
				path += suffix
			}
			found = append(found, selector{path: path})
		}
	}
	return found
}

func picks(selectors []selector, controller *expr.Class, method, path string) bool {
	return slices.ContainsFunc(selectors, func(s selector) bool {
		if s.controller != nil {
			return s.controller == controller
		}
		return (s.method == "" || s.method == method) && matchPath(s.path, path) >= 0
	})
}

func (a *analysis) globalPrefix(m *match, _ bool) *need {
	app := a.application(m.call.File.Path)
	app.prefix, app.unprefixed = a.text(m.first("base")), a.selectors(m.roles["except"], "")
	return nil
}

// versioning notes that paths hold versions, unless the call says that something else does.
func (a *analysis) versioning(m *match, _ bool) *need {
	if m.roles["kind"] != nil && !strings.HasSuffix(m.first("kind").Source(), "URI") {
		return nil
	}
	app, prefix := a.application(m.call.File.Path), "v"
	if m.roles["value"] != nil {
		prefix = a.eval(m.first("value")).parts.String()
	}
	app.versionPrefix = &prefix
	app.versions, _ = a.allTexts(m.roles["version"])
	return nil
}

// wrap notes middleware that is added to an application.
func (a *analysis) wrap(m *match, _ bool) *need {
	app := a.application(m.call.File.Path)
	app.wrappers = append(app.wrappers, wrapper{
		code:   a.middleware(slices.Concat(a.settings(m, "middleware"), m.roles["middleware"])),
		only:   a.selectors(slices.Concat(m.roles["only"], m.roles["text"]), "/*"),
		except: a.selectors(a.settings(m, "except"), ""),
	})
	return nil
}

// providers notes the guards, interceptors and pipes that a module provides to the whole application.
func (a *analysis) providers(m *match, _ bool) *need {
	for _, item := range a.flatten(m.roles["value"]) {
		provider := a.eval(item).best()
		if provider.kind != object {
			continue
		}
		token, hasToken := a.property(provider, "provide")
		used, hasClass := a.property(provider, "useClass")
		if hasToken && hasClass && slices.Contains([]string{"APP_GUARD", "APP_INTERCEPTOR", "APP_PIPE"}, token.Text) {
			app := a.application(m.call.File.Path)
			app.wrappers = append(app.wrappers, wrapper{code: a.middleware([]operand{used})})
		}
	}
	return nil
}

// complete returns the ways to a controller's route for one method: one for each of its versions.
func (app *application) complete(r *route, method string, w way) []way {
	path := w.path.String()
	var outer []Code
	for _, wrapper := range app.wrappers {
		if (wrapper.only == nil || picks(wrapper.only, r.controller, method, path)) && !picks(wrapper.except, r.controller, method, path) {
			outer = append(outer, wrapper.code...)
		}
	}
	prefix, versions := app.prefix, r.versions
	if picks(app.unprefixed, r.controller, method, path) {
		prefix = nil
	}
	if versions == nil {
		versions = app.versions
	}
	if versions == nil || app.versionPrefix == nil {
		versions = []template{nil}
	}
	var ways []way
	for _, version := range versions {
		versioned := w.path
		if version != nil && !strings.Contains(version.String(), "VERSION_NEUTRAL") {
			versioned = joinPaths(slices.Concat(template{{text: *app.versionPrefix}}, version), w.path)
		}
		ways = append(ways, way{path: joinPaths(prefix, versioned), middleware: slices.Concat(outer, w.middleware)})
	}
	return ways
}

// listener notes that an annotated function receives messages or, for gRPC, serves a method.
func (a *analysis) listener(m *match, f *expr.Func) {
	topics, _ := a.allTexts(m.roles["topic"])
	kind := Subscribes
	if m.lib.Protocol == GRPC && f.Class != nil {
		service := cmp.Or(a.text(m.first("service")).String(), f.Class.Name)
		kind, topics = Serves, []template{{{text: service + "/" + pascalCase(cmp.Or(a.text(m.first("method")).String(), f.Name))}}}
	}
	for _, topic := range topics {
		e := a.end(m, kind)
		e.Pattern, e.Vague, e.Handler = topic.defaults().String(), topic.isVagueTopic(), a.function(f)
		a.ends = append(a.ends, e)
	}
}
