package main

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit"
)

func TestVizServesThroughTheDaemonUntilInterrupted(t *testing.T) {
	s := newShop(t, "sextant", testkit.Home(t))
	viz := s.command("viz", "--no-open", "--json")
	out, err := viz.StdoutPipe()
	if err == nil {
		err = viz.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = viz.Process.Signal(os.Interrupt) // Wait tells if it had ended
		if err := viz.Wait(); err != nil {
			t.Errorf("after Ctrl-C: %v", err)
		}
	}()
	var printed struct{ URL string }
	if err := json.NewDecoder(out).Decode(&printed); err != nil {
		t.Fatal(err)
	}
	origin, key, _ := strings.Cut(printed.URL, "/#/?key=")
	request, err := http.NewRequest(http.MethodPost, origin+"/api/v1/query/search", strings.NewReader(`{"query": "Get"}`))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	if got, _ := io.ReadAll(response.Body); string(got) != s.run("search", "Get", "--json") {
		t.Errorf("the page's answer differs from the command's: %s", got)
	}

	second := s.command("viz", "--no-open", "--port", strings.TrimPrefix(origin, "http://127.0.0.1:"))
	if said, err := second.CombinedOutput(); err == nil || !strings.Contains(string(said), "pass another --port") {
		t.Errorf("on a port that is taken: %v, %s", err, said)
	}
}
