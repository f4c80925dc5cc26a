package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/sextant-nav/sextant/internal/httpapi"
	"github.com/sextant-nav/sextant/internal/team/assemble"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/testkit/assert"
)

// asProgram makes the test binary the server's, so that the tests run real processes.
const asProgram = "SEXTANT_TEST_AS_SERVER"

func TestMain(m *testing.M) {
	if assemble.ServeIfChild(); os.Getenv(asProgram) != "" {
		main()
	}
	home, err := os.MkdirTemp("", "sextant-home-")
	if err == nil {
		err = testkit.NewHome(home)
	}
	if err != nil || os.Setenv("SEXTANT_HOME", home) != nil {
		panic(err)
	}
	status := m.Run()
	stopServices()
	_ = os.RemoveAll(home)
	os.Exit(status)
}

func program(args ...string) *exec.Cmd {
	self, _ := os.Executable()
	cmd := exec.Command(self, args...)
	cmd.Env = append(append(os.Environ(), asProgram+"=1"), storageKeys...)
	return cmd
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// output collects what a process writes.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// place is where a server keeps its state. Without a database and storage, that is the folder.
type place struct{ dir, database, storage string }

func onOneMachine(t *testing.T) place { return place{dir: filepath.Join(t.TempDir(), "data")} }

// everywhere runs a test on a folder, and on PostgreSQL with S3.
func everywhere(t *testing.T, test func(*testing.T, place)) {
	t.Run("folder", func(t *testing.T) { test(t, onOneMachine(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, onServices(t)) })
}

// server is a running process.
type server struct {
	place
	t     *testing.T
	url   string
	log   *output
	cmd   *exec.Cmd
	ended chan error
}

var listening = regexp.MustCompile(`"msg":"listening","address":"([^"]+)"`)

func (p place) start(t *testing.T, flags ...string) *server {
	t.Helper()
	s := &server{place: p, t: t, log: new(output), ended: make(chan error, 1)}
	s.cmd = program(append([]string{"serve", "--data", p.dir, "--database", p.database, "--storage", p.storage, "--listen", "127.0.0.1:0", "--rate", "0"}, flags...)...)
	s.cmd.Stderr = s.log
	if err := s.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { s.ended <- s.cmd.Wait(); close(s.ended) }()
	t.Cleanup(func() {
		if s.kill(); t.Failed() {
			t.Log(regexp.MustCompile(`(?m)^.*"msg":"request".*\n`).ReplaceAllString(s.log.String(), ""))
		}
	})
	assert.Eventually(t, "the server listens", func() bool { return listening.MatchString(s.log.String()) || len(s.ended) > 0 })
	match := listening.FindStringSubmatch(s.log.String())
	if match == nil {
		t.Fatal("the server ended")
	}
	s.url = "http://" + match[1]
	return s
}

func (s *server) kill() {
	_ = s.cmd.Process.Kill()
	<-s.ended
}

func (s *server) stop() {
	s.t.Helper()
	_ = s.cmd.Process.Signal(syscall.SIGTERM)
	if err := <-s.ended; err != nil {
		s.t.Fatalf("the server did not stop cleanly: %v", err)
	}
}

// client asks a server with a token.
type client struct {
	*server
	token string
}

func (s *server) client(org, scopes string) client {
	s.t.Helper()
	out, err := program("token", "--data", s.dir, "--database", s.database, "--org", org, "--scope", scopes).Output()
	if err != nil {
		s.t.Fatalf("token: %v", err)
	}
	return client{s, strings.TrimSpace(string(out))}
}

type response struct {
	status int
	header http.Header
	body   string
}

// try sends a request. A body that is no bytes or reader goes as JSON; header holds names and values in turn.
func (c client) try(method, path string, body any, header ...string) (response, error) {
	var content io.Reader
	switch body := body.(type) {
	case nil:
	case io.Reader:
		content = body
	case []byte:
		content = bytes.NewReader(body)
	default:
		content = bytes.NewReader(must(json.Marshal(body)))
	}
	request := must(http.NewRequest(method, c.url+path, content))
	request.Header.Set("Content-Type", "application/json")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return response{}, err
	}
	defer func() { _ = reply.Body.Close() }()
	data, err := io.ReadAll(reply.Body)
	return response{reply.StatusCode, reply.Header, string(data)}, err
}

// expect sends a request that must get a status.
func (c client) expect(status int, method, path string, body any, header ...string) response {
	c.t.Helper()
	r, err := c.try(method, path, body, header...)
	if err != nil || r.status != status {
		c.t.Fatalf("%s %s: %d %.600s (%v), want %d", method, path, r.status, r.body, err, status)
	}
	return r
}

func decoded[T any](r response) (value T) {
	if err := json.Unmarshal([]byte(r.body), &value); err != nil {
		panic(fmt.Sprintf("%v in %q", err, r.body))
	}
	return value
}

type args = map[string]any

// text returns a query's text, which must hold some phrases.
func (c client) text(op string, a args, phrases ...string) string {
	c.t.Helper()
	text := c.expect(200, "POST", "/api/v1/query/"+op, a, "Accept", "text/plain").body
	assert.Contains(c.t, text, phrases...)
	return text
}

// settle waits until the organisation has no job left.
func (c client) settle() {
	c.t.Helper()
	assert.Eventually(c.t, "no job is left", func() bool {
		for _, job := range decoded[httpapi.Jobs](c.expect(200, "GET", "/api/v1/jobs?limit=1000", nil)).Jobs {
			if job.State == "queued" || job.State == "running" {
				return false
			}
		}
		return true
	})
}

func TestCommandLine(t *testing.T) {
	s := onOneMachine(t).start(t)
	c := s.client("acme", "read,upload")
	run := func(want int, args ...string) string {
		t.Helper()
		cmd := program(args...)
		out, _ := cmd.CombinedOutput()
		if got := cmd.ProcessState.ExitCode(); got != want {
			t.Errorf("%v: exit %d, want %d: %s", args, got, want, out)
		}
		return string(out)
	}
	assert.Contains(t, run(2, "serve"), "data")
	assert.Contains(t, run(2, "serve", "--data", s.dir, "--max-upload", "much"), "512MiB")
	assert.Contains(t, run(2, "serve", "--data", s.dir, "--database", "postgres:///sextant"), "needs --storage")
	assert.Contains(t, run(3, "serve", "--data", t.TempDir(), "--storage", "file://"+s.dir+"/unmounted"), "opening the storage")
	assert.Contains(t, run(2, "serve", "--data", s.dir, "--embeddings-model", "test"), "--embeddings-url")
	assert.Contains(t, run(3, "serve", "--data", s.dir), "another server is using")
	assert.Contains(t, run(2, "token", "--data", s.dir, "--org", "acme", "--scope", "root"), "read, upload, admin")
	assert.Contains(t, run(2, "worker", "--server", s.url), "--run-builds")

	listed := run(0, "token", "--data", s.dir, "--org", "acme", "--list")
	assert.Contains(t, listed, "read,upload\tvalid")
	c.expect(200, "GET", "/api/v1/repositories", nil)
	run(0, "token", "--data", s.dir, "--org", "acme", "--revoke", strings.Fields(listed)[0])
	c.expect(401, "GET", "/api/v1/repositories", nil)

	assert.Contains(t, c.expect(404, "GET", "/api/v1/repositories/example.com/acme/shop", nil).body, `"code":"not_found"`, "%2F")
	assert.Contains(t, c.expect(405, "GET", "/api/v1/query/callers", nil).body, `"this route takes POST"`)
	c.expect(200, "GET", "/readyz", nil)
	assert.Contains(t, c.expect(200, "GET", "/metrics", nil).body, `sextant_request_seconds_count{operation="list-repositories",status="401"} 1`, "sextant_jobs_queued 0")
	s.stop()
	for line := range strings.Lines(s.log.String()) {
		if !json.Valid([]byte(line)) {
			t.Errorf("a line of the log is not JSON: %s", line)
		}
	}
}
