package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sextant-nav/sextant/internal/httpapi"
	"github.com/sextant-nav/sextant/internal/team"
	"github.com/sextant-nav/sextant/internal/team/assemble"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/testkit/assert"
)

// gitHost serves repositories over HTTP to those who have its password.
type gitHost struct {
	t        *testing.T
	dir, url string
}

const gitPassword = "git-password"

func newGitHost(t *testing.T) gitHost {
	h := gitHost{t: t, dir: t.TempDir()}
	backend := &cgi.Handler{Path: must(exec.LookPath("git")), Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + h.dir, "GIT_HTTP_EXPORT_ALL=1"}}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != gitPassword {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(web.Close)
	h.url = web.URL
	return h
}

func (h gitHost) flags() []string {
	return []string{"--allow-remote", h.url, "--poll", "0", fmt.Sprint("--unconfined=", !assemble.CanConfine())}
}

func (h gitHost) register(c client, name string) {
	c.t.Helper()
	c.expect(200, "POST", "/api/v1/repositories", httpapi.Registration{Name: name, Remote: h.url + "/" + name + ".git", Credential: gitPassword})
}

// checkout is a developer's clone of a repository on a host.
type checkout struct {
	t           *testing.T
	dir, remote string
}

func (h gitHost) create(name, dir string) checkout {
	c := checkout{h.t, dir, filepath.Join(h.dir, name+".git")}
	c.git("init", "--initial-branch=main")
	c.git("init", "--bare", "--initial-branch=main", c.remote)
	c.git("-C", c.remote, "config", "uploadpack.allowFilter", "true")
	return c
}

func (c checkout) git(args ...string) string {
	c.t.Helper()
	return testkit.Git(c.t, c.dir, args...)
}

func (c checkout) write(path, text string) { testkit.Write(c.t, c.dir, path, text) }

// push commits everything to a branch, and returns the commit.
func (c checkout) push(branch string) string {
	c.git("add", "--all", "--force")
	c.git("commit", "--message=change")
	c.git("push", c.remote, "HEAD:refs/heads/"+branch)
	return c.git("rev-parse", "HEAD")
}

func (c client) details(repo string) httpapi.Details {
	c.t.Helper()
	return decoded[httpapi.Details](c.expect(200, "GET", "/api/v1/repositories/"+repo, nil))
}

func (c client) awaitCommit(repo, commit string) {
	c.t.Helper()
	assert.Eventually(c.t, commit+" is served", func() bool { return c.details(repo).Commit == commit })
}

const library = `
-- go.mod --
module example.com/lib

go 1.22
-- .gitignore --
lib.go
-- lib.go --
package lib

func Open() {}

func Serve() { Open() }
`

func TestWebhooksAndPollingIndexPushes(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		host := newGitHost(t)
		work := host.create("lib", testkit.Project(t, library))
		first := work.push("main")
		work.git("push", work.remote, "HEAD:refs/heads/ancient")
		c := p.start(t, host.flags()...).client("acme", "admin")
		host.register(c, "lib")
		c.awaitCommit("lib", first)
		c.text("callers", args{"symbol": "Open", "repo": "lib"}, "INCOMPLETE", "only its syntax is indexed", "Serve() { Open() }")
		if d := c.details("lib"); len(d.Branches) != 1 || strings.Contains(c.expect(200, "GET", "/api/v1/repositories", nil).body, gitPassword) {
			t.Errorf("after the first poll: %+v", d)
		}

		hook := decoded[httpapi.NewWebhook](c.expect(201, "POST", "/api/v1/webhooks", nil))
		anyone := client{server: c.server}
		github := func(status int, secret, event, delivery, ref, address string) team.Receipt {
			t.Helper()
			body := must(json.Marshal(args{"ref": ref, "repository": args{"clone_url": address}}))
			mac := hmac.New(sha256.New, []byte(secret))
			mac.Write(body)
			return decoded[team.Receipt](anyone.expect(status, "POST", hook.Path, body,
				"X-GitHub-Event", event, "X-GitHub-Delivery", delivery, "X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil))))
		}
		gitlab := func(status int, secret, key, ref string) team.Receipt {
			t.Helper()
			return decoded[team.Receipt](anyone.expect(status, "POST", hook.Path, args{"ref": ref, "project": args{"git_http_url": host.url + "/lib.git"}},
				"X-Gitlab-Event", "Push Hook", "X-Gitlab-Token", secret, "Idempotency-Key", key))
		}
		address := host.url + "/lib.git"
		work.write("second.go", "package lib\n\nfunc Second() {}\n")
		second := work.push("main")
		github(401, "wrong", "push", "1", "refs/heads/main", address)
		gitlab(401, "wrong", "1", "refs/heads/main")
		anyone.expect(401, "POST", hook.Path, args{})
		assert.Contains(t, github(202, hook.Secret, "ping", "0", "", "").Ignored, "no push")
		assert.Contains(t, github(202, hook.Secret, "push", "0", "refs/tags/v1", address).Ignored, "no push")
		assert.Contains(t, github(202, hook.Secret, "push", "0", "refs/heads/main", host.url+"/unknown.git").Ignored, "no repository")
		if jobs := github(202, hook.Secret, "push", "1", "refs/heads/main", address).Jobs; len(jobs) != 1 {
			t.Fatalf("a push queued %v", jobs)
		}
		assert.Contains(t, github(202, hook.Secret, "push", "1", "refs/heads/main", address).Ignored, "delivered before")
		c.awaitCommit("lib", second)

		work.write("topic.go", "package lib\n\nfunc Topic() {}\n")
		work.push("topic")
		gitlab(202, hook.Secret, "2", "refs/heads/topic")
		assert.Contains(t, gitlab(202, hook.Secret, "2", "refs/heads/topic").Ignored, "delivered before")
		c.settle()
		c.text("show", args{"symbol": "Topic", "repo": "lib", "ref": "topic"}, "func Topic()")
		work.git("push", work.remote, ":topic")
		gitlab(202, hook.Secret, "3", "refs/heads/topic")
		c.settle()
		c.expect(404, "POST", "/api/v1/query/status", args{"repo": "lib", "ref": "topic"})

		// These pushes send no event: one goes on, and one takes the branch back.
		c.stop()
		c.server = p.start(t, append(host.flags(), "--poll", "500ms")...)
		work.write("third.go", "package lib\n")
		c.awaitCommit("lib", work.push("main"))
		work.git("push", "--force", work.remote, second+":refs/heads/main")
		c.awaitCommit("lib", second)
	})
}

func TestAWorkerResolvesWhatNoCIUploads(t *testing.T) {
	testkit.NeedsServers(t)
	host := newGitHost(t)
	work := host.create("lib", testkit.Project(t, library))
	commit := work.push("main")
	c := onOneMachine(t).start(t, host.flags()...).client("acme", "admin")
	host.register(c, "lib")
	c.awaitCommit("lib", commit)

	seen := filepath.Join(t.TempDir(), "environment")
	worker := program("worker", "--server", c.url, "--run-builds", "--idle", "0", "--prepare", "env > "+seen)
	worker.Env = append(worker.Env, "SEXTANT_TOKEN="+c.token, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=credential.helper",
		"GIT_CONFIG_VALUE_0=!echo username=worker; echo password="+gitPassword+" #")
	if out, err := worker.CombinedOutput(); err != nil {
		t.Fatalf("the worker: %v\n%s", err, out)
	}
	c.text("callers", args{"symbol": "Open", "repo": "lib"}, "1 call in 1 function", ", complete")
	c.expect(204, "POST", "/api/v1/claims", nil)
	if strings.Contains(string(must(os.ReadFile(seen))), c.token) {
		t.Error("the build was given the token")
	}
}

func TestARemoteLeadsNowhereElse(t *testing.T) {
	host := newGitHost(t)
	var reached atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer elsewhere.Close()
	redirecting := httptest.NewServer(http.RedirectHandler(elsewhere.URL+"/lib.git/info/refs?service=git-upload-pack", http.StatusFound))
	defer redirecting.Close()
	c := onOneMachine(t).start(t, append(host.flags(), "--allow-remote", redirecting.URL)...).client("acme", "admin")

	for _, remote := range []string{
		host.dir, "file://" + host.dir, "--upload-pack=true", "ext::true", elsewhere.URL + "/lib.git",
		strings.Replace(elsewhere.URL, "http", "https", 1) + "/lib.git", host.url + "/../lib.git", host.url + "0/lib.git",
	} {
		c.expect(400, "POST", "/api/v1/repositories", httpapi.Registration{Name: "lib", Remote: remote})
	}
	for remote, trouble := range map[string]string{
		strings.Replace(elsewhere.URL, "http://127.0.0.1", "https://localhost", 1) + "/lib.git": "public address",
		redirecting.URL + "/lib.git": "302",
		host.url + "/lib.git":        "cannot read the remote", // without its credential
	} {
		c.expect(200, "POST", "/api/v1/repositories", httpapi.Registration{Name: "lib", Remote: remote})
		assert.Eventually(t, "the remote is refused for "+trouble, func() bool { return strings.Contains(c.details("lib").Trouble, trouble) })
	}
	if reached.Load() {
		t.Error("the server asked an address that was not allowed")
	}

	// A link and manifests that name files of this test, outside the repository.
	outside := testkit.Project(t, "-- private.go --\npackage private\n\nfunc Private() {}\n-- base.json --\n{\"exclude\": 5, private}\n")
	work := host.create("lib", testkit.Project(t, library))
	must(0, os.Symlink(filepath.Join(outside, "private.go"), filepath.Join(work.dir, "link.go")))
	work.write("tsconfig.json", fmt.Sprintf(`{"extends": "%s%s/base.json"}`, strings.Repeat("../", 30), outside))
	work.write("main.ts", "export function main() {}\n")
	commit := work.push("main")
	host.register(c, "lib")
	c.awaitCommit("lib", commit)
	if text := c.text("status", args{"repo": "lib"}, "2 files") + c.text("grep", args{"pattern": "(?i)privat.", "repo": "lib"}); strings.Contains(strings.ToLower(text), "private") {
		t.Errorf("a file outside the repository shows:\n%s", text)
	}
}
