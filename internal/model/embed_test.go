package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sextant-nav/sextant/internal/config"
)

// serve returns an embedder whose endpoint gives each text its length, last text
// first, unless refuse has answered.
func serve(t *testing.T, s config.Embeddings, refuse func(http.ResponseWriter, *http.Request, embeddingRequest) bool) *Embedder {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request embeddingRequest
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil || r.URL.Path != "/v1/embeddings" {
			t.Errorf("%s: %v", r.URL, err)
		}
		if refuse(w, r, request) {
			return
		}
		var items []string
		for i, text := range slices.Backward(request.Input) {
			items = append(items, fmt.Sprintf(`{"index": %d, "embedding": [%d]}`, i, len(text)))
		}
		_, _ = fmt.Fprintf(w, `{"data": [%s]}`, strings.Join(items, ","))
	}))
	t.Cleanup(server.Close)
	s.URL, s.Model = server.URL+"/v1/", "m"
	e, err := NewEmbedder(s, func(name string) string { return "key-in-" + name })
	if err != nil {
		t.Fatal(err)
	}
	e.Backoff = time.Millisecond
	return e
}

func TestVoyageGetsItsOwnFieldsAndIsRetried(t *testing.T) {
	calls := 0
	e := serve(t, config.Embeddings{Provider: "voyage", Dimensions: 256}, func(w http.ResponseWriter, r *http.Request, got embeddingRequest) bool {
		if r.Header.Get("Authorization") != "Bearer key-in-VOYAGE_API_KEY" || got.InputType != Query || got.OutputDimension != 256 || got.Dimensions != 0 {
			t.Errorf("sent %+v with %v", got, r.Header)
		}
		if calls++; calls <= 2 {
			w.WriteHeader([]int{http.StatusTooManyRequests, http.StatusServiceUnavailable}[calls-1])
		}
		return calls <= 2
	})
	if vectors, err := e.Embed(t.Context(), []string{"a", "bcd"}, Query); err != nil || fmt.Sprint(vectors) != "[[1] [3]]" {
		t.Errorf("got %v, %v", vectors, err)
	}
}

func TestWhatIsTooLongIsHalved(t *testing.T) {
	e := serve(t, config.Embeddings{}, func(w http.ResponseWriter, _ *http.Request, got embeddingRequest) bool {
		isLong := slices.ContainsFunc(got.Input, func(text string) bool { return len(text) > 100 })
		if isLong {
			http.Error(w, `{"error": {"message": "input is too large to process"}}`, http.StatusInternalServerError)
		}
		return isLong
	})
	if vectors, err := e.Embed(t.Context(), []string{"a", strings.Repeat("b", 400), "cd"}, Document); err != nil || fmt.Sprint(vectors) != "[[1] [100] [2]]" {
		t.Errorf("got %v, %v", vectors, err)
	}
}

func TestFinalFailuresAreNotRetried(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{http.StatusUnauthorized, `{"detail": "key-in-K is wrong"}`, "401 Unauthorized: [key] is wrong"},
		{http.StatusTemporaryRedirect, "", "307"},
		{http.StatusOK, "<html>", "not the JSON"},
		{http.StatusOK, `{"data": [{"index": 7, "embedding": [1]}]}`, "one vector"},
	} {
		calls := 0
		e := serve(t, config.Embeddings{KeyEnv: "K"}, func(w http.ResponseWriter, r *http.Request, _ embeddingRequest) bool {
			calls++
			w.Header().Set("Location", r.URL.Path)
			w.WriteHeader(c.status)
			_, _ = w.Write([]byte(c.body))
			return true
		})
		if _, err := e.Embed(t.Context(), []string{"a"}, Query); err == nil || !strings.Contains(err.Error(), c.want) || calls != 1 {
			t.Errorf("after %d calls: %v, want %q", calls, err, c.want)
		}
	}
}
