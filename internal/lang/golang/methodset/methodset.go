// Package methodset joins Go's interfaces to their implementations, from facts
// alone.
//
// A type implements an interface when its methods, own and promoted, include
// the interface's with identical signatures. Signatures are compared as text
// first; only those that differ are parsed, to see through aliases and to unify
// type parameters. So the usual join reads no meaning and waits for no compiler.
//
// Where Go has a choice, the join takes the wider one, since it answers "may
// reach": a type has the methods of its pointer, a type parameter stands for any
// type whatever its constraint, and a type has the methods of all its builds.
package methodset

import (
	"go/token"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
)

// joiner answers one question.
type joiner struct {
	facts lang.Facts
	sets  map[*fact.Decl]*set
}

func newJoiner(facts lang.Facts) *joiner { return &joiner{facts: facts, sets: map[*fact.Decl]*set{}} }

// set is the methods of a type.
type set struct {
	// methods are by key; there are several for twins behind build tags.
	methods     map[string][]method
	isInterface bool
	// embedded are the types that lent methods.
	embedded []lang.Symbol
	// doubt is set when one of those is not known.
	doubt *fact.Gap
}

// method is a member of a set.
type method struct {
	lang.Symbol
	// args are what the parameters of its type stand for; nil if for themselves.
	args []typeTerm
}

// key tells methods apart: unexported ones of different packages differ.
func key(sym lang.Symbol) string {
	if token.IsExported(sym.Name) {
		return sym.Name
	}
	_, container, _ := sym.ID.Split()
	return container + " " + sym.Name
}

// instance is a type with its arguments.
type instance struct {
	lang.Symbol
	args []typeTerm
}

// setOf finds a type's methods level by level, as a selector does: a name at a
// shallower depth hides those below, and two at one depth hide each other.
func (j *joiner) setOf(typ lang.Symbol) *set {
	if s := j.sets[typ.Decl]; s != nil {
		return s
	}
	s := &set{methods: map[string][]method{}}
	j.sets[typ.Decl] = s
	hidden, visited := map[string]bool{}, map[*fact.Decl]bool{}
	for depth, level := 0, []instance{{Symbol: typ}}; len(level) > 0; depth++ {
		var next []instance
		var parts []part
		for _, t := range level {
			if !visited[t.Decl] {
				p := j.partOf(s, t, true, 0)
				s.isInterface = s.isInterface || depth == 0 && p.isInterface
				parts, next = append(parts, p), append(next, p.embedded...)
			}
		}
		for _, t := range level {
			visited[t.Decl] = true
		}
		s.promote(parts, hidden, len(next) > 0)
		level = next
	}
	return s
}

// promote adds the members of the types at one depth.
func (s *set) promote(parts []part, hidden map[string]bool, more bool) {
	if len(parts) == 1 && len(hidden) == 0 && !more {
		for i, m := range parts[0].members {
			if k := key(m.Symbol); m.Kind == fact.Method && s.methods[k] == nil {
				s.methods[k] = parts[0].members[i : i+1 : i+1]
			} else if m.Kind == fact.Method {
				s.methods[k] = append(s.methods[k], m)
			}
		}
		return
	}
	from := map[string]int{}
	for i, p := range parts {
		for _, m := range p.members {
			k := key(m.Symbol)
			first, again := from[k]
			switch {
			case hidden[k]:
			case again && first != i:
				delete(s.methods, k)
				hidden[k] = true
			case m.Kind == fact.Method:
				s.methods[k] = append(s.methods[k], m)
				fallthrough
			default:
				from[k] = i
			}
		}
	}
	for k := range from {
		hidden[k] = true
	}
}

// part is what one type adds at its depth.
type part struct {
	members     []method
	embedded    []instance
	isInterface bool
}

// The bounds on chains of types and their nesting, which in broken code may be cycles.
const (
	deepest      = 32
	mostEmbedded = 4096
)

// partOf reads a type's declaration. A type defined by another has that one's
// fields or interface methods, but not the methods declared on it.
func (j *joiner) partOf(s *set, t instance, declaredMethods bool, chain int) part {
	header := shape.Parse(t.Shape)
	p := part{isInterface: header.Head == shape.Interface}
	_, renames := source.Renamed(t.Decl) // then its methods are found with those of its type
	for _, m := range j.members(t.Symbol) {
		if declaredMethods && !renames || m.Kind == fact.Field || m.Is(fact.Abstract) {
			p.members = append(p.members, method{m, t.args})
		}
	}
	for _, arg := range j.bases(t.Symbol, header) {
		if header.Head != shape.Defined {
			arg.Term = arg.Pointee()
		}
		arg.args = t.args
		base, ok := j.instanceOf(s, arg)
		if !ok || chain > deepest || len(s.embedded) > mostEmbedded {
			continue
		}
		s.embedded = append(s.embedded, base.Symbol)
		if header.Head == shape.Struct {
			p.embedded = append(p.embedded, base)
			continue
		}
		inner := j.partOf(s, base, declaredMethods && header.Head == shape.Alias, chain+1)
		if inner.isInterface || !p.isInterface { // in a constraint, any type may be embedded
			p.members, p.embedded = append(p.members, inner.members...), append(p.embedded, inner.embedded...)
			p.isInterface = inner.isInterface
		}
	}
	return p
}

func (j *joiner) bases(typ lang.Symbol, header shape.Term) []typeTerm {
	bases := make([]typeTerm, len(header.Args))
	for i, arg := range header.Args {
		bases[i] = typeTerm{Term: arg, in: typ}
	}
	return bases
}

// instanceOf looks up an embedded type, and notes in s if it cannot.
func (j *joiner) instanceOf(s *set, t typeTerm) (instance, bool) {
	id, named := t.Named()
	if !named {
		return instance{}, false
	}
	sym, doubt := j.lookUp(id, t.in)
	if doubt != nil {
		s.doubt = doubt
	}
	return instance{sym, t.children()}, sym.Kind.IsType()
}

// members returns a type's own fields and methods.
func (j *joiner) members(typ lang.Symbol) []lang.Symbol {
	if typ.File == nil {
		return describedMethods(typ)
	}
	// Each twin of a type has its own fields, but all share the declared methods.
	members := slices.DeleteFunc(j.facts.Members(typ.ID), func(m lang.Symbol) bool {
		return m.File == nil || (m.Kind == fact.Field || m.Is(fact.Abstract)) && m.File.Path != typ.File.Path
	})
	for _, alias := range j.aliasesOf(typ.ID) {
		members = append(members, j.facts.Members(alias)...)
	}
	return members
}

// aliasesOf returns the other names that its package has for a type.
func (j *joiner) aliasesOf(typ fact.ID) []fact.ID {
	names := []fact.ID{typ}
	for i := 0; i < len(names); i++ {
		for _, f := range j.facts.Needing(source.AliasOf(names[i])) {
			for k := range f.Decls {
				if id, ok := source.Renamed(&f.Decls[k]); ok && id == names[i] && !slices.Contains(names, f.Decls[k].ID) {
					names = append(names, f.Decls[k].ID)
				}
			}
		}
	}
	return names[1:]
}

func describedMethods(typ lang.Symbol) []lang.Symbol {
	methods := shape.Methods(typ.Shape)
	decls, symbols := make([]fact.Decl, len(methods)), make([]lang.Symbol, len(methods))
	for i, m := range methods {
		decls[i] = fact.Decl{
			ID: typ.ID + "." + fact.ID(m.Name), Name: m.Name, Kind: fact.Method, Owner: typ.ID, Shape: m.Signature, Parent: fact.TopLevel,
		}
		if typ.Kind == fact.Interface {
			decls[i].Flags = fact.Abstract
		}
		symbols[i].Decl = &decls[i]
	}
	return symbols
}

// lookUp finds a type that a declaration refers to. The reference is only what
// syntax could say, so unless the repository declares it the compiler is asked,
// which also brings in the description of a dependency's type.
func (j *joiner) lookUp(id fact.ID, in lang.Symbol) (lang.Symbol, *fact.Gap) {
	if declared := j.facts.Declared(id); len(declared) > 0 {
		return nearest(declared, in), nil
	}
	if known, ok := wellKnownType(id); ok {
		return known, nil
	}
	if site := siteOf(id, in); site != nil {
		meaning := j.facts.Meaning(in.File, site)
		if meaning.State == fact.Undecided {
			return j.facts.Symbol(id), &fact.Gap{Path: in.File.Path, Reason: meaning.Why}
		}
		if len(meaning.Targets) > 0 {
			id = meaning.Targets[0].ID
		}
	}
	return j.facts.Symbol(id), nil
}

// nearest prefers the twin that is under the same constraint as its user.
func nearest(twins []lang.Symbol, user lang.Symbol) lang.Symbol {
	for _, twin := range twins {
		if user.File != nil && twin.File.Structure == user.File.Structure {
			return twin
		}
	}
	return twins[0]
}

// siteOf finds where a declaration's header refers to a type.
func siteOf(id fact.ID, in lang.Symbol) *fact.Site {
	if in.File == nil {
		return nil
	}
	span := in.Span
	if in.Kind == fact.Method && in.Body > 0 {
		span.End = in.Body
	}
	_, container, name := id.Split()
	var found *fact.Site
	from, to := in.File.SitesIn(span)
	for i := from; i < to; i++ {
		s := &in.File.Sites[i]
		if s.Name == name && (source.PackageOf(s) == container || found == nil && source.Selects(s)) {
			found = s
		}
	}
	return found
}

// typesOf returns the declarations of the type that a member belongs to.
func (j *joiner) typesOf(member lang.Symbol) []lang.Symbol {
	if member.File == nil {
		if known, ok := wellKnownType(member.Owner); ok {
			return []lang.Symbol{known}
		}
		return []lang.Symbol{j.facts.Symbol(member.Owner)}
	}
	if member.Is(fact.Abstract) && member.Parent != fact.TopLevel {
		return []lang.Symbol{lang.DeclOf(member.File, member.Parent)}
	}
	types := j.facts.Declared(member.Owner)
	for i := 0; i < min(len(types), deepest); i++ {
		if id, ok := source.Renamed(types[i].Decl); ok {
			types = append(types, j.facts.Declared(id)...)
		}
	}
	return types
}

func isAlias(typ lang.Symbol) bool { return strings.HasPrefix(typ.Shape, shape.Alias) }
