package across

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/wire"
)

// linked answers flow and services: each repository lists its ends, and is then told the others'.
func (g *group) linked(ctx context.Context) tool.Response {
	request := g.request
	request.Op, request.JSON, request.Args = "ends", true, tool.Args{"no-refresh": g.request.Args["no-refresh"]}
	all := make([]tool.Ends, len(g.repositories))
	for i, response := range g.each(ctx, request) {
		r := g.repositories[i]
		if response.Error != nil {
			return tool.Failure(fmt.Errorf("in %s: %s", r.root, response.Error.Message))
		}
		if err := json.Unmarshal([]byte(response.Output), &all[i]); err != nil {
			return tool.Failure(fmt.Errorf("in %s: %w", r.root, err))
		}
		all[i].Gaps = r.placed(all[i].Gaps)
		for _, e := range all[i].Ends {
			e.Repository = r.name
		}
	}
	if g.request.Op == "services" {
		return g.ask(ctx, g.repositories[0].root, g.changed(g.request.JSON, tool.Args{"peers": peersOf(all, 0)}))
	}
	return g.flow(ctx, all)
}

// peersOf returns the ends and gaps of all repositories but one.
func peersOf(all []tool.Ends, own int) string {
	var peers tool.Ends
	for i, list := range all {
		if i != own {
			peers.Ends, peers.Gaps = append(peers.Ends, list.Ends...), append(peers.Gaps, list.Gaps...)
		}
	}
	data, _ := json.Marshal(peers) // it was JSON a moment ago
	return string(data)
}

// flow starts in the first repository that knows the subject, and goes on wherever a link leads.
func (g *group) flow(ctx context.Context, all []tool.Ends) tool.Response {
	subject := g.request.Args.String("from")
	var whole *tool.Flow
	var failure *tool.Error
	for i := 0; i < len(all) && whole == nil; i++ {
		var err *tool.Error
		if whole, err = g.flowIn(ctx, all, i, subject); err != nil && err.Code != tool.CodeUnknown {
			return tool.Failure(err)
		} else if failure == nil {
			failure = err
		}
	}
	if whole == nil {
		return tool.Failure(failure)
	}
	followed := map[string]bool{}
	for i := 0; i < len(whole.Steps); i++ {
		step := &whole.Steps[i]
		if step.To == nil {
			continue
		}
		key := step.To.Repository + " " + step.To.Handle()
		if step.Again = step.Again || followed[key]; step.Again || !step.Elsewhere {
			followed[key] = true
			continue
		}
		followed[key] = true
		there := slices.IndexFunc(g.repositories, func(r repository) bool { return r.name == step.To.Repository })
		rest, err := g.flowIn(ctx, all, there, step.To.Handle())
		if err != nil {
			return tool.Failure(err)
		}
		whole.Continue(i, rest)
	}
	exit := tool.ExitAnswered
	if !whole.Complete && fmt.Sprint(g.request.Args["require-complete"]) == "true" {
		exit = tool.ExitCheckFails
	}
	switch {
	case g.request.JSON:
		return encoded(whole, exit)
	case fmt.Sprint(g.request.Args["mermaid"]) == "true":
		return tool.Response{Output: whole.Draw(subject), Exit: exit}
	}
	return tool.Response{Output: whole.Render(subject), Exit: exit}
}

// flowIn returns the part of a flow that one repository holds, with all its ends named by their repositories.
func (g *group) flowIn(ctx context.Context, all []tool.Ends, i int, subject string) (*tool.Flow, *tool.Error) {
	r := g.repositories[i]
	response := g.ask(ctx, r.root, g.changed(true, tool.Args{"from": subject, "peers": peersOf(all, i), "mermaid": nil}))
	if response.Error != nil {
		return nil, response.Error
	}
	flow := &tool.Flow{}
	if err := json.Unmarshal([]byte(response.Output), flow); err != nil {
		return nil, tool.Failure(err).Error
	}
	// A cursor is for one repository, so what it would lead to counts as left out.
	flow.Omitted, flow.Next = flow.Total-len(flow.Steps), ""
	ends := slices.Clone(flow.Clients)
	for _, s := range flow.Steps {
		ends = append(ends, s.From, s.To)
	}
	for _, e := range slices.DeleteFunc(ends, func(e *wire.End) bool { return e == nil || e.Repository != "" }) {
		e.Repository = r.name
	}
	return flow, nil
}
