package methodset

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
)

// typeTerm is a term with what is needed to read it.
type typeTerm struct {
	shape.Term
	// in is the declaration in which it is written.
	in lang.Symbol
	// args are what its positional parameters stand for; nil if they are free.
	args []typeTerm
}

func (t typeTerm) children() []typeTerm {
	var children []typeTerm
	for _, arg := range t.Args {
		children = append(children, typeTerm{arg, t.in, t.args})
	}
	return children
}

// side tells the interface's type parameters from the implementation's.
type side bool

type sided struct {
	typeTerm
	side side
}

type variable struct {
	name string
	side side
}

// unifier compares the signatures of one interface and one type. A parameter
// must stand for the same type in all of them.
type unifier struct {
	*joiner
	bound map[variable]sided
	// doubt is set when a match rests on a name that no compiler could resolve.
	doubt *fact.Gap
}

// implements reports whether a type with the methods have satisfies the
// interface with the methods want.
func (j *joiner) implements(have, want *set) bool {
	u := unifier{joiner: j}
	complete := true
	for k := range want.methods {
		if have.methods[k] == nil {
			if complete = false; have.doubt == nil {
				return false
			}
		}
	}
	// Most signatures agree as text, and the rest are compared in a fixed order,
	// so that the same sites are read on every run.
	var differing []string
	for k, wanted := range want.methods {
		if had := have.methods[k]; had != nil && !sameText(had[0], wanted[0]) {
			differing = append(differing, k)
		}
	}
	slices.Sort(differing)
	for _, k := range differing {
		if !u.anyMatches(have.methods[k], want.methods[k][0]) {
			return false
		}
	}
	if !complete {
		j.facts.Doubt(*have.doubt)
		return false
	}
	for _, doubt := range []*fact.Gap{want.doubt, u.doubt} {
		if doubt != nil {
			j.facts.Doubt(*doubt)
		}
	}
	return u.doubt == nil
}

func sameText(a, b method) bool {
	return a.Shape == b.Shape && !strings.Contains(a.Shape, "$")
}

// mayMatch is a quick test of two methods, whatever their types' arguments.
func (j *joiner) mayMatch(a, b lang.Symbol) bool {
	u := unifier{joiner: j}
	return key(a) == key(b) && (a.Shape == b.Shape || u.anyMatches([]method{{Symbol: a}}, method{Symbol: b}))
}

func (u *unifier) anyMatches(twins []method, wanted method) bool {
	want := sided{typeTerm{shape.Parse(wanted.Shape), wanted.Symbol, wanted.args}, false}
	for _, m := range twins {
		have := sided{typeTerm{shape.Parse(m.Shape), m.Symbol, m.args}, true}
		if sameArity(have.Term, want.Term) && u.unify(have, want, 0) {
			return true
		}
	}
	return false
}

func sameArity(a, b shape.Term) bool {
	return len(a.Args) == 2 && len(b.Args) == 2 &&
		len(a.Args[0].Args) == len(b.Args[0].Args) && len(a.Args[1].Args) == len(b.Args[1].Args)
}

func (u *unifier) unify(a, b sided, depth int) bool {
	if depth > deepest {
		return false
	}
	a, b = u.substitute(a), u.substitute(b)
	switch {
	case a.IsParam():
		return u.bind(a, b)
	case b.IsParam():
		return u.bind(b, a)
	case a.Head == shape.Unknown || b.Head == shape.Unknown:
		return true
	case sameHead(a.Head, b.Head) && len(a.Args) == len(b.Args):
		others := b.children()
		for i, child := range a.children() {
			if !u.unify(sided{child, a.side}, sided{others[i], b.side}, depth+1) {
				return false
			}
		}
		return true
	}
	doubt := u.doubt
	for _, t := range []*sided{&a, &b} {
		if u.expand(t) {
			u.doubt = doubt
			return u.unify(a, b, depth+1)
		}
	}
	// A name that is not known could be an alias of the other type.
	return u.doubt != doubt
}

func sameHead(a, b string) bool {
	isArray := func(head string) bool { return strings.HasPrefix(head, "[") && head != "[]" }
	return a == b || (a == shape.SomeArray || b == shape.SomeArray) && isArray(a) && isArray(b)
}

// substitute replaces a parameter by what it stands for, if anything.
func (u *unifier) substitute(t sided) sided {
	for steps := 0; t.IsParam() && steps < deepest; steps++ {
		if i, err := strconv.Atoi(t.Head[1:]); err == nil && i < len(t.args) {
			t.typeTerm = t.args[i]
		} else if to, ok := u.bound[variable{t.Head, t.side}]; ok {
			t = to
		} else {
			break
		}
	}
	return t
}

func (u *unifier) bind(param, to sided) bool {
	if u.bound == nil {
		u.bound = map[variable]sided{}
	}
	if param.Head != to.Head || param.side != to.side {
		u.bound[variable{param.Head, param.side}] = to
	}
	return true
}

// expand replaces an alias by its type, or a reference that syntax got wrong by
// the right one, and reports whether it did.
func (u *unifier) expand(t *sided) bool {
	id, named := t.Named()
	if !named {
		return false
	}
	sym, doubt := u.lookUp(id, t.in)
	switch {
	case doubt != nil:
		u.doubt = doubt
	case isAlias(sym) && len(shape.Parse(sym.Shape).Args) == 1:
		t.typeTerm = typeTerm{shape.Parse(sym.Shape).Args[0], sym, t.children()}
		return true
	case sym.ID != id:
		t.Head = shape.Ref(sym.ID)
		return true
	}
	return false
}
