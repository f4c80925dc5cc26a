package main

import (
	"strings"
	"testing"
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

func TestBadRequestsSayWhatToDo(t *testing.T) {
	for request, want := range map[string]string{
		"--tables=sped .":       "choose among",
		"--rows=frist .":        "choose rows among",
		"--languages=cobol .":   "choose among go",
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
