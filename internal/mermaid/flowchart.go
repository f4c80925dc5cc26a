// Package mermaid writes flowcharts that Mermaid accepts whatever is in their labels.
//
// No text from a repository becomes syntax: nodes are numbered, and labels are
// quoted with all but plain characters written as entities.
package mermaid

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// Mermaid refuses, unless configured otherwise, a chart beyond these.
const (
	MaxEdges = 500
	MaxSize  = 50000
)

// Node is a box. Nodes with the same Key are one.
type Node struct{ Key, Label string }

// Edge is an arrow.
type Edge struct {
	From, To Node
	Label    string
	// Dotted marks an edge that may not be taken.
	Dotted bool
}

// Chart is a flowchart from left to right.
type Chart struct {
	// Notes become comments.
	Notes []string
	// Subjects are drawn in bold, with or without edges.
	Subjects []Node
	Edges    []Edge
}

// String returns the chart's source.
func (c Chart) String() string {
	var b strings.Builder
	b.WriteString("flowchart LR\n")
	for _, note := range c.Notes {
		// "%%{" would start a directive even inside a comment.
		if note = strings.Join(strings.Fields(strings.ReplaceAll(note, "%%", "% % ")), " "); note != "" {
			fmt.Fprintf(&b, "  %%%% %s\n", note)
		}
	}
	numbers := map[string]int{}
	declare := func(n Node) int {
		if numbers[n.Key] == 0 {
			numbers[n.Key] = len(numbers) + 1
			fmt.Fprintf(&b, "  n%d[\"%s\"]\n", numbers[n.Key], escape(n.Label))
		}
		return numbers[n.Key]
	}
	for _, subject := range c.Subjects {
		number := declare(subject)
		fmt.Fprintf(&b, "  style n%d stroke-width:3px\n", number)
	}
	for _, e := range c.Edges {
		from, to, arrow := declare(e.From), declare(e.To), "-->"
		if e.Dotted {
			arrow = "-.->"
		}
		if e.Label != "" {
			arrow += `|"` + escape(e.Label) + `"|`
		}
		fmt.Fprintf(&b, "  n%d %s n%d\n", from, arrow, to)
	}
	return b.String()
}

// keywords are what Mermaid looks for anywhere on a line, even between quotes.
var keywords = regexp.MustCompile(`direction |style|classDef|fa[bklrs]?:fa-`)

func escape(label string) string {
	var b strings.Builder
	for _, r := range label {
		switch {
		case unicode.IsSpace(r) || unicode.IsControl(r):
			b.WriteByte(' ')
		case r < 0x80 && (unicode.IsLetter(r) || unicode.IsDigit(r)), strings.ContainsRune(".,:/-@'()", r):
			b.WriteRune(r)
		case r == '_' && !strings.Contains(" "+label, " _"):
			b.WriteRune(r) // one that starts a word would start emphasis
		default:
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	if strings.TrimSpace(b.String()) == "" {
		return "#160;"
	}
	return keywords.ReplaceAllStringFunc(b.String(), func(word string) string { return fmt.Sprintf("#%d;%s", word[0], word[1:]) })
}
