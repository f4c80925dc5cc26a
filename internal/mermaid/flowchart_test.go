package mermaid

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/toolchain"
)

// Marked, which Mermaid depends on, is only here as a program by which to tell the install.
var parser = toolchain.Tool{
	Name: "mermaid", Version: "11.4.1", Binary: "marked", Probe: []string{"--version"}, Private: true,
	NPM: []string{"mermaid@11.4.1", "jsdom@22.1.0"},
}

// countParts prints the numbers of nodes and edges that Mermaid finds in its input.
const countParts = `
import { readFileSync } from 'node:fs'
import { JSDOM } from 'jsdom'
globalThis.window = new JSDOM('').window
globalThis.document = window.document
const { default: mermaid } = await import('mermaid')
const text = readFileSync(0, 'utf8')
await mermaid.parse(text)
const { db } = await mermaid.mermaidAPI.getDiagramFromText(text)
console.log(db.getVertices().size, db.getEdges().length)
`

func TestMermaidParsesAnyLabel(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs Node, and may install packages")
	}
	home, err := config.Home()
	if err != nil {
		t.Fatal(err)
	}
	installed, err := (&toolchain.Manager{Dir: filepath.Join(home, "tools")}).Ensure(t.Context(), parser)
	if err != nil {
		t.Fatal(err)
	}
	pieces := []string{
		"", " ", "\n", "\r", "\x00", "\xff", `"`, "`", "'", `\`, "#", ";", "&", "|", "[", "]", "(", ")", "{", "}", "<b>", "-->", "%%", "%%{init: {", "}%%",
		"end", "graph", "subgraph", "direction TB", "style n1 fill:#f00;", "classDef a:#1;", "click", "accTitle: x", "fa:fa-car", "@{", "$$", "---", "é😀", "_a_", "T::new",
	}
	labels := pieces
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		labels = append(labels, pieces[random.IntN(len(pieces))]+pieces[random.IntN(len(pieces))]+pieces[random.IntN(len(pieces))])
	}
	chart := Chart{Notes: labels, Subjects: []Node{{"subject", "subject"}}}
	for i, label := range labels {
		chart.Edges = append(chart.Edges, Edge{From: chart.Subjects[0], To: Node{fmt.Sprint(i), label}, Label: label, Dotted: i%2 == 0})
	}
	node := exec.Command("node", "--input-type=module", "--eval", countParts)
	node.Dir, node.Stdin = installed.Prefix, strings.NewReader(chart.String())
	out, err := node.CombinedOutput()
	if want := fmt.Sprintln(len(labels)+1, len(labels)); err != nil || string(out) != want {
		t.Errorf("got %s (%v), want %s", out, err, want)
	}
}
