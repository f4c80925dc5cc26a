// Package daemon gives each worktree's index one owner, and every program a way to reach it.
//
// The store admits one process, and people run several agents in one repository. So a daemon holds
// the store and the language servers, and a [Client] sends it requests over a Unix socket. Nobody
// manages it: a client starts one when there is none, replaces one that is dead, frozen or unsuited
// to the request, and asks again if it dies while answering. Where no daemon can run, the client
// answers in its own process.
//
// One rule orders all of this: only the holder of the state folder's lock touches the store or the
// socket file. The kernel frees that lock with its holder, so there is never a stale one.
package daemon

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/tool"
)

// NoDaemonVariable, set to 1, makes a client answer in its own process.
const NoDaemonVariable = "SEXTANT_NO_DAEMON"

const (
	// maxLosses is how many daemons may end under one request before it fails.
	maxLosses = 8
	// maxFalseStarts is how many may end without a word before none is believed able to run.
	maxFalseStarts = 3
)

// Client sends requests to the owner of one worktree's index. It is safe for concurrent use.
type Client struct {
	root string

	mu    sync.Mutex
	local *local // set, for good, once the client answers in this process
}

// NewClient returns a client for the worktree at root. Nothing is started before the first request.
func NewClient(root string) *Client {
	return &Client{root: config.Canonical(root)}
}

// Do answers a request. It calls progress, which may be nil, from one goroutine at a time and never
// after it returns. Cancelling ctx cancels the request, but not the indexing that it set going.
func (c *Client) Do(ctx context.Context, request tool.Request, progress func(tool.Progress)) tool.Response {
	if progress == nil {
		progress = func(tool.Progress) {}
	}
	if request.Env == nil {
		request.Env = os.Environ()
	}
	c.mu.Lock()
	inProcess := c.local != nil
	c.mu.Unlock()
	if !inProcess && !config.IsOn(os.Getenv(NoDaemonVariable)) {
		response, err := c.askDaemon(ctx, request, progress)
		if ctx.Err() != nil {
			return tool.Failure(ctx.Err())
		}
		if err == nil {
			return response
		}
		if !errors.Is(err, errNoDaemon) {
			return tool.Failure(err)
		}
	}
	c.mu.Lock()
	if c.local == nil {
		c.local = &local{root: c.root}
	}
	l := c.local
	c.mu.Unlock()
	return l.do(ctx, request, progress)
}

// Close releases an index that the client opened in this process. A daemon goes on running.
func (c *Client) Close() {
	c.mu.Lock()
	l := c.local
	c.local = nil
	c.mu.Unlock()
	if l != nil {
		l.close()
	}
}

// askDaemon asks one daemon after another until one answers. Asking again is safe: every operation
// either reads, or brings the index to the same state however often it runs.
func (c *Client) askDaemon(ctx context.Context, request tool.Request, progress func(tool.Progress)) (tool.Response, error) {
	if _, err := os.Stat(c.root); err != nil {
		return tool.Response{}, fmt.Errorf("can't open the project's folder: %w", err)
	}
	state, err := stateOf(c.root)
	if err != nil {
		return tool.Response{}, errors.Join(errNoDaemon, err)
	}
	message := call{Request: request, Build: currentBuild(), MayReplace: true}
	began := time.Now()
	everHeard := false
	for losses, falseStarts := 0, 0; ; losses++ {
		conn, started, err := connect(ctx, state)
		if err != nil {
			return tool.Response{}, err
		}
		// Insisting on a daemon of our own only until we have started one keeps two clients that
		// differ from replacing each other's for ever.
		message.MayReplace = message.MayReplace && !started && losses < maxLosses/2
		if request.Wait > 0 {
			message.Request.Wait = max(request.Wait-time.Since(began), request.Wait/10)
		}
		response, heard, err := exchange(ctx, conn, message, progress)
		if err == nil || ctx.Err() != nil || errors.Is(err, errNoDaemon) {
			return response, err
		}
		if errors.Is(err, errFrozen) {
			state.killDaemon()
		}
		if !heard && (started || errors.Is(err, errFrozen)) {
			falseStarts++
		}
		everHeard = everHeard || heard
		switch {
		case falseStarts == maxFalseStarts, losses == maxLosses && !everHeard:
			return tool.Response{}, errors.Join(errNoDaemon, err)
		case losses == maxLosses:
			return tool.Response{}, fmt.Errorf("the daemon keeps ending before it answers: see %s, and try `sextant clean`", state.path(logName))
		}
	}
}

// exchange sends one call on conn, which it closes. heard says whether the daemon sent anything.
func exchange(ctx context.Context, conn net.Conn, message call, progress func(tool.Progress)) (_ tool.Response, heard bool, _ error) {
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	// A frozen daemon could block a large write. Any failure shows when reading.
	go func() { _ = writeLine(conn, message) }()
	in := bufio.NewReader(patientReader{conn})
	for ; ; heard = true {
		f, err := readFrame(in)
		switch {
		case err != nil:
			return tool.Response{}, heard, err
		case f.Unwritable:
			return tool.Response{}, true, errNoDaemon
		case f.Response != nil:
			return *f.Response, true, nil
		case f.Progress != nil:
			progress(*f.Progress)
		}
	}
}
