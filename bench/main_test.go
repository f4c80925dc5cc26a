package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func bench(t *testing.T, args ...string) (string, error) {
	t.Helper()
	var out strings.Builder
	cmd := command()
	cmd.SetArgs(args)
	cmd.SetOut(&out)
	cmd.SetErr(t.Output())
	err := cmd.ExecuteContext(t.Context())
	return out.String(), err
}

func TestAccuracyOnOwnSource(t *testing.T) {
	if testing.Short() {
		t.Skip("indexes the whole project")
	}
	out, err := bench(t, "--tables=accuracy", "--alone", "--via=auto", "--languages=go", "--misses", "--check", "..")
	if err != nil || !strings.Contains(out, "| Go | Sextant, auto |") {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestRoutesAreScored(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the program")
	}
	questions := t.TempDir()
	labels := "# two are right\nPOST\t/login\tmain.go:login\nGET\t/\tmain.go:\nGET\t/gone\tmain.go:login\n"
	source := `package main

import "net/http"

func login(http.ResponseWriter, *http.Request) {}

func main() {
	http.HandleFunc("POST /login", login)
	http.HandleFunc("PUT /unlisted", login)
	http.HandleFunc("GET /", func(http.ResponseWriter, *http.Request) {})
}
`
	root := filepath.Join(t.TempDir(), "site")
	files := fstest.MapFS{"main.go": {Data: []byte(source)}, "go.mod": {Data: []byte("module site\n\ngo 1.22\n")}}
	if err := errors.Join(os.CopyFS(root, files), os.WriteFile(filepath.Join(questions, "site-routes.tsv"), []byte(labels), 0o600)); err != nil {
		t.Fatal(err)
	}
	out, err := bench(t, "--tables=routes", "--questions", questions, "--misses", "--check", root)
	for _, want := range []string{"| site | 3 | 2 | 1 | 1 | **no** |", "missed\tsite\tGET\t/gone", "invented\tsite\tPUT\t/unlisted"} {
		if !errors.Is(err, errMissed) || !strings.Contains(out, want) {
			t.Errorf("want %q and a missed target, got %v:\n%s", want, err, out)
		}
	}
}

func TestBadRequestsSayWhatToDo(t *testing.T) {
	for request, want := range map[string]string{
		"--tables=sped .":       "choose among",
		"--rows=frist .":        "choose rows among",
		"--languages=cobol .":   "choose among go",
		"--tables=routes .":     "or give --questions",
		"--runs=0 .":            "must be positive",
		"--calls=calls.tsv . .": "give one folder",
		"--exclude=.. .":        "inside the repository",
		"no-such-folder":        "can't open the repository",
	} {
		if _, err := bench(t, strings.Fields(request)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", request, err, want)
		}
	}
}
