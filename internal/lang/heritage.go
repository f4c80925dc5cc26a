package lang

import (
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
)

// This file joins the types of languages in which a type names its bases in its
// header, as sites with the role extends or implements.

var heritageRoles = []fact.Role{fact.RoleExtends, fact.RoleImplements}

// HeritageSites returns the sites by which one declaration of a type names its bases.
func HeritageSites(typ Symbol) []*fact.Site {
	if typ.File == nil {
		return nil
	}
	var sites []*fact.Site
	from, to := typ.File.SitesIn(typ.Span)
	for i := from; i < to; i++ {
		if s := &typ.File.Sites[i]; slices.Contains(heritageRoles, s.Role) && deriving(typ.File, s).ID == typ.ID {
			sites = append(sites, s)
		}
	}
	return sites
}

var heritageSieve = &Sieve{Keeps: func(_ *fact.File, s *fact.Site) bool { return slices.Contains(heritageRoles, s.Role) }}

// BaseSites is [HeritageSites] for a type that is asked about once for each of its
// members: it does not read their sites again.
func BaseSites(facts Facts, typ Symbol) []*fact.Site {
	if typ.File == nil {
		return nil
	}
	var sites []*fact.Site
	kept := facts.Sifted(typ.File, heritageSieve)
	from, to := typ.File.SitesIn(typ.Span)
	for i, _ := slices.BinarySearch(kept, from); i < len(kept) && kept[i] < to; i++ {
		if s := &typ.File.Sites[kept[i]]; deriving(typ.File, s).ID == typ.ID {
			sites = append(sites, s)
		}
	}
	return sites
}

// deriving returns the declaration whose header holds a site.
func deriving(f *fact.File, s *fact.Site) Symbol { return DeclOf(f, f.Around(s.Start)) }

// Bases returns what a type directly extends or implements.
func Bases(facts Facts, typ Symbol) []Symbol {
	var bases []Symbol
	for _, part := range facts.Declared(typ.ID) {
		for _, s := range BaseSites(facts, part) {
			for _, target := range facts.Meaning(part.File, s).Targets {
				bases = append(bases, facts.Symbol(target.ID))
			}
		}
	}
	return Distinct(bases)
}

// Derived returns what directly extends or implements a type or a member.
func Derived(facts Facts, base Symbol) []Symbol {
	var derived []Symbol
	for _, use := range facts.Uses(base, heritageRoles...) {
		derived = append(derived, deriving(use.File, use.Site))
	}
	for _, use := range facts.Spelled(base.ID.Language(), base.Name, heritageRoles...) {
		if use.State == fact.Undecided {
			facts.Doubt(fact.Gap{Path: use.File.Path, Reason: use.Why})
		}
	}
	return Distinct(derived)
}

// Ancestors returns all that a type extends or implements, nearest first.
func Ancestors(facts Facts, typ Symbol) []Symbol { return reach(facts, typ, Bases) }

// Descendants is the inverse of [Ancestors], within the repository.
func Descendants(facts Facts, typ Symbol) []Symbol { return reach(facts, typ, Derived) }

func reach(facts Facts, start Symbol, step func(Facts, Symbol) []Symbol) []Symbol {
	found := []Symbol{start}
	seen := map[fact.ID]bool{start.ID: true}
	for i := 0; i < len(found); i++ {
		for _, next := range step(facts, found[i]) {
			if !seen[next.ID] {
				seen[next.ID], found = true, append(found, next)
			}
		}
	}
	return found[1:]
}

// Namesakes returns the members of some types that are named like a given one,
// and are dispatched.
func Namesakes(facts Facts, types []Symbol, member Symbol) []Symbol {
	var found []Symbol
	for _, typ := range types {
		for _, m := range facts.Members(typ.ID) {
			if m.Name == member.Name && m.ID != member.ID && IsDispatched(m) {
				found = append(found, m)
			}
		}
	}
	return Distinct(found)
}

// IsDispatched reports whether a call of a symbol can reach another, or the reverse.
func IsDispatched(sym Symbol) bool {
	return sym.Owner != "" && !sym.Is(fact.Static) && sym.Kind != fact.Constructor && sym.Kind != fact.Variant && !sym.Kind.IsType()
}

// Heirs returns a member's type, and the descendants that inherit the member
// because nothing between overrides it.
func Heirs(facts Facts, member Symbol) []Symbol {
	owner := facts.Symbol(member.Owner)
	return append([]Symbol{owner}, reach(facts, owner, func(facts Facts, typ Symbol) []Symbol {
		return slices.DeleteFunc(Derived(facts, typ), func(d Symbol) bool { return len(Namesakes(facts, []Symbol{d}, member)) > 0 })
	})...)
}

// Overridden returns the members that one overrides or implements: those of its
// type's ancestors, and of the interfaces that an heir implements with it.
func Overridden(facts Facts, member Symbol) []Symbol {
	if !IsDispatched(member) {
		return nil
	}
	heirs := []Symbol{facts.Symbol(member.Owner)}
	if !member.Is(fact.Abstract) {
		heirs = Heirs(facts, member)
	}
	var above []Symbol
	for _, heir := range heirs {
		above = append(above, Ancestors(facts, heir)...)
	}
	return Namesakes(facts, Distinct(above), member)
}

// Overriders is the inverse of [Overridden], within the repository.
func Overriders(facts Facts, member Symbol) []Symbol {
	if !IsDispatched(member) {
		return nil
	}
	var found []Symbol
	for _, typ := range Descendants(facts, facts.Symbol(member.Owner)) {
		own := Namesakes(facts, []Symbol{typ}, member)
		if len(own) == 0 {
			own = slices.DeleteFunc(Namesakes(facts, Ancestors(facts, typ), member), func(m Symbol) bool {
				return m.File == nil || !slices.ContainsFunc(Overridden(facts, m), func(o Symbol) bool { return o.ID == member.ID })
			})
		}
		found = append(found, own...)
	}
	return Distinct(found)
}
