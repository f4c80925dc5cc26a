package lspclient

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// handle takes what the server sends of its own accord. It runs on the reading
// goroutine, so the state has moved before any later answer is delivered.
// Every request gets a reply, because some servers stop until it comes.
func (c *Client) handle(_ context.Context, request *jsonrpc2.Request) (any, error) {
	method, params := request.Method(), json.RawMessage(request.Params())
	if !request.IsCall() {
		c.observe(method, params)
		return nil, nil
	}
	switch method {
	case protocol.MethodWorkspaceConfiguration:
		return c.configuration(params)
	case protocol.MethodWorkspaceWorkspaceFolders:
		return c.folders(), nil
	case protocol.MethodWorkspaceApplyEdit:
		return object{"applied": false}, nil
	case protocol.MethodWindowShowDocument:
		return object{"success": false}, nil
	case protocol.MethodClientRegisterCapability, protocol.MethodClientUnregisterCapability,
		protocol.MethodWindowWorkDoneProgressCreate, protocol.MethodWindowShowMessageRequest:
		return nil, nil
	}
	if strings.HasSuffix(method, "/refresh") {
		return nil, nil
	}
	return nil, jsonrpc2.ErrMethodNotFound
}

func (c *Client) observe(method string, params json.RawMessage) {
	if c.config.Loading == nil {
		return
	}
	c.stateMu.Lock()
	defer c.stateMu.Unlock()
	wasBusy := c.state.Busy
	// The method's bytes belong to the connection's buffer.
	c.config.Loading(strings.Clone(method), params, &c.state)
	switch {
	case c.state.Fatal != "":
		c.abort(fmt.Errorf("%w (%s)", ErrCrashed, c.state.Fatal))
		c.state.Busy = wasBusy
	case wasBusy && !c.state.Busy:
		c.activity.settled.Store(true)
		close(c.idle)
	case !wasBusy && c.state.Busy:
		c.idle = make(chan struct{})
	}
}

func (c *Client) configuration(params json.RawMessage) (any, error) {
	var asked struct{ Items []struct{ Section string } }
	if err := json.Unmarshal(params, &asked); err != nil {
		return nil, jsonrpc2.ErrInvalidParams
	}
	values := make([]any, len(asked.Items))
	for i, item := range asked.Items {
		values[i] = section(c.config.Settings, item.Section)
	}
	encoded, err := json.Marshal(values)
	return json.RawMessage(encoded), err
}

// section returns the settings of that name, or nil. No name means all of them.
func section(settings map[string]any, name string) any {
	if name == "" {
		return settings
	}
	if value, ok := settings[name]; ok {
		return value
	}
	first, rest, _ := strings.Cut(name, ".")
	if inner, ok := settings[first].(map[string]any); ok {
		return section(inner, rest)
	}
	return nil
}
