package across

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/wire"
)

// ends returns the routes, requests and messages of some members, and what is in doubt about them.
func (s *session) ends(ctx context.Context, members []*member) (ends []*wire.End, gaps []fact.Gap) {
	lists := make([]tool.Ends, len(members))
	s.each(members, func(i int, m *member) {
		if m.Digest == nil || m.Unavailable != "" || m.Digest.readEnds(&lists[i]) != nil {
			s.ask(ctx, m, tool.Request{Op: "ends", JSON: true}, &lists[i])
		} else if m.Partial != "" {
			lists[i].Gaps = append(lists[i].Gaps, fact.Gap{Reason: m.Partial})
		}
	})
	for i, list := range lists {
		for _, e := range list.Ends {
			e.Repository, ends = members[i].Name, append(ends, e)
		}
		for _, gap := range list.Gaps {
			gap.Repo = members[i].Name
			gaps = append(gaps, gap)
		}
	}
	return ends, gaps
}

// addressOf returns a text that names one end among those of all members.
func addressOf(e *wire.End) string { return e.Handle() + "@" + e.Repository }

func (s *session) holds(e *wire.End) bool {
	return s.within(e.Repository, e.Path) || s.within(e.Repository, e.Handler.Path)
}

func (s *session) routes(ctx context.Context) (tool.Result, error) {
	ends, gaps := s.ends(ctx, s.selected())
	s.Gaps = append(s.Gaps, gaps...)
	return s.Routes(slices.DeleteFunc(ends, func(e *wire.End) bool { return !s.holds(e) }))
}

func (s *session) services(ctx context.Context) (tool.Result, error) {
	ends, gaps := s.ends(ctx, s.members)
	s.Gaps = append(s.Gaps, gaps...)
	return s.Services(ends, s.holds)
}

// flow starts in the member that has the subject, and goes on wherever a link leads.
func (s *session) flow(ctx context.Context) (tool.Result, error) {
	ends, gaps := s.ends(ctx, s.members)
	s.Gaps = append(s.Gaps, gaps...)
	starts, err := s.flowStarts(ctx, ends)
	if err != nil {
		return nil, err
	}
	whole := &tool.Flow{Clients: []*wire.End{}}
	for _, start := range starts {
		part, err := s.flowIn(ctx, start.member, start.from, ends)
		if err != nil {
			return nil, err
		}
		whole.Steps, whole.Omitted, whole.Cut = append(whole.Steps, part.Steps...), whole.Omitted+part.Omitted, whole.Cut || part.Cut
		for _, client := range part.Clients {
			if !slices.ContainsFunc(whole.Clients, func(e *wire.End) bool { return addressOf(e) == addressOf(client) }) {
				whole.Clients = append(whole.Clients, client)
			}
		}
	}
	followed := map[string]bool{}
	for i := 0; i < len(whole.Steps); i++ {
		step := &whole.Steps[i]
		if step.To == nil {
			continue
		}
		step.Again = step.Again || step.Elsewhere && followed[addressOf(step.To)]
		if followed[addressOf(step.To)] = true; step.Again || !step.Elsewhere {
			continue
		}
		there := s.named(step.To.Repository)
		if rest, err := s.flowIn(ctx, there, step.To.Handle(), ends); err != nil {
			s.giveUp(there, err)
		} else {
			whole.Continue(i, rest)
		}
	}
	return s.Flow(whole)
}

// flowStart is a text that names, in one member, where a flow starts.
type flowStart struct {
	member *member
	from   string
}

// flowStarts returns one start for a route or a symbol, and one for each member that consumes a topic.
func (s *session) flowStarts(ctx context.Context, ends []*wire.End) ([]flowStart, error) {
	text, members := s.addressed(s.Args.String("from"))
	entries := wire.Named(slices.DeleteFunc(slices.Clone(ends), func(e *wire.End) bool {
		return e.Kind != wire.Serves && e.Kind != wire.Subscribes || !s.holds(e) || len(members) == 1 && e.Repository != members[0].Name
	}), text)
	var starts []flowStart
	var addresses []string
	for _, e := range entries {
		starts, addresses = append(starts, flowStart{s.named(e.Repository), text}), append(addresses, addressOf(e))
	}
	switch {
	case len(entries) > 1 && entries[0].Kind == wire.Serves:
		message := fmt.Sprintf("%q fits %d routes; give one of these:", text, len(entries))
		return nil, &tool.Error{Code: tool.CodeAmbiguous, Message: message, Candidates: addresses[:min(len(addresses), mostCandidates)]}
	case len(entries) == 1:
		return []flowStart{{starts[0].member, entries[0].Handle()}}, nil
	case len(entries) > 1:
		return slices.Compact(starts), nil
	case strings.HasPrefix(text, "/") || strings.Contains(text, " /") || strings.Contains(text, "://"):
		return nil, s.notFound(&tool.Error{Code: tool.CodeUnknown, Message: fmt.Sprintf("no route of any repository fits %q; `routes` lists them", text)})
	}
	subject, err := s.lookUp(ctx, s.Args.String("from"))
	if err != nil {
		return nil, err
	}
	if subject.Repo == "" {
		return nil, tool.Usagef("%s is a dependency's, whose code is not indexed", subject.ID)
	}
	return []flowStart{{s.named(subject.Repo), string(subject.ID)}}, nil
}

// flowIn returns the part of a flow that one member holds, with its repository named on every step and end.
func (s *session) flowIn(ctx context.Context, m *member, from string, ends []*wire.End) (*tool.Flow, *tool.Error) {
	peers, _ := json.Marshal(tool.Ends{Ends: slices.DeleteFunc(slices.Clone(ends), func(e *wire.End) bool { return e.Repository == m.Name })}) // they were JSON a moment ago
	request := s.passedOn(tool.Args{"from": from, "peers": string(peers)})
	flow := &tool.Flow{}
	// The budget drops the lesser calls. What is left is taken whole, since any step may lead on.
	for isFirst := true; isFirst || flow.Next != ""; isFirst = false {
		before := flow.Steps
		request.Args["cursor"], flow = flow.Next, &tool.Flow{}
		if err := s.try(ctx, m, request, flow); err != nil {
			return nil, err
		}
		flow.Steps = append(before, flow.Steps...)
	}
	s.doubt(m, flow.Gaps...)
	own := slices.Clone(flow.Clients)
	for i := range flow.Steps {
		step := &flow.Steps[i]
		if own, step.Repo = append(own, step.From, step.To), m.Name; step.Elsewhere {
			step.Repo = step.To.Repository
		}
		for _, loose := range step.Unmatched {
			own = append(own, loose.End)
		}
	}
	for _, e := range own {
		if e != nil && e.Repository == "" {
			e.Repository = m.Name
		}
	}
	return flow, nil
}
