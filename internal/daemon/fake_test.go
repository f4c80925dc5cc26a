package daemon

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/toolchain"
)

// TestMain makes the test program a real daemon when a client starts it as one. Only the index
// behind it is a fake, whose operations provoke faults.
func TestMain(m *testing.M) {
	heartbeat = 200 * time.Millisecond
	openIndex = openFake
	if len(os.Args) == 4 && os.Args[3] == "daemon" {
		if os.Getenv("DAEMON_CANT_RUN") == "1" {
			os.Exit(1)
		}
		if err := Serve(context.Background(), os.Args[2]); err != nil {
			log.Fatal(err)
		}
		return
	}
	os.Exit(m.Run())
}

type fake struct {
	*owner
	tools toolchain.Manager
}

func openFake(o *owner, notify func(string)) (index, error) {
	if !isGone(filepath.Join(o.root, "refuse")) {
		return nil, fmt.Errorf("the store is of a newer format")
	}
	if !isGone(filepath.Join(o.root, "read-only")) && !strings.Contains(o.dir, temporaryPrefix) {
		return nil, fs.ErrPermission
	}
	notify("opened")
	return &fake{owner: o}, os.MkdirAll(o.dir, 0o700)
}

func (f *fake) Busy() bool                { return !isGone(filepath.Join(f.root, "busy")) }
func (f *fake) Tools() *toolchain.Manager { return &f.tools }
func (f *fake) Close() error              { return nil }

func (f *fake) Do(ctx context.Context, r tool.Request, progress func(tool.Progress)) tool.Response {
	switch r.Op {
	case "dir":
		return tool.Response{Output: f.dir}
	case "export":
		for i := range 1000 {
			progress(tool.Progress{Stage: "counting", Done: i + 1})
		}
		progress(tool.Progress{Notice: "counted"})
		return tool.Response{Output: strings.Repeat("\xff\n", 1<<20), Exit: 1}
	case "wait":
		progress(tool.Progress{Notice: "waiting"})
		for ctx.Err() == nil && isGone(filepath.Join(f.root, "go-on")) {
			time.Sleep(time.Millisecond)
		}
		if ctx.Err() != nil {
			_ = os.WriteFile(filepath.Join(f.root, "cancelled"), nil, 0o600)
			return tool.Response{Output: "cut short"}
		}
	case "crash":
		os.Exit(2)
	}
	return tool.Response{Output: strconv.Itoa(os.Getpid())}
}

// A site is a worktree with a home of its own.
type site struct {
	*testing.T
	state
	client *Client
}

func newSite(t *testing.T) site { return newSiteIn(t, t.TempDir()) }

func newSiteIn(t *testing.T, home string) site {
	t.Setenv(config.HomeVariable, home)
	t.Setenv(NoDaemonVariable, "")
	t.Setenv(config.NoInstallVariable, "")
	root := t.TempDir()
	state, err := stateOf(root)
	s := site{t, state, NewClient(root)}
	s.check(err)
	t.Cleanup(func() {
		s.client.Close()
		if _, err := Stop(context.Background(), root); err != nil {
			t.Error(err)
		}
	})
	return s
}

func (s site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s site) touch(name string) { s.check(os.WriteFile(filepath.Join(s.root, name), nil, 0o600)) }

func (s site) do(op string, env ...string) tool.Response {
	return s.client.Do(s.Context(), tool.Request{Op: op, Env: append(os.Environ(), env...)}, nil)
}

// pid returns the ID of the process that answers a request with these extra variables.
func (s site) pid(env ...string) int {
	s.Helper()
	response := s.do("pid", env...)
	pid, err := strconv.Atoi(response.Output)
	if err != nil {
		s.Errorf("got %+v", response)
	}
	return pid
}

// signal refuses the IDs that would mean this process or its group.
func (s site) signal(pid int, signal syscall.Signal) {
	s.Helper()
	if pid <= 0 || pid == os.Getpid() {
		s.Fatalf("process %d is no daemon", pid)
	}
	s.check(syscall.Kill(pid, signal))
}

// hold returns once a request is under way that lasts until the file go-on exists.
func (s site) hold(ctx context.Context) <-chan tool.Response {
	waiting, result := make(chan bool, maxLosses), make(chan tool.Response, 1)
	go func() {
		result <- s.client.Do(ctx, tool.Request{Op: "wait"}, func(p tool.Progress) {
			if p.Notice == "waiting" {
				waiting <- true
			}
		})
	}()
	<-waiting
	return result
}

func (s site) eventually(what string, ok func() bool) {
	s.Helper()
	if !poll(s.Context(), 30*time.Second, ok) {
		s.Fatalf("gave up waiting until %s", what)
	}
}

func (s site) wantFailure(response tool.Response, part string) {
	s.Helper()
	if response.Exit != tool.ExitFailed || !strings.Contains(response.Error.Message, part) {
		s.Errorf("got %+v (%v), want a failure that says %q", response, response.Error, part)
	}
}
