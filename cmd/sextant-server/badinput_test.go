package main

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/bundle"
	"github.com/sextant-nav/sextant/internal/httpapi"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/testkit/assert"
)

func gzipped(parts ...[]byte) []byte {
	var out bytes.Buffer
	z := must(gzip.NewWriterLevel(&out, gzip.BestSpeed))
	for _, part := range parts {
		must(z.Write(part))
	}
	must(0, z.Close())
	return out.Bytes()
}

func bundleOf(files ...*fact.File) []byte {
	b := new(bundle.Bundle)
	for _, f := range files {
		f.Hash = fact.Hash(f.Source)
		must(0, b.Add(f))
	}
	return written(b)
}

func TestBadInputIsRefusedAndTheIndexKeepsServing(t *testing.T) {
	s := onOneMachine(t).start(t, "--max-upload", "4MiB", "--max-expanded", "16MiB")
	c := s.client("acme", "admin")
	c.upload("shop", "main", 1, shop("good"))

	good, scip := shop("new"), gzipped(sampleSCIP("a.go"))
	var wide []*fact.File
	for i := range 40 {
		wide = append(wide, &fact.File{Path: fmt.Sprintf("%02d.go", i), Source: strings.Repeat(" ", 1<<20)})
	}
	// Members of a gzip stream can follow each other: these expand to 2 GiB.
	bomb := bytes.Repeat(gzipped(make([]byte, 1<<20)), 2048)
	bundles, _ := uploadOf("shop", "main", 2)
	scips := "/.api/scip/upload?repository=shop&commit=" + hash(2)
	for name, test := range map[string]struct {
		path   string
		body   any
		status int
		says   string
	}{
		"an empty bundle":         {bundles, []byte{}, 400, "not a Sextant bundle"},
		"a truncated bundle":      {bundles, good[:len(good)-40], 400, "truncated"},
		"a newer bundle":          {bundles, []byte("sextant-bundle 9\n......"), 400, "upgrade"},
		"an expanding bundle":     {bundles, bundleOf(wide...), 413, "too large"},
		"a path out of the root":  {bundles, bundleOf(&fact.File{Path: "../a.go"}), 400, "leaves the repository"},
		"another commit's bundle": {bundles, written(&bundle.Bundle{Header: bundle.Header{Commit: hash(7)}}), 400, "it is of commit"},
		"a short hash":            {"/api/v1/uploads?repo=shop&commit=abc123", good, 400, "whole hash"},
		"a name that climbs":      {"/api/v1/uploads?repo=../shop&commit=" + hash(2), good, 400, "no name for a repository"},
		"a branch like an option": {"/api/v1/uploads?repo=shop&branch=--all&commit=" + hash(2), good, 400, "no name for a branch"},
		"empty SCIP":              {scips, gzipped(), 400, "empty"},
		"truncated SCIP":          {scips, scip[:len(scip)-9], 400, "truncated"},
		"no SCIP":                 {scips, gzipped([]byte("<html>")), 400, "not a SCIP index"},
		"expanding SCIP":          {scips, bomb, 413, "expands"},
		"SCIP compressed twice":   {scips, gzipped(bomb), 400, "twice"},
		"SCIP out of the root":    {scips, gzipped(sampleSCIP("../a.go")), 400, "leave the root"},
		"a root that climbs":      {scips + "&root=a/../..", scip, 400, "leaves the repository"},
		"an unknown transfer":     {"/.api/scip/upload?uploadId=5&index=0", scip, 404, "not_found"},
		"malformed JSON":          {"/api/v1/query/callers", []byte(`{"symbol":`), 400, "JSON"},
		"an unknown argument":     {"/api/v1/query/callers", args{"symbol": "Get", "repo": "shop", "colour": 1}, 400, "colour"},
		"a repo that is no text":  {"/api/v1/query/callers", args{"symbol": "Get", "repo": 5}, 400, "string"},
		"an unknown symbol":       {"/api/v1/query/callers", args{"symbol": "Nonesuch", "repo": "shop"}, 404, "unknown_symbol"},
		"a file of the server":    {"/api/v1/query/impact", args{"diff": s.dir + "/sextant.db", "repo": "shop"}, 400, "on a server"},
		"a scope out of the root": {"/api/v1/query/grep", args{"pattern": "x", "in": "../..", "repo": "shop"}, 400, "outside"},
	} {
		if r, err := c.try("POST", test.path, test.body); err != nil || r.status != test.status || !strings.Contains(r.body, test.says) {
			t.Errorf("%s: %d %s (%v), want %d and %q", name, r.status, r.body, err, test.status, test.says)
		}
	}
	// One says how long it is, and is refused unread. The other never ends.
	c.expect(413, "POST", bundles, make([]byte, 5<<20), "Expect", "100-continue")
	c.expect(413, "POST", bundles, io.MultiReader(bytes.NewReader(good), rand.Reader))

	if uploads := decoded[httpapi.Uploads](c.expect(200, "GET", "/api/v1/uploads", nil)).Uploads; len(uploads) != 1 || len(s.blobs("uploads")) != 1 {
		t.Errorf("something that was refused is kept: %+v", uploads)
	}
	c.serves("shop", "", "good")
	if status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid)); err == nil {
		if peak := must(strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))) >> 10; peak > 300 {
			t.Errorf("the server took %d MiB", peak)
		}
	}
}

func TestTooManyRequests(t *testing.T) {
	s := onOneMachine(t).start(t, "--rate", "0.001", "--burst", "3")
	greedy, modest, stranger := s.client("acme", "read"), s.client("acme", "read"), client{s, "sxt_wrong"}
	for range 3 {
		greedy.expect(200, "GET", "/api/v1/repositories", nil)
		stranger.expect(401, "GET", "/api/v1/repositories", nil)
	}
	if greedy.expect(429, "GET", "/api/v1/repositories", nil).header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	stranger.expect(429, "GET", "/api/v1/repositories", nil)
	modest.expect(200, "GET", "/api/v1/repositories", nil)
	stranger.expect(200, "GET", "/healthz", nil)
}

func TestABuildThatRunsOutOfMemoryFailsAlone(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux enforces the limit")
	}
	p := onOneMachine(t)
	c := p.start(t).client("acme", "read,upload")
	c.upload("shop", "main", 1, shop("good"))
	c.stop()
	c.server = p.start(t, "--job-memory", "1MiB")
	path, header := uploadOf("shop", "main", 2)
	assert.Contains(t, c.await(decoded[records.Upload](c.expect(202, "POST", path, shop("new"), header...)).ID).Reason, "--job-memory")
	c.serves("shop", "", "good")
	c.stop()
	c.server = p.start(t)
	c.upload("shop", "main", 2, shop("new"))
	c.serves("shop", "", "new")
}
