package wire

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// match is a call that fits a rule.
type match struct {
	*rule
	call  operand
	roles map[string][]operand
	// needs is set when an argument that should have fields is not known.
	needs    *need
	evidence string
	// site is nil while only the call's value is wanted.
	site *site
}

// first returns the operand of a role, or an empty text if the call has none.
func (m *match) first(role string) operand {
	if found := m.roles[role]; len(found) > 0 {
		return found[0]
	}
	return operand{Expr: &expr.Expr{Op: expr.Text, File: m.call.File}}
}

// of returns the rules for a call's name and, where it calls a value, those for that.
func (set ruleSet) of(call *expr.Expr) []*rule {
	rules := set[[2]string{call.File.Language, call.Callee()}]
	if call.X != nil && call.X.Op == expr.Name && call.X.Var != nil {
		rules = append(slices.Clip(rules), set[[2]string{call.File.Language, self}]...)
	}
	return rules
}

// match returns the first rule that a call fits, or nil.
func (a *analysis) match(call operand, set ruleSet) *match {
	for _, r := range set.of(call.Expr) {
		if _, ok := r.spread(len(r.arguments(call))); !ok && call.Op == expr.Call {
			continue
		}
		if evidence := a.evidence(call, r); evidence != "" {
			if m := a.fit(call, r); m != nil {
				m.evidence = evidence
				return m
			}
		}
	}
	return nil
}

// evidence says why a call is a library's, or returns "".
func (a *analysis) evidence(call operand, r *rule) string {
	lib := r.lib
	if !slices.Contains(r.names, call.Callee()) {
		callee := a.eval(operand{call.X, call.env}).best()
		if callee.kind == foreign && lib.holds(callee.module) && (callee.name == self || len(lib.Types) > 0 && lib.owns(callee.name)) {
			return lib.Name + ", by its import"
		}
		return ""
	}
	// What only gives a text is not worth a question.
	if a.does(r) != nil || slices.Contains(routerActions, r.action) || slices.Contains(annotationActions, r.action) {
		for _, t := range a.meaning(call.X) {
			_, container, _ := t.ID.Split()
			isOwned := lib.owns(ownerName(t.ID)) && (ownerName(t.ID) != self || call.File.Language != "typescript" || call.X.Op == expr.Name)
			if lib.holds(container) && isOwned && (t.Path == "" || lib.own != "" || !lib.holds("")) {
				return lib.Name + ": resolves to " + t.ID.Display()
			}
			// In Go, a library's calls are declared in its own packages.
			isAnother := t.Path == "" && !lib.holds(container) && lib.Language == "go"
			if isAnother || t.Path != "" && a.Symbol(t.ID).Kind.IsCode() {
				return ""
			}
		}
	}
	if call.X.Op == expr.Member {
		if receiver := a.eval(operand{call.X.X, call.env}).best(); receiver.kind == router && receiver.node.lib == lib {
			return lib.Name + ", by where its receiver comes from"
		}
	}
	for _, callee := range a.eval(operand{call.X, call.env}).options() {
		if callee.kind == foreign && lib.holds(callee.module) && lib.owns(callee.owner()) {
			if callee.module == "" {
				return lib.Name + ", by its global name"
			}
			return lib.Name + ", by its import"
		}
		if callee.id != "" && callee.kind != foreign {
			if _, container, _ := callee.id.Split(); lib.holds(container) && lib.owns(ownerName(callee.id)) && !lib.holds("") {
				return lib.Name + ", by the type of its receiver"
			}
		}
	}
	return ""
}

// arguments returns a call's as a rule counts them. Named ones stand in for the
// leading ones that it lacks, and together they are the rule's last, if that has fields.
func (r *rule) arguments(call operand) []operand {
	if call.Op == expr.Object {
		return []operand{call}
	}
	args := call.operands()
	if call.Named == nil {
		return args
	}
	for _, arg := range r.args[min(len(args), len(r.args)):] {
		named, ok := call.named(arg.key)
		if !ok || arg.optional || arg.repeated {
			break
		}
		args = append(args, named)
	}
	if n := len(r.args); n > 0 && r.args[n-1].fields != nil {
		args = append(args, operand{call.Named, call.env})
	}
	return args
}

// named returns a call's argument of that name.
func (o operand) named(name string) (operand, bool) {
	if o.Named == nil || name == "" || !slices.Contains(o.Named.Keys, name) {
		return operand{}, false
	}
	return operand{o.Named.Args[slices.Index(o.Named.Keys, name)], o.env}, true
}

// fit gives a call's arguments their roles, or returns nil if they cannot have them.
func (a *analysis) fit(call operand, r *rule) *match {
	args := r.arguments(call)
	expected, ok := r.spread(len(args))
	m := &match{rule: r, call: call, roles: map[string][]operand{}}
	for i := 0; ok && i < len(args); i++ {
		ok = a.assign(m, expected[i], args[i])
	}
	// A whole route may be one object, which only a caller or a list's item reveals.
	isOpen := m.needs != nil && m.roles["path"] == nil
	needsHandler := r.action == "route" && m.roles["handler"] == nil && m.roles["methods"] == nil && !isOpen
	if !ok || needsHandler || call.Op == expr.Object && len(m.roles) == 0 {
		return nil
	}
	if call.Callee() == expr.Computed {
		if methods, _ := a.methods(m, AnyMethod); methods[0] != AnyMethod && methodOf(methods[0]) == "" {
			return nil // it is another of the receiver's calls
		}
	}
	return m
}

func (a *analysis) assign(m *match, arg argument, o operand) bool {
	if arg.role == "" {
		return a.assignFields(m, arg, o)
	}
	if arg.role != "_" && arg.role != "value" && !a.mayBe(arg.role, o, m.lib) {
		return false
	}
	m.roles[arg.role] = append(m.roles[arg.role], o)
	return true
}

func (a *analysis) assignFields(m *match, arg argument, o operand) bool {
	v := a.eval(o).best()
	switch v.kind {
	case text, function, router:
		return false
	case list:
		return !slices.ContainsFunc(a.items(v, 0), func(item operand) bool { return !a.assignFields(m, arg, item) })
	case object:
		for _, field := range arg.fields {
			if found, ok := a.property(v, field.key); ok {
				a.assign(m, field, found)
			} else if i := slices.Index(v.source.Keys, ""); i >= 0 && m.needs == nil {
				m.needs = a.eval(operand{v.source.Args[i], v.env}).best().needs
			}
		}
	default:
		if isContext(o, v) {
			return false
		}
		for _, field := range arg.fields {
			if given := a.given(v, m.lib, field.role); given != nil {
				m.roles[field.role] = append(m.roles[field.role], given...)
			}
		}
		if m.needs == nil {
			m.needs = v.needs
		}
	}
	return true
}

// isContext reports whether an operand is Go's context, which some calls take first and their twins do not.
func isContext(o operand, v *value) bool {
	return o.File.Language == "go" && (v.kind == foreign && (v.module == "context" || v.name == "Context") || o.Op == expr.Name && o.Text == "ctx")
}

// mayBe reports whether an operand can have a role.
func (a *analysis) mayBe(role string, o operand, lib *library) bool {
	v := a.eval(o).best()
	isText := v.kind == text
	if v.kind == list {
		items := a.items(v, 0)
		isText = len(items) > 0 && a.eval(items[0]).best().kind == text
	}
	switch role {
	case "text":
		return isText || v.kind == unknown && v.made == nil && v.needs != nil ||
			(v.kind == unknown || v.kind == foreign) && strings.Contains(strings.ToLower(o.Source()), "prefix")
	case "path", "url", "topic", "method", "base", "exchange", "queue":
		if lib.own != "" && role == "path" && v.kind == text && v.parts.isConstant() {
			return v.parts.String() == "" || strings.ContainsAny(v.parts.String(), "/*")
		}
		// Where a path may be left out, what a dependency makes is more likely middleware.
		return v.kind != function && v.kind != router && v.kind != object && !isContext(o, v) && (v.kind != list || isText || role != "path") &&
			(role != "path" || v.kind != foreign || v.made == nil || o.File.Language == "go")
	case "handler":
		return !isText && (v.kind != object || v.of != nil)
	case "loader":
		return v.kind == foreign && strings.HasSuffix(v.module, "autoload")
	case "middleware", "router":
		return !isText && (role != "router" || lib.List == "" || lib.has("include", o))
	}
	return true
}

// allTexts returns the texts of some operands, and what would make more of them known.
func (a *analysis) allTexts(operands []operand) (texts []template, needs *need) {
	for _, o := range operands {
		texts = append(texts, a.texts(o)...)
	}
	for _, t := range texts {
		if n := t.need(); n != nil {
			return texts, n
		}
	}
	return texts, nil
}

// methods returns the HTTP methods that a call names or is given.
func (a *analysis) methods(m *match, otherwise string) ([]string, *need) {
	texts, needs := a.allTexts(m.roles["method"])
	var methods []string
	for _, t := range texts {
		if method := strings.ToUpper(t.String()); t.isConstant() && method != "" && method != "ALL" {
			methods = append(methods, method)
		} else {
			methods = append(methods, AnyMethod)
		}
	}
	if named := methodOf(strings.TrimSuffix(m.call.Callee(), "Form")); methods == nil && named != "" {
		return []string{named}, nil
	} else if methods == nil {
		return []string{otherwise}, nil
	}
	return methods, needs
}

// methodOf returns the HTTP method that a name such as "post" or "MethodPost" is, or "".
func methodOf(name string) string {
	method := strings.TrimPrefix(strings.ToUpper(name), "METHOD")
	if slices.Contains([]string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT"}, method) {
		return method
	}
	return ""
}
