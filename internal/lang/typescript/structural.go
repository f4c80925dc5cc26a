package typescript

import (
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/typescript/extract"
)

// matcher finds the interfaces that a class or a literal satisfies without saying
// so. It asks that every required member be there, and that none plainly conflict.
type matcher struct {
	facts lang.Facts
	// all caches a type's members with those that it inherits.
	all map[fact.ID][]lang.Symbol
	// expected caches the answers of expectedOf.
	expected map[fact.ID]map[fact.ID]bool
}

func newMatcher(facts lang.Facts) *matcher {
	return &matcher{facts: facts, all: map[fact.ID][]lang.Symbol{}, expected: map[fact.ID]map[fact.ID]bool{}}
}

// members returns a type's own members, and then those that it inherits.
func (m *matcher) members(typ lang.Symbol) []lang.Symbol {
	members, ok := m.all[typ.ID]
	if ok {
		return members
	}
	inherited := map[string]bool{}
	for _, t := range append([]lang.Symbol{typ}, lang.Ancestors(m.facts, typ)...) {
		own := slices.DeleteFunc(m.facts.Members(t.ID), func(s lang.Symbol) bool { return !lang.IsDispatched(s) || inherited[s.Name] })
		for _, member := range own {
			inherited[member.Name] = true
		}
		members = append(members, own...)
	}
	m.all[typ.ID] = members
	return members
}

// namesakes returns the members of a name that interfaces and type literals
// declare, or else those that classes and object literals do.
func (m *matcher) namesakes(member lang.Symbol, ofInterfaces bool) []lang.Symbol {
	return slices.DeleteFunc(lang.Distinct(m.facts.Named(member.Name)), func(s lang.Symbol) bool {
		return s.File.Language != extract.Language || !isMember(s) || m.isOfInterface(s) != ofInterfaces
	})
}

func (m *matcher) isOfInterface(member lang.Symbol) bool {
	return member.Is(fact.Abstract) && (member.Owner == "" || m.facts.Symbol(member.Owner).Kind != fact.Class)
}

// view is what a value is known to have.
type view struct {
	// members are the declared ones, and keys the names of all.
	members []lang.Symbol
	keys    []string
}

// viewOfType returns the view of a class, or of the literal that a member is in.
func (m *matcher) viewOfType(typ, member lang.Symbol) view {
	if shape := extract.ParseShape(member.Shape); shape.Literal {
		v := view{members: []lang.Symbol{member}, keys: shape.Keys}
		if member.Owner != "" {
			v.members = m.facts.Members(member.Owner)
		}
		return v
	}
	var v view
	for _, one := range m.members(typ) {
		if !extract.ParseShape(one.Shape).Hidden {
			v.members, v.keys = append(v.members, one), append(v.keys, one.Name)
		}
	}
	return v
}

// satisfiedBy returns the members of interfaces through which a member can be called.
func (m *matcher) satisfiedBy(member lang.Symbol) []lang.Symbol {
	shape := extract.ParseShape(member.Shape)
	if member.File == nil || shape.Hidden || m.isOfInterface(member) {
		return nil
	}
	candidates := m.namesakes(member, true)
	if len(candidates) == 0 {
		return nil
	}
	views := []view{m.viewOfType(m.facts.Symbol(member.Owner), member)}
	if !shape.Literal {
		for _, heir := range lang.Heirs(m.facts, member)[1:] {
			views = append(views, m.viewOfType(heir, member))
		}
	}
	return slices.DeleteFunc(candidates, func(wanted lang.Symbol) bool {
		return !slices.ContainsFunc(views, func(v view) bool { return m.fits(v, wanted) })
	})
}

// fits reports whether a value can be of the interface or type literal that a member is in.
func (m *matcher) fits(v view, member lang.Symbol) bool {
	wanted, required := []lang.Symbol{member}, extract.ParseShape(member.Shape).Keys
	if member.Owner != "" {
		wanted = m.members(m.facts.Symbol(member.Owner))
		for _, w := range wanted {
			if !w.Is(fact.Optional) {
				required = append(required, w.Name)
			}
		}
	}
	if slices.ContainsFunc(required, func(name string) bool { return !slices.Contains(v.keys, name) }) {
		return false
	}
	for _, w := range wanted {
		named, agrees := false, false
		for _, own := range v.members {
			if own.Name == w.Name {
				named, agrees = true, agrees || !m.conflict(extract.ParseShape(own.Shape), extract.ParseShape(w.Shape))
			}
		}
		if named && !agrees && len(m.facts.Declared(w.ID)) == 1 { // overloads are too much to tell from syntax
			return false
		}
	}
	return true
}

// conflict reports whether a member plainly cannot stand in for a wanted one.
func (m *matcher) conflict(own, wanted extract.Shape) bool {
	switch {
	case own.Callable != wanted.Callable:
		data := own
		if own.Callable {
			data = wanted
		}
		return data.Result != "" && !extract.IsDeclared(data.Result) && data.Result != "()"
	case own.Callable && own.Required > len(wanted.Parameters) && !wanted.Rest:
		return true
	}
	for i := range min(len(own.Parameters), len(wanted.Parameters)) {
		if m.disjoint(own.Parameters[i], wanted.Parameters[i]) {
			return true
		}
	}
	return wanted.Result != "void" && m.disjoint(own.Result, wanted.Result)
}

// disjoint reports whether neither of two classes of types can be the other.
func (m *matcher) disjoint(a, b string) bool {
	if a == b || a == "" || b == "" {
		return false
	}
	needsA, knownA := m.required(a)
	needsB, knownB := m.required(b)
	if !knownA || !knownB {
		return false
	}
	if !extract.IsDeclared(a) || !extract.IsDeclared(b) {
		// A string or an array has a few members that a declared type could ask for.
		return !slices.Contains(slices.Concat(needsA, needsB), "length") && !slices.Contains(slices.Concat(needsA, needsB), "then")
	}
	lacks := func(has, needs []string) bool {
		return slices.ContainsFunc(needs, func(name string) bool { return !slices.Contains(has, name) })
	}
	return lacks(needsA, needsB) && lacks(needsB, needsA)
}

// required returns the members that a class of types requires, if that is known.
func (m *matcher) required(class string) (names []string, known bool) {
	if !extract.IsDeclared(class) {
		return nil, true
	}
	types := slices.DeleteFunc(lang.Distinct(m.facts.Named(class)), func(s lang.Symbol) bool {
		return s.File.Language != extract.Language || !s.Kind.IsType()
	})
	if len(types) != 1 || types[0].Kind == fact.Enum {
		return nil, false
	}
	for _, member := range m.members(types[0]) {
		if !member.Is(fact.Optional) {
			names = append(names, member.Name)
		}
	}
	return names, len(names) > 0
}
