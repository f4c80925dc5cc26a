package wire

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// stub is a generated client of an RPC service.
type stub struct {
	lib     *library
	service string
	// isSure is unset where only its name says that it is one.
	isSure bool
}

// rpcs notes the servers and clients of a library whose generated names hold their service's.
func (a *analysis) rpcs(lib *library) {
	files := map[string]bool{}
	for _, file := range a.importing(lib) {
		files[file] = true
	}
	for term := range a.Terms(index.Spellings, "") {
		if slices.ContainsFunc(lib.rules, func(r *rule) bool {
			_, ok := r.captures(term)
			_, isType := r.captures(term + "::new")
			return ok || isType
		}) {
			for _, file := range a.spelling(lib.Language, term) {
				files[file] = true
			}
		}
	}
	// A client may be called far from where it is made, but only by the names that some file has for its methods.
	methods := map[string]bool{}
	a.eachCall(files, func(call *expr.Expr) { a.server(lib, call) })
	for _, e := range a.ends {
		if e.Protocol == GRPC {
			_, method, _ := strings.Cut(e.Pattern, "/")
			methods[method] = true
		}
	}
	for _, file := range a.importing(lib) {
		for _, d := range a.File(file).Decls {
			if strings.HasSuffix(ownerName(d.ID), "Client") && a.File(file).Generated {
				methods[d.Name] = true
			}
		}
	}
	for method := range methods {
		for _, name := range append(cases(method), snakeCase(method)) {
			for _, file := range a.spelling(lib.Language, name) {
				files[file] = true
			}
		}
	}
	a.eachCall(files, func(call *expr.Expr) { a.rpc(lib, call) })
}

// eachCall visits the calls in some files that people wrote, tests aside.
func (a *analysis) eachCall(files map[string]bool, visit func(*expr.Expr)) {
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if a.Entry(file).Generated || a.exprs(file) == nil {
			continue
		}
		for _, call := range a.exprs(file).Calls {
			if call.Op == expr.Call && len(call.Args) > 0 && !a.owner(call.File, call.At).IsTest() {
				a.steps = 0
				visit(call)
			}
		}
	}
}

// server notes the methods of what a call registers as a service.
func (a *analysis) server(lib *library, call *expr.Expr) {
	name := call.Callee()
	if call.X.Op == expr.Member && call.File.Language == "rust" {
		name = call.X.X.Text + "::" + name
	}
	for _, r := range lib.rules {
		service, isNamed := r.captures(name)
		if r.action != "serve" || !isNamed && !slices.Contains(r.names, name) {
			continue
		}
		m := a.fit(operand{Expr: call}, r)
		if m == nil || isNamed && a.isHandWritten(a.eval(operand{Expr: call.X}).best()) || !isNamed && a.evidence(m.call, r) == "" {
			continue
		}
		if !isNamed {
			service = a.serviceName(m.first("service"))
		}
		for _, impl := range a.everywhere(m.first("impl")).options() {
			methods := a.methodsOf(impl, service)
			for _, method := range slices.Sorted(maps.Keys(methods)) {
				e := a.endAt(call.File, call.At, &End{Kind: Serves, Protocol: GRPC, Pattern: service + "/" + pascalCase(method), Library: lib.Name, Evidence: lib.Name + ": registered by " + name})
				e.Handler = methods[method]
				a.ends = append(a.ends, e)
			}
		}
	}
}

// isHandWritten reports whether a function or type is the repository's, and not generated.
func (a *analysis) isHandWritten(v *value) bool {
	return v.source != nil && !a.Entry(v.source.File.Path).Generated
}

// methodsOf returns the methods of an implementation that can be a service's.
func (a *analysis) methodsOf(impl *value, service string) map[string]Code {
	methods := map[string]Code{}
	if impl.kind == object && impl.of == nil {
		for i, key := range impl.source.Keys {
			if o := (operand{impl.source.Args[i], impl.env}); key != "" {
				_, inner := a.unwrap(o, 0)
				methods[key] = a.handler(o, inner)
			}
		}
	}
	typ := impl
	if impl.kind != class {
		typ = impl.of
	}
	if typ == nil || typ.kind != class {
		return methods
	}
	c := typ.source.Class
	var declared []lang.Symbol
	for _, e := range a.Entries() {
		if e.Place.Project != a.Entry(c.File.Path).Place.Project || e.Language != c.File.Language || e.Test || e.Language != "rust" && e.Place.Container != a.Entry(c.File.Path).Place.Container {
			continue
		}
		for i, d := range a.File(e.Path).Decls {
			if d.Kind == fact.Method && ownerName(d.ID) == c.Name {
				declared = append(declared, lang.DeclOf(a.File(e.Path), i))
			}
		}
	}
	// Where the generated interface is in the repository, it says which they are.
	var listed []lang.Symbol
	for _, sym := range slices.Concat(a.Named(service+"Server"), a.Named(service+"Handler")) {
		if sym.Kind == fact.Interface && sym.File.Language == c.File.Language {
			listed = append(listed, a.Members(sym.ID)...)
		}
	}
	for _, sym := range declared {
		isListed := slices.ContainsFunc(listed, func(m lang.Symbol) bool { return m.Name == sym.Name })
		switch {
		case listed != nil && !isListed:
		case sym.File.Language == "rust" && !strings.Contains(string(sym.ID), " as "+service+">"):
		case sym.File.Language == "go" && !unicode.IsUpper(rune(sym.Name[0])):
		default:
			methods[sym.Name] = CodeOf(sym)
		}
	}
	return methods
}

// serviceName returns the name of the service that a generated descriptor is of.
func (a *analysis) serviceName(o operand) string {
	e := o.Expr
	if e.Op == expr.Member && e.Text == "service" {
		e = e.X
	}
	if from := e.Imported(); from != nil && from.Text != expr.Default {
		return from.Text
	}
	return e.Text
}

// rpc notes a call of a generated client's method.
func (a *analysis) rpc(lib *library, call *expr.Expr) {
	if call.X.Op != expr.Member || call.X.Text == expr.Computed || strings.HasSuffix(call.File.Source[:call.X.At], "::") {
		return
	}
	for _, receiver := range a.eval(operand{Expr: call.X.X}).options() {
		if s := a.stubOf(lib, receiver); s != nil {
			a.ends = append(a.ends, a.endAt(call.File, call.At, &End{
				Kind: Requests, Protocol: GRPC, Pattern: s.service + "/" + pascalCase(call.Callee()),
				Library: lib.Name, Evidence: lib.Name + ": a client of " + s.service, Tentative: !s.isSure,
			}))
			return
		}
	}
}

// stubOf returns the generated client that a value is, or nil.
func (a *analysis) stubOf(lib *library, v *value) *stub {
	if v.service != nil && v.of == nil {
		if v.service.lib == lib {
			return v.service
		}
		return nil
	}
	var names []string
	isSure := false
	switch {
	case v.kind == foreign && slices.Contains([]string{"connect", "new", "with_interceptor"}, v.name):
		names = []string{v.owner()}
	case v.kind == foreign && v.made != nil && lib.holds(v.module) && strings.HasPrefix(v.made[0].Source(), "new ") && len(v.made[0].Args) > 1:
		// The library made its class: for generated code, or from a .proto file at run time.
		service, isNamed := strings.CutSuffix(v.made[0].Callee(), "Client")
		return &stub{lib, service, isNamed && service != ""}
	case v.kind == foreign:
		names = []string{v.name}
	case v.of != nil && v.of.kind == class && !a.isHandWritten(v.of):
		names, isSure = []string{v.of.source.Class.Name}, true
		if !slices.Contains(a.importing(lib), v.of.source.File.Path) {
			return nil
		}
	}
	for _, name := range names {
		for _, r := range lib.rules {
			if service, ok := r.captures(name); ok && r.action == "stub" && service != "New" {
				return &stub{lib, pascalCase(service), isSure}
			}
		}
	}
	return nil
}

func pascalCase(name string) string {
	var b strings.Builder
	for word := range strings.SplitSeq(name, "_") {
		if word != "" {
			b.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	return b.String()
}

func snakeCase(name string) string {
	var b strings.Builder
	for i, c := range name {
		if unicode.IsUpper(c) && i > 0 {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(c))
	}
	return b.String()
}
