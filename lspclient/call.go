package lspclient

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

const (
	codeServerCancelled jsonrpc2.Code = -32802

	firstRetry = 5 * time.Millisecond
	lastRetry  = 500 * time.Millisecond
)

// Call sends any request and decodes its answer into result, which may be nil.
// Both may be types of go.lsp.dev/protocol, plain structs and maps, or
// json.RawMessage; field names are matched by exact case.
//
// A request that the server drops because it is reloading is sent again. If
// the server refuses one, the error wraps a *jsonrpc2.Error and the client
// stays usable.
func (c *Client) Call(ctx context.Context, method string, params, result any) error {
	encoded, err := c.encode(method, params)
	if err != nil {
		return err
	}
	var answer jsonrpc2.RawMessage
	for pause, paused := firstRetry, time.Duration(0); ; pause = min(2*pause, lastRetry) {
		err = c.callOnce(ctx, method, encoded, &answer)
		if !dropped(err) {
			break
		}
		if paused > c.config.Timeout {
			// Not wrapped: this is no verdict on the request, as a refusal is.
			return fmt.Errorf("%v, again and again for %v", err, c.config.Timeout)
		}
		paused += pause
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
		// Asked again in the middle of its reload, it would answer "nothing".
		if _, err := c.Ready(ctx); err != nil {
			return err
		}
	}
	if err != nil || result == nil || len(answer) == 0 {
		return err
	}
	if err := protocol.Unmarshal(answer, result); err != nil {
		return fmt.Errorf("%s: decoding its answer to %s: %w", c.config.Name, method, err)
	}
	return nil
}

func (c *Client) callOnce(ctx context.Context, method string, params any, answer *jsonrpc2.RawMessage) error {
	c.activity.waiting.Add(1)
	defer c.activity.waiting.Add(-1)
	err := protocol.Call(ctx, c.conn, method, params, answer)
	refusal, _ := errors.AsType[*jsonrpc2.Error](err)
	// These two very values, unlike a server's errors with their codes, mean that we could not read it.
	unreadable := refusal == jsonrpc2.ErrParse || refusal == jsonrpc2.ErrInvalidRequest
	if err != nil && refusal == nil || unreadable || c.aborted.Load() {
		return c.broken(ctx)
	}
	c.activity.settled.Store(true)
	if refusal != nil {
		return fmt.Errorf("%s refused %s: %w", c.config.Name, method, err)
	}
	return nil
}

// dropped reports whether err means "ask again".
func dropped(err error) bool {
	e, ok := errors.AsType[*jsonrpc2.Error](err)
	return ok && (e.Code == protocol.CodeContentModified || e.Code == protocol.CodeRequestCancelled || e.Code == codeServerCancelled)
}

// Notify sends any notification. It returns once that is queued; what is sent
// later reaches the server later.
func (c *Client) Notify(ctx context.Context, method string, params any) error {
	encoded, err := c.encode(method, params)
	if err != nil {
		return err
	}
	if room := c.process.pipes.backlog(); room != nil {
		if err := c.await(ctx, room); err != nil {
			return err
		}
	}
	if err := c.conn.Notify(ctx, method, encoded); err != nil {
		return c.broken(ctx)
	}
	return nil
}

// encode is done apart from sending, so that a failure to send always means
// that the connection is lost.
func (c *Client) encode(method string, params any) (jsonrpc2.RawMessage, error) {
	encoded, err := protocol.Marshal(params)
	if err != nil {
		return nil, fmt.Errorf("%s: encoding %s: %w", c.config.Name, method, err)
	}
	return encoded, nil
}

// broken explains a failure of the connection: either ctx is cancelled, or the
// server is ending and the supervisor is about to say why.
func (c *Client) broken(ctx context.Context) error {
	return c.await(ctx, nil)
}
