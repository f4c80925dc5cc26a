package main

import (
	"database/sql"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/httpapi"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/testkit/assert"
)

var keepIn = flag.String("keep-server-in", "", "write a sample server of the present format to this new folder")

// sampleToken opens the samples' organisation, and nothing else.
const sampleToken = "token.txt"

func checkSample(t *testing.T, dir string) {
	c := client{place{dir: dir}.start(t, "--retention", "0"), strings.TrimSpace(string(must(os.ReadFile(filepath.Join(dir, sampleToken)))))}
	check := func() {
		c.serves("shop", "", "one")
		c.text("callers", args{"symbol": "Store.Get", "repo": "shop"}, shopCallers)
		c.text("callers", args{"symbol": "go example.com/shop/store Store.Get"}, "api/cart/cart.go")
		c.text("search", args{"query": "member price", "repo": "shop"}, "member_price")
		c.expect(200, "POST", "/api/v1/pull", httpapi.PullRequest{Repo: "shop"})
	}
	check()
	// The upload that was still queued is built.
	c.settle()
	c.text("callers", args{"symbol": "Open", "repo": "tools"}, "Serve  6: Open")
	if hooks := decoded[httpapi.Webhooks](c.expect(200, "GET", "/api/v1/webhooks", nil)); len(hooks.Webhooks) != 1 {
		t.Errorf("the webhooks are %+v", hooks)
	}
	job := decoded[httpapi.Created](c.expect(202, "POST", "/api/v1/repositories/shop/rebuild", nil))
	c.settle()
	assert.Contains(t, c.expect(200, "GET", "/api/v1/jobs/"+job.ID.String(), nil).body, `"state":"done"`)
	check()
	if strings.Contains(c.log.String(), "index lost") {
		t.Error("a stored index could not be opened")
	}
}

func TestAServerOfFormat1OpensWhole(t *testing.T) {
	checkSample(t, testkit.Copy(t, testkit.Testdata("format1", "server")))
}

func TestAServerOfThePresentFormatOpensWhole(t *testing.T) {
	p := onOneMachine(t)
	c := p.start(t).client("acme", "admin")
	c.upload("shop", "main", 1, shop("one"))
	c.expect(201, "POST", "/api/v1/webhooks", nil)
	c.stop()
	c.server = p.start(t, "--jobs", "0")
	c.expect(202, "POST", "/.api/scip/upload?repository=tools&commit="+hash(1), gzipped(sampleSCIP("a.go")))
	sample := *keepIn
	if sample == "" {
		sample = filepath.Join(t.TempDir(), "sample")
	}
	must(program("backup", "--data", p.dir, "--output", sample).Output())
	testkit.Write(t, sample, sampleToken, c.token+"\n")
	checkSample(t, testkit.Copy(t, sample))
}

func TestANewerDatabaseIsRefusedUnchanged(t *testing.T) {
	dir := testkit.Copy(t, testkit.Testdata("format1", "server"))
	db := must(sql.Open("sqlite", filepath.Join(dir, records.FileName)))
	defer func() { _ = db.Close() }()
	must(db.Exec("INSERT INTO migrations VALUES (1000)"))
	out, err := program("serve", "--data", dir, "--listen", "127.0.0.1:0").CombinedOutput()
	if assert.Contains(t, string(out), "newer sextant-server"); err == nil {
		t.Error("it started")
	}
}
