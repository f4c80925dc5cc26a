package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit/assert"
	"github.com/sextant-nav/sextant/internal/tool"
)

func TestSearchAlsoRanksByAnEmbedder(t *testing.T) {
	// This model knows one thing: that to barter is to swap.
	var queries atomic.Int32
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		var data []args
		for i, text := range request.Input {
			if text == "barter" {
				queries.Add(1)
			}
			vector := []float64{1, 0}
			if strings.Contains(text, "barter") || strings.Contains(text, "Swap(") {
				vector = []float64{0, 1}
			}
			data = append(data, args{"index": i, "embedding": vector})
		}
		_ = json.NewEncoder(w).Encode(args{"data": data})
	}))
	defer model.Close()
	c := onOneMachine(t).start(t, "--embeddings-url", model.URL, "--embeddings-model", "test", "--retention", "200ms").client("acme", "admin")
	c.upload("a", "main", 1, shop("a"))
	c.upload("b", "main", 1, shop("b"))
	for _, repo := range []string{"a", ""} {
		r := c.expect(200, "POST", "/api/v1/query/search", args{"query": "barter", "repo": repo})
		if found := decoded[tool.Found](r); !found.Embedded || len(found.Results) == 0 || found.Results[0].Name != "Cart.Swap" {
			t.Errorf("in %q: %.500s", repo, r.body)
		}
		if n := queries.Swap(0); n != 1 {
			t.Errorf("in %q the query was embedded %d times", repo, n)
		}
	}

	kept := func() int { return len(must(os.ReadDir(filepath.Join(c.dir, "vectors")))) }
	if kept() != 2 {
		t.Fatalf("%d repositories have vectors", kept())
	}
	c.expect(204, "DELETE", "/api/v1/repositories/a", nil)
	assert.Eventually(t, "a deleted repository's vectors are gone", func() bool { return kept() == 1 })
}
