package tool

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/expr"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/wire/effects"
)

// Step is one thing that a function does.
type Step struct {
	Line int `json:"line"`
	// Kind is "call" or "error".
	Kind string `json:"kind"`
	// Text is the callee's name, or the error's expression.
	Text string `json:"text"`
	// Symbol is the callee, if it is resolved.
	Symbol *Symbol `json:"symbol,omitempty"`
	// How is deferred, goroutine, spawned or awaited for a call, and returned,
	// wrapped or thrown for an error.
	How     []expr.Manner `json:"how,omitempty"`
	Effects []Effect      `json:"effects,omitempty"`
}

// Effect is a call of a library that touches the outside world.
type Effect struct {
	Kind effects.Kind `json:"kind"`
	// Call is the library's symbol, called at Path and Line.
	Call fact.ID `json:"call"`
	Path string  `json:"path"`
	Line int     `json:"line"`
	// Detail is the SQL, URL, path or command line, as far as it is constant.
	Detail string `json:"detail,omitempty"`
	// Through names the helpers on the way, outermost first.
	Through []string `json:"through,omitempty"`
	// Possible is set when the way leads through one implementation of an interface.
	Possible bool `json:"possible,omitempty"`
}

func effectOf(e query.Effect) Effect {
	effect := Effect{Kind: e.Kind, Call: e.Of, Path: e.File.Path, Line: e.File.Lines().Line(e.Start), Detail: e.Detail, Possible: e.Dispatched}
	for _, helper := range e.Through {
		effect.Through = append(effect.Through, helper.ID.Display())
	}
	return effect
}

// text describes the effect, with its detail cut to a length.
func (e Effect) text(longest int) string {
	text := string(e.Kind)
	if e.Possible {
		text = "maybe " + text
	}
	if text += " " + libraryName(e.Call); e.Detail != "" {
		text += " `" + clip(e.Detail, longest) + "`"
	}
	switch way := e.Through; {
	case len(way) > 3:
		text += fmt.Sprintf(" via %s > … > %s (%s:%d)", way[0], way[len(way)-1], e.Path, e.Line)
	case len(way) > 0:
		text += fmt.Sprintf(" via %s (%s:%d)", strings.Join(way, " > "), e.Path, e.Line)
	}
	return text
}

// libraryName names a library's method with its type, and a function with its package.
func libraryName(id fact.ID) string {
	language, container, _ := id.Split()
	switch segments := id.Segments(); {
	case len(segments) > 1:
		return id.Display()
	case language == "go":
		return path.Base(container) + "." + id.Display()
	case language == "rust":
		return container[strings.LastIndexByte(container, ':')+1:] + "::" + id.Display()
	}
	return id.Display()
}

// stepsOf lists a behaviour with each effect once, at the first step that reaches it.
func stepsOf(f *fact.File, b query.Behaviour) []Step {
	const longestError = 120
	steps := []Step{}
	type place struct {
		path, detail string
		offset       int
	}
	seen := map[place]bool{}
	for _, s := range b.Steps {
		step := Step{Line: f.Lines().Line(s.Start), Kind: "call", Text: shorten(f.Text(s.Span), longestError), How: s.Manners}
		if s.IsError {
			step.Kind = "error"
		} else if s.Callee.Decl != nil {
			callee := symbolOf(s.Callee)
			step.Symbol, step.Text = &callee, callee.Name
		}
		for _, e := range s.Effects {
			if at := (place{e.File.Path, e.Detail, e.Start}); !seen[at] {
				seen[at], step.Effects = true, append(step.Effects, effectOf(e))
			}
		}
		steps = append(steps, step)
	}
	return steps
}

func (s Step) how() string {
	var words []string
	for _, manner := range s.How {
		words = append(words, string(manner))
	}
	return strings.Join(words, ", ")
}

// write gives a step in full.
func (s Step) write(b *strings.Builder) {
	const longestDetail = 400
	text := s.Text
	switch {
	case s.Kind == "error":
		fmt.Fprintf(b, "%d error %s: %s\n", s.Line, s.how(), s.Text)
		return
	case len(s.Effects) == 1 && len(s.Effects[0].Through) == 0:
		text, s.Effects = s.Effects[0].text(longestDetail), nil
	case s.Symbol == nil:
		text += ", unresolved"
	case s.Symbol.Path != "":
		text += fmt.Sprintf(" (%s:%d)", s.Symbol.Path, s.Symbol.Line)
	}
	fmt.Fprintf(b, "%d %s\n", s.Line, strings.TrimSpace(s.how()+" "+text))
	for _, e := range s.Effects {
		fmt.Fprintf(b, "  %s\n", e.text(longestDetail))
	}
}

// digest sums up steps in a few lines, for a reader who also has the source.
func digest(steps []Step) string {
	const mostCalls, mostEffects, mostErrors, longestDetail = 12, 5, 8, 160
	var calls, errors []string
	type lined struct {
		Effect
		line int
	}
	var found []lined
	for _, s := range steps {
		if s.Kind == "error" {
			errors = append(errors, fmt.Sprintf("%d %s", s.Line, s.how()))
			continue
		}
		if call := strings.TrimSpace(s.how() + " " + shorten(s.Text, 60)); !slices.Contains(calls, call) {
			calls = append(calls, call)
		}
		for _, e := range s.Effects {
			found = append(found, lined{e, s.Line})
		}
	}
	var b strings.Builder
	if len(calls) > 0 {
		fmt.Fprintf(&b, "steps: %s\n", phrase.FirstOf(calls, mostCalls))
	}
	// The most telling of each kind is kept first: one with a detail, and near.
	slices.SortStableFunc(found, func(a, b lined) int {
		return cmp.Or(min(len(b.Detail), 1)-min(len(a.Detail), 1), len(a.Through)-len(b.Through))
	})
	var firsts, others []lined
	for _, e := range found {
		if slices.ContainsFunc(firsts, func(first lined) bool { return first.Kind == e.Kind }) {
			others = append(others, e)
		} else {
			firsts = append(firsts, e)
		}
	}
	shown := append(firsts, others...)[:min(len(found), mostEffects)]
	slices.SortStableFunc(shown, func(a, b lined) int { return cmp.Compare(a.line, b.line) })
	for _, e := range shown {
		fmt.Fprintf(&b, "effect at %d: %s\n", e.line, e.text(longestDetail))
	}
	if len(found) > len(shown) {
		fmt.Fprintf(&b, "… %s, listed with --behaviour\n", phrase.Count(len(found)-len(shown), "more effect"))
	}
	if errors = slices.Compact(errors); len(errors) > 0 {
		fmt.Fprintf(&b, "errors: %s\n", phrase.FirstOf(errors, mostErrors))
	}
	return b.String()
}

// hasBehaviour reports whether a symbol is a function, or a variable that may hold one.
func hasBehaviour(sym lang.Symbol) bool {
	return sym.File != nil && !sym.Kind.IsType() && sym.Kind != fact.Impl && sym.Kind != fact.Module
}

// knownBehaviour returns a function's behaviour by the meanings that are there,
// and has no site resolved. What is in doubt becomes one gap.
func knownBehaviour(g *query.Graph, sym lang.Symbol) query.Behaviour {
	aside := query.NewGraph(g.Snapshot)
	b := aside.Behaviour(sym)
	if gaps := aside.Gaps(); len(gaps) > 0 {
		g.Doubt(fact.Gap{Path: gaps[0].Path, Reason: "some calls are unresolved, so effects may be missing; pass --behaviour"})
	}
	return b
}

// showBehaviour answers with all steps in place of the source.
func showBehaviour(c *Call, g *query.Graph, result *Shown, sym lang.Symbol) (Result, error) {
	if !hasBehaviour(sym) {
		return nil, Usagef("%s is no function, so it has no behaviour; name one of its methods, or leave out --behaviour", label(sym))
	}
	behaviour := g.Behaviour(sym)
	steps := stepsOf(sym.File, behaviour)
	result.Envelope, result.HelpersCut = envelopeOf(g, len(steps)), behaviour.Cut
	result.Path, result.Line, result.EndLine = result.Symbol.Path, result.Symbol.Line, result.Symbol.EndLine
	head := fmt.Sprintf("behaviour of %s: %s, %s", label(sym), phrase.Count(len(steps), "step"), result.verdict())
	if behaviour.Cut {
		head += "; helpers further away were not read for effects"
	}
	head += "\n" + result.gapLines() + clip(sym.Signature, 400) + "\n"
	p, err := paginate(c, len(steps), func(i int) mark { return mark{key: fmt.Sprintf("%06x", i)} }, func(p page) string {
		var b strings.Builder
		b.WriteString(head)
		for _, step := range steps[p.from:p.to] {
			step.write(&b)
		}
		return b.String() + p.more(phrase.Count(len(steps)-p.to, "more step"))
	})
	result.setPage(p)
	result.Behaviour = steps[p.from:p.to]
	return result, err
}
