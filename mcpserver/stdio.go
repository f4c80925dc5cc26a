package mcpserver

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/server"
)

// maxCalls is how many calls run at once, so that a slow one doesn't hold up the rest.
const maxCalls = 32

// A stdioClient is the one client of a ServeStdio.
type stdioClient struct {
	serving    context.Context // ends with ServeStdio
	input      io.Reader
	inputEnded atomic.Bool
	background sync.WaitGroup

	noticed sync.Once
	roots   atomic.Pointer[rootsAnswer] // nil until the handshake is over
}

type stdioClientKey struct{}

// stdioClientOf returns nil for a request that came over HTTP.
func stdioClientOf(ctx context.Context) *stdioClient {
	client, _ := ctx.Value(stdioClientKey{}).(*stdioClient)
	return client
}

// ServeStdio serves one client until in ends and every request has been answered, or until ctx is
// done. A process can run only one at a time.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	lines := &boundedLines{in: bufio.NewReader(in), out: out}
	client := &stdioClient{serving: ctx, input: lines}
	defer client.background.Wait()
	defer cancel()

	stdio := server.NewStdioServer(s.mcp)
	server.WithWorkerPoolSize(maxCalls)(stdio)
	err := stdio.Listen(context.WithValue(ctx, stdioClientKey{}, client), client, lines)
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

func (c *stdioClient) Read(p []byte) (int, error) {
	n, err := c.input.Read(p)
	if err == io.EOF {
		c.inputEnded.Store(true)
	}
	return n, err
}

// outliveInput returns a context that ends when the request is cancelled or serving stops, but not
// merely because the input has ended: a script that pipes in its requests still wants the answers.
func (c *stdioClient) outliveInput(request context.Context) (ctx context.Context, release func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(request))
	stopServing := context.AfterFunc(c.serving, cancel)
	stopRequest := context.AfterFunc(request, func() {
		if !c.inputEnded.Load() {
			cancel()
		}
	})
	return ctx, func() {
		stopServing()
		stopRequest()
		cancel()
	}
}
