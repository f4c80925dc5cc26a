package notes_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sextant-nav/sextant/internal/notes"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/testkit/assert"
	"github.com/sextant-nav/sextant/internal/tool"
)

// endpoint stands in for a paid API, and for its faults.
type endpoint struct {
	env []string

	mu    sync.Mutex
	asked []string
	// fault, if set, may answer in place of the model.
	fault func(subject string, w http.ResponseWriter, r *http.Request) bool
}

var subjectPattern = regexp.MustCompile(`of this \w+, ([\w/]+)\.`)

func serve(t *testing.T) *endpoint {
	e := &endpoint{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m := subjectPattern.FindSubmatch(body)
		if m == nil || r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer secret" {
			http.Error(w, "wrong key", http.StatusUnauthorized)
			return
		}
		subject := string(m[1])
		e.mu.Lock()
		e.asked = append(e.asked, subject)
		fault := e.fault
		e.mu.Unlock()
		if fault == nil || !fault(subject, w, r) {
			topic := map[string]string{"Shelf": "warehouse furniture", "mail": "carrier pigeons"}[subject]
			say(w, "Summary: All about "+subject+" "+topic+".\nKey lines: 2, 999")
		}
	}))
	t.Cleanup(server.Close)
	e.env = []string{"SEXTANT_BASE_URL=" + server.URL + "/v1", "SEXTANT_MODEL=small", "SEXTANT_API_KEY=secret"}
	return e
}

func say(w http.ResponseWriter, text string) {
	_ = json.NewEncoder(w).Encode(map[string]any{
		"choices": []any{map[string]any{"message": map[string]string{"content": text}}},
		"usage":   map[string]int{"prompt_tokens": 100, "completion_tokens": 10},
	})
}

func (e *endpoint) fail(fault func(string, http.ResponseWriter, *http.Request) bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.fault = fault
}

// wasAsked checks the subjects asked about since the last check.
func (e *endpoint) wasAsked(t *testing.T, want ...string) {
	t.Helper()
	e.mu.Lock()
	defer e.mu.Unlock()
	if slices.Sort(e.asked); !slices.Equal(e.asked, want) {
		t.Errorf("asked about %v, want %v", e.asked, want)
	}
	e.asked = nil
}

func (p *project) deep(ctx context.Context, env []string, args tool.Args) (response tool.Response, notices string) {
	if args == nil {
		args = tool.Args{"deep": true, "parallel": 1}
	}
	response = p.Do(ctx, tool.Request{Op: "export markdown", Args: args, Env: env}, func(progress tool.Progress) { notices += progress.Notice + "\n" })
	return response, notices
}

func TestDeepPaysOnlyForWhatChanged(t *testing.T) {
	p, e := open(t, testkit.Project(t, plain)), serve(t)
	response, _ := p.deep(t.Context(), e.env, tool.Args{"estimate": true})
	assert.Contains(t, response.Output, "5 to write, 0 up to date; an estimated ")
	if _, err := os.Stat(p.dir); err == nil {
		t.Error("an estimate wrote notes")
	}
	e.wasAsked(t)

	response, notices := p.deep(t.Context(), e.env, tool.Args{"deep": true})
	assert.Contains(t, notices, "5 to write", "summarising: 5/5")
	assert.Contains(t, response.Output, "5 written, 0 up to date; the endpoint counted 500 tokens in and 50 out")
	e.wasAsked(t, "Item", "Letter", "Shelf", "mail", "store")
	assert.Contains(t, p.files()["store/Shelf.md"], "**Model-written (small):** All about Shelf warehouse furniture.",
		"Picked by the model.\n\n- `store/store.go:11` `type Shelf struct {`\n\n")
	assert.Contains(t, p.Text("search", tool.Args{"query": "furniture"}), "Shelf: All about Shelf warehouse furniture. [struct, model-written]")
	assert.Contains(t, p.Text("search", tool.Args{"query": "which code has the pigeon"}), "mail/mail.go:3-5 Letter")
	assert.Contains(t, p.Text("show", tool.Args{"symbol": "Shelf"}), "summary (model-written): All about Shelf")
	assert.Contains(t, p.Text("map", tool.Args{"path": "mail"}), "summary (model-written): All about mail")
	if r := p.Try("check", nil); r.Exit != 0 {
		t.Errorf("%+v", r)
	}

	p.edit("store/store.go", "Width,", "Height, Width,")
	const stale = "stale model-written summaries: 2; `sextant export markdown --deep` writes them again\npackage store\ngo example.com/plain/store Shelf\n"
	assert.Contains(t, p.Try("check", nil).Output, "store/store.go: modified", stale)
	assert.Contains(t, p.Text("show", tool.Args{"symbol": "Shelf"}), "summary (model-written, STALE): ")
	if r := p.Try("check", nil); r.Exit != tool.ExitCheckFails || r.Output != "the index is fresh\n"+stale {
		t.Errorf("%+v", r)
	}
	assert.Contains(t, p.Text("export markdown", nil), "stale summaries: 2 of 5")
	assert.Contains(t, p.files()["store/Shelf.md"], "**STALE, model-written (small)")
	assert.Contains(t, p.files()["store/Item.md"], "**Model-written (small):**")
	p.deep(t.Context(), e.env, nil)
	e.wasAsked(t, "Shelf", "store")

	// Neither an undone edit, a move nor another folder costs anything.
	p.edit("store/store.go", "Height, ", "")
	p.must(os.Rename(filepath.Join(p.root, "mail"), filepath.Join(p.root, "post")))
	p.dir = filepath.Join(t.TempDir(), "notes")
	p.deep(t.Context(), e.env, tool.Args{"deep": true, "output": p.dir})
	e.wasAsked(t)
	assert.Contains(t, p.files()["post/package.md"], "carrier pigeons")
	assert.Contains(t, p.Text("show", tool.Args{"symbol": "Letter"}), "summary (model-written): ")

	p.deep(t.Context(), append(e.env, "SEXTANT_MODEL=large"), nil)
	e.wasAsked(t, "Item", "Letter", "Shelf", "post", "store")
}

func TestFaultsLoseNothing(t *testing.T) {
	for name, c := range map[string]struct {
		fault func(http.ResponseWriter, *http.Request)
		cause string
		asks  int
	}{
		"rate limit": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After-Ms", "1")
			http.Error(w, "slow down, secret", http.StatusTooManyRequests)
		}, "429 Too Many Requests: slow down, [key]", 5},
		"time-out":    {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, "SEXTANT_MODEL_TIMEOUT", 2},
		"not JSON":    {func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") }, "malformed", 2},
		"no choices":  {func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") }, "no choices", 2},
		"empty":       {func(w http.ResponseWriter, _ *http.Request) { say(w, " ") }, "no summary", 2},
		"half a text": {func(w http.ResponseWriter, _ *http.Request) { say(w, `{"summary": "It`) }, "broken JSON", 2},
	} {
		t.Run(name, func(t *testing.T) {
			p, e := open(t, testkit.Project(t, plain)), serve(t)
			p.export()
			p.annotate("store/Item.md", "mine\n")
			e.fail(func(subject string, w http.ResponseWriter, r *http.Request) bool {
				if subject == "Item" {
					c.fault(w, r)
				}
				return subject == "Item"
			})
			response, _ := p.deep(t.Context(), append(e.env, "SEXTANT_MODEL_TIMEOUT=1s"), nil)
			if response.Exit != tool.ExitFailed {
				t.Fatalf("%+v", response)
			}
			assert.Contains(t, response.Error.Error(), "gave 4 of 5 summaries", "struct Item", c.cause)
			assert.Contains(t, p.files()["store/Shelf.md"], "Model-written")
			assert.Contains(t, p.files()["store/Item.md"], "Item is something for sale.", "mine\n")
			e.wasAsked(t, append(slices.Repeat([]string{"Item"}, c.asks), "Letter", "Shelf", "mail", "store")...)

			e.fail(nil)
			p.deep(t.Context(), e.env, nil)
			e.wasAsked(t, "Item")
			assert.Contains(t, p.files()["store/Item.md"], "All about Item", "mine\n")
		})
	}
}

func TestAnInterruptedRunResumes(t *testing.T) {
	p, e := open(t, testkit.Project(t, plain)), serve(t)
	p.export()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	letter := p.files()["mail/Letter.md"] + "written during the run\n"
	e.fail(func(subject string, _ http.ResponseWriter, r *http.Request) bool {
		if subject == "Item" {
			if err := os.WriteFile(filepath.Join(p.dir, "mail/Letter.md"), []byte(letter), 0o644); err != nil {
				t.Error(err)
			}
			interrupt()
			<-r.Context().Done()
		}
		return false
	})
	p.deep(ctx, e.env, nil)
	e.wasAsked(t, "Item", "Letter", "mail", "store")
	assert.Contains(t, p.files()["mail/Letter.md"], "All about Letter", "written during the run")

	p.annotate(notes.SummariesFile, `{"format":1,"subject":"torn`)
	e.fail(nil)
	p.deep(t.Context(), e.env, nil)
	p.deep(t.Context(), e.env, nil)
	e.wasAsked(t, "Item", "Shelf")
}

func TestDeepStopsAtAnEndpointThatRefusesAll(t *testing.T) {
	p, e := open(t, testkit.Project(t, plain)), serve(t)
	if response, _ := p.deep(t.Context(), []string{"SEXTANT_MODEL=small"}, nil); response.Exit != tool.ExitBadRequest {
		t.Errorf("with no address: %+v", response)
	}
	e.fail(func(_ string, w http.ResponseWriter, _ *http.Request) bool {
		http.Error(w, "no such model", http.StatusNotFound)
		return true
	})
	response, _ := p.deep(t.Context(), e.env, nil)
	assert.Contains(t, response.Error.Error(), "gave 0 of 5", "404")
	e.wasAsked(t, "Letter", "mail", "store")
}

func TestTheDaemonsKeyIsNotSentForAnotherCaller(t *testing.T) {
	t.Setenv("SEXTANT_API_KEY", "secret")
	p, e := open(t, testkit.Project(t, plain)), serve(t)
	env := slices.DeleteFunc(e.env, func(entry string) bool { return strings.HasPrefix(entry, "SEXTANT_API_KEY") })
	response, _ := p.deep(t.Context(), env, nil)
	assert.Contains(t, response.Error.Error(), "401")
}
