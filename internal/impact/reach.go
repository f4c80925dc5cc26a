package impact

import (
	"math/big"
	"slices"
	"sort"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/query"
)

// A node is something that can run or be used: a declaration, or the loading of a file.
type node struct {
	lang.Symbol
	causes []cause
	// effects are the causes of other nodes that have this one in them.
	effects []effect
	// tests holds a bit for each test that reaches the node.
	tests big.Int
	// byName is set if some cause is a site that no compiler decided.
	byName bool
}

// A cause is a node whose running may run another. A call through an interface
// reaches a method only if a value of its type exists, so such a cause counts
// only for the tests that also reach the type: its gate.
type cause struct{ by, gate *node }

type effect struct {
	on *node
	cause
}

// reach is the part of the graph that leads to some symbols, walked backwards.
type reach struct {
	g     *query.Graph
	repo  lang.Repository
	nodes map[nodeKey]*node
	order []*node
	uses  map[fact.ID][]query.Hit
	// tests are the nodes that stand for tests; each has the bit of its index.
	tests []*node
}

// nodeKey has a path only for a file's top-level code, whose ID may be shared.
type nodeKey struct {
	id   fact.ID
	path string
}

func keyOf(sym lang.Symbol) nodeKey {
	if sym.Name == lang.ModuleName || sym.Kind == fact.Test {
		return nodeKey{sym.ID, sym.Path()}
	}
	return nodeKey{id: sym.ID}
}

func (r *reach) node(sym lang.Symbol) *node {
	key := keyOf(sym)
	if r.nodes[key] == nil {
		r.nodes[key] = &node{Symbol: sym}
		r.order = append(r.order, r.nodes[key])
	}
	return r.nodes[key]
}

func (r *reach) loading(f *fact.File) *node { return r.node(lang.DeclOf(f, fact.TopLevel)) }

func (n *node) add(by, gate *node) {
	if c := (cause{by, gate}); by != n && (len(n.causes) == 0 || n.causes[len(n.causes)-1] != c) {
		n.causes, by.effects = append(n.causes, c), append(by.effects, effect{n, c})
		if gate != nil {
			gate.effects = append(gate.effects, effect{n, c})
		}
	}
}

// explore finds the causes of all nodes, and then which tests reach each.
func (r *reach) explore() {
	for i := 0; i < len(r.order); i++ {
		switch n := r.order[i]; {
		case n.File == nil:
			r.addUses(n, n.Symbol, lang.Symbol{})
		case n.Name == lang.ModuleName:
			r.exploreFile(n)
		case n.Kind == fact.Test || n.Is(fact.TestCase):
			r.exploreTest(n)
		default:
			r.exploreDeclaration(n)
		}
	}
	queue := slices.Clone(r.tests)
	queued := map[*node]bool{}
	var reached, gated big.Int
	for ; len(queue) > 0; queue = queue[1:] {
		queued[queue[0]] = false
		for _, e := range queue[0].effects {
			n, passed := e.on, &e.by.tests
			if e.gate != nil {
				passed = gated.And(passed, &e.gate.tests)
			}
			reached.Or(&n.tests, passed)
			if reached.Cmp(&n.tests) != 0 {
				if n.tests.Set(&reached); !queued[n] {
					queued[n], queue = true, append(queue, n)
				}
			}
		}
	}
}

func (r *reach) markTest(n *node) {
	n.tests.SetBit(&n.tests, len(r.tests), 1)
	r.tests = append(r.tests, n)
}

// exploreFile finds what loads a file: its own tests, and the files that depend on it.
func (r *reach) exploreFile(n *node) {
	if !r.addTestsIn(n, n.Symbol) && runsWhole(n.File) {
		r.markTest(n)
	}
	for _, key := range n.File.Provides {
		for _, path := range r.g.Paths(index.Dependents, key) {
			if f := r.g.File(path); f != nil {
				n.add(r.loading(f), nil)
			}
		}
	}
}

// addTestsIn makes the tests in a declaration causes of a node, and reports whether there are any.
func (r *reach) addTestsIn(n *node, in lang.Symbol) (found bool) {
	decls := in.File.Decls
	first := sort.Search(len(decls), func(i int) bool { return decls[i].Span.Start >= in.Span.Start })
	for i := first; i < len(decls) && decls[i].Span.Start <= in.Span.End; i++ {
		if d := &decls[i]; (d.Kind == fact.Test || d.Is(fact.TestCase)) && in.Span.Covers(d.Span) && d.ID != n.ID {
			n.add(r.node(lang.DeclOf(in.File, i)), nil)
			found = true
		}
	}
	return found
}

// exploreTest handles a test, or a suite, whose own code runs for all tests in it.
func (r *reach) exploreTest(n *node) {
	if !r.addTestsIn(n, n.Symbol) || n.Is(fact.TestCase) {
		r.markTest(n)
	}
	// A function that declares tests is run by the files that call it.
	for i := n.Parent; i != fact.TopLevel; i = n.File.Decls[i].Parent {
		if d := &n.File.Decls[i]; d.Kind != fact.Test && d.Kind != fact.Module && !d.Is(fact.Closure) {
			n.add(r.node(lang.DeclOf(n.File, i)), nil)
		}
	}
	if n.Kind != fact.Test {
		r.addUses(n, n.Symbol, lang.Symbol{})
	}
}

func (r *reach) exploreDeclaration(n *node) {
	var supers []lang.Symbol
	if !n.Kind.IsType() && n.Kind != fact.Impl {
		supers = r.g.Supers(n.Symbol)
	}
	receiver := r.receiver(n.Symbol)
	r.addUses(n, n.Symbol, receiver)
	unseen := n.Kind.IsCode() && r.g.Implicit(n.Symbol) != ""
	for _, super := range supers {
		if super.File == nil && receiver.Decl != nil {
			unseen = true // a dependency may call it on any value
		} else {
			r.addUses(n, super, receiver)
		}
	}
	switch {
	case unseen && receiver.Decl != nil:
		n.add(r.node(receiver), nil)
	case unseen:
		r.addEntry(n)
	}
	for _, d := range r.g.Declared(n.ID) {
		r.addHolder(n, d)
	}
	switch {
	case n.Kind == fact.Impl:
		for _, member := range r.g.Members(n.ID) {
			n.add(r.node(member), nil)
		}
	case n.Kind == fact.Module:
		r.addTestsIn(n, n.Symbol)
	case n.Kind == fact.Class && n.File.Test:
		// A runner makes an object of the class for each test that it has or inherits.
		for _, class := range append(lang.Ancestors(r.g, n.Symbol), n.Symbol) {
			if class.File != nil {
				r.addTestsIn(n, class)
			}
		}
	case (n.Kind == fact.Variable || n.Kind == fact.Constant) && n.Parent == fact.TopLevel && hasCall(n.File, n.Span):
		n.add(r.loading(n.File), nil)
	}
}

// addUses makes causes of a node of the code that uses it, or a member that it
// implements. The receiver, if any, gates the uses that may mean another.
func (r *reach) addUses(n *node, used, receiver lang.Symbol) {
	if _, known := r.uses[used.ID]; !known {
		r.uses[used.ID] = r.g.Refs(used)
	}
	for _, hit := range r.uses[used.ID] {
		if hit.Role == fact.RoleImport || hit.Exact && used.ID != n.ID {
			continue
		}
		var gate *node
		if receiver.Decl != nil && (used.ID != n.ID || hit.Kind == query.Name) {
			gate = r.node(receiver)
		}
		n.byName = n.byName || hit.Kind == query.Name
		n.add(r.node(hit.Owner()), gate)
	}
}

// addHolder makes what holds a declaration a cause of it, where using the one
// may use the other unnamed: the type of a field or a constructor, or the value
// or function that has a function in it.
func (r *reach) addHolder(n *node, d lang.Symbol) {
	if d.Parent == fact.TopLevel {
		return
	}
	holder := lang.DeclOf(d.File, d.Parent)
	isMember := holder.Kind.IsType() || holder.Kind == fact.Impl
	if holder.Kind != fact.Module && (!isMember || !d.Kind.IsCode() || d.Kind == fact.Constructor) {
		n.add(r.node(holder), nil)
	}
}

// addEntry handles a function that a runtime calls: when its file is loaded, or
// when a test starts the program.
func (r *reach) addEntry(n *node) {
	n.add(r.loading(n.File), nil)
	if tester, ok := all.Named(n.File.Language).(lang.Tester); ok {
		for _, path := range tester.Launchers(r.repo, n.Symbol) {
			if f := r.g.File(path); f != nil {
				n.add(r.loading(f), nil)
			}
		}
	}
}

// receiver returns the type of the repository's that a method is of, if it has one.
func (r *reach) receiver(sym lang.Symbol) lang.Symbol {
	if sym.Owner == "" || sym.Is(fact.Abstract) {
		return lang.Symbol{}
	}
	owner := r.g.Symbol(sym.Owner)
	if owner.Kind == fact.Impl {
		block := owner
		for from, to := block.File.SitesIn(block.Span); from < to && owner.Kind == fact.Impl; from++ {
			if site := &block.File.Sites[from]; site.Role == fact.RoleImplementor {
				for _, t := range r.g.Meaning(block.File, site).Targets {
					owner = r.g.Target(t)
				}
			}
		}
	}
	if owner.File == nil || owner.Kind == fact.Impl {
		return lang.Symbol{}
	}
	return owner
}

func runsWhole(f *fact.File) bool {
	tester, ok := all.Named(f.Language).(lang.Tester)
	return ok && tester.RunsWhole(f)
}
