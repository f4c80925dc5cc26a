package python

import (
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/python/extract"
)

// This file matches classes to the tree's Protocols: by the names of their
// members and the numbers of their arguments, not by types. So it errs towards
// a possible caller.

// namesakes returns the other members that have a member's name.
func namesakes(facts lang.Facts, member lang.Symbol) []lang.Symbol {
	return lang.Distinct(slices.DeleteFunc(facts.Named(member.Name), func(other lang.Symbol) bool {
		return other.File.Language != extract.Language || other.Owner == "" || other.ID == member.ID
	}))
}

// inherited returns a class's members and those of its ancestors, nearest first,
// and whether it may have others that are not known.
func inherited(facts lang.Facts, class lang.Symbol) (members []lang.Symbol, open bool) {
	for _, c := range append([]lang.Symbol{class}, ancestors(facts, class)...) {
		members, open = append(members, facts.Members(c.ID)...), open || unknownBase(facts, c) != ""
	}
	return members, open || slices.ContainsFunc(members, func(m lang.Symbol) bool { return m.Name == "__getattr__" })
}

// demands returns the members that a protocol requires.
func demands(facts lang.Facts, protocol lang.Symbol) []lang.Symbol {
	members, _ := inherited(facts, protocol)
	return slices.DeleteFunc(members, func(m lang.Symbol) bool {
		return m.Kind == fact.Constructor || m.Name == "__slots__" || m.Is(fact.Closure) || isClass(m)
	})
}

func conforms(facts lang.Facts, class, protocol lang.Symbol) bool {
	members, open := inherited(facts, class)
	demanded := demands(facts, protocol)
	return len(demanded) > 0 && !slices.ContainsFunc(demanded, func(want lang.Symbol) bool {
		i := slices.IndexFunc(members, func(m lang.Symbol) bool { return m.Name == want.Name })
		return i < 0 && !open || i >= 0 && !accepts(facts, members[i], want)
	})
}

// accepts reports whether some call of what a protocol wants fits some signature of a member.
func accepts(facts lang.Facts, member, want lang.Symbol) bool {
	for _, m := range facts.Declared(member.ID) {
		for _, w := range facts.Declared(want.ID) {
			have, wanted := extract.ParseShape(m.Shape), extract.ParseShape(w.Shape)
			if !m.Kind.IsCode() || !w.Kind.IsCode() || have.Property || wanted.Property || have.Decorator != "" ||
				have.Least <= wanted.Most && wanted.Least <= have.Most {
				return true
			}
		}
	}
	return false
}

// requiredBy returns the members of protocols that a member stands for, in its class or in one that inherits it.
func requiredBy(facts lang.Facts, member lang.Symbol) []lang.Symbol {
	return slices.DeleteFunc(namesakes(facts, member), func(want lang.Symbol) bool {
		protocol := facts.Symbol(want.Owner)
		return protocol.Kind != fact.Interface ||
			!slices.ContainsFunc(lang.Heirs(facts, member), func(class lang.Symbol) bool { return conforms(facts, class, protocol) })
	})
}

// protocolsOf returns those that a class conforms to.
func protocolsOf(facts lang.Facts, class lang.Symbol) []lang.Symbol {
	members, _ := inherited(facts, class)
	var candidates []lang.Symbol
	for _, member := range members {
		if member.Kind == fact.Constructor {
			continue
		}
		for _, want := range namesakes(facts, member) {
			if protocol := facts.Symbol(want.Owner); protocol.Kind == fact.Interface {
				candidates = append(append(candidates, protocol), lang.Descendants(facts, protocol)...)
			}
		}
	}
	return slices.DeleteFunc(lang.Distinct(candidates), func(protocol lang.Symbol) bool {
		return protocol.ID == class.ID || protocol.Kind != fact.Interface || !conforms(facts, class, protocol)
	})
}

// conformers is the inverse of protocolsOf.
func conformers(facts lang.Facts, protocol lang.Symbol) []lang.Symbol {
	var candidates []lang.Symbol
	for _, want := range demands(facts, protocol) {
		for _, member := range namesakes(facts, want) {
			candidates = append(candidates, lang.Heirs(facts, member)...)
		}
	}
	return slices.DeleteFunc(lang.Distinct(candidates), func(class lang.Symbol) bool {
		return class.ID == protocol.ID || !conforms(facts, class, protocol)
	})
}
