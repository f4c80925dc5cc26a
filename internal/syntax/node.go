package syntax

import (
	"iter"
	"math"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
)

// Node is a node of a tree. Nodes are small values, and equal when they are the
// same node. The zero Node is invalid: it is what a step that leads nowhere
// returns, and its methods return zero values, so steps can be chained.
type Node struct {
	tree  *Tree
	index uint32
}

const errorSymbol = math.MaxUint16

var noNode flatNode

func (n Node) flat() *flatNode {
	if n.tree == nil {
		return &noNode
	}
	return &n.tree.nodes[n.index]
}

func (n Node) at(index uint32) Node {
	if index == 0 {
		return Node{}
	}
	return Node{n.tree, index}
}

// Valid reports whether n is a node at all.
func (n Node) Valid() bool { return n.tree != nil }

// Kind returns the name of the node's rule, the text of a keyword or
// punctuation, or "ERROR".
func (n Node) Kind() string {
	switch {
	case !n.Valid():
		return ""
	case int(n.flat().symbol) >= len(n.tree.grammar.kinds):
		return "ERROR"
	}
	return n.tree.grammar.kinds[n.flat().symbol]
}

// Named reports whether the node is a rule's, not a keyword or punctuation.
func (n Node) Named() bool { return n.flat().flags&flagNamed != 0 }

// IsError reports whether the node holds text that the parser could not place.
func (n Node) IsError() bool { return n.flat().symbol == errorSymbol }

// IsMissing reports whether the parser made the node up to recover from an error.
func (n Node) IsMissing() bool { return n.flat().flags&flagMissing != 0 }

// HasError reports whether the node is or holds an error node or a missing one.
func (n Node) HasError() bool { return n.flat().flags&flagHasError != 0 || n.IsError() }

// Start returns the offset of the node's first byte.
func (n Node) Start() int { return int(n.flat().start) }

// End returns the offset after the node's last byte.
func (n Node) End() int { return int(n.flat().end) }

// Span returns the node's offsets.
func (n Node) Span() fact.Span { return fact.NewSpan(n.Start(), n.End()) }

// Text returns the node's source, without copying it.
func (n Node) Text() string {
	if !n.Valid() {
		return ""
	}
	return n.tree.source[n.Start():n.End()]
}

// Parent returns the node around n.
func (n Node) Parent() Node { return n.at(uint32(n.flat().parent)) }

// Next returns the next sibling, named or not.
func (n Node) Next() Node { return n.at(uint32(n.flat().next)) }

// Prev returns the previous sibling, named or not.
func (n Node) Prev() Node { return n.at(uint32(n.flat().prev)) }

// FirstChild returns the first child, named or not.
func (n Node) FirstChild() Node {
	if n.flat().flags&flagHasChild == 0 {
		return Node{}
	}
	return Node{n.tree, n.index + 1}
}

// FieldName returns the field of its parent that n is in, or "".
func (n Node) FieldName() string {
	if !n.Valid() {
		return ""
	}
	return n.tree.grammar.fields[n.flat().field]
}

// Field returns the first child in the field.
func (n Node) Field(name string) Node {
	child := n.FirstChild()
	for child.Valid() && child.FieldName() != name {
		child = child.Next()
	}
	return child
}

// Child returns the first child of the kind.
func (n Node) Child(kind string) Node {
	child := n.FirstChild()
	for child.Valid() && child.Kind() != kind {
		child = child.Next()
	}
	return child
}

// Children yields all children in order, comments among them.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := n.FirstChild(); child.Valid() && yield(child); {
			child = child.Next()
		}
	}
}

// NamedChildren yields the named children in order, comments among them.
func (n Node) NamedChildren() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := n.FirstChild(); child.Valid() && (!child.Named() || yield(child)); {
			child = child.Next()
		}
	}
}

// String returns the named nodes under n as an S-expression.
func (n Node) String() string {
	var b strings.Builder
	n.format(&b)
	return b.String()
}

func (n Node) format(b *strings.Builder) {
	b.WriteString("(" + n.Kind())
	for child := range n.NamedChildren() {
		b.WriteByte(' ')
		if field := child.FieldName(); field != "" {
			b.WriteString(field + ": ")
		}
		child.format(b)
	}
	b.WriteByte(')')
}
