package expr

import "github.com/sextant-nav/sextant/internal/syntax"

// TreeReader is a [Builder] for a language that is parsed by tree-sitter.
type TreeReader struct {
	*Builder
	// Read returns the expression of any node. A statement's is [Unknown].
	Read func(syntax.Node) *Expr
}

// Tree reads a whole file, and then shows each of its nodes to mark.
func (r *TreeReader) Tree(root syntax.Node, mark func(syntax.Node)) {
	r.Children(root)
	for n := range root.Descendants() {
		mark(n)
	}
}

// Children reads a node's operands.
func (r *TreeReader) Children(n syntax.Node) []*Expr {
	var values []*Expr
	for _, child := range n.Operands() {
		values = append(values, r.Read(child))
	}
	return values
}

// Optional is like Read, but gives nil for no node.
func (r *TreeReader) Optional(n syntax.Node) *Expr {
	if !n.Valid() {
		return nil
	}
	return r.Read(n)
}
