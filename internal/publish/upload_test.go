package publish

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit"
)

const testToken = "secret-token-1234"

// sourcegraph stands in for a Sourcegraph instance, which cannot be run in a test.
type sourcegraph struct {
	failures int
	parts    map[int][]byte
	query    string
	size     string
}

func (s *sourcegraph) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	switch q := r.URL.Query(); {
	case r.URL.Path != "/.api/scip/upload":
		http.NotFound(w, r)
	case r.Header.Get("Authorization") != "token "+testToken:
		http.Error(w, "bad credentials: "+r.Header.Get("Authorization"), http.StatusUnauthorized)
	case s.failures > 0:
		s.failures--
		http.Error(w, "busy", http.StatusServiceUnavailable)
	case q.Has("index"):
		i, _ := strconv.Atoi(q.Get("index"))
		s.parts[i] = body
	case !q.Has("done"):
		s.parts, s.query, s.size = map[int][]byte{0: body}, q.Get("repository")+" "+q.Get("commit"), r.Header.Get("X-Uncompressed-Size")
		_, _ = fmt.Fprint(w, `{"id":"7"}`)
	}
}

func (s *sourcegraph) received(t *testing.T) []byte {
	t.Helper()
	var joined bytes.Buffer
	for i := range len(s.parts) {
		joined.Write(s.parts[i])
	}
	z, err := gzip.NewReader(&joined)
	if err != nil {
		t.Fatal(err)
	}
	plain, err := io.ReadAll(z)
	if err != nil {
		t.Fatal(err)
	}
	return plain
}

func clientOf(t *testing.T, handler http.Handler, token string) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c, err := NewClient(server.URL, token)
	if err != nil {
		t.Fatal(err)
	}
	c.Pause = 0
	return c
}

func TestSourcegraphGetsTheIndexWholeOrInParts(t *testing.T) {
	content := make([]byte, 5000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	file := filepath.Join(t.TempDir(), "index.scip")
	if err := os.WriteFile(file, content, 0o644); err != nil {
		t.Fatal(err)
	}
	for partSize, parts := range map[int]int{1 << 20: 1, 2000: 3} {
		server := &sourcegraph{failures: 2}
		c := clientOf(t, server, testToken)
		c.PartSize = partSize
		if ours, err := c.IsSextant(t.Context()); ours || err != nil {
			t.Fatalf("taken for Sextant: %t, %v", ours, err)
		}
		upload, err := c.SendSCIP(t.Context(), file, Origin{Repository: "example.com/a/b", Commit: "abc"})
		if err != nil || upload.ID != "7" {
			t.Fatal(upload, err)
		}
		if len(server.parts) != parts || server.query != "example.com/a/b abc" || server.size != "5000" || !bytes.Equal(server.received(t), content) {
			t.Errorf("got %d parts for %q, of size %s", len(server.parts), server.query, server.size)
		}
	}

	_, err := clientOf(t, &sourcegraph{}, "wrong-token-5678").SendSCIP(t.Context(), file, Origin{})
	if err == nil || strings.Contains(err.Error(), "5678") || !strings.Contains(err.Error(), TokenVariable) {
		t.Errorf("a wrong token: %v", err)
	}
}

func TestOrigin(t *testing.T) {
	repository := t.TempDir()
	git := func(args ...string) string { return testkit.Git(t, repository, args...) }
	git("init", "-b", "trunk")
	git("commit", "--allow-empty", "-m", "first")
	git("remote", "add", "origin", "https://user:password@example.com:8443/org/name.git")
	pull := func(ref, source, from string) map[string]string {
		event := filepath.Join(t.TempDir(), "event.json")
		text := `{"number": 7, "repository": {"full_name": "a/b", "default_branch": "develop"}, "pull_request": {"head": {"repo": {"full_name": "` + from + `"}}}}`
		if err := os.WriteFile(event, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return map[string]string{"GITHUB_REPOSITORY": "a/b", "GITHUB_SHA": "1", "GITHUB_REF": ref, "GITHUB_HEAD_REF": source, "GITHUB_EVENT_PATH": event}
	}
	merge := func(source, from string) map[string]string {
		return map[string]string{
			"CI_PROJECT_PATH": "g/p", "CI_COMMIT_SHA": "2", "CI_MERGE_REQUEST_IID": "7",
			"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": source, "CI_MERGE_REQUEST_SOURCE_PROJECT_PATH": from,
		}
	}
	for _, c := range []struct {
		root string
		env  map[string]string
		want string
	}{
		{repository, nil, "example.com/org/name trunk " + git("rev-parse", "HEAD")},
		{t.TempDir(), map[string]string{"GITHUB_REPOSITORY": "a/b", "GITHUB_SHA": "1", "GITHUB_REF": "refs/heads/x/y"}, "github.com/a/b x/y 1"},
		{t.TempDir(), map[string]string{"GITHUB_REPOSITORY": "a/b", "GITHUB_SHA": "1", "GITHUB_REF": "refs/pull/1/merge", "GITHUB_HEAD_REF": "fix"}, "github.com/a/b fix 1"},
		{t.TempDir(), map[string]string{"GITHUB_REPOSITORY": "a/b", "GITHUB_SHA": "1", "GITHUB_REF": "refs/tags/v1"}, "github.com/a/b  1"},
		{t.TempDir(), map[string]string{"CI_PROJECT_PATH": "g/s/p", "CI_SERVER_HOST": "git.example.com", "CI_COMMIT_SHA": "2", "CI_COMMIT_BRANCH": "main"}, "git.example.com/g/s/p main 2"},
		{t.TempDir(), pull("refs/pull/7/merge", "fix", "a/b"), "github.com/a/b fix 1"},
		{t.TempDir(), pull("refs/pull/7/merge", "fix", "fork/b"), "github.com/a/b pull/7 1"},
		{t.TempDir(), pull("refs/pull/7/merge", "develop", "a/b"), "github.com/a/b pull/7 1"},
		{t.TempDir(), pull("refs/heads/develop", "fix", "fork/b"), "github.com/a/b develop 1"},
		{repository, pull("refs/heads/develop", "fix", "fork/b"), "github.com/a/b pull/7 " + git("rev-parse", "HEAD")},
		{t.TempDir(), merge("fix", "g/p"), "gitlab.com/g/p fix 2"},
		{t.TempDir(), merge("fix", "fork/p"), "gitlab.com/g/p merge-requests/7 2"},
		{t.TempDir(), merge("main", "g/p"), "gitlab.com/g/p merge-requests/7 2"},
	} {
		o := FindOrigin(t.Context(), c.root, func(name string) string { return c.env[name] })
		if got := o.Repository + " " + o.Branch + " " + o.Commit; got != c.want {
			t.Errorf("%v: %q, want %q", c.env, got, c.want)
		}
	}
	if got := RepositoryName("git@example.com:org/name.git"); got != "example.com/org/name" {
		t.Errorf("an ssh remote is named %q", got)
	}
}
