package tool_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
)

func TestSourceIsCutIntoPiecesWithoutLoss(t *testing.T) {
	const text = "/* 😀\r\n\xe9 */ function f() {\r\n\r\n  return `é${g()}`; // end\r\n}"
	root := testkit.Project(t, "-- tsconfig.json --\n{}\n")
	testkit.Write(t, root, "a.ts", text)
	var source tool.Source
	testkit.Open(t, root).JSON("source", tool.Args{"path": "a.ts"}, &source)

	if got, want := source.Text(), strings.ToValidUTF8(strings.ReplaceAll(text, "\r", ""), "\uFFFD")+"\n"; got != want {
		t.Errorf("the text is %q, want %q", got, want)
	}
	var got []string
	for i, line := range source.Lines {
		for _, piece := range line {
			switch {
			case piece.Symbol != nil:
				got = append(got, fmt.Sprintf("%s %s", piece.Class, source.Symbols[*piece.Symbol].Signature))
			case piece.Column > 0:
				got = append(got, fmt.Sprintf("%s %s at %d:%d", piece.Class, piece.Text, i+1, piece.Column))
			case piece.Class == "comment":
				got = append(got, piece.Text)
			}
		}
	}
	if got, want := strings.Join(got, "|"), "/* 😀|\uFFFD */|declaration function f()|use g at 4:14|// end"; got != want {
		t.Errorf("the pieces are %s, want %s", got, want)
	}
}

func TestSourceRefusesWhatIsNoText(t *testing.T) {
	root := testkit.Project(t, "-- notes.md --\n# Notes\n-- image.png --\nPNG\x00\x01\x02\n")
	w := testkit.Open(t, root)
	if got := w.Text("source", tool.Args{"path": "notes.md"}); got != "# Notes\n" {
		t.Errorf("notes.md is %q", got)
	}
	if response := w.Try("source", tool.Args{"path": "image.png"}); response.Error == nil || response.Error.Code != tool.CodeRefused {
		t.Errorf("an image gives %+v", response)
	}
}

func TestRevisionChangesWithAnyFile(t *testing.T) {
	root := testkit.Project(t, "-- go.mod --\nmodule a\n-- a.go --\npackage a\n")
	w := testkit.Open(t, root)
	seen := map[string]bool{w.Text("revision", nil): true}
	for _, path := range []string{"a.go", "b.go", "notes.md"} {
		testkit.Write(t, root, path, "package a // edited\n")
		revision := w.Text("revision", nil)
		if seen[revision] {
			t.Errorf("the revision is the same after writing %s", path)
		}
		seen[revision] = true
	}
}
