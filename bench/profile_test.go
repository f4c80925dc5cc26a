package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestProfileCountsEachKindOfCall(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a language server")
	}
	const source = `class Store:
    def __init__(self):
        pass

    def typed(self):
        pass

    def untyped(self):
        pass

    def reflected(self):
        pass


def main(store):
    Store().typed()
    store.untyped()
    getattr(store, "re" + "flected")()


main(Store())
`
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "shop.py"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := bench(t, "--tables=profile", "--alone", "--tests=python3 shop.py", dir)
	for _, want := range []string{"name | 5 | 0.8000 | 1.0000 |  | 0.0000 |", "all | 6 | 0.6666 | 0.8333 |  | 0.1666 |"} {
		if err != nil || !strings.Contains(out, want) {
			t.Errorf("want %q: %v\n%s", want, err, out)
		}
	}
}
