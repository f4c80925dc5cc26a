package mcpserver

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant-nav/sextant/internal/testkit/mcpclient"
)

func TestOfficialClientAtEachRevision(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for _, revision := range []string{mcpclient.Oldest, mcpclient.LastHandshake, mcpclient.Newest} {
		got := mcpclient.Run(t, mcpclient.Session{
			Command: []string{self}, Dir: t.TempDir(), Env: []string{"SERVE_FIXTURE=1"},
			Revision: revision, Roots: []string{"/my café", "/b"},
			Calls: []mcpclient.Call{{Tool: "roots"}, {Tool: "roots", NewRoots: []string{"/c"}}, {Tool: "test_error_handling"}},
		})
		want := mcpclient.Transcript{
			Revision: revision, Instructions: "Use it.",
			Tools:   []string{"roots", "test_error_handling", "test_simple_text", "test_tool_with_progress", "wait"},
			Prompts: []string{"test_prompt_with_arguments", "test_simple_prompt"},
			Results: []mcpclient.Result{{Text: "/my café,/b"}, {Text: "/c"}, {Text: "it failed", IsError: true}},
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", revision, diff)
		}
	}
}

// A wire is the client's end of a ServeStdio.
type wire struct {
	*testing.T
	in  *io.PipeWriter
	out *bufio.Reader
}

func serveStdio(t *testing.T, backend Backend, options Options) wire {
	serverIn, in := io.Pipe()
	out, serverOut := io.Pipe()
	done := make(chan error)
	go func() { done <- New(backend, options).ServeStdio(t.Context(), serverIn, serverOut) }()
	t.Cleanup(func() {
		_, _ = in.Close(), out.Close()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return wire{t, in, bufio.NewReader(out)}
}

func (w wire) send(fields string) {
	w.Helper()
	if _, err := fmt.Fprintf(w.in, `{"jsonrpc":"2.0",%s}`+"\n", fields); err != nil {
		w.Fatal(err)
	}
}

func (w wire) expect(part string) {
	w.Helper()
	if line, err := w.out.ReadString('\n'); err != nil || !strings.Contains(line, part) {
		w.Fatalf("got %q, %v; want a line with %s", line, err, part)
	}
}

func (w wire) shakeHands(capabilities string) {
	w.Helper()
	w.send(`"id":"hello","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":` + capabilities + `}`)
	w.expect(`"serverInfo"`)
	w.send(`"method":"notifications/initialized"`)
}

func TestSlowWorkHoldsUpNothing(t *testing.T) {
	backend, options, connected := fixture{waiting: make(chan struct{})}, fixtureOptions, make(chan []string)
	options.Connected = func(ctx context.Context, roots []string) {
		connected <- roots
		<-ctx.Done()
	}
	w := serveStdio(t, backend, options)
	w.shakeHands(`{"roots":{}}`)
	request, err := w.out.ReadString('\n')
	if err != nil || !strings.Contains(request, "roots/list") {
		t.Fatalf("got %q, %v", request, err)
	}
	id, _, _ := strings.Cut(request[strings.Index(request, `"id"`):], ",")
	w.send(id + `,"result":{"roots":[{"uri":"file://far/x"},{"uri":"https://a/b"},{"uri":"file:///100%"},{"uri":"file://localhost/y/"}]}`)
	if roots := <-connected; !slices.Equal(roots, []string{"/100%", "/y"}) {
		t.Errorf("Connected got %q", roots)
	}

	w.send(`"id":1,"method":"tools/call","params":{"name":"wait"}`)
	<-backend.waiting
	w.send(`"id":2,"method":"tools/call","params":{"name":"test_simple_text"}`)
	w.expect(`"id":2`)
	w.send(`"method":"notifications/cancelled","params":{"requestId":1}`)
	w.expect("canceled")
}

func TestPipedCallsAreAnswered(t *testing.T) {
	w := serveStdio(t, fixture{}, fixtureOptions)
	w.shakeHands(`{}`)
	w.send(`"id":1,"method":"tools/call","params":{"name":"test_tool_with_progress"}`)
	_ = w.in.Close()
	w.expect(`"text":"done"`)
}

func TestBadRequestsAreAnsweredAndSurvived(t *testing.T) {
	w := serveStdio(t, fixture{}, fixtureOptions)
	w.shakeHands(`{}`)
	for request, want := range map[string]string{
		`"id":1,`: `"code":-32700`,
		`"id":2,"method":"tools/call","params":{"name":"none"}`:                        `"code":-32602`,
		`"id":3,"method":"tools/call","params":{"name":"roots","arguments":[1]}`:       "JSON object",
		`"id":4,"method":"prompts/get","params":{"name":"test_prompt_with_arguments"}`: `"code":-32602,"message":"the prompt test_prompt_with_arguments needs arg1`,
	} {
		w.send(request)
		w.expect(want)
	}
}

func TestTooLongALineIsRefusedAndTheNextAnswered(t *testing.T) {
	w := serveStdio(t, fixture{}, Options{})
	w.send(`"id":1,"method":"ping","params":{"a":"` + strings.Repeat("a", MaxRequestSize) + `"}`)
	w.expect("at most 4 MiB")
	w.send(`"id":2,"method":"ping"`)
	w.expect(`"id":2`)
}
