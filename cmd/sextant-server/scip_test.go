package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scip-code/scip/bindings/go/scip"
	"google.golang.org/protobuf/proto"

	"github.com/sextant-nav/sextant/internal/httpapi"
	"github.com/sextant-nav/sextant/internal/publish"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/testkit/assert"
)

// sampleSCIP returns an index of one file, in which Serve uses Open.
func sampleSCIP(path string) []byte {
	const prefix = "scip-go gomod example.com/m v1 `example.com/m`/"
	definition := int32(scip.SymbolRole_Definition)
	return must(proto.Marshal(&scip.Index{
		Metadata: &scip.Metadata{ToolInfo: &scip.ToolInfo{Name: "scip-go"}, ProjectRoot: "file:///build"},
		Documents: []*scip.Document{{RelativePath: path, Language: "go", Occurrences: []*scip.Occurrence{ //nolint:staticcheck // indexers write these ranges
			{Symbol: prefix + "Open().", SymbolRoles: definition, Range: []int32{2, 5, 9}, EnclosingRange: []int32{2, 0, 14}},     //nolint:staticcheck
			{Symbol: prefix + "Serve().", SymbolRoles: definition, Range: []int32{4, 5, 10}, EnclosingRange: []int32{4, 0, 6, 1}}, //nolint:staticcheck
			{Symbol: prefix + "Open().", Range: []int32{5, 1, 5}},                                                                 //nolint:staticcheck
		}}},
	}))
}

func TestSCIPWithoutSource(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		c := p.start(t).client("acme", "read,upload")
		// As `src` sends it: whole, and then for another root in parts that come in any order.
		send := func(query string, body []byte) records.ID {
			t.Helper()
			return decoded[httpapi.Created](c.expect(202, "POST", "/.api/scip/upload?"+query, body, "Authorization", "token "+c.token)).ID
		}
		c.expect(200, "HEAD", "/.api/scip/upload", nil)
		about, data := "repository=example.com/m&indexerName=scip-go&github_token=ghp_private&commit="+hash(1), gzipped(sampleSCIP("a.go"))
		c.await(send(about, data))
		id := send(about+"&root=tools/&multiPart=true&numParts=2", nil)
		send("uploadId="+id.String()+"&index=1", data[30:])
		assert.Contains(t, c.expect(400, "POST", "/.api/scip/upload?done=true&uploadId="+id.String(), nil).body, "only 1 of the 2 parts")
		c.expect(400, "POST", "/.api/scip/upload?index=2&uploadId="+id.String(), data)
		send("uploadId="+id.String()+"&index=0", data[:30])
		for range 2 {
			send("uploadId="+id.String()+"&done=true", nil)
		}
		if u := c.await(id); u.State != "served" || u.Root != "tools" {
			t.Fatalf("the upload in parts is %+v", u)
		}
		const warning = "calls can't be told from references"
		c.text("callers", args{"symbol": "Open", "repo": "m"}, "INCOMPLETE", warning, "tools/a.go", "Serve  6: Open")
		c.text("callers", args{"symbol": "Serve", "repo": "m"}, "INCOMPLETE", warning)
		for _, op := range []string{"map", "status", "routes", "deps", "review", "services"} {
			c.text(op, args{"repo": "m"})
		}
		for _, op := range []string{"show", "callees", "refs", "impls", "impact"} {
			c.text(op, args{"symbol": "Serve", "repo": "m"})
		}
		c.expect(404, "POST", "/api/v1/pull", httpapi.PullRequest{Repo: "m"})
		if strings.Contains(c.log.String(), "ghp_private") {
			t.Error("a token in the query was logged")
		}
	})
}

func TestRealIndexersWithAndWithoutTheRemote(t *testing.T) {
	testkit.NeedsServers(t)
	host := newGitHost(t)
	work := host.create("shop", testkit.Copy(t, testkit.Testdata("shop")))
	commit := work.push("main")
	built := must(publish.Build{Root: work.dir, WantSCIP: true, Notify: func(string) {}}.Run(t.Context()))
	file := filepath.Join(t.TempDir(), "index.scip")
	must(0, built.SCIP.Save(file, work.dir))
	work.write("api/later.go", "package api\n")
	work.push("main")

	c := onOneMachine(t).start(t, host.flags()...).client("acme", "admin")
	sender := must(publish.NewClient(c.url, c.token))
	sender.PartSize = int(must(os.Stat(file)).Size() / 20)
	must(0, sender.Await(t.Context(), must(sender.SendSCIP(t.Context(), file, publish.Origin{Repository: "shop", Commit: commit}))))
	// The IDs are those that the declarations get.
	uses := map[string]string{
		"go example.com/shop/store Store.Get":                 "api/cart/cart.go",
		"rust pricing::discount <Percent as Discount>::apply": "pricing/src/lib.rs",
		"typescript shop-web/src/client.ts CartClient.total":  "web/src/checkout.ts",
	}
	for id, path := range uses {
		c.text("callers", args{"symbol": id, "repo": "shop"}, "calls can't be told from references", path)
	}

	host.register(c, "shop")
	assert.Eventually(t, "the remote is polled", func() bool { return len(c.details("shop").Commits) == 2 })
	c.settle()
	c.text("callers", args{"symbol": "Store.Get", "repo": "shop"}, shopCallers, "1 commit behind main", "item, err := c.Store.Get(id)")
	c.text("callers", args{"symbol": "go errors New", "repo": "shop"}, "1 call", `errors.New("no such item")`)
	c.text("callers", args{"symbol": "CartClient.total", "repo": "shop"}, "return cart.total()", "priced.total()")
	c.text("callers", args{"symbol": "Discount::apply", "repo": "shop"}, "d.apply(cents)")
	if status := c.text("status", args{"repo": "shop"}); strings.Contains(status, "unverified") {
		t.Errorf("an index of this very commit does not fit it:\n%s", status)
	}
}
