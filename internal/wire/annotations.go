package wire

import (
	"maps"
	"slices"

	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// annotated notes what a function's decorators or attributes make of it, in each class that has it.
func (a *analysis) annotated(f *expr.Func) {
	if a.owner(f.File, f.At).IsTest() {
		return
	}
	classes := a.heirs(f)
	if classes == nil || len(f.Class.Annotations) > 0 {
		classes = append(classes, f.Class)
	}
	for _, c := range classes {
		a.annotatedIn(c, f)
	}
}

// heirs returns the annotated classes that inherit a method.
func (a *analysis) heirs(f *expr.Func) []*expr.Class {
	if f.Class == nil {
		return nil
	}
	var heirs []*expr.Class
	for _, typ := range a.derivedClasses() {
		if typ.Class == f.Class {
			continue
		}
		if method := a.member(a.eval(operand{Expr: typ}), f.Name, typ).best(); method.kind == function && method.source.Func == f {
			heirs = append(heirs, typ.Class)
		}
	}
	return heirs
}

// derivedClasses returns the classes that may be controllers, and extend another.
func (a *analysis) derivedClasses() []*expr.Expr {
	if a.derived != nil {
		return a.derived
	}
	a.derived = []*expr.Expr{}
	for _, lib := range a.libraries {
		if !lib.does("controller") {
			continue
		}
		for _, path := range a.importing(lib) {
			file := a.exprs(path)
			if file == nil {
				continue
			}
			for _, name := range slices.Sorted(maps.Keys(file.Top)) {
				for _, w := range file.Top[name].Writes {
					if c := w.Value.Class; c != nil && c.Bases != nil && len(c.Annotations) > 0 {
						a.derived = append(a.derived, w.Value)
					}
				}
			}
		}
	}
	return a.derived
}

// annotatedIn notes the routes and listeners that a function is as a member of a class, which may be nil.
func (a *analysis) annotatedIn(c *expr.Class, f *expr.Func) {
	var outer []*expr.Expr
	if c != nil {
		outer = c.Annotations
	}
	prefixes, around, isController := []template{nil}, []Code(nil), false
	var found []*match
	var versions []template
	for i, call := range slices.Concat(outer, f.Annotations) {
		switch m := a.annotation(call); {
		case m == nil:
		case m.action == "controller":
			if isController = isController || i < len(outer); m.roles["path"] != nil {
				prefixes = a.texts(m.first("path"))
			}
			if m.roles["version"] != nil {
				versions, _ = a.allTexts(m.roles["version"])
			}
		case m.action == "listener":
			if !a.RoutesOnly {
				a.listener(m, f)
			}
		case m.action == "guard":
			around = append(around, a.middleware(m.roles["middleware"])...)
		default:
			found = append(found, m)
		}
	}
	for _, m := range found {
		methods, _ := a.methods(m, AnyMethod)
		for _, prefix := range prefixes {
			for _, path := range a.texts(m.first("path")) {
				r := &route{a.end(m, Serves), &edge{a.root(m.lib, f), joinPaths(prefix, path), around, nil}, methods, c, versions}
				r.Handler, r.PrefixUnknown = a.function(f), m.lib.does("controller") && !isController
				a.routes = append(a.routes, r)
			}
		}
	}
}

func (a *analysis) annotation(call *expr.Expr) *match {
	if call.Op != expr.Call {
		return nil
	}
	set := ruleSet{}
	for _, lib := range a.libraries {
		for _, r := range lib.rules {
			if key := [2]string{lib.Language, call.Callee()}; slices.Contains(r.names, key[1]) && slices.Contains(annotationActions, r.action) {
				set[key] = append(set[key], r)
			}
		}
	}
	return a.match(operand{Expr: call}, set)
}
