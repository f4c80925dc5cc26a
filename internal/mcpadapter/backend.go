// Package mcpadapter presents the operations of package tool as an MCP server. It adds nothing to an
// answer, so a tool returns the very text that the command line prints.
package mcpadapter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/mcpserver"
)

// Clients commonly give up on a call after 60 s. Resolving stops at wait, which leaves time to answer
// with what is known; whatever else holds a call up is cut off at limit.
const (
	wait  = 40 * time.Second
	limit = 48 * time.Second
)

// A Backend turns MCP calls into requests.
type Backend struct {
	// Do answers a request. roots are the client's folders, if it was asked for them.
	Do func(ctx context.Context, roots []string, request tool.Request, progress func(tool.Progress)) tool.Response
	// Extra are arguments that every tool gains. They reach Do in the request's Args.
	Extra []tool.Param
}

// Options returns Sextant's name, instructions and prompts.
func Options(version string) mcpserver.Options {
	return mcpserver.Options{Name: "sextant", Version: version, Instructions: tool.MCPInstructions, Prompts: prompts}
}

// Tools implements [mcpserver.Backend].
func (b Backend) Tools() []mcpserver.Tool {
	var tools []mcpserver.Tool
	for _, t := range tool.MCPTools() {
		described := mcpserver.Tool{Name: t.Name, Description: t.Description}
		for _, p := range slices.Concat(t.Params, b.Extra) {
			described.Params = append(described.Params, mcpserver.Param{
				Name: p.Name, Description: p.Help, Type: string(p.Type), Required: p.Required, Choices: p.Choices,
			})
		}
		tools = append(tools, described)
	}
	return tools
}

// Call implements [mcpserver.Backend].
func (b Backend) Call(ctx context.Context, call mcpserver.Call) (string, error) {
	request, err := requestFor(call)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	response := b.Do(ctx, call.Roots, request, relay(call.Progress))
	switch {
	case response.Error == nil:
		return response.Output, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "", fmt.Errorf("no answer after %v; indexing goes on, so ask again, or call status to see how far it is", limit)
	default:
		return "", response.Error
	}
}

// relay passes on every notice, and a count now and then. Do calls it from one goroutine at a time.
func relay(send func(message string)) func(tool.Progress) {
	last := time.Now()
	return func(p tool.Progress) {
		if p.Notice != "" {
			send(p.Notice)
			return
		}
		if time.Since(last) < time.Second {
			return
		}
		last = time.Now()
		if p.Total > 0 {
			send(fmt.Sprintf("%s %d/%d", p.Stage, p.Done, p.Total))
		} else {
			send(p.Stage)
		}
	}
}

func requestFor(call mcpserver.Call) (tool.Request, error) {
	tools := tool.MCPTools()
	i := slices.IndexFunc(tools, func(t *tool.MCPTool) bool { return t.Name == call.Tool })
	if i < 0 {
		return tool.Request{}, tool.Usagef("there is no tool %q", call.Tool)
	}
	request, err := tools[i].Request(call.Arguments)
	if err != nil {
		return request, err
	}
	request.Wait = wait
	// An argument that names a file on this machine could name one outside the root.
	if op := tool.Find(request.Op); op != nil {
		for _, p := range op.Params {
			if p.File && request.Args[p.Name] != nil {
				return request, tool.Usagef("%s is only for the command line: run sextant %s --%s FILE", p.Name, op.Name, p.Name)
			}
		}
	}
	return request, nil
}
