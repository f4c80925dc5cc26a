package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/tool"
)

func TestSearchAlsoRanksByAnEmbedder(t *testing.T) {
	// This model knows one thing: that to barter is to swap.
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		var data []args
		for i, text := range request.Input {
			vector := []float64{1, 0}
			if strings.Contains(text, "barter") || strings.Contains(text, "Swap(") {
				vector = []float64{0, 1}
			}
			data = append(data, args{"index": i, "embedding": vector})
		}
		_ = json.NewEncoder(w).Encode(args{"data": data})
	}))
	defer model.Close()
	c := onOneMachine(t).start(t, "--embeddings-url", model.URL, "--embeddings-model", "test").client("acme", "read,upload")
	c.upload("a", "main", 1, shop("a"))
	c.upload("b", "main", 1, shop("b"))
	for _, repo := range []string{"a", ""} {
		r := c.expect(200, "POST", "/api/v1/query/search", args{"query": "barter", "repo": repo})
		if found := decoded[tool.Found](r); !found.Embedded || len(found.Results) == 0 || found.Results[0].Name != "Cart.Swap" {
			t.Errorf("in %q: %.500s", repo, r.body)
		}
	}
}
