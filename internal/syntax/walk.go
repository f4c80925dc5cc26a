package syntax

import (
	"iter"
	"strings"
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

// Operands returns a node's named children, without comments and Rust's mut and lifetimes.
func (n Node) Operands() []Node {
	var operands []Node
	for child := range n.NamedChildren() {
		if kind := child.Kind(); !strings.HasSuffix(kind, "comment") && kind != "mutable_specifier" && kind != "lifetime" {
			operands = append(operands, child)
		}
	}
	return operands
}

// FirstOperand returns the first of [Node.Operands], or no node.
func (n Node) FirstOperand() Node { return append(n.Operands(), Node{})[0] }
