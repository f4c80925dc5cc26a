package viewer_test

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/viewer"
)

func shop(t *testing.T) string {
	t.Helper()
	archive, err := os.ReadFile("testdata/shop.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return testkit.Project(t, string(archive))
}

// serve serves a workspace until the test ends.
func serve(t *testing.T, w *testkit.Workspace) *viewer.Local {
	t.Helper()
	local, err := viewer.Listen(t.Context(), 0, func(ctx context.Context, request tool.Request) tool.Response { return w.Do(ctx, request, nil) })
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- local.Serve(t.Context()) }()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	return local
}

func TestOnlyTheKeysHolderIsAnswered(t *testing.T) {
	root := shop(t)
	testkit.Write(t, root, ".gitignore", ".env\n")
	testkit.Write(t, root, ".env", "SECRET=1\n")
	origin, key, _ := strings.Cut(serve(t, testkit.Open(t, root)).URL(""), "/#/?key=")
	const source, arguments = "POST /api/v1/query/source", `{"path": "api/store/store.go", "repo": "", "ref": ""}`

	for _, c := range []struct {
		name, route, body, header string
		status                    int
		want                      string
	}{
		{"a query", source, arguments, "", 200, "normalize"},
		{"from its own page", source, arguments, "Origin: " + origin, 200, "normalize"},
		{"through a tunnel", source, arguments, "Host: localhost:9", 200, "normalize"},
		{"no arguments", "POST /api/v1/query/revision", "", "", 200, `"revision"`},
		{"the page needs no key", "GET /", "", "Authorization: ", 200, `data-server="worktree"`},
		{"no key", source, arguments, "Authorization: ", 401, "sextant viz"},
		{"another key", source, arguments, "Authorization: Bearer " + strings.ToLower(key), 401, "sextant viz"},
		{"another site", source, arguments, "Origin: https://example.com", 403, "other pages"},
		{"a page on another port", source, arguments, "Origin: http://127.0.0.1:9", 403, "other pages"},
		{"a sandboxed page", source, arguments, "Origin: null", 403, "other pages"},
		{"a name that was pointed here", source, arguments, "Host: example.com", 403, "only as 127.0.0.1"},
		{"what is no query", "POST /api/v1/query/index", "{}", "", 404, "no query"},
		{"a file of the machine", "POST /api/v1/query/impact", `{"diff": "` + filepath.Join(root, ".env") + `"}`, "", 400, "command line"},
		{"an ignored file", source, `{"path": ".env"}`, "", 400, "no source file"},
		{"a path that leaves the root", source, `{"path": "../x"}`, "", 400, "outside the repository"},
		{"a name of several", "POST /api/v1/query/show", `{"symbol": "Get"}`, "", 400, "ambiguous_symbol"},
		{"no object", source, "[1]", "", 400, "JSON object"},
		{"too much", source, `{"path": "` + strings.Repeat("x", 1<<20) + `"}`, "", 413, "too large"},
		{"no asset", "GET /assets/answers.d.ts", "", "", 404, "not found"},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		request, err := http.NewRequestWithContext(t.Context(), method, origin+path, strings.NewReader(c.body))
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("Authorization", "Bearer "+key)
		if name, value, _ := strings.Cut(c.header, ": "); name == "Host" {
			request.Host = value
		} else if name != "" {
			request.Header.Set(name, value)
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body) // a part would lack what is wanted
		_ = response.Body.Close()
		if response.StatusCode != c.status || !strings.Contains(string(body), c.want) || strings.Contains(string(body), key) {
			t.Errorf("%s: status %d and %.200s, want %d and %q", c.name, response.StatusCode, body, c.status, c.want)
		}
		if policy := response.Header.Get("Content-Security-Policy"); path == "/" && (!strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe")) {
			t.Errorf("the page's policy is %q", policy)
		}
	}
}

func TestTheBrowsersArgumentsHoldNoKey(t *testing.T) {
	dir := t.TempDir()
	told := filepath.Join(dir, "pipe")
	if err := syscall.Mkfifo(told, 0o600); err != nil {
		t.Fatal(err)
	}
	script := filepath.Join(dir, "browser")
	if err := os.WriteFile(script, []byte("#!/bin/sh\nprintf %s \"$*\" > '"+told+"'\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("BROWSER", script)
	remove, err := viewer.Launch("http://127.0.0.1:1/#/symbol?key=SECRET&symbol=a")
	if err != nil {
		t.Fatal(err)
	}
	argument, _ := os.ReadFile(told) // it waits for the script
	file, err := url.Parse(string(argument))
	if err != nil || file.Scheme != "file" || strings.Contains(string(argument), "SECRET") {
		t.Fatalf("the browser was given %q", argument)
	}
	page, _ := os.ReadFile(file.Path)
	if info, err := os.Stat(file.Path); err != nil || info.Mode().Perm() != 0o600 || !strings.Contains(string(page), "key=SECRET&amp;symbol=a") {
		t.Errorf("its file is %v (%v), and holds %s", info, err, page)
	}
	remove()
	if _, err := os.Stat(file.Path); err == nil {
		t.Error("the file is left")
	}
}
