package casetest

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
)

// ask decodes the whole answer to a question about a symbol.
func ask(t *testing.T, w *testkit.Workspace, op, symbol string, result any) error {
	request := tool.Request{Op: op, Args: tool.Args{"symbol": symbol, "all": true}, JSON: true}
	response := w.Do(t.Context(), request, nil)
	if response.Error != nil {
		return response.Error
	}
	return json.Unmarshal([]byte(response.Output), result)
}

// diffLines lists the first lines that only one of two texts has.
func diffLines(want, got string) string {
	const most = 20
	var b strings.Builder
	list := func(sign, text, other string) {
		others := map[string]bool{}
		for line := range strings.Lines(other) {
			others[line] = true
		}
		listed := 0
		for line := range strings.Lines(text) {
			if !others[line] && listed < most {
				listed++
				fmt.Fprint(&b, sign, line)
			}
		}
	}
	list("-", want, got)
	list("+", got, want)
	if b.Len() == 0 && want != got {
		return "the same lines, in another order or number\n"
	}
	return b.String()
}

// listFiles returns the hash of each file under a folder.
func listFiles(t *testing.T, root string) map[string]string {
	hashes := map[string]string{}
	folder := os.DirFS(root)
	err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := fs.ReadFile(folder, path)
		hashes[path] = fact.Hash(string(data))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return hashes
}
