package syntax

// #include "flatten.h"
import "C"

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"sort"
	"strings"
	"sync"
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"
)

// Query is a text in tree-sitter's query language. Its predicates are #eq?,
// #any-of? and #match?, each also with "not-", between a capture and strings.
type Query struct {
	grammar  *Grammar
	compiled func() (*compiledQuery, error)
}

type compiledQuery struct {
	binding *sitter.Query
	names   []string
	// predicates are by pattern.
	predicates [][]predicate
}

type predicate struct {
	capture string
	accepts func(text string) bool
	negated bool
}

// NewQuery returns a query that is compiled when first run, which for a large
// grammar takes a noticeable part of a second.
func NewQuery(g *Grammar, text string) *Query {
	return &Query{g, sync.OnceValues(func() (*compiledQuery, error) { return compile(g, text) })}
}

func compile(g *Grammar, text string) (*compiledQuery, error) {
	binding, err := sitter.NewQuery([]byte(text), g.tables().binding)
	if err != nil {
		return nil, fmt.Errorf("its query is invalid: %w", err)
	}
	q := &compiledQuery{binding: binding, predicates: make([][]predicate, binding.PatternCount())}
	for id := range binding.CaptureCount() {
		q.names = append(q.names, binding.CaptureNameForId(id))
	}
	for pattern := range binding.PatternCount() {
		for _, steps := range binding.PredicatesForPattern(pattern) {
			p, err := q.readPredicate(steps)
			if err != nil {
				return nil, fmt.Errorf("pattern %d of its query is invalid: %w", pattern+1, err)
			}
			q.predicates[pattern] = append(q.predicates[pattern], p)
		}
	}
	return q, nil
}

func (q *compiledQuery) readPredicate(steps []sitter.QueryPredicateStep) (p predicate, err error) {
	var words []string
	for _, step := range steps {
		switch step.Type {
		case sitter.QueryPredicateStepTypeCapture:
			p.capture = q.names[step.ValueId]
		case sitter.QueryPredicateStepTypeString:
			words = append(words, q.binding.StringValueForId(step.ValueId))
		}
	}
	if len(words) < 2 || p.capture == "" {
		return p, fmt.Errorf("the predicate %v needs a capture and a string", words)
	}
	operator, negated := strings.CutPrefix(words[0], "not-")
	switch p.negated = negated; operator {
	case "eq?", "any-of?":
		p.accepts = func(text string) bool { return slices.Contains(words[1:], text) }
	case "match?":
		pattern, err := regexp.Compile(words[1])
		if err != nil {
			return p, err
		}
		p.accepts = pattern.MatchString
	default:
		return p, fmt.Errorf("there is no predicate #%s", words[0])
	}
	return p, nil
}

// Match is the nodes that one pattern captured in one place.
type Match struct {
	// Pattern counts the query's patterns from 0.
	Pattern  int
	Captures []Capture
}

// Capture is a node with its name in the pattern, without the "@".
type Capture struct {
	Name string
	Node
}

// Get returns the first node captured by a name.
func (m Match) Get(name string) Node {
	for _, c := range m.Captures {
		if c.Name == name {
			return c.Node
		}
	}
	return Node{}
}

// Run is like [Parse], and also returns the matches, in the order of the patterns.
func (q *Query) Run(source string) (*Tree, []Match, error) {
	compiled, err := q.compiled()
	if err != nil {
		return nil, nil, err
	}
	// The binding's Query starts with an unexported pointer, which its finalizer frees.
	tree, err := parse(q.grammar, *(**C.TSQuery)(unsafe.Pointer(compiled.binding)), source, TimeLimit)
	runtime.KeepAlive(compiled)
	if err != nil {
		return nil, nil, err
	}
	var matches []Match
	captures := make([]Capture, len(tree.captures))
	for from, to := 0, 0; from < len(captures); from = to {
		first := tree.captures[from]
		for ; to < len(captures) && tree.captures[to].match == first.match; to++ {
			captures[to] = Capture{compiled.names[tree.captures[to].name], tree.captured(tree.captures[to])}
		}
		m := Match{int(first.pattern), captures[from:to:to]}
		fails := func(p predicate) bool { return p.accepts(m.Get(p.capture).Text()) == p.negated }
		if !slices.ContainsFunc(compiled.predicates[m.Pattern], fails) {
			matches = append(matches, m)
		}
	}
	tree.captures = nil
	slices.SortStableFunc(matches, func(a, b Match) int { return a.Pattern - b.Pattern })
	return tree, matches, nil
}

// captured finds a capture's node. In preorder, starts never decrease.
func (t *Tree) captured(c flatCapture) Node {
	i := sort.Search(len(t.nodes), func(i int) bool { return i > 0 && t.nodes[i].start >= c.start })
	for ; i < len(t.nodes) && t.nodes[i].start == c.start; i++ {
		if t.nodes[i].end == c.end && t.nodes[i].symbol == c.symbol {
			return Node{t, uint32(i)}
		}
	}
	return Node{}
}
