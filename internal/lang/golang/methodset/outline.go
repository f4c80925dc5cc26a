package methodset

import (
	"maps"
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
)

// Outline describes a type or a method as a dependency's is described, so that
// another repository can join it to its own. A method is described once for each
// type that has it, since it may take an embedding type to satisfy an interface.
func Outline(facts lang.Facts, sym lang.Symbol) []fact.Decl {
	j := newJoiner(facts)
	switch {
	case sym.Kind.IsType():
		return []fact.Decl{j.flattened(sym)}
	case sym.Kind != fact.Method || !sym.Is(fact.Exported):
		return nil
	}
	types := j.typesOf(sym)
	if !sym.Is(fact.Abstract) {
		types = j.withHeirs(types)
	}
	var outline []fact.Decl
	for _, typ := range lang.Distinct(types) {
		if typ.IsTest() || !slices.ContainsFunc(j.setOf(typ).methods[key(sym)], func(m method) bool { return m.ID == sym.ID }) {
			continue
		}
		flat := j.flattened(typ)
		outline = append(outline, flat)
		for _, m := range describedMethods(lang.Symbol{Decl: &flat}) {
			if m.Name == sym.Name {
				outline = append(outline, *m.Decl)
			}
		}
	}
	return outline
}

// flattened returns a type that embeds nothing and declares all that the given one has.
func (j *joiner) flattened(typ lang.Symbol) fact.Decl {
	set, head, kind := j.setOf(typ), shape.Struct, typ.Kind
	if set.isInterface {
		head, kind = shape.Interface, fact.Interface
	}
	var methods []shape.Method
	for _, k := range slices.Sorted(maps.Keys(set.methods)) {
		methods = append(methods, shape.Method{Name: set.methods[k][0].Name, Signature: set.methods[k][0].Shape})
	}
	return fact.Decl{ID: typ.ID, Name: typ.Name, Kind: kind, Shape: shape.WithMethods(shape.Format(head), methods), Parent: fact.TopLevel}
}
