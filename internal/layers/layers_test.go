// Package layers holds the test that keeps imports in the order of docs/architecture.md.
package layers

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/sextant-nav/sextant/"

// ranks returns each package's position in the manual's table.
func ranks(t *testing.T) map[string]int {
	manual, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(manual), "| package | its one job |")
	table, _, _ = strings.Cut(table, "\n\n")
	rank := map[string]int{}
	for i, m := range regexp.MustCompile("`([a-z/-]+)`").FindAllStringSubmatch(table, -1) {
		rank[m[1]] = i + 1
	}
	return rank
}

func TestImportsPointDown(t *testing.T) {
	rank := ranks(t)
	rankOf := func(path string) int {
		for ; rank[path] == 0 && strings.Contains(path, "/"); path = path[:strings.LastIndexByte(path, '/')] {
		}
		return rank[path]
	}
	listing, err := exec.Command("go", "list", "-f", `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		from := strings.TrimPrefix(fields[0], module)
		isBench := strings.HasPrefix(from, "bench")
		if !isBench && rankOf(from) == 0 {
			t.Errorf("%s is not in the table of docs/architecture.md", from)
		}
		for _, imported := range fields[1:] {
			switch to, ours := strings.CutPrefix(imported, module); {
			case strings.HasSuffix(imported, "go-tree-sitter") && from != "internal/syntax":
				t.Errorf("%s imports tree-sitter, which only internal/syntax may", from)
			case !ours:
			case isBench != strings.HasPrefix(to, "bench"):
				t.Errorf("%s imports %s, but the benchmark shares no code with the product", from, to)
			case rankOf(to) < rankOf(from):
				t.Errorf("%s imports %s, which stands above it", from, to)
			}
		}
	}
}
