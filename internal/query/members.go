package query

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

// This file finds the members that people name otherwise than their IDs do.

// lender is a language whose types get members from others in a way that
// [lang.Semantics.Supers] does not show, as by embedding.
type lender interface {
	// Borrowed returns the members of a name that a type has without declaring them.
	Borrowed(facts lang.Facts, typ lang.Symbol, name string) []lang.Symbol
}

// inherited returns the members that a name reaches through a type which does not
// declare them: Sub.run for Base.run, testing.T.Fatalf for common.Fatalf.
func (g *Graph) inherited(name SymbolName, in *fact.File) []lang.Symbol {
	if len(name.parts) < 2 {
		return nil
	}
	qualifier := SymbolName{parts: name.parts[:len(name.parts)-1]}
	types := slices.DeleteFunc(g.Named(qualifier.Own()), func(s lang.Symbol) bool { return !s.Kind.IsType() || in != nil && s.File.Path != in.Path })
	var found []lang.Symbol
	for _, typ := range qualifier.choose(types, false) {
		found = append(found, g.inheritedBy(typ, name.Own())...)
	}
	if len(found) > 0 || in != nil {
		return found
	}
	// Of a dependency's types, only the aliases beside a member's sites tell.
	for _, use := range g.Spelled("", name.Own()) {
		for i := range use.File.Foreign {
			if d := &use.File.Foreign[i]; d.Is(fact.Alias) && use.Means(fact.ID(d.Shape)) && name.fit(lang.Symbol{Decl: d}) != noFit {
				found = append(found, g.Symbol(fact.ID(d.Shape)))
			}
		}
	}
	return found
}

// inheritedBy returns the members of a name in a type's bases that none of the others overrides.
func (g *Graph) inheritedBy(typ lang.Symbol, name string) []lang.Symbol {
	if rules, ok := semantics(typ).(lender); ok {
		return rules.Borrowed(g, typ, name)
	}
	bases := lang.Ancestors(g, typ)
	if len(bases) == 0 { // Rust names a type's traits elsewhere than in its header
		bases = g.Supers(typ)
	}
	var found, overridden []lang.Symbol
	for _, base := range bases {
		for _, member := range g.Members(base.ID) {
			if member.Name == name {
				found, overridden = append(found, member), append(overridden, g.Supers(member)...)
			}
		}
	}
	return slices.DeleteFunc(found, func(member lang.Symbol) bool {
		return slices.ContainsFunc(overridden, func(other lang.Symbol) bool { return other.ID == member.ID })
	})
}

// punctuated returns the members whose own name holds what otherwise qualifies
// one, such as TypeScript's 'user.created'() {}.
func (g *Graph) punctuated(text string) []lang.Symbol {
	var found []lang.Symbol
	for owner, own, more := "", text, true; more && len(found) == 0; {
		for _, sym := range g.Named(own) {
			if owner == "" || sym.Owner != "" && parseName(owner[1:]).fit(g.Symbol(sym.Owner)) != noFit {
				found = append(found, sym)
			}
		}
		var part string
		part, own, more = strings.Cut(own, ".")
		owner += "." + part
	}
	return found
}
