package mcpserver

import (
	"errors"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit/mcpclient"
)

func serveHTTP(t *testing.T, token string) (url string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	done := make(chan error)
	go func() { done <- New(fixture{}, fixtureOptions).Serve(t.Context(), listener, token) }()
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return "http://" + listener.Addr().String() + Path
}

// The suite's other scenarios are about features that the server doesn't announce.
func TestConformance(t *testing.T) {
	mcpclient.Conform(t, serveHTTP(t, ""),
		"server-initialize", "ping", "dns-rebinding-protection",
		"tools-list", "tools-call-simple-text", "tools-call-error", "tools-call-with-progress",
		"prompts-list", "prompts-get-simple", "prompts-get-with-args",
	)
}

func TestWhoIsServed(t *testing.T) {
	open, guarded := serveHTTP(t, ""), serveHTTP(t, "secret")
	for _, test := range []struct {
		name, url, host, origin, authorization, padding string
		want                                            int
	}{
		{name: "a program", url: open, want: 200},
		{name: "a local page", url: open, host: "localhost:1", origin: "http://[::1]:6274", want: 200},
		{name: "another site's page", url: open, origin: "https://example.com", want: 403},
		{name: "a sandboxed page", url: open, origin: "null", want: 403},
		{name: "a rebound name", url: open, host: "localhost.example.com", origin: "http://localhost.example.com", want: 403},
		{name: "too much", url: open, padding: strings.Repeat(" ", MaxRequestSize), want: 413},
		{name: "no token", url: guarded, want: 401},
		{name: "a wrong token", url: guarded, authorization: "Bearer secre", want: 401},
		{name: "the token", url: guarded, host: "example.com", authorization: "Bearer secret", want: 200},
		{name: "the token from a page", url: guarded, origin: "https://example.com", authorization: "Bearer secret", want: 403},
	} {
		body := strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}` + test.padding)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, test.url, body)
		if err != nil {
			t.Fatal(err)
		}
		request.Host = test.host // only the header: the connection goes to the test's own server
		request.Header = http.Header{
			"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
			"Origin": {test.origin}, "Authorization": {test.authorization},
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatalf("%s: %v", test.name, err)
		}
		_ = response.Body.Close()
		if response.StatusCode != test.want {
			t.Errorf("%s: status %d, want %d", test.name, response.StatusCode, test.want)
		}
	}
}

func TestOnlyLoopbackNeedsNoToken(t *testing.T) {
	for address, refused := range map[string]bool{
		"127.0.0.1:1": false, "[::1]:1": false, "localhost:1": false, ":1": true, "0.0.0.0:1": true, "[::]:1": true, "example.com:1": true,
	} {
		if err := CheckAddress(address, ""); errors.Is(err, ErrNeedsToken) != refused {
			t.Errorf("%s: %v", address, err)
		}
		if err := CheckAddress(address, "secret"); err != nil {
			t.Errorf("%s with a token: %v", address, err)
		}
	}
}
