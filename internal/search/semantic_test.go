package search_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/workspace"
)

const pets = "package p\n\nfunc Bark() {}\n\nfunc Purr() {}\n"

// endpoint knows that a dog barks, and counts the declarations that it is sent.
type endpoint struct {
	settings  string
	documents atomic.Int32
	isDown    atomic.Bool
}

func newEndpoint(t *testing.T) *endpoint {
	e := &endpoint{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil || e.isDown.Load() {
			http.Error(w, "no such model", http.StatusNotFound)
			return
		}
		var items []string
		for i, text := range request.Input {
			vector := "0, 1"
			if text == "dog" || strings.Contains(text, "Bark") {
				vector = "1, 0"
			}
			e.documents.Add(int32(strings.Count(text, "func ")))
			items = append(items, fmt.Sprintf(`{"index": %d, "embedding": [%s]}`, i, vector))
		}
		_, _ = fmt.Fprintf(w, `{"data": [%s]}`, strings.Join(items, ","))
	}))
	t.Cleanup(server.Close)
	e.settings = fmt.Sprintf("[embeddings]\nurl = %q\nmodel = \"m\"\n", server.URL)
	return e
}

func TestEmbeddingIsCachedAndFallsBack(t *testing.T) {
	e, home, root := newEndpoint(t), testkit.Home(t), testkit.Project(t, "-- go.mod --\nmodule p\n-- p.go --\n"+pets)
	t.Setenv("SEXTANT_HOME", home)
	testkit.Write(t, home, "sextant.toml", e.settings)
	options := workspace.Options{Root: root, Dir: filepath.Join(t.TempDir(), "index")}
	w := testkit.OpenWith(t, options)
	check := func(step string, sent int32) {
		t.Helper()
		var found tool.Found
		w.JSON("search", tool.Args{"query": "dog"}, &found)
		if got := e.documents.Swap(0); !found.Embedded || found.Results[0].Name != "Bark" || got != sent {
			t.Fatalf("%s: sent %d declarations, want %d; got %+v", step, got, sent, found)
		}
	}
	check("at first", 2)
	testkit.Write(t, root, "p.go", pets+"\nfunc Moo() {}\n")
	check("after an edit", 1)

	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	caches, _ := filepath.Glob(options.Dir + ".vectors/*")
	data, err := os.ReadFile(caches[0])
	if err != nil {
		t.Fatal(err)
	}
	testkit.Write(t, "/", caches[0], string(data[:len(data)-1]))
	w = testkit.OpenWith(t, options)
	check("after a crash in the last write", 1)

	e.isDown.Store(true)
	text := w.Text("search", tool.Args{"query": "purr"})
	if !strings.Contains(text, "ranked by words alone: the embedder failed: 404 Not Found: no such model\np.go:5-5 Purr") {
		t.Errorf("with the endpoint down:\n%s", text)
	}
}

func TestARepositoryCannotTurnEmbeddingOn(t *testing.T) {
	e := newEndpoint(t)
	t.Setenv("SEXTANT_HOME", testkit.Home(t))
	w := testkit.Open(t, testkit.Project(t, "-- sextant.toml --\n"+e.settings+"-- p.go --\n"+pets))
	if text := w.Text("search", tool.Args{"query": "dog"}); !strings.HasPrefix(text, "no declaration") || e.documents.Load() > 0 {
		t.Errorf("sent %d declarations:\n%s", e.documents.Load(), text)
	}
}
