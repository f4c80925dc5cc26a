package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/lang/expr"
	"github.com/sextant-nav/sextant/internal/wire/effects"
	"github.com/sextant-nav/sextant/internal/words"
)

// Behaviour is what a function does.
type Behaviour struct {
	// Steps are in the order in which the source finishes them, so that an
	// argument comes before its call. Deferred calls stay where they are written.
	Steps []Step
	// Cut is set when the search for effects stopped before it had read every helper.
	Cut bool
}

// Step is a call that matters, or a way out with an error.
type Step struct {
	// Span is the call's name, or the error's expression.
	fact.Span
	// Callee has no Decl for an error, or for a call that is not resolved.
	Callee  lang.Symbol
	IsError bool
	Manners []expr.Manner
	// Effects are the call's own or, nearest first, those of the helpers that it reaches.
	Effects []Effect

	end int
}

// Effect is a call of a library's symbol that touches the outside world.
type Effect struct {
	Kind effects.Kind
	lang.Use
	Of fact.ID
	// Detail is the SQL, URL, path or command line, as far as it is constant.
	Detail string
	// Through are the helpers on the way, outermost first.
	Through []lang.Symbol
	// Dispatched is set when the way leads through one implementation of an interface.
	Dispatched bool
}

// The bounds of the search for effects in helpers.
const (
	helperDepth    = 6
	mostHelpers    = 400
	effectsPerKind = 4
)

// helper is a function that was read for its effects.
type helper struct {
	lang.Symbol
	effects []Effect
	calls   []helperCall
	// callsAt holds the calls again, by the start of their sites.
	callsAt map[int][]helperCall
}

type helperCall struct {
	to         *helper
	site       *fact.Site
	dispatched bool
}

// Behaviour returns what a function and the closures in it do.
func (g *Graph) Behaviour(sym lang.Symbol) Behaviour {
	reader := effects.NewReader(g, all.Named)
	root, cut := g.readHelpers(sym)
	code := reader.Code(sym.File)
	marks := slices.DeleteFunc(slices.Clone(code.Marks), func(m expr.Mark) bool { return m.Empty() || !sym.Span.Covers(m.Span) })
	from, to := sym.File.SitesIn(sym.Span)
	for i := from; i < to; i++ {
		if site := &sym.File.Sites[i]; spawns(site) {
			if call := code.CallAt(site); call != nil {
				marks = append(marks, expr.Mark{Span: fact.NewSpan(site.End, call.End), Manner: expr.Spawned})
			}
		}
	}
	var steps []Step
	manners := make([][]expr.Mark, to-from)
	for _, m := range marks {
		for i, end := sym.File.SitesIn(m.Span); i < min(end, to) && !m.Manner.IsError(); i++ {
			manners[i-from] = append(manners[i-from], m)
		}
	}
	for i := from; i < to; i++ {
		if step, ok := g.step(reader, root, lang.Use{Site: &sym.File.Sites[i], File: sym.File}, manners[i-from]); ok {
			steps = append(steps, step)
		}
	}
	for _, m := range marks {
		if m.Manner.IsError() {
			steps = append(steps, Step{Span: m.Span, IsError: true, Manners: []expr.Manner{m.Manner}, end: m.End})
		}
	}
	slices.SortStableFunc(steps, func(a, b Step) int { return a.end - b.end })
	return Behaviour{steps, cut}
}

// step returns the step of a site, if it is one that matters: a call into the
// repository, or one that has an effect or does not run at once. The marks are
// those around the site, other than of errors.
func (g *Graph) step(reader *effects.Reader, root *helper, use lang.Use, marks []expr.Mark) (Step, bool) {
	step := Step{Span: use.Span, end: use.End}
	for _, m := range marks {
		if !slices.Contains(step.Manners, m.Manner) {
			step.Manners = append(step.Manners, m.Manner)
		}
	}
	isSpawned := use.Use() == fact.RoleValue && slices.Contains(step.Manners, expr.Spawned)
	if use.Use() != fact.RoleCall && !isSpawned {
		return step, false
	}
	if call := reader.Code(use.File).CallAt(use.Site); call != nil && !spawns(use.Site) {
		step.end = call.End
	}
	hits := g.Edges(use)
	if len(hits) == 0 {
		return step, false
	}
	step.Callee, step.Effects = hits[0].Of, root.reach(reader, use)
	if step.Callee.Decl == nil {
		// A member with a one-word name is as likely a library's.
		isTelling := !use.Is(fact.Member) || len(words.Terms(use.Name)) > 1
		return step, len(step.Manners) > 0 || isTelling && slices.ContainsFunc(g.Named(use.Name), func(s lang.Symbol) bool { return s.Kind.IsCode() })
	}
	// A library's call inside a marked block matters no more than one outside it.
	isMarked := slices.ContainsFunc(marks, func(m expr.Mark) bool { return m.Span == use.Span })
	isMarked = isMarked || spawns(use.Site)
	isOwn := step.Callee.File != nil && step.Callee.Kind != fact.Variant && step.Callee.Kind != fact.Struct
	return step, isOwn || isMarked || len(step.Effects) > 0
}

// spawns reports whether a site, by the meaning that it has now, starts a thread or task.
func spawns(site *fact.Site) bool {
	return site.Use() == fact.RoleCall && slices.ContainsFunc(site.Targets, func(t fact.Target) bool { return effects.Of(t.ID) == effects.Spawn })
}

// effectOf returns the effect on the world of calling a symbol, or "".
func (g *Graph) effectOf(id fact.ID) effects.Kind {
	if !effects.IsListed(id.Name()) {
		return ""
	}
	sym := g.Symbol(id)
	if sym.File == nil {
		if kind := effects.Of(id); kind != effects.Spawn {
			return kind
		}
		return ""
	}
	from, to := sym.File.SitesIn(sym.Span)
	for i := from; i < to && sym.Is(fact.Abstract); i++ {
		// The results are what follows the bracket that closes the parameters.
		site := &sym.File.Sites[i]
		if before := sym.File.Source[sym.NameSpan.End:max(site.Start, sym.NameSpan.End)]; !strings.Contains(before, ")") {
			continue
		}
		for _, t := range g.Meaning(sym.File, site).Targets {
			if kind := effects.OfStandIn(sym.Name, t.ID); kind != "" {
				return kind
			}
		}
	}
	return ""
}

// readHelpers reads a function and, nearest first, those that it reaches.
func (g *Graph) readHelpers(sym lang.Symbol) (root *helper, cut bool) {
	root = &helper{Symbol: sym}
	known := map[fact.ID]*helper{sym.ID: root}
	level := []*helper{root}
	for depth := 0; len(level) > 0; depth++ {
		var next []*helper
		for _, h := range level {
			g.readHelper(h, func(callee lang.Symbol) *helper {
				if known[callee.ID] == nil && (depth == helperDepth || len(known) > mostHelpers) {
					cut = true
				} else if known[callee.ID] == nil {
					known[callee.ID] = &helper{Symbol: callee}
					next = append(next, known[callee.ID])
				}
				return known[callee.ID]
			})
		}
		level = next
	}
	return root, cut
}

// readHelper finds a function's own effects, and its calls of the helpers that find admits.
func (g *Graph) readHelper(h *helper, find func(lang.Symbol) *helper) {
	link := func(site *fact.Site, callee lang.Symbol, dispatched bool) {
		if callee.File == nil || callee.Kind.IsType() || callee.Body == 0 && len(g.Declared(callee.ID)) == 1 {
			return
		}
		if to := find(callee); to != nil {
			h.calls = append(h.calls, helperCall{to, site, dispatched})
		}
	}
	declarations := g.Declared(h.ID)
	for _, d := range declarations {
		from, to := d.File.SitesIn(d.Span)
		for i := from; i < to; i++ {
			use := lang.Use{Site: &d.File.Sites[i], File: d.File}
			// A function that is handed to a spawner runs too.
			isSpawned := i > from && spawns(&d.File.Sites[i-1])
			if use.Role != fact.RoleCall && !isSpawned {
				continue
			}
			for _, hit := range g.Edges(use) {
				if hit.Kind == Name {
					continue
				}
				if kind := g.effectOf(hit.Of.ID); kind != "" && hit.Kind != Value {
					h.effects = append(h.effects, Effect{Kind: kind, Use: use, Of: hit.Of.ID, Dispatched: hit.Of.File != nil})
					break
				}
				link(use.Site, hit.Of, false)
				// A dependency's interface, such as io.Writer, could lead anywhere.
				if hit.Kind == Interface && hit.Of.File != nil {
					subs := g.implementations(hit.Of)
					for _, sub := range subs {
						link(use.Site, sub, len(subs) > 1)
					}
				}
			}
		}
	}
}

// implementations returns the methods outside tests that a call of an interface's may run.
func (g *Graph) implementations(method lang.Symbol) []lang.Symbol {
	return slices.DeleteFunc(lang.Distinct(semantics(method).Subs(g, method)), func(s lang.Symbol) bool { return s.IsTest() || s.Body == 0 })
}

// reach returns the effects of one of a function's calls.
func (h *helper) reach(reader *effects.Reader, use lang.Use) []Effect {
	isHere := func(site *fact.Site) bool { return site.Span == use.Span }
	if i := slices.IndexFunc(h.effects, func(e Effect) bool { return e.File.Path == use.File.Path && isHere(e.Site) }); i >= 0 {
		return h.own(reader, h.effects[i:i+1])
	}
	type way struct {
		to         *helper
		through    []lang.Symbol
		dispatched bool
	}
	var queue []way
	seen := map[*helper]bool{h: true}
	follow := func(from way, call helperCall) {
		if !seen[call.to] {
			seen[call.to] = true
			queue = append(queue, way{call.to, append(slices.Clip(from.through), call.to.Symbol), from.dispatched || call.dispatched})
		}
	}
	if h.callsAt == nil {
		h.callsAt = map[int][]helperCall{}
		for _, call := range h.calls {
			h.callsAt[call.site.Start] = append(h.callsAt[call.site.Start], call)
		}
	}
	for _, call := range h.callsAt[use.Start] {
		follow(way{}, call)
	}
	var found []Effect
	count := map[effects.Kind]int{}
	for ; len(queue) > 0; queue = queue[1:] {
		w := queue[0]
		wanted := slices.DeleteFunc(slices.Clone(w.to.effects), func(e Effect) bool { return count[e.Kind] >= effectsPerKind })
		for _, e := range w.to.own(reader, wanted) {
			e.Through, e.Dispatched = w.through, e.Dispatched || w.dispatched
			// A thin wrapper is given its SQL or URL by its caller.
			if given := reader.Detail(e.Kind, use); e.Kind == effects.DB && effects.IsSQL(given) && !effects.IsSQL(e.Detail) {
				e.Detail = given
			} else if len(w.through) == 1 && e.Kind != effects.DB {
				e.Detail = cmp.Or(e.Detail, given)
			}
			count[e.Kind]++
			found = append(found, e)
		}
		for _, call := range w.to.calls {
			follow(w, call)
		}
	}
	return found
}

// own adds the details to some of a function's own effects. Of a chain of calls,
// such as prepare(sql).run(), it keeps the last, whose detail covers them all.
func (h *helper) own(reader *effects.Reader, some []Effect) []Effect {
	var kept []Effect
	for _, e := range some {
		code := reader.Code(e.File)
		call := code.CallAt(e.Site)
		if call != nil && slices.ContainsFunc(h.effects, func(later Effect) bool {
			if later.Kind != e.Kind || later.File.Path != e.File.Path || later.Start <= e.Start {
				return false
			}
			outer := code.CallAt(later.Site)
			return outer != nil && outer.Start == call.Start
		}) {
			continue
		}
		e.Detail = reader.Detail(e.Kind, e.Use)
		kept = append(kept, e)
	}
	return kept
}
