package lspclient_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/sextant-nav/sextant/internal/testkit/assert"
	"github.com/sextant-nav/sextant/lspclient"
)

func TestMain(m *testing.M) {
	if os.Getenv("BE_FAULTY_SERVER") == "1" {
		serveFaults()
	}
	os.Exit(m.Run())
}

// serveFaults is a server with a method for each fault that a real one can't
// be made to show on demand.
func serveFaults() {
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(struct {
		io.Reader
		io.WriteCloser
	}{os.Stdin, os.Stdout}))
	var seen []string
	reloads := 0
	conn.Go(context.Background(), func(ctx context.Context, r *jsonrpc2.Request) (any, error) {
		switch r.Method() {
		case "crash":
			fmt.Fprintln(os.Stderr, strings.Repeat("noise ", 50_000), "out of memory")
			os.Exit(3)
		case "freeze":
			time.Sleep(time.Hour)
		case "chatter":
			for conn.Notify(ctx, "window/logMessage", nil) == nil {
				time.Sleep(time.Millisecond)
			}
		case "garble":
			fmt.Print("Content-Length: many\r\n\r\n")
			time.Sleep(time.Hour)
		case "babble":
			fmt.Print("Content-Length: 5\r\n\r\n{oops")
			time.Sleep(time.Hour)
		case "reload":
			if reloads++; reloads < 3 {
				return nil, protocol.ErrContentModified
			}
			return reloads, nil
		case "refuse":
			return nil, jsonrpc2.ErrInvalidParams
		case "status":
			return nil, conn.Notify(ctx, "status", r.Params())
		case "ask":
			var question struct {
				Method string
				Params json.RawMessage
			}
			if err := json.Unmarshal(r.Params(), &question); err != nil {
				return nil, err
			}
			jsonrpc2.Async(ctx)
			var answer json.RawMessage
			_, err := conn.Call(ctx, question.Method, question.Params, &answer)
			return answer, err
		case "seen":
			return seen, nil
		case "shutdown":
			fmt.Fprintf(os.Stderr, "shutdown(%s)", r.Params())
		case "exit":
			os.Exit(0)
		}
		if strings.Contains(r.Method(), "/did") {
			seen = append(seen, r.Method()+" "+string(r.Params()))
		}
		return nil, nil
	})
	<-conn.Done()
	os.Exit(0)
}

func faultyCommand() *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), "BE_FAULTY_SERVER=1")
	return cmd
}

func start(t *testing.T, config lspclient.Config) *lspclient.Client {
	t.Helper()
	if config.Cmd == nil {
		config.Name, config.Cmd = "faulty", faultyCommand()
	}
	c, err := lspclient.Start(t.Context(), config)
	// On a busy machine, a short timeout can pass before the server is up.
	if errors.Is(err, lspclient.ErrHung) && config.Timeout > 0 && config.Timeout < time.Minute {
		config.Cmd, config.Timeout = nil, 2*config.Timeout
		return start(t, config)
	}
	assert.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Close()) })
	return c
}

func TestFaultsEndEveryCall(t *testing.T) {
	for _, c := range []struct {
		method  string
		timeout time.Duration
		want    error
		says    []string
	}{
		{"crash", 0, lspclient.ErrCrashed, []string{"faulty", "exit status 3", "out of memory"}},
		{"garble", 0, lspclient.ErrCrashed, []string{"broke the protocol"}},
		{"babble", 0, lspclient.ErrCrashed, []string{"broke the protocol"}},
		{"freeze", 100 * time.Millisecond, lspclient.ErrHung, []string{"silent"}},
		{"chatter", 100 * time.Millisecond, lspclient.ErrHung, nil},
	} {
		t.Run(c.method, func(t *testing.T) {
			t.Parallel()
			client := start(t, lspclient.Config{Timeout: c.timeout})
			var wg sync.WaitGroup
			for range 5 {
				wg.Go(func() {
					if err := client.Call(t.Context(), c.method, nil, nil); !errors.Is(err, c.want) {
						t.Errorf("got %v, want %v", err, c.want)
					}
				})
			}
			wg.Wait()
			<-client.Done()
			for _, part := range c.says {
				if !strings.Contains(client.Err().Error(), part) {
					t.Errorf("%q doesn't say %q", client.Err(), part)
				}
			}
			if _, err := client.Ready(t.Context()); !errors.Is(err, c.want) {
				t.Errorf("Ready afterwards: %v", err)
			}
		})
	}
}

func TestBlockedInputIsAHang(t *testing.T) {
	c := start(t, lspclient.Config{Timeout: 100 * time.Millisecond})
	assert.NoError(t, c.Notify(t.Context(), "freeze", nil))
	var err error
	for i := 0; err == nil; i++ {
		err = c.Open(t.Context(), fmt.Sprintf("/%d.go", i), "go", strings.Repeat("x", 1<<20))
	}
	if !errors.Is(err, lspclient.ErrHung) {
		t.Errorf("got %v", err)
	}
}

func TestNeverReadyIsAHang(t *testing.T) {
	c := start(t, lspclient.Config{StartsBusy: true, Timeout: 100 * time.Millisecond})
	if _, err := c.Ready(t.Context()); !errors.Is(err, lspclient.ErrHung) {
		t.Errorf("got %v", err)
	}
}

func TestStartReportsLastWords(t *testing.T) {
	_, err := lspclient.Start(t.Context(), lspclient.Config{Cmd: exec.Command("sh", "-c", "echo unknown flag >&2; exit 2")})
	if !errors.Is(err, lspclient.ErrCrashed) || !strings.Contains(err.Error(), "unknown flag") {
		t.Errorf("got %v", err)
	}
}

func TestDroppedRequestIsRetriedAndRefusedOneIsNot(t *testing.T) {
	c := start(t, lspclient.Config{})
	if err := c.Call(t.Context(), "refuse", nil, nil); !errors.Is(err, jsonrpc2.ErrInvalidParams) {
		t.Errorf("got %v", err)
	}
	var tries int
	assert.NoError(t, c.Call(t.Context(), "reload", nil, &tries))
	if tries != 3 {
		t.Errorf("answered at try %d, want 3", tries)
	}
}

func TestReadyFollowsNotifications(t *testing.T) {
	c := start(t, lspclient.Config{StartsBusy: true, Loading: func(_ string, params json.RawMessage, s *lspclient.State) {
		if err := json.Unmarshal(params, s); err != nil {
			t.Error(err)
		}
	}})
	for range 2 {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		state, err := c.Ready(ctx)
		cancel()
		if !state.Busy || !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("while busy: %+v, %v", state, err)
		}
		want := lspclient.State{Trouble: "no standard library"}
		assert.NoError(t, c.Notify(t.Context(), "status", want))
		if state, err := c.Ready(t.Context()); state != want || err != nil {
			t.Fatalf("got %+v, %v", state, err)
		}
		assert.NoError(t, c.Call(t.Context(), "status", lspclient.State{Busy: true}, nil))
	}
}

func TestNoAnswerCountsAfterAFatalState(t *testing.T) {
	c := start(t, lspclient.Config{Loading: func(_ string, _ json.RawMessage, s *lspclient.State) { s.Fatal = "its compiler died" }})
	err := c.Call(t.Context(), "status", nil, nil)
	if !errors.Is(err, lspclient.ErrCrashed) || !strings.Contains(err.Error(), "its compiler died") {
		t.Errorf("got %v", err)
	}
}

func TestServerRequestsAreAnswered(t *testing.T) {
	c := start(t, lspclient.Config{Folders: []string{"/a b"}, Settings: map[string]any{"x": map[string]any{"y": 1}}})
	for method, want := range map[string]string{
		"workspace/configuration":        `[{"y":1},1,null]`,
		"workspace/workspaceFolders":     `[{"uri":"file:///a%20b","name":"a b"}]`,
		"client/registerCapability":      "null",
		"window/workDoneProgress/create": "null",
		"workspace/diagnostic/refresh":   "null",
	} {
		var got json.RawMessage
		params := json.RawMessage(`{"items":[{"section":"x"},{"section":"x.y"},{"section":"z"}]}`)
		assert.NoError(t, c.Call(t.Context(), "ask", map[string]any{"method": method, "params": params}, &got))
		if string(got) != want {
			t.Errorf("%s: got %s, want %s", method, got, want)
		}
	}
}

func TestDocumentsAreSentOnlyWhenTheyDiffer(t *testing.T) {
	c, ctx := start(t, lspclient.Config{}), t.Context()
	assert.NoError(t, c.CloseFile(ctx, "/a.go"))
	for _, text := range []string{"one", "one", "\xff\xfetwo"} {
		assert.NoError(t, c.Open(ctx, "/a.go", "go", text))
	}
	assert.NoError(t, c.Changed(ctx, []lspclient.FileEvent{{Path: "/a.go", Kind: lspclient.Deleted}}))
	var got []string
	assert.NoError(t, c.Call(ctx, "seen", nil, &got))
	want := []string{
		`textDocument/didOpen {"textDocument":{"uri":"file:///a.go","languageId":"go","version":1,"text":"one"}}`,
		`textDocument/didChange {"textDocument":{"uri":"file:///a.go","version":2},"contentChanges":[{"text":"` + "\ufffd\ufffd" + `two"}]}`,
		`textDocument/didClose {"textDocument":{"uri":"file:///a.go"}}`,
		`workspace/didChangeWatchedFiles {"changes":[{"uri":"file:///a.go","type":3}]}`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCloseSendsShutdownWithoutParams(t *testing.T) {
	var log strings.Builder
	cmd := faultyCommand()
	cmd.Stderr = &log
	c := start(t, lspclient.Config{Cmd: cmd})
	assert.NoError(t, c.Close())
	if log.String() != "shutdown()" || !errors.Is(c.Err(), lspclient.ErrClosed) {
		t.Errorf("the server saw %q and ended with %v", &log, c.Err())
	}
}

func TestCloseKillsAFrozenServerAndItsChildren(t *testing.T) {
	held, holder, err := os.Pipe()
	assert.NoError(t, err)
	cmd := exec.Command("sh", "-c", `sleep 600 & exec "$0"`, os.Args[0])
	cmd.Env, cmd.ExtraFiles = faultyCommand().Env, []*os.File{holder}
	c := start(t, lspclient.Config{Cmd: cmd})
	assert.NoError(t, holder.Close())
	assert.NoError(t, c.Notify(t.Context(), "freeze", nil))
	inFlight := make(chan error)
	go func() { inFlight <- c.Call(t.Context(), "seen", nil, nil) }()
	assert.NoError(t, c.Close())
	if err := <-inFlight; !errors.Is(err, lspclient.ErrClosed) {
		t.Errorf("got %v", err)
	}
	// This returns once no process holds the pipe.
	_, err = io.ReadAll(held)
	assert.NoError(t, err)
}

func TestDecodeLocations(t *testing.T) {
	const name = `{"start":{"line":1,"character":2},"end":{"line":1,"character":5}}`
	at := func(path string) []lspclient.Location {
		return []lspclient.Location{{Path: path, Start: lspclient.Position{Line: 1, Character: 2}, End: lspclient.Position{Line: 1, Character: 5}}}
	}
	odd := "/a b/é#?%41+@[id].ts"
	for answer, want := range map[string][]lspclient.Location{
		`null`: nil,
		`[]`:   nil,
		`{"uri":"` + lspclient.URI(odd) + `","range":` + name + `}`:                        at(odd),
		`[{"uri":"zipfile:///a.zip","range":` + name + `}]`:                                at("zipfile:///a.zip"),
		`[{"targetUri":"file:///a","targetRange":{},"targetSelectionRange":` + name + `}]`: at("/a"),
	} {
		got, err := lspclient.DecodeLocations(json.RawMessage(answer))
		assert.NoError(t, err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", answer, diff)
		}
	}
}
