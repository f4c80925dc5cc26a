package syntax

import (
	"iter"

	"github.com/sextant-nav/sextant/index/fact"
)

// Descendants yields all nodes inside n, each before those inside it.
func (n Node) Descendants() iter.Seq[Node] {
	return func(yield func(Node) bool) { n.descend(yield) }
}

func (n Node) descend(yield func(Node) bool) bool {
	for child := n.FirstChild(); child.Valid(); child = child.Next() {
		if !yield(child) || !child.descend(yield) {
			return false
		}
	}
	return true
}

// Operands returns the spans of a node's named children, without comments.
func (n Node) Operands() []fact.Span {
	var spans []fact.Span
	for child := range n.NamedChildren() {
		if kind := child.Kind(); kind != "comment" && kind != "line_comment" && kind != "block_comment" {
			spans = append(spans, child.Span())
		}
	}
	return spans
}
