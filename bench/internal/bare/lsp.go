package bare

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"net/url"
	"os/exec"
	"strconv"
	"sync"
	"time"
)

// connection is the least of an LSP client. Sextant's own is not used, so that
// its faults and its costs show in a comparison.
type connection struct {
	cmd   *exec.Cmd
	input io.WriteCloser
	// quiet closes when rust-analyzer has loaded, and ended when the server's output does.
	quiet, ended chan struct{}
	writing      sync.Mutex
	waiting      sync.Map // a request's ID to its chan message
	lastID       int
}

type message struct {
	ID             json.RawMessage
	Method         string
	Params, Result json.RawMessage
	Error          *struct {
		Code    int
		Message string
	}
}

type object = map[string]any

func fileURI(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

func connect(cmd *exec.Cmd) (*connection, error) {
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c := &connection{cmd: cmd, input: input, quiet: make(chan struct{}), ended: make(chan struct{})}
	go c.read(bufio.NewReader(output))
	return c, nil
}

func (c *connection) read(output *bufio.Reader) {
	defer close(c.ended)
	loaded := sync.OnceFunc(func() { close(c.quiet) })
	for {
		header, err := textproto.NewReader(output).ReadMIMEHeader()
		if err != nil {
			return
		}
		length, _ := strconv.Atoi(header.Get("Content-Length"))
		body := make([]byte, max(length, 0))
		var m message
		if _, err := io.ReadFull(output, body); err != nil || json.Unmarshal(body, &m) != nil {
			return
		}
		var params struct {
			Quiescent bool
			Items     []any
		}
		_ = json.Unmarshal(m.Params, &params) // most messages have neither
		switch {
		case m.Method == "":
			if reply, ok := c.waiting.LoadAndDelete(string(m.ID)); ok {
				reply.(chan message) <- m
			}
		case m.Method == "workspace/configuration":
			go c.send(object{"id": m.ID, "result": make([]any, len(params.Items))})
		case m.ID != nil:
			go c.send(object{"id": m.ID, "result": nil})
		case params.Quiescent:
			loaded()
		}
	}
}

// send reports no failure: a server that is gone fails the next call.
func (c *connection) send(m object) {
	m["jsonrpc"] = "2.0"
	c.writing.Lock()
	defer c.writing.Unlock()
	if body, err := json.Marshal(m); err == nil {
		_, _ = fmt.Fprintf(c.input, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
}

func (c *connection) notify(method string, params object) {
	c.send(object{"method": method, "params": params})
}

const contentModified = -32801

func (c *connection) call(ctx context.Context, method string, params object) (json.RawMessage, error) {
	c.writing.Lock()
	c.lastID++
	id := c.lastID
	c.writing.Unlock()
	reply := make(chan message, 1)
	c.waiting.Store(strconv.Itoa(id), reply)
	c.send(object{"id": id, "method": method, "params": params})
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-c.ended:
		return nil, fmt.Errorf("%s ended during %s", c.cmd.Path, method)
	case m := <-reply:
		if m.Error == nil {
			return m.Result, nil
		}
		if m.Error.Code == contentModified {
			return c.call(ctx, method, params)
		}
		return nil, fmt.Errorf("%s: %s: %s", c.cmd.Path, method, m.Error.Message)
	}
}

func (c *connection) close() {
	c.send(object{"id": 0, "method": "shutdown"})
	c.send(object{"method": "exit"})
	_ = c.input.Close()
	select {
	case <-c.ended:
	case <-time.After(2 * time.Second):
	}
	_ = c.cmd.Process.Kill()
	_ = c.cmd.Wait()
}
