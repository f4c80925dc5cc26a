package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sextant-nav/sextant/internal/httpapi"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/testkit/assert"
)

func TestAReplicaIsKilledInTheMiddleOfAJob(t *testing.T) {
	shared := onServices(t)
	// The doomed replica reaches the storage through a gate. Once armed, that holds a job
	// between the two files of its index.
	var armed, caught atomic.Bool
	storage := httputil.NewSingleHostReverseProxy(must(url.Parse(services.s3)))
	storage.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	gate := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if armed.Load() && r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, ".bundle") {
			_, _ = io.Copy(io.Discard, r.Body)
			caught.Store(true)
			<-r.Context().Done()
			return
		}
		storage.ServeHTTP(w, r)
	}))
	t.Cleanup(gate.Close)
	gated := place{t.TempDir(), shared.database, strings.Replace(shared.storage, services.s3, gate.URL, 1)}
	flags := []string{"--job-lease", "3s", "--jobs", "1"}
	survivor := shared.start(t, flags...).client("acme", "read,upload")
	doomed := client{gated.start(t, flags...), survivor.token}
	replicas, repos := []client{doomed, survivor}, []string{"a", "b"}
	for _, repo := range repos {
		doomed.upload(repo, "main", 1, shop(hash(1)))
	}

	var dying, finished atomic.Bool
	var readers sync.WaitGroup
	var reads atomic.Int64
	for _, c := range replicas {
		readers.Go(func() {
			latest := map[string]string{}
			for i := 0; !finished.Load(); i++ {
				repo := repos[i%len(repos)]
				r, err := c.try("POST", "/api/v1/query/grep", marksAt(repo, ""))
				if err != nil && c == doomed && dying.Load() {
					return
				} else if err != nil || r.status != 200 {
					t.Errorf("a query failed: %d %s (%v)", r.status, r.body, err)
					return
				}
				commit := decoded[marks](r).AsOf.Commit
				if strings.Count(r.body, `"// mark `+commit+`"`) != markedFiles || commit < latest[repo] {
					t.Errorf("after %s, a reader saw this of %s: %s", latest[repo], commit, r.body)
					return
				}
				latest[repo] = commit
				reads.Add(1)
			}
		})
	}
	defer readers.Wait()
	defer finished.Store(true)

	var acknowledged []records.Upload
	n := 1
	send := func(c client) {
		n++
		for _, repo := range repos {
			path, header := uploadOf(repo, "main", n)
			acknowledged = append(acknowledged, decoded[records.Upload](c.expect(202, "POST", path, shop(hash(n)), header...)))
		}
	}
	send(survivor)
	armed.Store(true)
	assert.Eventually(t, "a job is caught", func() bool {
		if queued := decoded[httpapi.Jobs](survivor.expect(200, "GET", "/api/v1/jobs?state=queued", nil)).Jobs; len(queued) < 2 {
			send(replicas[n%2])
		}
		return caught.Load()
	})
	send(doomed) // which it acknowledges, and never builds
	dying.Store(true)
	doomed.kill()
	send(survivor)

	for _, u := range acknowledged {
		if u = survivor.await(u.ID); u.State != "served" {
			t.Fatalf("an acknowledged upload failed: %s", u.Reason)
		}
		survivor.serves(u.Repository, u.Commit, u.Commit)
	}
	for _, repo := range repos {
		survivor.serves(repo, "", hash(n))
	}
	assert.Contains(t, survivor.log.String(), "job rescued", `"attempt":2`)
	if reads.Load() == 0 {
		t.Error("nothing was read meanwhile")
	}
	// A replica with an empty folder has all of it.
	client{place{t.TempDir(), shared.database, shared.storage}.start(t), survivor.token}.serves("a", "", hash(n))
	t.Logf("%d uploads, %d reads", len(acknowledged), reads.Load())
}
