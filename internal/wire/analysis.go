package wire

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// analysis is one pass over the calls that may be a library's.
type analysis struct {
	*repository
	libraries []*library
	// The rules by language and name: for what a call does, and for what it gives.
	rules, valueRules ruleSet
	// plugins are the functions that a library calls with a router. They outlive the pass.
	plugins map[*expr.Func]*library

	known   map[operand]*value
	chosen  map[*expr.Expr]operand
	callers map[*expr.Func][]*expr.Expr
	steps   int
	// What is being worked out, so that cycles end.
	evaluating map[operand]bool
	applying   map[*expr.Func]bool
	listing    map[*expr.Expr]bool
	reading    map[string]bool

	nodes  map[nodeKey]*node
	routes []*route
	// replaced holds a router's own prefix, by the mount that takes its place.
	replaced map[*edge]template
	// applications are by service.
	applications map[string]*application
	// configured holds, by library, the calls that give a client a default after it is made.
	configured map[*library][]*match
	// derived holds the annotated classes that extend another, once they are looked for.
	derived []*expr.Expr
	ends    []*End
}

type ruleSet map[[2]string][]*rule

func newAnalysis(repo *repository, libraries []*library, plugins map[*expr.Func]*library) *analysis {
	a := &analysis{
		repository: repo, libraries: libraries, plugins: plugins, rules: ruleSet{}, valueRules: ruleSet{},
		known: map[operand]*value{}, chosen: map[*expr.Expr]operand{}, callers: map[*expr.Func][]*expr.Expr{},
		evaluating: map[operand]bool{}, applying: map[*expr.Func]bool{}, listing: map[*expr.Expr]bool{}, reading: map[string]bool{},
		nodes: map[nodeKey]*node{}, replaced: map[*edge]template{}, applications: map[string]*application{}, configured: map[*library][]*match{},
	}
	for _, lib := range libraries {
		for _, r := range lib.rules {
			for _, name := range r.names {
				key := [2]string{lib.Language, name}
				if slices.Contains(valueActions, r.action) || slices.Contains(routerActions, r.action) {
					a.valueRules[key] = append(a.valueRules[key], r)
				}
				if a.does(r) != nil {
					a.rules[key] = append(a.rules[key], r)
				}
			}
		}
	}
	return a
}

// does returns the function that notes what a rule's calls do, or nil.
func (a *analysis) does(r *rule) func(*match, bool) *need {
	switch r.action {
	case "route":
		return a.route
	case "mount":
		return a.mount
	case "use":
		return a.use
	case "listen":
		return a.listen
	case "global":
		return a.globalPrefix
	case "versioning":
		return a.versioning
	case "wrap":
		return a.wrap
	case "providers":
		return a.providers
	case "autoload":
		return a.autoload
	}
	if a.RoutesOnly {
		return nil
	}
	switch r.action {
	case "request":
		return a.request
	case "publish", "subscribe", "bind":
		return a.message
	case "exchange":
		return a.exchange
	}
	return nil
}

func (a *analysis) isLibrary(language, module string) bool {
	return slices.ContainsFunc(a.libraries, func(lib *library) bool { return lib.Language == language && lib.own == "" && lib.holds(module) })
}

func (a *analysis) run() {
	for _, file := range a.candidates() {
		exprs := a.exprs(file)
		if exprs == nil {
			continue
		}
		if len(a.File(file).Broken) > 0 && !a.Hasty {
			a.Doubt(fact.Gap{Path: file, Reason: "has a syntax error, so routes and requests may be missed; fix it and ask again"})
		}
		for _, call := range exprs.Calls {
			if len(a.rules.of(call)) > 0 && !a.isAside(call) {
				a.steps = 0
				a.explore(call, a.visit)
			}
		}
		for _, f := range exprs.Annotated {
			a.steps = 0
			a.annotated(f)
		}
	}
	for _, lib := range a.libraries {
		if lib.does("pages") {
			a.pages(lib)
		}
		if lib.Protocol == GRPC && !a.RoutesOnly {
			a.rpcs(lib)
		}
	}
	a.compose()
}

// candidates returns the files that import a library or spell one of its calls.
func (a *analysis) candidates() []string {
	files := map[string]bool{}
	for key := range a.rules {
		for _, file := range a.spelling(key[0], key[1]) {
			files[file] = true
		}
	}
	for _, lib := range a.libraries {
		if slices.ContainsFunc(lib.rules, func(r *rule) bool {
			return r.action == "annotation" || r.action == "listener" || a.does(r) != nil && (slices.Contains(r.names, self) || slices.Contains(r.names, expr.Computed))
		}) {
			for _, file := range a.importing(lib) {
				files[file] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(files))
}

// isAside reports whether a call is in test code, or is how the repository's own router does its work.
func (a *analysis) isAside(call *expr.Expr) bool {
	owner := a.owner(call.File, call.At)
	return owner.IsTest() || slices.ContainsFunc(a.libraries, func(lib *library) bool {
		name := ownerName(owner.ID)
		return lib.own == owner.File.Place.Container && (lib.owns(name) || strings.HasSuffix(name, "Router"))
	})
}

func (a *analysis) visit(s *site, isLast bool) *need {
	m := a.match(s.call, a.rules)
	if m != nil {
		m.site = s
		return a.does(m.rule)(m, isLast)
	}
	// In code without types, only the callers say what a parameter is.
	if s.call.X.Op == expr.Member && !isLast && (len(s.call.Args) > 1 || s.call.Named != nil && slices.Contains(s.call.Named.Keys, "decorated")) && len(a.meaning(s.call.X)) == 0 {
		if receiver := a.eval(operand{s.call.X.X, s.call.env}); receiver.kind == unknown {
			return receiver.needs
		}
	}
	return nil
}

// site is a call, as reached by one chain of callers.
type site struct {
	call operand
	// chain holds the call, the call of its function, and so on outwards.
	chain []*expr.Expr
	// anchor is the index in chain of the call that gave the path or the topic.
	anchor int
}

// mostCallers bounds the chain of a site.
const mostCallers = 6

// explore visits an expression and, while the visit needs a choice, visits it again
// for each caller or item. A visit that is the last must do with what it has.
func (a *analysis) explore(e *expr.Expr, visit func(s *site, isLast bool) *need) {
	var try func(chain []*expr.Expr, functions []*expr.Func, anchor int)
	try = func(chain []*expr.Expr, functions []*expr.Func, anchor int) {
		s := &site{operand{e, a.bind(chain[1:], functions)}, chain, anchor}
		n := visit(s, len(chain) > mostCallers || a.steps > mostSteps)
		switch {
		case n == nil:
		case n.item != nil && a.chosen[n.item].Expr == nil:
			a.chooseEach(n, func() { try(chain, functions, anchor) })
		case n.caller != nil && n.caller.Holds(chain[len(chain)-1]) && !slices.Contains(functions, n.caller) && len(a.callersOf(n.caller)) > 0:
			for _, call := range a.callersOf(n.caller) {
				try(append(slices.Clip(chain), call), append(slices.Clip(functions), n.caller), s.anchor)
			}
		default:
			s.anchor = anchor
			visit(s, true)
		}
	}
	try([]*expr.Expr{e}, nil, 0)
}

// chooseEach runs a function with each item of a need chosen in turn.
func (a *analysis) chooseEach(n *need, run func()) {
	kept := a.known
	a.known = nil
	for _, item := range n.items {
		a.chosen[n.item] = item
		run()
	}
	delete(a.chosen, n.item)
	a.known = kept
}

// wants returns the need of a text, and moves the site's anchor to the caller that will meet it.
func (s *site) wants(n *need) *need {
	if n.caller != nil {
		s.anchor = len(s.chain)
	}
	return n
}

// bind returns the frame in which each function is called by its call.
func (a *analysis) bind(calls []*expr.Expr, functions []*expr.Func) *frame {
	if len(calls) == 0 {
		return nil
	}
	call := operand{calls[0], a.bind(calls[1:], functions[1:])}
	f := &frame{callee: functions[0], call: call}
	if callee := a.eval(operand{call.X, call.env}).best(); callee.kind == function {
		f.self, f.outer = callee.of, callee.env
	}
	return f
}

// end returns an end at a match's anchor, whose handler is the code around that.
func (a *analysis) end(m *match, kind Kind) *End {
	at, evidence := m.call.Expr, m.evidence
	if m.site != nil && m.site.anchor > 0 {
		at = m.site.chain[min(m.site.anchor, len(m.site.chain)-1)]
		evidence += ", through " + cmp.Or(at.Callee(), "a wrapper")
	}
	return a.endAt(at.File, at.At, &End{Kind: kind, Protocol: m.lib.Protocol, Library: m.lib.Name, Evidence: evidence})
}

func (a *analysis) endAt(file *expr.File, offset int, e *End) *End {
	e.Path, e.Offset, e.Line = file.Path, offset, a.File(file.Path).Lines().Line(offset)
	e.Service, e.Handler, e.Middleware = a.service(file.Path), CodeOf(a.owner(file, offset)), []Code{}
	return e
}
