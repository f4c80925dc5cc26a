// Package syntax parses source text with tree-sitter. It is the only package
// that knows the binding; a language may bring a grammar to [NewGrammar].
//
// A call into C costs more than the work done for most nodes, so [Parse] has C
// write the whole tree into one array, and frees tree-sitter's own tree at once.
// A [Tree] is plain, immutable Go memory that needs no closing. The price is that
// trees are never parsed incrementally, and that whatever needs tree-sitter's
// tree, such as a [Query], has to run inside that one call.
package syntax

// #include <stdlib.h>
// #include "flatten.h"
import "C"

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
	"unsafe"
)

// MaxDepth is the deepest nesting that [Parse] accepts, so that a recursive walk
// of any tree is safe.
const MaxDepth = 10_000

// TimeLimit is far above what any text written by hand needs: error recovery on
// text in another language can take quadratic time.
const TimeLimit = 30 * time.Second

// The reasons for which a text has no tree. Syntax errors are not among them.
var (
	ErrTooDeep = fmt.Errorf("it nests deeper than %d levels", MaxDepth)
	ErrTooSlow = fmt.Errorf("parsing it takes over %s", TimeLimit)
	errFailed  = errors.New("it is too large for the parser")
)

// Tree is a parsed text.
type Tree struct {
	grammar *tables
	source  string
	nodes   []flatNode
	// captures are set by [Query.Run].
	captures []flatCapture
}

type (
	flatNode    = C.FlatNode
	flatCapture = C.FlatCapture
)

const (
	flagNamed    = C.FLAT_NAMED
	flagMissing  = C.FLAT_MISSING
	flagHasError = C.FLAT_HAS_ERROR
	flagHasChild = C.FLAT_HAS_CHILD
)

// Parse returns the tree of a text. What does not fit the grammar becomes error
// nodes and missing nodes. It is safe for concurrent use.
func Parse(g *Grammar, source string) (*Tree, error) { return parse(g, nil, source, TimeLimit) }

func parse(g *Grammar, query *C.TSQuery, source string, limit time.Duration) (*Tree, error) {
	if len(source) > math.MaxInt32 {
		return nil, errFailed
	}
	grammar := g.tables()
	text := (*C.char)(unsafe.Pointer(unsafe.StringData(source)))
	flat := C.sextant_parse(grammar.language, query, text, C.uint32_t(len(source)), C.uint64_t(limit.Microseconds()), MaxDepth)
	defer C.free(unsafe.Pointer(flat.nodes))
	defer C.free(unsafe.Pointer(flat.captures))
	switch flat.status {
	case C.FLAT_OK:
		nodes, captures := unsafe.Slice(flat.nodes, flat.count), unsafe.Slice(flat.captures, flat.capture_count)
		return &Tree{grammar, source, slices.Clone(nodes), slices.Clone(captures)}, nil
	case C.FLAT_TOO_DEEP:
		return nil, ErrTooDeep
	case C.FLAT_TOO_SLOW:
		return nil, ErrTooSlow
	}
	return nil, errFailed
}

// Root returns the node of the whole text.
func (t *Tree) Root() Node { return Node{t, 1} }
