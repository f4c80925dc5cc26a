package tool

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/sextant-nav/sextant/internal/mermaid"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/wire"
	"github.com/sextant-nav/sextant/internal/wire/effects"
	"github.com/sextant-nav/sextant/internal/words"
)

// Flow is the answer of flow.
type Flow struct {
	// Clients are the requests and messages that start it.
	Clients []*wire.End `json:"clients"`
	Steps   []FlowStep  `json:"steps"`
	// Omitted counts the lesser calls that did not fit the budget.
	Omitted int `json:"omitted"`
	// Cut is set when there are helpers deeper than those that were read.
	Cut bool `json:"cut"`
	Envelope
}

// FlowStep is one function on a request's way. Its parent is the last step before it that is less deep.
type FlowStep struct {
	Depth int `json:"depth"`
	// Edge is how it is reached: route, middleware, call, http, grpc or message. Only a call is the compiler's word.
	Edge   string    `json:"edge"`
	Symbol wire.Code `json:"symbol"`
	// Repo is set where several repositories are asked as one.
	Repo string `json:"repo,omitempty"`
	// From and To are the two ends of an inferred edge, and Evidence says why they are linked.
	From      *wire.End `json:"from,omitempty"`
	To        *wire.End `json:"to,omitempty"`
	Evidence  string    `json:"evidence,omitempty"`
	Ambiguous bool      `json:"ambiguous,omitempty"`
	// Elsewhere marks an end in another repository, which has not been followed.
	Elsewhere bool `json:"elsewhere,omitempty"`
	// Dispatched marks one of several implementations, and Again an end that an earlier step followed.
	Dispatched bool         `json:"dispatched,omitempty"`
	Again      bool         `json:"again,omitempty"`
	Effects    []FlowEffect `json:"effects,omitempty"`
	Unmatched  []Loose      `json:"unmatched,omitempty"`
}

// FlowEffect is a step's own call of a database or a process.
type FlowEffect struct {
	Kind   string `json:"kind"`
	Detail string `json:"detail"`
	Line   int    `json:"line"`
}

// Loose is an end that is linked to no other, or to more than it can mean.
type Loose struct {
	*wire.End
	Reason string `json:"reason"`
}

// flowDepth is how many calls a flow follows in each service, unless it is told.
const flowDepth = 6

var flowOp = &Op{
	Name: "flow", Summary: "A request end to end: middleware, handler, databases, other services and messages", Query: true, Budget: 4000,
	Examples: []string{"flow 'POST /login'", "flow https://shop.example/api/items/7", "flow user.verified", "flow signIn --mermaid"},
	Params: []Param{
		{Name: "from", Type: String, Positional: true, Rest: true, Required: true, Help: "a route, URL, topic, Service/Method or symbol"},
		{Name: "depth", Type: Integer, Help: "how many calls to follow in each service (default 6)"},
		mermaidParam, peersParam,
	},
	Run: func(ctx context.Context, c *Call) (Result, error) {
		depth, err := c.depth(flowDepth)
		if err != nil {
			return nil, err
		}
		return ask(ctx, c, func(g *query.Graph) (Result, error) { return followFlow(c, g, depth) })
	},
}

func followFlow(c *Call, g *query.Graph, depth int) (Result, error) {
	ends, err := c.ends(g, wire.Options{})
	if err != nil {
		return nil, err
	}
	entry, start, err := c.flowStart(g, ends)
	if err != nil {
		return nil, err
	}
	links := wire.Links(ends)
	follower, result := g.NewFollower(links, depth), &Flow{Clients: []*wire.End{}}
	var roots []*query.Stage
	for _, end := range entry {
		roots = append(roots, follower.Enter(end))
	}
	if entry == nil {
		roots = append(roots, follower.From(start))
	}
	for _, link := range links {
		if slices.ContainsFunc(link.To, func(to *wire.End) bool { return slices.Contains(entry, to) }) {
			result.Clients = append(result.Clients, link.From)
		}
	}
	result.Cut, result.Envelope = follower.Cut, envelopeOf(g, 0)
	result.fit(roots, func() bool { return c.budget() == 0 || Tokens(result.Render(c.Args.String("from"))) <= c.budget() })
	if c.Args.Bool("mermaid") {
		subjects, edges := result.chart()
		result.text = c.draw(result.head(c.Args.String("from")), subjects, edges)
		return result, nil
	}
	steps := result.Steps
	p, err := paginate(c, len(steps), func(i int) mark { return mark{key: fmt.Sprintf("%06x", i)} }, func(p page) string {
		result.Steps = steps[p.from:p.to]
		return result.Render(c.Args.String("from")) + p.more(phrase.Count(len(steps)-p.to, "more step"))
	})
	result.Steps = steps[p.from:p.to]
	result.setPage(p)
	return result, err
}

// fit sets the steps: all, or as many as fit. Those that matter least go first and,
// of those that matter alike, the last.
func (f *Flow) fit(roots []*query.Stage, fits func() bool) {
	var order []*query.Stage
	var visit func([]*query.Stage)
	visit = func(stages []*query.Stage) {
		for _, s := range stages {
			order = append(order, s)
			visit(s.Next)
		}
	}
	visit(roots)
	// A stage ranks no worse than those below it, so it stays before them.
	slices.SortStableFunc(order, func(a, b *query.Stage) int { return a.Rank - b.Rank })
	keep := func(n int) {
		kept := map[*query.Stage]bool{}
		for i, s := range order {
			kept[s] = i < n || s.Rank == 0
		}
		f.Steps = flowSteps(roots, 0, kept)
		f.Total, f.Omitted = len(order), len(order)-len(f.Steps)
	}
	dropped := sort.Search(len(order), func(n int) bool {
		keep(len(order) - n)
		return fits()
	})
	keep(len(order) - dropped)
}

// flowStart returns the ends that the call names or else the function.
func (c *Call) flowStart(g *query.Graph, ends []*wire.End) ([]*wire.End, wire.Code, error) {
	in, err := c.scope(g)
	if err != nil {
		return nil, wire.Code{}, err
	}
	name := strings.TrimSpace(c.Args.String("from"))
	ends = slices.DeleteFunc(slices.Clone(ends), func(e *wire.End) bool {
		return e.Kind != wire.Serves && e.Kind != wire.Subscribes || !pathname.Within(e.Path, in) || e.Repository != ""
	})
	entry := wire.Named(ends, name)
	if len(entry) > 1 && entry[0].Kind == wire.Serves {
		return nil, wire.Code{}, &Error{Code: CodeAmbiguous, Message: fmt.Sprintf("%q fits %s; give one of these:", name, phrase.Count(len(entry), "route")), Candidates: handlesOf(entry)}
	}
	if len(entry) > 0 {
		return entry, wire.Code{}, nil
	}
	if strings.HasPrefix(name, "/") || strings.Contains(name, " /") || strings.Contains(name, "://") {
		slices.SortStableFunc(ends, func(a, b *wire.End) int {
			return words.Distance(name, a.String(), len(name)) - words.Distance(name, b.String(), len(name))
		})
		message := fmt.Sprintf("no route fits %q; `sextant routes` lists them", name)
		if gaps := g.Gaps(); len(gaps) > 0 {
			message += fmt.Sprintf(" (but %s: %s)", gaps[0].Path, gaps[0].Reason)
		}
		return nil, wire.Code{}, &Error{Code: CodeUnknown, Message: message, Candidates: handlesOf(ends[:min(len(ends), 5)])}
	}
	sym, err := c.symbol(g, "from")
	if err != nil {
		return nil, wire.Code{}, err
	}
	if sym.File == nil {
		return nil, wire.Code{}, Usagef("%s is a dependency's, whose code is not indexed", label(sym))
	}
	// A handler of one route is asked about as that route.
	if ends = slices.DeleteFunc(ends, func(e *wire.End) bool { return e.Handler.ID != sym.ID || e.Handler.Inline }); len(ends) == 1 {
		return ends, wire.Code{}, nil
	}
	return nil, wire.CodeOf(sym), nil
}

func handlesOf(ends []*wire.End) []string {
	handles := make([]string, len(ends))
	for i, e := range ends {
		handles[i] = e.Handle()
	}
	return handles
}

// flowSteps lists the stages that are kept, each before those that it leads to.
func flowSteps(stages []*query.Stage, depth int, kept map[*query.Stage]bool) []FlowStep {
	var steps []FlowStep
	for _, s := range stages {
		if !kept[s] {
			continue
		}
		step := FlowStep{Depth: depth, Edge: "call", Symbol: s.Code, To: s.End, Dispatched: s.Dispatched, Again: s.Again}
		if s.IsMiddleware {
			step.Edge = "middleware"
		}
		if s.End != nil {
			step.Edge, step.Evidence, step.Elsewhere = edgeName(s.End), s.End.Evidence, s.End.Repository != ""
			if s.Link != nil {
				step.From, step.Evidence, step.Ambiguous = s.Link.From, s.Link.Why, s.Link.Ambiguous
			} else if s.End.Kind == wire.Serves {
				step.Edge = "route"
			}
		}
		for _, e := range s.Effects {
			detail := e.Detail
			if detail == "" || e.Kind == effects.DB && !effects.IsSQL(detail) {
				detail = strings.TrimSpace(e.Of.Display() + " " + detail) // a builder's texts say little without its call
			}
			step.Effects = append(step.Effects, FlowEffect{string(e.Kind), shorten(detail, 160), e.File.Lines().Line(e.Start)})
		}
		for _, link := range s.Unmatched {
			step.Unmatched = append(step.Unmatched, Loose{link.From, link.Why})
		}
		steps = append(append(steps, step), flowSteps(s.Next, depth+1, kept)...)
	}
	return steps
}

func edgeName(e *wire.End) string {
	if e.Kind == wire.Subscribes || e.Kind == wire.Publishes {
		return "message"
	}
	return e.Protocol
}

func serviceOf(e *wire.End) string {
	if e.Repository == "" || e.Repository == e.Service {
		return e.Service
	}
	return e.Repository + "/" + e.Service
}

func (f *Flow) head(subject string) string {
	return fmt.Sprintf("flow of %s: %s, %s; ⇢ marks an inferred link\n%s", subject, phrase.Count(f.Total, "step"), f.verdict(), f.gapLines())
}

// Render returns the flow as text, under the name by which it was asked for.
func (f *Flow) Render(subject string) string {
	const mostClients, mostEffects = 8, 5
	var b strings.Builder
	b.WriteString(f.head(subject))
	for _, e := range f.Clients[:min(len(f.Clients), mostClients)] {
		fmt.Fprintf(&b, "from [%s] %s (%s) ⇢ %s\n", serviceOf(e), e.Handler.Name, e.Place(), e)
	}
	if more := len(f.Clients) - mostClients; more > 0 {
		fmt.Fprintf(&b, "from %d more, listed with --json\n", more)
	}
	for _, s := range f.Steps {
		indent := strings.Repeat("  ", s.Depth)
		fmt.Fprintf(&b, "%s%s\n", indent, s.line())
		if s.To != nil && len(s.To.Middleware) > 0 && !s.Again {
			fmt.Fprintf(&b, "%s  middleware: %s\n", indent, codeNames(s.To.Middleware))
		}
		for i, e := range s.Effects[:min(len(s.Effects), mostEffects)] {
			fmt.Fprintf(&b, "%s  %s :%d %s\n", indent, e.Kind, e.Line, e.Detail)
			if i == mostEffects-1 && len(s.Effects) > mostEffects {
				fmt.Fprintf(&b, "%s  and %s\n", indent, phrase.Count(len(s.Effects)-mostEffects, "more effect"))
			}
		}
		for _, loose := range s.Unmatched {
			fmt.Fprintf(&b, "%s  ⇢ %s (:%d) unmatched: %s\n", indent, loose.End, loose.Line, loose.Reason)
		}
	}
	if f.Omitted > 0 {
		fmt.Fprintf(&b, "… %s not shown; raise --budget, or pass --all\n", phrase.Count(f.Omitted, "lesser call"))
	}
	if f.Cut {
		b.WriteString("… deeper helpers were not read; ask for the flow of one, or raise --depth\n")
	}
	return b.String()
}

func (s *FlowStep) line() string {
	line := codeLabel(s.Symbol, "")
	switch {
	case s.Edge == "middleware":
		line = "in middleware " + line
	case s.From != nil:
		line = fmt.Sprintf("⇢ %s (:%d; %s) [%s] %s", s.From, s.From.Line, s.Evidence, serviceOf(s.To), line)
	case s.To != nil:
		line = fmt.Sprintf("%s (%s; %s) [%s] %s", s.To, s.To.Place(), s.Evidence, serviceOf(s.To), line)
	}
	switch {
	case s.Ambiguous:
		line += ", ambiguous: one of several that fit"
	case s.Again:
		line += ", as above"
	case s.Dispatched:
		line += ", one of several implementations"
	}
	return line
}

// Continue puts, after a step in another repository, the flow that starts there.
func (f *Flow) Continue(i int, rest *Flow) {
	step, below := &f.Steps[i], rest.Steps[1:]
	step.Effects, step.Unmatched, step.Elsewhere = rest.Steps[0].Effects, rest.Steps[0].Unmatched, false
	for j := range below {
		below[j].Depth += step.Depth
	}
	f.Steps = slices.Insert(f.Steps, i+1, below...)
	f.Total, f.Omitted, f.Cut, f.Complete = f.Total+rest.Total-1, f.Omitted+rest.Omitted, f.Cut || rest.Cut, f.Complete && rest.Complete
	for _, gap := range rest.Gaps {
		if !slices.Contains(f.Gaps, gap) {
			f.Gaps = append(f.Gaps, gap)
		}
	}
}

// Draw returns the whole flow as a Mermaid chart.
func (f *Flow) Draw(subject string) string {
	subjects, edges := f.chart()
	return (&Call{Args: Args{"all": true}}).draw(f.head(subject), subjects, edges)
}

// chart returns the flow as a chart's subjects and arrows. Inferred ones are dotted.
func (f *Flow) chart() (subjects []mermaid.Node, edges []mermaid.Edge) {
	node := func(code wire.Code, end *wire.End) mermaid.Node {
		n := mermaid.Node{Key: fmt.Sprint(code.ID, code.Path, code.Line), Label: codeLabel(wire.Code{Name: code.Name, Inline: code.Inline}, "")}
		if end != nil {
			n.Label = serviceOf(end) + ": " + n.Label
		}
		return n
	}
	var above []mermaid.Node
	for _, s := range f.Steps {
		here := node(s.Symbol, s.To)
		if above = append(above[:min(s.Depth, len(above))], here); len(above) == 1 {
			subjects = append(subjects, here)
			for _, e := range f.Clients {
				edges = append(edges, mermaid.Edge{From: node(e.Handler, e), To: here, Label: e.String(), Dotted: true})
			}
		} else if s.From != nil {
			edges = append(edges, mermaid.Edge{From: above[len(above)-2], To: here, Label: s.From.String(), Dotted: true})
		} else {
			edges = append(edges, mermaid.Edge{From: above[len(above)-2], To: here})
		}
		for _, e := range s.Effects {
			edges = append(edges, mermaid.Edge{From: here, To: mermaid.Node{Key: e.Kind + e.Detail, Label: shorten(e.Detail, 60)}, Label: e.Kind})
		}
		for _, loose := range s.Unmatched {
			edges = append(edges, mermaid.Edge{From: here, To: mermaid.Node{Key: loose.String(), Label: loose.String()}, Label: "unmatched", Dotted: true})
		}
	}
	return subjects, edges
}
