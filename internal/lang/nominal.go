package lang

import (
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
)

// Overrides is the [fact.Decl.Shape] of a method that says that it overrides another.
const Overrides = "override"

// Nominal joins the symbols of a language whose types name their bases, and whose
// dependencies' types are known only by the members that sites mean.
type Nominal struct {
	// Virtual reports whether calls of a method are dispatched.
	Virtual func(facts Facts, method Symbol) bool
}

// Supers returns what a type extends, or what a method overrides.
func (n Nominal) Supers(facts Facts, sym Symbol) []Symbol {
	if sym.Kind.IsType() {
		return Ancestors(facts, sym)
	}
	if sym.Kind != fact.Method || !IsDispatched(sym) {
		return nil
	}
	if hasForeignBase(facts, sym) {
		// A dependency's method is described by the files that call it, once those are resolved.
		facts.Spelled(sym.ID.Language(), sym.Name, fact.RoleCall, fact.RoleValue)
	}
	return slices.DeleteFunc(Overridden(facts, sym), func(super Symbol) bool { return !n.dispatches(facts, super) })
}

// Subs is the inverse of Supers.
func (n Nominal) Subs(facts Facts, sym Symbol) []Symbol {
	switch {
	case sym.Kind.IsType() || sym.Kind == fact.External:
		return Descendants(facts, sym)
	case !n.dispatches(facts, sym):
		return nil
	}
	return slices.DeleteFunc(Overriders(facts, sym), func(sub Symbol) bool { return sub.Kind != fact.Method })
}

func (n Nominal) dispatches(facts Facts, sym Symbol) bool {
	return sym.Kind == fact.Method && (sym.File == nil || n.Virtual(facts, sym))
}

func hasForeignBase(facts Facts, member Symbol) bool {
	return slices.ContainsFunc(Heirs(facts, member), func(heir Symbol) bool {
		return slices.ContainsFunc(Ancestors(facts, heir), func(base Symbol) bool { return base.File == nil })
	})
}

// OverridesDependency reports whether a method, or one that it overrides, says
// that it overrides something that the repository does not have.
func (n Nominal) OverridesDependency(facts Facts, method Symbol) bool {
	if method.Kind != fact.Method || method.File == nil {
		return false
	}
	ours := func(s Symbol) bool { return s.File != nil }
	return slices.ContainsFunc(append(n.Supers(facts, method), method), func(m Symbol) bool {
		says := slices.ContainsFunc(facts.Declared(m.ID), func(d Symbol) bool { return d.Shape == Overrides })
		return says && !slices.ContainsFunc(n.Supers(facts, m), ours)
	})
}

// UnknownSupertypes returns a gap for each call that may reach a method through a
// type that one of its bases in a dependency extends in turn.
func (n Nominal) UnknownSupertypes(facts Facts, method Symbol) []fact.Gap {
	if !n.OverridesDependency(facts, method) || !hasForeignBase(facts, method) {
		return nil
	}
	supers := n.Supers(facts, method)
	var gaps []fact.Gap
	for _, use := range facts.Spelled(method.ID.Language(), method.Name, fact.RoleCall) {
		for _, t := range use.Targets {
			if t.Path == "" && !use.Exact && !slices.ContainsFunc(supers, func(s Symbol) bool { return s.ID == t.ID }) {
				gaps = append(gaps, fact.Gap{Path: use.File.Path,
					Reason: "calls " + t.ID.Display() + " of a dependency, which this may override; check those calls by eye"})
			}
		}
	}
	return gaps
}

// Homonyms returns a gap for each further file that defines a symbol again, as
// another program or platform does: their uses cannot be told apart.
func Homonyms(in Declarations, sym Symbol, same func(a, b Symbol) bool) []fact.Gap {
	var defined []Symbol
	var gaps []fact.Gap
	for _, d := range in.Declared(sym.ID) {
		if d.Body == 0 {
			continue
		}
		if slices.ContainsFunc(defined, func(e Symbol) bool { return e.File.Path != d.File.Path && same(d, e) }) {
			gaps = append(gaps, fact.Gap{Path: d.File.Path,
				Reason: "defines " + sym.ID.Display() + " again, and the uses of all definitions are listed; narrow them with --in"})
		}
		defined = append(defined, d)
	}
	return gaps
}
