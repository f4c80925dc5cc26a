package extract

import (
	"bytes"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
	"github.com/sextant-nav/sextant/internal/lexical"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// parse parses a range of tokens between a prefix and a suffix. It returns the
// root, and the offset in the file at which the tree's text would start.
func (x *extractor) parse(r token.Range, prefix, suffix string) (root syntax.Node, base int, err error) {
	extent := x.Extent(r)
	c := masked{x, extent.Start - len(prefix), bytes.Repeat([]byte{' '}, len(prefix)+extent.End-extent.Start)}
	copy(c.text, prefix)
	c.write(r)
	tree, err := syntax.Parse(syntax.Rust, string(append(c.text, suffix...)))
	if err != nil {
		return syntax.Node{}, 0, err
	}
	return tree.Root(), c.base, nil
}

// masked is the copy of some source that the parser is shown.
type masked struct {
	*extractor
	base int
	text []byte
}

func (c masked) write(r token.Range) {
	// The contents of these groups are left out, and the brackets and repeat marks of those.
	emptied, repetitionEnds := -1, map[int]bool{}
	for i := r.From; i < r.To; i++ {
		switch text := c.Text(i); {
		case repetitionEnds[i]:
			i = c.repetitionEnd(i)
			continue
		case c.template && text == "$" && c.Text(i+1) == "(":
			repetitionEnds[c.Partner(i+1)] = true
			i++
			continue
		case c.IsMacroCall(i):
			emptied = i + 2
		case text == "macro_rules" && c.Text(i+1) == "!":
			emptied = c.rulesAt(i)
		case c.outline && text == "fn" && c.Kind(i+1) == token.Word:
			emptied = c.Find(token.Range{From: i, To: r.To}, "{", ";")
		case c.outline && text == "[" && (c.Text(i-1) == "=" || c.Text(i-2) == "="):
			emptied = i
		}
		if end := c.unparsable(i); end > i {
			i = end - 1
			continue
		}
		c.copy(i)
		if i == emptied && c.Kind(i) == token.Open {
			i = c.Partner(i) - 1
		}
	}
}

// rulesAt returns the bracket that opens the rules of the macro_rules at i.
func (x *extractor) rulesAt(i int) int {
	if x.Text(i+2) == "$" {
		return i + 4
	}
	return i + 3
}

// repetitionEnd returns the last token of the ")*" or "),+" that starts at i.
func (c masked) repetitionEnd(i int) int {
	isMark := func(i int) bool { return len(c.Text(i)) == 1 && strings.Contains("*+?", c.Text(i)) }
	if isMark(i+1) && c.Text(i+2) != "*" {
		return i + 1
	}
	return i + 2
}

func (c masked) copy(i int) {
	span, text := c.Span(i), c.Text(i)
	to := c.text[span.Start-c.base : span.End-c.base]
	switch kind := c.Kind(i); {
	case kind == token.String:
		to[0], to[len(to)-1] = '"', '"'
	case kind == token.Literal && (text[0] < '0' || text[0] > '9'):
		to[0] = '0'
	case c.template && text == "$":
		// A metavariable becomes an identifier, which fits in most places.
		if c.Text(i+1) != "crate" {
			to[0] = '_'
		}
	default:
		for j := range to {
			if to[j] = text[j]; to[j] >= 0x80 {
				to[j] = 'x'
			}
		}
		if text == "try" && c.Text(i+1) != "{" || text == "default" && !c.isQualifier(i) || text == "union" && !c.IsName(i+1) {
			to[0] = '_'
		} else if c.IsMacroCall(i) {
			to[0] = 'x' // the grammar has no macro named like a primitive type, such as str![…]
		}
	}
}

var afterQualifier = lexical.SetOf("fn unsafe async extern const")

func (c masked) isQualifier(i int) bool { return afterQualifier[c.Text(i+1)] }

// unparsable returns the end of what starts at i and is hidden from the grammar,
// which predates it or knows it only in some places, or else i.
func (c masked) unparsable(i int) int {
	previous, next := c.Text(i-1), c.Text(i+1)
	hide := false
	switch c.Text(i) {
	case "#":
		if content, _, ok := c.Attribute(i); ok {
			return content.To + 1
		}
	case "$":
		if c.template && (c.Text(i+1) == "vis" || c.Text(i+1) == "visibility") {
			return i + 2
		}
	case "pub", "macro":
		if keyword := c.Find(token.Range{From: i, To: min(i+5, c.Len())}, "macro"); c.ItemStart(keyword) == i && c.Text(keyword) == "macro" && c.IsName(keyword+1) {
			return c.Skip(c.Find(token.Range{From: keyword, To: c.Len()}, "{"))
		}
	case "+":
		if next == "use" {
			return c.SkipAngles(i + 2)
		}
	case "[":
		if next == "const" && c.Text(i+2) == "]" {
			return i + 3
		}
	case "~":
		if next == "const" {
			return i + 2
		}
	case "raw":
		if previous == "&" && (next == "const" || next == "mut") {
			return i + 2
		}
	case "const":
		hide = next == "trait" || next == "impl" || next == "unsafe" && (c.Text(i+2) == "trait" || c.Text(i+2) == "impl") ||
			(previous == "impl" || previous == ">") && c.IsName(i+1) && c.Text(i+2) != ":"
	case "unsafe":
		hide = next == "static" || next == "extern" && (c.Text(i+2) == "{" || c.Text(i+3) == "{")
	case "async":
		hide = next == "|" || next == "move" && c.Text(i+2) == "|"
	case "safe", "final":
		hide = next == "fn" || next == "static"
	case "default":
		hide = next == "type" || next == "impl"
	case "auto":
		hide = next == "trait"
	case "ref":
		hide = previous == "static" // lazy_static
	}
	if hide {
		return i + 1
	}
	return i
}

// span returns where a node is in the file.
func (x *extractor) span(n syntax.Node) fact.Span {
	within := func(offset int) int { return min(max(offset+x.base, 0), len(x.Source)) }
	return fact.NewSpan(within(n.Start()), within(n.End()))
}

// first returns a node's first token.
func (x *extractor) first(n syntax.Node) int { return x.At(x.span(n).Start) }

// tokens returns a node's tokens.
func (x *extractor) tokens(n syntax.Node) token.Range { return x.Within(x.span(n)) }

// name returns the identifier that a node is, or "" for a metavariable or no node.
func (x *extractor) name(n syntax.Node) string {
	text := x.file.Text(x.span(n))
	if !n.Valid() || strings.HasPrefix(text, "$") {
		return ""
	}
	return strings.TrimPrefix(text, "r#")
}
