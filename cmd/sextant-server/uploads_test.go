package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/bundle"
	"github.com/sextant-nav/sextant/internal/httpapi"
	"github.com/sextant-nav/sextant/internal/publish"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/testkit/assert"
	"github.com/sextant-nav/sextant/internal/tool"
)

// hash names the nth commit of a history without branches.
func hash(n int) string { return strings.Repeat(fmt.Sprintf("%08x", n), 5) }

const markedFiles = 20

// shop returns the sample project's bundle, with a mark in many files. Given
// projects, it returns the part that has those.
func shop(mark string, projects ...string) []byte {
	whole := must(bundle.Load(testkit.Testdata("format1", "shop.bundle")))
	has := func(project string) bool { return projects == nil || slices.Contains(projects, project) }
	b := &bundle.Bundle{Header: whole.Header}
	for i, p := range b.Projects {
		b.Projects[i].Omitted = !has(p.Root)
	}
	files := slices.Collect(whole.All())
	for i := range markedFiles {
		text := "// mark " + mark + "\n"
		files = append(files, &fact.File{Path: fmt.Sprintf("web/z%02d.ts", i), Language: "typescript", Place: fact.Place{Project: "web"}, Source: text, Hash: fact.Hash(text)})
	}
	for _, f := range files {
		if !has(f.Place.Project) {
			f = bundle.Stub(f)
		}
		must(0, b.Add(f))
	}
	return written(b)
}

func written(b *bundle.Bundle) []byte {
	var out bytes.Buffer
	must(0, b.Write(&out))
	return out.Bytes()
}

// uploadOf returns the path and the headers of an upload of the nth commit.
func uploadOf(repo, branch string, n int) (string, []string) {
	var ancestors []string
	for i := n - 1; i > 0; i-- {
		ancestors = append(ancestors, hash(i))
	}
	return publish.UploadsPath + "?" + url.Values{"repo": {repo}, "commit": {hash(n)}, "branch": {branch}}.Encode(),
		[]string{publish.AncestorsHeader, strings.Join(ancestors, " ")}
}

// upload sends a bundle for the nth commit, and returns once it is served.
func (c client) upload(repo, branch string, n int, data []byte) records.Upload {
	c.t.Helper()
	path, header := uploadOf(repo, branch, n)
	u := c.await(decoded[records.Upload](c.expect(202, "POST", path, data, header...)).ID)
	if u.State != "served" {
		c.t.Fatalf("the upload failed: %s", u.Reason)
	}
	return u
}

func (c client) await(id records.ID) (u records.Upload) {
	c.t.Helper()
	assert.Eventually(c.t, "the upload is built", func() bool {
		u = decoded[records.Upload](c.expect(200, "GET", fmt.Sprint(publish.UploadsPath, "/", id), nil))
		return u.State == "served" || u.State == "failed"
	})
	return u
}

// marks is the answer of a search for the marks.
type marks struct {
	tool.Matches
	AsOf records.Revision `json:"as_of"`
}

func marksAt(repo, ref string) args {
	return args{"pattern": "^// mark ", "repo": repo, "ref": ref, "all": true}
}

// serves checks which bundle answers at a ref.
func (c client) serves(repo, ref, mark string) {
	c.t.Helper()
	if text := c.text("grep", marksAt(repo, ref)); strings.Count(text, "// mark "+mark+"\n") != markedFiles {
		c.t.Errorf("%s at %q is not %q:\n%s", repo, ref, mark, text)
	}
}

const shopCallers = "4 calls in 3 functions (3 direct, 1 through an interface), complete"

func TestBranchesFollowUploadsThatComeInAnyOrder(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		c := p.start(t).client("acme", "admin")
		const repo = "example.com/acme/shop"
		first := c.upload(repo, "main", 3, shop("three"))
		c.upload(repo, "main", 2, shop("two"))
		c.upload(repo, "next", 8, shop("eight"))
		if again := c.upload(repo, "main", 3, shop("three")); again.ID != first.ID {
			t.Error("the same upload was stored twice")
		}
		c.serves(repo, "", "three")
		c.serves("shop", "refs/heads/main", "three")
		c.serves("Acme/Shop", "next", "eight")
		c.text("status", nil, "\n"+repo+" main "+hash(3)[:12]+"\n")
		c.serves(repo, hash(2)[:12], "two")
		c.text("callers", args{"symbol": "Store.Get", "repo": repo}, shopCallers)
		c.expect(404, "POST", "/api/v1/query/grep", marksAt(repo, "gone"))
		assert.Contains(t, c.expect(404, "POST", "/api/v1/query/grep", marksAt("shp", "")).body, repo)

		// A commit in parts takes over once it lacks nothing, and can be asked before.
		c.upload(repo, "main", 5, shop("five", "web"))
		c.serves(repo, "", "three")
		c.text("callers", args{"symbol": "Store.Get", "repo": repo}, "2 commits behind main")
		c.text("status", args{"repo": repo, "ref": hash(5)}, "INCOMPLETE", "its project is not in the bundle")
		c.upload(repo, "main", 5, shop("five", "api", "pricing"))
		c.serves(repo, "", "five")
		if text := c.text("callers", args{"symbol": "Store.Get", "repo": repo}, shopCallers); strings.Contains(text, "behind") {
			t.Errorf("the head is said to be behind:\n%s", text)
		}

		pulled := c.expect(200, "POST", "/api/v1/pull", httpapi.PullRequest{Repo: repo, Commits: []string{hash(9), hash(5), hash(3)}})
		b := must(bundle.Read(strings.NewReader(pulled.body), bundle.MaxExpandedSize))
		if pulled.header.Get("Sextant-Commit") != hash(5) || b.Commit != hash(5) || slices.ContainsFunc(slices.Collect(b.All()), bundle.IsStub) {
			t.Errorf("pulled %s, which is not all of the nearest commit", b.Commit)
		}
		c.expect(404, "POST", "/api/v1/pull", httpapi.PullRequest{Repo: repo, Commits: []string{hash(9)}})

		// A part of another tree takes nothing away.
		odd := &bundle.Bundle{Header: bundle.Header{Projects: []bundle.Project{{Language: "go", Root: "api", Omitted: true}}}}
		path, _ := uploadOf(repo, "main", 5)
		assert.Contains(t, c.await(decoded[records.Upload](c.expect(202, "POST", path, written(odd))).ID).Reason, "another tree")
		c.serves(repo, "", "five")

		c.upload("example.com/acme/other", "trunk", 1, shop("other"))
		c.text("status", nil, "2 repositories", repo+" main "+hash(5)[:12])
		c.text("status", args{"budget": 1}, "more: --cursor "+repo)
		c.expect(400, "POST", "/api/v1/query/status", args{"colour": 1})
		c.text("grep", args{"pattern": "^// mark ", "all": true}, "mark five", "mark other")
		c.text("callers", args{"symbol": "Store.Get@shop", "in": "acme/shop/api"}, "["+repo+"]", ", complete")
		assert.Contains(t, c.expect(404, "POST", "/api/v1/query/grep", marksAt("", hash(5))).body, "name its repository")

		c.expect(202, "POST", "/api/v1/repositories/"+url.PathEscape(repo)+"/rebuild?ref=next", nil)
		c.settle()
		c.serves(repo, "next", "eight")
		c.expect(204, "DELETE", "/api/v1/repositories/"+url.PathEscape(repo), nil)
		c.expect(404, "POST", "/api/v1/query/grep", marksAt(repo, ""))
	})
}

func TestAnUploadSentAgainUndoesALaterOne(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		c := p.start(t).client("acme", "read,upload")
		for _, mark := range []string{"clean", "edited", "clean"} {
			c.upload("shop", "main", 1, shop(mark))
			c.serves("shop", "", mark)
		}
	})
}

func TestMCP(t *testing.T) {
	c := onOneMachine(t).start(t).client("acme", "read,upload")
	c.upload("shop", "main", 1, shop("one"))
	listed := decoded[struct {
		Result struct {
			Tools []struct {
				InputSchema struct{ Properties args }
			}
		}
	}](c.expect(200, "POST", "/mcp", args{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}))
	if len(listed.Result.Tools) != 8 || listed.Result.Tools[0].InputSchema.Properties["repo"] == nil || listed.Result.Tools[7].InputSchema.Properties["ref"] == nil {
		t.Errorf("the tools are %+v", listed)
	}
	assert.Contains(t, c.expect(200, "POST", "/mcp", toolCall("callers", args{"symbol": "Store.Get", "repo": "shop", "ref": "main"})).body, shopCallers)
	assert.Contains(t, c.expect(200, "POST", "/mcp", toolCall("show", args{"symbol": "Store.Get"})).body, "returns the item with an ID")
	assert.Contains(t, c.expect(200, "POST", "/mcp", toolCall("impact", args{"repo": "shop"})).body, `"isError":true`, "working tree")
}

func toolCall(name string, arguments args) args {
	return args{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": args{"name": name, "arguments": arguments}}
}

// blobs returns the files that a server's folder stores of a kind.
func (p place) blobs(kind string) (files []string) {
	_ = filepath.WalkDir(filepath.Join(p.dir, "blobs", kind), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return nil
	})
	return files
}

func TestRetentionKeepsOnlyWhatTheDefaultBranchNeeds(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		s := p.start(t)
		c := s.client("acme", "admin")
		c.upload("shop", "main", 1, shop("one"))
		c.upload("shop", "main", 2, shop("two"))
		c.upload("shop", "idle", 3, shop("three"))
		s.stop()
		c.server = p.start(t, "--retention", "100ms", "--blob-grace", "0")
		assert.Eventually(t, "the old commits are gone", func() bool {
			d := decoded[httpapi.Details](c.expect(200, "GET", "/api/v1/repositories/shop", nil))
			return len(d.Commits) == 1 && len(d.Branches) == 1 && (p.storage != "" || len(p.blobs("")) == 3)
		})
		c.serves("shop", "", "two")
	})
}

func TestALostIndexIsBuiltAgain(t *testing.T) {
	c := onOneMachine(t).start(t).client("acme", "read,upload")
	for n, damage := range []func(string) error{os.Remove, func(file string) error { return os.Truncate(file, 1000) }} {
		before := c.blobs("indexes")
		c.upload("shop", "main", n+1, shop("kept"))
		for _, file := range c.blobs("indexes") {
			if !slices.Contains(before, file) {
				must(0, damage(file))
			}
		}
		c.expect(503, "POST", "/api/v1/query/grep", marksAt("shop", ""))
		c.settle()
		c.serves("shop", "", "kept")
	}
}

func TestBlobsCanHaveAFolderOfTheirOwn(t *testing.T) {
	p, shared := onOneMachine(t), t.TempDir()
	p.storage = "file://" + shared
	c := p.start(t).client("acme", "read,upload")
	c.upload("shop", "main", 1, shop("one"))
	c.serves("shop", "", "one")
	if kinds := must(os.ReadDir(shared)); len(kinds) != 2 || p.blobs("") != nil {
		t.Errorf("the storage has %v, and the server's folder %v", kinds, p.blobs(""))
	}
}

func TestAnUploadOutlastsAKillAndABackup(t *testing.T) {
	p := onOneMachine(t)
	c := p.start(t, "--jobs", "0").client("acme", "read,upload")
	path, _ := uploadOf("shop", "main", 1)
	u := decoded[records.Upload](c.expect(202, "POST", path, shop("one")))
	c.kill()
	c.server = p.start(t)
	c.await(u.ID)
	copied := place{dir: filepath.Join(t.TempDir(), "copy")}
	if out, err := program("backup", "--data", p.dir, "--output", copied.dir).CombinedOutput(); err != nil {
		t.Fatalf("backup: %v: %s", err, out)
	}
	c.stop()
	c.server = copied.start(t)
	c.serves("shop", "", "one")
}
