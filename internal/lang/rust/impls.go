package rust

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/rust/extract"
)

// Supers returns the trait's member that a member of an impl implements, the
// traits of a type or an impl, or a trait's supertraits.
func (language) Supers(facts lang.Facts, sym lang.Symbol) []lang.Symbol {
	if sym.File == nil {
		return nil
	}
	if slices.Contains(extract.SettingOf(sym.File).Unbuilt, extract.ShapeOf(sym.Decl).When) && !hasBuiltTwin(facts, sym) {
		facts.Doubt(fact.Gap{Path: sym.File.Path, Reason: extract.NotBuilt})
	}
	var traits []lang.Symbol
	switch {
	case sym.Kind == fact.Trait:
		traits = named(facts, sym, fact.RoleExtends)
	case sym.Kind == fact.Impl:
		traits = named(facts, sym, fact.RoleImplements)
	case parentOf(sym).Kind == fact.Impl, parentOf(sym).Kind == fact.Macro && sym.Kind.IsCode():
		for _, impl := range implsAround(facts, sym) {
			for _, trait := range named(facts, impl, fact.RoleImplements) {
				traits = append(traits, facts.Symbol(trait.ID+fact.ID("::"+sym.Name)))
			}
		}
		return traits
	case sym.Kind.IsType():
		traits = named(facts, sym, fact.RoleImplements)
		for _, use := range facts.Uses(sym, fact.RoleImplementor) {
			traits = append(traits, named(facts, use.Owner(), fact.RoleImplements)...)
		}
	}
	traits = lang.Distinct(traits)
	for i := 0; i < len(traits); i++ {
		traits = lang.Distinct(append(traits, named(facts, traits[i], fact.RoleExtends)...))
	}
	return traits
}

func parentOf(sym lang.Symbol) lang.Symbol { return lang.DeclOf(sym.File, sym.Parent) }

// implsAround returns a member's impl block or, for one in a macro's definition,
// those in which the macro is called.
func implsAround(facts lang.Facts, member lang.Symbol) (impls []lang.Symbol) {
	parent := parentOf(member)
	if parent.Kind == fact.Impl {
		return []lang.Symbol{parent}
	}
	for _, use := range facts.Uses(parent, fact.RoleCall) {
		if use.Owner().Kind == fact.Impl {
			impls = append(impls, use.Owner())
		}
	}
	return impls
}

// membersOf returns an impl block's members of a name, with those that the macros
// called in it declare.
func membersOf(facts lang.Facts, impl lang.Symbol, name string) (members []lang.Symbol) {
	f := impl.File
	for i, d := range f.Decls {
		if d.Owner == impl.ID && d.Name == name {
			members = append(members, lang.DeclOf(f, i))
		}
	}
	from, to := f.SitesIn(fact.NewSpan(impl.Body, impl.Span.End))
	for i := from; i < to; i++ {
		if s := &f.Sites[i]; extract.FormOf(s) == extract.MacroCall && f.Decls[s.In].ID == impl.ID {
			for _, macro := range facts.Meaning(f, s).Targets {
				members = append(members, facts.Declared(macro.ID+fact.ID("::"+name))...)
			}
		}
	}
	return members
}

func hasBuiltTwin(facts lang.Facts, sym lang.Symbol) bool {
	return slices.ContainsFunc(facts.Declared(sym.ID), func(twin lang.Symbol) bool {
		return !slices.Contains(extract.SettingOf(twin.File).Unbuilt, extract.ShapeOf(twin.Decl).When)
	})
}

// named returns the traits that a declaration's header names in a role.
func named(facts lang.Facts, sym lang.Symbol, role fact.Role) (traits []lang.Symbol) {
	if sym.File == nil {
		return nil
	}
	from, to := sym.File.SitesIn(fact.NewSpan(sym.Span.Start, cmp.Or(sym.Body, sym.Span.End)))
	for i := from; i < to; i++ {
		s := &sym.File.Sites[i]
		if s.Role != role {
			continue
		}
		meaning := facts.Meaning(sym.File, s)
		for _, t := range meaning.Targets {
			if trait := facts.Symbol(t.ID); extract.FormOf(s) != extract.Derive {
				traits = append(traits, trait)
			} else {
				traits = append(traits, derivedTraits(facts, s.Name, trait)...)
			}
		}
		if meaning.State == fact.Undecided {
			facts.Doubt(fact.Gap{Path: sym.File.Path, Reason: meaning.Why})
			traits = append(traits, traitsNamed(facts, s.Name)...)
		}
	}
	return traits
}

func traitsNamed(facts lang.Facts, name string) []lang.Symbol {
	return slices.DeleteFunc(facts.Named(name), func(s lang.Symbol) bool { return s.Kind != fact.Trait })
}

// derivedTraits returns the trait that a derive implements. By custom that has the
// derive's name, and is in the repository if the derive is.
func derivedTraits(facts lang.Facts, name string, derive lang.Symbol) []lang.Symbol {
	if derive.File != nil {
		return traitsNamed(facts, name)
	}
	// Two of the standard derives are in a module below their traits'.
	return []lang.Symbol{facts.Symbol(fact.ID(strings.Replace(string(derive.ID), "::macros ", " ", 1)))}
}

// Subs returns what implements a trait's member, or a trait's impl blocks, the
// types that derive it and its subtraits.
func (language) Subs(facts lang.Facts, sym lang.Symbol) []lang.Symbol {
	_, _, path := sym.ID.Split()
	segments := fact.SplitNamePath(path)
	isForeign := sym.File == nil && !strings.HasPrefix(path, "<")
	if sym.Kind == fact.Trait || isForeign && len(segments) == 1 {
		subs := implementers(facts, sym)
		for i := 0; i < len(subs); i++ {
			if subs[i].Kind == fact.Trait {
				subs = lang.Distinct(append(subs, implementers(facts, subs[i])...))
			}
		}
		return subs
	}
	if !sym.Is(fact.Abstract) && !isForeign {
		return nil
	}
	trait := facts.Symbol(fact.ID(strings.TrimSuffix(string(sym.ID), "::"+segments[len(segments)-1])))
	var members []lang.Symbol
	for _, impl := range implementers(facts, trait) {
		if impl.Kind == fact.Impl {
			members = append(members, membersOf(facts, impl, sym.Name)...)
		}
	}
	return members
}

// implementers returns the declarations whose headers name a trait.
func implementers(facts lang.Facts, trait lang.Symbol) (found []lang.Symbol) {
	uses := facts.Uses(trait, fact.RoleImplements, fact.RoleExtends)
	for _, use := range facts.Spelled(extract.Language, trait.Name, fact.RoleImplements, fact.RoleExtends) {
		isTrait := func(s lang.Symbol) bool { return s.ID == trait.ID }
		switch {
		case use.State == fact.Undecided:
			facts.Doubt(fact.Gap{Path: use.File.Path, Reason: use.Why})
			uses = append(uses, use)
		case extract.FormOf(use.Site) == extract.Derive && len(use.Targets) > 0 &&
			slices.ContainsFunc(derivedTraits(facts, use.Name, facts.Symbol(use.Targets[0].ID)), isTrait):
			uses = append(uses, use)
		}
	}
	for _, use := range uses {
		if owner := use.Owner(); owner.Kind == fact.Impl || owner.Kind.IsType() {
			found = append(found, owner)
		}
	}
	return lang.Distinct(found)
}
