package main

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/httpapi"
	"github.com/sextant-nav/sextant/internal/team/records"
)

// operation is what the description says of a route.
type operation struct {
	method, path string
	OperationID  string
	Security     []map[string][]string
	Parameters   []struct{ Name, In string }
	RequestBody  struct {
		Content map[string]struct{ Schema schema }
	}
}

type schema struct {
	Ref        string `json:"$ref"`
	Properties map[string]struct{ Type any }
}

// operations returns all routes, those that delete last, with their schemas in place.
func (c client) operations() (all []operation) {
	description := decoded[struct {
		Paths      map[string]map[string]operation
		Components struct{ Schemas map[string]schema }
	}](c.expect(200, "GET", "/openapi.json", nil))
	for path, methods := range description.Paths {
		for method, op := range methods {
			op.method, op.path = strings.ToUpper(method), path
			if body := op.RequestBody.Content["application/json"]; body.Schema.Ref != "" {
				body.Schema = description.Components.Schemas[filepath.Base(body.Schema.Ref)]
				op.RequestBody.Content["application/json"] = body
			}
			all = append(all, op)
		}
	}
	slices.SortFunc(all, func(a, b operation) int { return strings.Compare(b.method+b.path, a.method+a.path) })
	return all
}

// names are things of a tenant that a request could name, by the parameter that would.
type names map[string]string

// send makes a request of an operation, with each parameter and property that names has.
func (c client) send(op operation, n names) response {
	c.t.Helper()
	path, query := op.path, url.Values{}
	for _, p := range op.Parameters {
		if value := n[p.Name]; p.In == "path" {
			if p.Name == "id" {
				value = n[filepath.Base(filepath.Dir(op.path))]
			}
			if value == "" {
				c.t.Fatalf("this test has no value for {%s} in %s; add one", p.Name, op.path)
			}
			path = strings.Replace(path, "{"+p.Name+"}", url.PathEscape(value), 1)
		} else if p.In == "query" && value != "" {
			query.Set(p.Name, value)
		}
	}
	var body any
	if content, ok := op.RequestBody.Content["application/json"]; ok {
		object := args{}
		for name, property := range content.Schema.Properties {
			if n[name] != "" && property.Type == "string" {
				object[name] = n[name]
			} else if n[name] != "" {
				object[name] = []string{n[name]}
			}
		}
		if body = object; op.OperationID == "mcp" {
			body = toolCall("grep", args{"pattern": n["pattern"], "repo": n["repo"]})
		}
	} else if op.RequestBody.Content != nil {
		body = shop("intruder")
	}
	return must(c.try(op.method, path+"?"+query.Encode(), body))
}

func (n names) with(changes names) names {
	merged := maps.Clone(n)
	maps.Copy(merged, changes)
	return merged
}

// naming returns the names of a repository at a commit, and of one row of each kind.
func naming(repo, commit string, ids ...records.ID) names {
	n := names{
		"repo": repo, "repository": repo, "name": repo, "commit": commit, "commits": commit, "ref": commit, "index": "0", "scopes": "read",
		"symbol": "Store.Get", "from": "Cart.Swap", "to": "Store.Get", "query": "mark item", "pattern": "^// mark",
	}
	for i, kind := range []string{"uploads", "jobs", "tokens", "webhooks", "uploadId"} {
		n[kind] = ids[i%len(ids)].String()
	}
	n["hooks"] = n["webhooks"]
	return n
}

func TestTenantsAreApartOnEveryRoute(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		s := p.start(t)
		owner, other := s.client("zebra-org", "admin"), s.client("acme", "admin")
		const repo, absent = "example.com/zebra/vault", "example.com/okapi/vault"
		u := owner.upload(repo, "zebra-branch", 0x5ec, shop("zebra-code"))
		hook := decoded[httpapi.NewWebhook](owner.expect(201, "POST", "/api/v1/webhooks", nil))
		token := decoded[httpapi.NewToken](owner.expect(201, "POST", "/api/v1/tokens", httpapi.TokenRequest{Name: "zebra-token", Scopes: []string{"read"}}))
		job := decoded[httpapi.Jobs](owner.expect(200, "GET", "/api/v1/jobs", nil)).Jobs[0]
		transfer := decoded[httpapi.Created](owner.expect(202, "POST", "/.api/scip/upload?multiPart=true&numParts=1&repository="+repo+"&commit="+u.Commit, nil))
		repoID := decoded[httpapi.Details](owner.expect(200, "GET", "/api/v1/repositories/"+url.PathEscape(repo), nil)).ID
		other.upload("own", "main", 1, shop("own"))
		reader, uploader := s.client("zebra-org", "read"), s.client("zebra-org", "upload")
		owner.settle()
		other.settle()
		state := func() (all string) {
			for _, list := range []string{"repositories", "repositories/" + repoID.String(), "uploads", "jobs", "tokens", "webhooks"} {
				all += owner.expect(200, "GET", "/api/v1/"+list, nil).body
			}
			return all + owner.text("grep", marksAt(repo, ""), "zebra-code")
		}
		before := state()

		known := naming(repo, u.Commit, u.ID, job.ID, token.ID, hook.ID, transfer.ID)
		unknown := naming(absent, hash(0x404), 404)
		secrets := []string{"zebra", u.Commit[:12], u.ID.String(), job.ID.String(), token.ID.String(), hook.ID.String(), hook.Secret, repoID.String(), u.SHA256}
		// What the asker said itself, and what is new each time, may differ.
		varying := regexp.MustCompile(`zebra|okapi|[0-9a-f]{12,}|sxt_\w+|"secret":"\w+"|\d{4}-\d\d-\d\dT[\d:.]+Z|"state":"\w+"`)
		operations := other.operations()
		if len(operations) < 40 {
			t.Fatalf("only %d operations are described", len(operations))
		}
		// An upload or a registration under a name gives the asker a repository of its own, so these go last.
		creating := []string{"upload-bundle", "register-repository", "create-token"}
		for _, op := range operations {
			if op.Security == nil {
				if !slices.Contains([]string{"health", "readiness", "metrics", "openapi", "probe-scip", "receive-event"}, op.OperationID) {
					t.Errorf("%s takes no token", op.OperationID)
				}
			} else {
				for _, wrong := range []string{"", "sxt_wrong", hook.Secret} {
					if r := (client{s, wrong}).send(op, known); r.status != 401 {
						t.Errorf("%s with the token %q: %d", op.OperationID, wrong, r.status)
					}
				}
				for scope, c := range map[string]client{"read": reader, "upload": uploader} {
					if slices.ContainsFunc(op.Security[0]["token"], func(needed string) bool { return needed != scope }) && c.send(op, known).status != 403 {
						t.Errorf("%s is open to a token that may only %s", op.OperationID, scope)
					}
				}
			}
			if slices.Contains(creating, op.OperationID) {
				continue
			}
			for _, variant := range [][2]names{{}, {{"repo": repoID.String()}, {"repo": "4040404040404040404"}}, {{"repo": "own"}, {"repo": "own"}}, {{"repo": "", "ref": ""}, {"repo": "", "ref": ""}}} {
				asked := known.with(variant[0])
				if asked["repo"] == "" && strings.Contains(op.path, "{repo}") || asked["repo"] == "own" && op.method == "DELETE" {
					continue
				}
				got, want := other.send(op, asked), other.send(op, unknown.with(variant[1]))
				if got.status >= 500 || got.status != want.status || op.OperationID != "metrics" && varying.ReplaceAllString(got.body, "") != varying.ReplaceAllString(want.body, "") {
					t.Errorf("%s tells what exists from what does not:\n%d %.400s\n%d %.400s", op.OperationID, got.status, got.body, want.status, want.body)
				}
				shown := got.body
				if got.status >= 400 || op.OperationID == "mcp" {
					shown = strings.NewReplacer(repo, "", asked["ref"]+`\"`, "", asked["repo"]+`\"`, "").Replace(shown)
				}
				for _, secret := range secrets {
					if strings.Contains(shown, secret) {
						t.Errorf("%s shows %q: %.400s", op.OperationID, secret, got.body)
					}
				}
			}
		}
		for _, op := range operations {
			if slices.Contains(creating, op.OperationID) {
				got, want := other.send(op, known), other.send(op, unknown)
				if got.status >= 300 || varying.ReplaceAllString(got.body, "") != varying.ReplaceAllString(want.body, "") {
					t.Errorf("%s tells a name that is taken from one that is free:\n%s\n%s", op.OperationID, got.body, want.body)
				}
			}
		}
		other.settle()
		other.serves(repo, "", "intruder")
		other.expect(204, "DELETE", "/api/v1/repositories/"+url.PathEscape(repo), nil)
		if after := state(); after != before {
			t.Errorf("another tenant changed something:\n%s\n%s", before, after)
		}

		// The same requests do find those things for their owner, so the walk proves something.
		for _, op := range operations {
			if r := owner.send(op, known); op.Security != nil && r.status > 400 && !strings.Contains(r.body, "unknown_symbol") {
				t.Errorf("%s fails for the owner: %d %s", op.OperationID, r.status, r.body)
			}
		}

		s.stop()
		kept := s.log.String()
		if data, err := os.ReadFile(filepath.Join(p.dir, records.FileName)); err == nil {
			kept += string(data)
		}
		for _, secret := range []string{owner.token, other.token, token.Secret, "sxt_wrong"} {
			if strings.Contains(kept, secret) {
				t.Error("a token is in the log or the database")
			}
		}
	})
}
