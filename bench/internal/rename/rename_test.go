package rename

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sextant-nav/sextant/bench/internal/repo"
)

func TestAMissedPlaceIsBlamedOnItsPlan(t *testing.T) {
	const source = "package m\nfunc whole() {}\nfunc short() {}\nfunc vague() {}\nfunc Use() { whole(); short(); vague() }\n"
	dir := t.TempDir()
	for name, text := range map[string]string{"go.mod": "module m\n", "m.go": source} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	r, err := repo.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	at := func(line, end int, kind string) Place {
		return Place{Path: "m.go", Line: line, EndColumn: end, Kind: kind}
	}
	outcomes, err := Try(t.Context(), r, "go build", []Plan{
		{"whole", []Place{at(2, 11, "declaration"), at(5, 19, "direct")}},
		{"short", []Place{at(3, 11, "declaration")}},
		{"vague", []Place{at(4, 11, "declaration"), at(5, 37, "name"), at(1, 10, "name")}},
	})
	if err != nil {
		t.Fatal(err)
	}
	for n, want := range []struct {
		errors int
		unsure int
	}{{0, 0}, {1, 0}, {0, 1}} {
		if got := outcomes[n]; len(got.Errors) != want.errors || len(got.Unsure) != want.unsure {
			t.Errorf("plan %d: got %+v, want %+v", n, got, want)
		}
	}
	if text, _ := os.ReadFile(r.Path("m.go")); string(text) != source {
		t.Errorf("the source was left as\n%s", text)
	}
}
