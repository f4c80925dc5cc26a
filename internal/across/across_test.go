package across_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/across"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
)

const repositories = `
-- api/go.mod --
module example.com/api

go 1.22
-- api/api.go --
package api

import "net/http"

func Start() { http.HandleFunc("GET /items/{id}", item) }

func item(http.ResponseWriter, *http.Request) { Price() }

func Price() {}
-- shop/go.mod --
module example.com/shop

go 1.22

require example.com/api v0.0.0

replace example.com/api => ../api
-- shop/shop.go --
package shop

import (
	"net/http"

	"example.com/api"
)

func Browse(id string) {
	api.Price()
	http.Get("http://api/items/" + id)
}
`

func TestTwoRepositoriesAsOne(t *testing.T) {
	testkit.NeedsServers(t)
	folder, home := testkit.Project(t, repositories), testkit.Home(t)
	t.Setenv("SEXTANT_HOME", home)
	api, shop := filepath.Join(folder, "api"), filepath.Join(folder, "shop")
	open := map[string]*testkit.Workspace{api: testkit.Open(t, api), shop: testkit.Open(t, shop)}
	do := func(op string, args tool.Args) tool.Response {
		return across.Do(t.Context(), shop, tool.Request{Op: op, Args: args}, func(ctx context.Context, root string, r tool.Request) tool.Response {
			return open[root].Do(ctx, r, nil)
		})
	}
	if r := do("routes", nil); r.Error == nil || !strings.Contains(r.Error.Message, "there is no workspace") {
		t.Errorf("with no list: %+v", r)
	}
	file, err := config.UserFile()
	if err != nil {
		t.Fatal(err)
	}
	testkit.Write(t, filepath.Dir(file), filepath.Base(file), fmt.Sprintf("workspace = [%q]\n", api))

	for _, c := range []struct {
		op   string
		args tool.Args
		want []string
	}{
		{"flow", tool.Args{"from": "Browse"}, []string{"[api] item (api.go:7)", "    Price (api.go:9)"}},
		{"flow", tool.Args{"from": "GET /items/7"}, []string{"from [shop] Browse", "  Price (api.go:9)"}},
		{"services", nil, []string{"shop ⇢ api by http"}},
		{"callers", tool.Args{"symbol": "Price"}, []string{"api.Price()", "item  7:"}},
		{"search", tool.Args{"query": "price"}, []string{"[shop] ", "[api] ", "api.go:9-9 Price()"}},
		{"deps", nil, []string{"[shop] ", "example.com/api"}},
	} {
		r := do(c.op, c.args)
		for _, want := range c.want {
			if !strings.Contains(r.Output, want) {
				t.Errorf("%s %v lacks %q: %v\n%s", c.op, c.args, want, r.Error, r.Output)
			}
		}
	}
	if r := do("impact", nil); r.Exit != tool.ExitBadRequest {
		t.Errorf("impact crosses repositories: %+v", r)
	}
}
