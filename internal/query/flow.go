package query

import (
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/wire"
	"github.com/sextant-nav/sextant/internal/wire/effects"
)

// Stage is a function on a request's way, with what it leads to.
type Stage struct {
	wire.Code
	// End is the route or subscription by which it is entered, and Link the way there. Both are nil for a call.
	End  *wire.End
	Link *wire.Link
	// Dispatched is set where it is one of several implementations of what is called.
	Dispatched bool
	// IsMiddleware is set where it runs before the handler above it.
	IsMiddleware bool
	// Again is set for an end that the flow has been through already.
	Again bool
	// Effects are its own on databases and processes.
	Effects []Effect
	// Unmatched are its requests and messages that lead nowhere known.
	Unmatched []wire.Link
	Next      []*Stage
	// Rank is 0 for what leads to another service, and grows for what matters less.
	Rank int

	offset int
	// isGenerated marks code that is shown only for what it leads to: a query, not a getter.
	isGenerated bool
}

// Follower follows requests through the ends of one run of a query.
type Follower struct {
	// Cut is set when a search stopped before it had read every helper.
	Cut bool

	g       *Graph
	depth   int
	reader  *effects.Reader
	leaving map[string][]wire.Link
	entered map[*wire.End]bool
	passed  map[wire.Code]bool
}

// NewFollower returns a follower that reads helpers up to some calls deep in each service.
func (g *Graph) NewFollower(links []wire.Link, depth int) *Follower {
	f := &Follower{g: g, depth: depth, reader: effects.NewReader(g, all.Named), leaving: map[string][]wire.Link{}, entered: map[*wire.End]bool{}, passed: map[wire.Code]bool{}}
	for _, link := range links {
		if link.From.Repository == "" {
			f.leaving[link.From.Path] = append(f.leaving[link.From.Path], link)
		}
	}
	return f
}

// Enter returns what follows from a route or a subscription. One in another repository is not read.
func (f *Follower) Enter(end *wire.End) *Stage {
	stage := &Stage{Code: end.Handler, Again: f.entered[end]}
	if f.entered[end] = true; !stage.Again && end.Repository == "" {
		before := f.middleware(end)
		stage = f.From(end.Handler)
		stage.Next = append(before, stage.Next...)
	}
	stage.End = end
	return stage
}

// middleware returns those of an end's that reach a database, a process or another service. Each is
// read once, and half as deep as a handler, since a route may have much.
func (f *Follower) middleware(end *wire.End) []*Stage {
	var stages []*Stage
	for _, code := range end.Middleware {
		if code.Path == "" || f.passed[code] {
			continue
		}
		f.passed[code] = true
		s := f.explore(code, (f.depth+1)/2)
		// It starts below a handler's own calls, so that it counts only for what it leads to.
		if rank(s, 2); s.Rank != unranked {
			s.IsMiddleware, stages = true, append(stages, s)
		}
	}
	return stages
}

// unranked is the rank of a stage that does not matter.
const unranked = 1 << 20

// From returns what follows from a function. Each helper stands where it is first reached.
func (f *Follower) From(code wire.Code) *Stage {
	root := f.explore(code, f.depth)
	rank(root, 0)
	root.Rank = 0
	return root
}

// explore returns all that a function calls, up to a depth.
func (f *Follower) explore(code wire.Code, deepest int) *Stage {
	root := &Stage{Code: code}
	seen := map[fact.ID]bool{code.ID: !code.Inline}
	level := []*Stage{root}
	for depth := 0; len(level) > 0; depth++ {
		var next []*Stage
		for _, stage := range level {
			for _, callee := range f.read(stage, depth) {
				switch {
				case seen[callee.ID]:
				case depth == deepest || len(seen) > mostHelpers:
					f.Cut = true
				default:
					seen[callee.ID], stage.Next, next = true, append(stage.Next, callee), append(next, callee)
				}
			}
		}
		level = next
	}
	return root
}

// rank orders a stage's children, drops those that do not matter, and ranks it by the best that is left.
func rank(s *Stage, depth int) {
	switch s.Rank = unranked; {
	case len(s.Unmatched) > 0:
		s.Rank = 0
	case depth == 1 && !s.isGenerated || len(s.Effects) > 0:
		s.Rank = depth
	}
	for _, next := range s.Next {
		if next.End == nil {
			rank(next, depth+1)
		}
		s.Rank = min(s.Rank, next.Rank)
	}
	s.Next = slices.DeleteFunc(s.Next, func(next *Stage) bool { return next.Rank == unranked })
	slices.SortStableFunc(s.Next, func(a, b *Stage) int { return a.offset - b.offset })
}

// read fills in a stage's effects and what it sends, and returns the functions that it calls.
func (f *Follower) read(s *Stage, depth int) (callees []*Stage) {
	file := f.g.File(s.Path)
	if file == nil {
		return nil
	}
	isHere := func(offset int) bool {
		return s.Span.Contains(offset) && (s.Kind != fact.Module || s.Inline || file.Owner(offset) == fact.TopLevel)
	}
	for _, link := range f.leaving[s.Path] {
		if !isHere(link.From.Offset) {
			continue
		}
		if link.To == nil {
			s.Unmatched = append(s.Unmatched, link)
		}
		for _, to := range link.To {
			next := f.Enter(to)
			next.Link, next.offset, s.Next = &link, link.From.Offset, append(s.Next, next)
		}
	}
	own := &helper{}
	from, to := file.SitesIn(s.Span)
	for i := from; i < to; i++ {
		use := lang.Use{Site: &file.Sites[i], File: file}
		if !isHere(use.Start) || use.Role != fact.RoleCall && depth > 0 {
			continue
		}
		for _, hit := range f.g.Edges(use) {
			if kind := f.effect(hit); kind == effects.DB || kind == effects.Process {
				own.effects = append(own.effects, Effect{Kind: kind, Use: use, Of: hit.Of.ID})
				break
			}
			targets := f.targets(hit)
			for _, sym := range targets {
				callees = append(callees, &Stage{Code: wire.CodeOf(sym), Dispatched: len(targets) > 1, offset: use.Start, isGenerated: sym.File.Generated})
			}
		}
	}
	s.Effects = own.own(f.reader, own.effects)
	return callees
}

// effect returns that of the call at a hit, or "".
func (f *Follower) effect(hit Hit) effects.Kind {
	if hit.Kind == Name || hit.Kind == Value {
		return ""
	}
	return f.g.effectOf(hit.Of.ID)
}

// targets returns the repository's functions that a hit may run.
func (f *Follower) targets(hit Hit) []lang.Symbol {
	if hit.Kind == Name || hit.Of.File == nil {
		return nil
	}
	targets := []lang.Symbol{hit.Of}
	if hit.Kind == Interface {
		targets = append(targets, f.g.Subs(hit.Of)...)
	}
	targets = slices.DeleteFunc(targets, func(s lang.Symbol) bool {
		return s.File == nil || s.IsTest() || s.Is(fact.Closure) || s.Kind.IsType() || s.Kind == fact.Variant || s.Body == 0 && len(f.g.Declared(s.ID)) == 1
	})
	// Beside an implementation that people wrote, a generated one is a mock or an adapter.
	if written := slices.DeleteFunc(slices.Clone(targets), func(s lang.Symbol) bool { return s.File.Generated }); len(written) > 0 {
		return written
	}
	return targets
}
