// Package lspclient runs one language server and speaks the Language Server
// Protocol to it, for programs that ask many questions and edit nothing.
//
// A [Client] answers the requests that servers need answered, retries the ones
// that a server drops while it reloads, and turns a crash or a hang into an
// error, so that no call waits for ever. It does not restart its server.
//
// Two things are left to the caller. A server that is still loading answers
// "nothing" rather than "wait", and each has its own way to say that it has
// finished: see [Config.Loading] and [Client.Ready]. And servers don't watch
// files: report every change with [Client.Changed].
//
// It runs on Unix only, since it ends a server by its process group.
package lspclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// DefaultTimeout is used where [Config.Timeout] is zero.
const DefaultTimeout = 2 * time.Minute

// handshakeTimeout bounds the wait for a server's first answer. Servers
// load only after the handshake, so this can be short.
const handshakeTimeout = 30 * time.Second

// closeGrace is how long a server is given to end by itself.
const closeGrace = 500 * time.Millisecond

// The ways in which a server ends. [Client.Err], and every call from then on,
// returns an error that matches one of them.
var (
	ErrClosed  = errors.New("was closed")
	ErrCrashed = errors.New("crashed")
	ErrHung    = errors.New("hung")
)

// Config describes a server and how to talk to it.
type Config struct {
	// Name is what errors call the server.
	Name string
	// Cmd is the server, not yet started. The client takes its standard input
	// and output, and runs it in a process group of its own.
	Cmd *exec.Cmd
	// Folders are the absolute paths of the workspace folders. The first is the root.
	Folders []string
	// Options is sent as initializationOptions, encoded by encoding/json.
	Options any
	// Settings answers workspace/configuration, by section. A dotted section
	// is also looked up in nested maps.
	Settings map[string]any
	// Experimental is sent as the experimental client capabilities.
	Experimental any
	// PullsDiagnostics tells the server that the client asks for diagnostics when
	// it wants them, which stops some from checking every open file.
	PullsDiagnostics bool
	// Loading, if set, sees every notification in order, and moves the state.
	// It must not call the client, and params is valid only until it returns.
	Loading func(method string, params json.RawMessage, s *State)
	// StartsBusy makes the state begin as busy, until Loading says otherwise.
	StartsBusy bool
	// StartsSlowly gives the handshake the whole Timeout, for a server that loads a virtual machine first.
	StartsSlowly bool
	// Timeout is the silence, while something waits on the server, after which
	// it counts as hung and is killed. One that talks but settles nothing is
	// given ten times as long.
	Timeout time.Duration
}

// State is what a server has said about itself.
type State struct {
	// Busy means that it is loading, so that an empty answer proves nothing.
	Busy bool
	// Trouble is why its answers may be thin, such as a missing standard library.
	Trouble string
	// Fatal, once set, ends the server as crashed, for this reason. It is for a
	// server that lives on, answering "nothing", when its compiler has died.
	Fatal string
}

// Client is a running language server. It is safe for concurrent use, and
// requests from many goroutines are in flight together.
type Client struct {
	config   Config
	process  *process
	conn     jsonrpc2.Conn
	activity activity

	aborted atomic.Bool

	done chan struct{}
	mu   sync.Mutex
	err  error // the first reason to end; reported once done is closed

	stateMu sync.Mutex
	state   State
	idle    chan struct{} // closed while the state is not busy

	documentsMu sync.Mutex // held while sending, so that versions arrive in order
	documents   map[string]document
}

// Start starts a server and completes the handshake. ctx bounds only that:
// the server runs until [Client.Close].
func Start(ctx context.Context, config Config) (*Client, error) {
	if config.Cmd == nil {
		return nil, errors.New("lspclient: Config.Cmd is not set")
	}
	config.Name = cmp.Or(config.Name, filepath.Base(config.Cmd.Path))
	if config.Timeout <= 0 {
		config.Timeout = DefaultTimeout
	}
	c := &Client{
		config:    config,
		done:      make(chan struct{}),
		state:     State{Busy: config.StartsBusy},
		idle:      make(chan struct{}),
		documents: map[string]document{},
	}
	if !config.StartsBusy {
		close(c.idle)
	}
	var err error
	if c.process, err = startProcess(config.Cmd, &c.activity); err != nil {
		return nil, fmt.Errorf("starting %s: %w", config.Name, err)
	}
	c.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(c.process.pipes))
	c.conn.Go(context.Background(), c.handle)
	go c.supervise()
	patience := handshakeTimeout
	if config.StartsSlowly {
		patience = config.Timeout
	}
	mute := time.AfterFunc(patience, func() {
		c.abort(fmt.Errorf("%w (no handshake in %v)", ErrHung, patience))
	})
	defer mute.Stop()
	if err := c.initialize(ctx); err != nil {
		c.abort(ErrClosed)
		<-c.done
		return nil, err
	}
	return c, nil
}

// Ready waits until the server is not busy, and returns its state.
func (c *Client) Ready(ctx context.Context) (State, error) {
	for {
		c.stateMu.Lock()
		state, idle := c.state, c.idle
		c.stateMu.Unlock()
		if err := c.Err(); err != nil || !state.Busy {
			return state, err
		}
		if err := c.await(ctx, idle); err != nil {
			return state, err
		}
	}
}

// await waits for event, under the eye of the watchdog.
func (c *Client) await(ctx context.Context, event <-chan struct{}) error {
	c.activity.waiting.Add(1)
	defer c.activity.waiting.Add(-1)
	select {
	case <-event:
		return nil
	case <-c.done:
		return c.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close asks the server to end, and kills its process group if it hasn't
// within half a second. Calls in flight fail with [ErrClosed]. The result is
// always nil; to learn whether the server had died before, use [Client.Err].
func (c *Client) Close() error {
	c.end(ErrClosed)
	ctx, cancel := context.WithTimeout(context.Background(), closeGrace)
	defer cancel()
	// Nil params are left out, not sent as null, which some servers reject.
	if _, err := c.conn.Call(ctx, protocol.MethodShutdown, nil, nil); err == nil {
		_ = c.conn.Notify(ctx, protocol.MethodExit, nil) // it is killed anyway
		select {
		case <-c.done:
		case <-ctx.Done():
		}
	}
	c.process.kill()
	<-c.done
	return nil
}

// Done is closed when the server has ended, for whatever reason.
func (c *Client) Done() <-chan struct{} { return c.done }

// Err is nil while the server runs. Afterwards it says why it ended, with the
// tail of its standard error if it crashed or hung.
func (c *Client) Err() error {
	select {
	case <-c.done:
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.err
	default:
		return nil
	}
}

// PID returns the server's process ID, which is also that of its process group.
func (c *Client) PID() int { return c.config.Cmd.Process.Pid }

// abort kills the server. No answer counts from now on.
func (c *Client) abort(reason error) {
	c.aborted.Store(true)
	c.end(reason)
	c.process.kill()
}

// end records why the server is ending, unless a reason is known already.
func (c *Client) end(reason error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.err = fmt.Errorf("%s %w", c.config.Name, reason)
	}
}
