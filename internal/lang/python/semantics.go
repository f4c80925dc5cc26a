package python

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/python/extract"
)

func (language) Spellings(sym lang.Symbol) []string {
	if segments := sym.ID.Segments(); sym.Kind == fact.Constructor && len(segments) > 1 {
		return []string{sym.Name, segments[len(segments)-2]}
	}
	return []string{sym.Name}
}

func (language) MayMean(use lang.Use, sym lang.Symbol) bool {
	isMember := sym.Owner != "" || sym.File == nil && len(sym.ID.Segments()) > 1
	switch {
	case use.Is(extract.Fixture):
		return extract.ParseShape(sym.Shape).Fixture == use.Name
	case use.Is(extract.Keyword):
		return sym.Kind == fact.Field
	case sym.Kind == fact.Constructor && use.Name != sym.Name:
		return extract.Constructs(use.Site)
	case isPrivate(sym):
		return use.Is(fact.Member) && use.File.Path == sym.Path()
	case isMember:
		return use.Is(fact.Member)
	}
	// Any receiver but a method's own object could be a module.
	return !use.Is(extract.Self) && (!sym.Is(fact.Local) || use.Is(extract.Bound) && use.File.Path == sym.Path())
}

// isPrivate reports whether Python mangles a member's name, so that only its own class spells it.
func isPrivate(sym lang.Symbol) bool {
	return sym.Owner != "" && strings.HasPrefix(sym.Name, "__") && !extract.IsSpecial(sym.Name)
}

func (language) Supers(facts lang.Facts, sym lang.Symbol) []lang.Symbol {
	switch {
	case isClass(sym):
		return append(ancestors(facts, sym), protocolsOf(facts, sym)...)
	case sym.Owner == "" || isPrivate(sym):
		return nil
	case sym.Kind == fact.Constructor:
		// A base that no compiler decided may be this class, and that is a gap.
		lang.Descendants(facts, facts.Symbol(sym.Owner))
		// What cls() runs in a base depends on the class that the method was called on.
		return membersNamed(facts, ancestors(facts, facts.Symbol(sym.Owner)), sym.Name)
	}
	return slices.Concat(lang.Overridden(facts, sym), requiredBy(facts, sym), calledOnForeignBases(facts, sym))
}

func (language) Subs(facts lang.Facts, sym lang.Symbol) []lang.Symbol {
	switch {
	case sym.Kind == fact.Interface:
		return append(lang.Descendants(facts, sym), conformers(facts, sym)...)
	case isPrivate(sym):
		return nil
	case sym.Kind == fact.Constructor:
		return membersNamed(facts, lang.Descendants(facts, facts.Symbol(sym.Owner)), sym.Name)
	case sym.File == nil && len(sym.ID.Segments()) > 1:
		owner := facts.Symbol(fact.ID(strings.TrimSuffix(string(sym.ID), "."+sym.Name)))
		return membersNamed(facts, lang.Descendants(facts, owner), sym.Name)
	case sym.Owner == "" || isClass(sym):
		return lang.Descendants(facts, sym)
	}
	subs := lang.Overriders(facts, sym)
	if sym.Is(fact.Abstract) {
		for _, other := range namesakes(facts, sym) {
			if has(requiredBy(facts, other), sym.ID) {
				subs = append(subs, other)
			}
		}
	}
	return subs
}

// ancestors leaves out the aliases by which bases are named.
func ancestors(facts lang.Facts, class lang.Symbol) []lang.Symbol {
	return slices.DeleteFunc(lang.Ancestors(facts, class), func(sym lang.Symbol) bool { return sym.Is(fact.Alias) })
}

func membersNamed(facts lang.Facts, classes []lang.Symbol, name string) []lang.Symbol {
	var found []lang.Symbol
	for _, class := range classes {
		found = append(found, lang.Distinct(facts.Declared(class.ID+"."+fact.ID(name)))...)
	}
	return found
}

// calledOnForeignBases returns the members of dependencies that a member overrides, as far as calls show them.
func calledOnForeignBases(facts lang.Facts, member lang.Symbol) []lang.Symbol {
	var found []lang.Symbol
	for _, base := range ancestors(facts, facts.Symbol(member.Owner)) {
		if base.File == nil && !isInert(base) {
			if super := facts.Symbol(base.ID + "." + fact.ID(member.Name)); len(facts.Uses(super, fact.RoleCall)) > 0 {
				found = append(found, super)
			}
		}
	}
	return found
}

// isInert reports whether a dependency's class has no members that a class would override, but special ones.
func isInert(base lang.Symbol) bool {
	return slices.Contains([]string{"object", "ABC", "Generic", "Protocol", "NamedTuple", "TypedDict"}, base.Name) ||
		strings.HasPrefix(string(base.ID), extract.Language+" "+extract.Builtins+" ") && (strings.HasSuffix(base.Name, "Error") || base.Name == "Exception")
}

// runnerHooks start the names of the functions that pytest and unittest call.
var runnerHooks = []string{"setup", "teardown", "setUp", "tearDown", "asyncSetUp", "asyncTearDown", "pytest_", "load_tests"}

func (language) Implicit(facts lang.Facts, sym lang.Symbol, supers []lang.Symbol) string {
	if sym.File == nil || sym.Is(fact.TestCase) {
		return ""
	}
	for _, d := range facts.Declared(sym.ID) {
		switch shape := extract.ParseShape(d.Shape); {
		case shape.Setter:
			return "by assigning to it (`refs` lists those)"
		case shape.Autouse:
			return "by pytest, for every test in its scope"
		case shape.Decorator != "":
			return "by its decorator @" + shape.Decorator
		}
	}
	switch {
	case !sym.Kind.IsCode() || isPrivate(sym):
		return ""
	case sym.Name == "__new__":
		return "when a subclass is called"
	case extract.IsSpecial(sym.Name) && sym.Kind != fact.Constructor:
		return "by Python itself, as a special method"
	case sym.File.Test && slices.ContainsFunc(runnerHooks, func(start string) bool { return strings.HasPrefix(sym.Name, start) }):
		return "by the test runner"
	}
	for i := range sym.Name {
		if files := facts.Needing(extract.Building(sym.Name[:i])); len(files) > 0 {
			return "by getattr in " + files[0].Path + ", which builds names from " + sym.Name[:i]
		}
	}
	if sym.Owner == "" {
		return ""
	}
	return implicitByBases(facts, sym, supers)
}

// implicitByBases says how a method can be called by the classes that it is combined with.
func implicitByBases(facts lang.Facts, method lang.Symbol, supers []lang.Symbol) string {
	if i := slices.IndexFunc(supers, func(super lang.Symbol) bool { return super.File == nil }); i >= 0 {
		return "by a dependency, as " + supers[i].ID.Display()
	}
	owner := facts.Symbol(method.Owner)
	above := ancestors(facts, owner)
	for _, class := range append([]lang.Symbol{owner}, lang.Descendants(facts, owner)...) {
		combined := ancestors(facts, class)
		for _, base := range append(combined, class) {
			if name := unknownBase(facts, base); name != "" {
				return "by a dependency, if " + name + " has such a member"
			}
		}
		// The next class of super() is not always a base of the one that calls it.
		for _, other := range membersNamed(facts, combined, method.Name) {
			if other.Owner != owner.ID && !has(above, other.Owner) && callsSuper(other) && !has(ancestors(facts, facts.Symbol(other.Owner)), owner.ID) {
				return "by super() in " + other.ID.Display() + ", on a " + class.Name
			}
		}
	}
	return ""
}

// unknownBase returns the name of a class, or of one of its bases, whose members are not known.
func unknownBase(facts lang.Facts, class lang.Symbol) string {
	if !isClass(class) && !isInert(class) {
		return class.Name
	}
	for _, s := range lang.BaseSites(facts, class) {
		if facts.Meaning(class.File, s).State == fact.Undecided {
			return s.Name
		}
	}
	return ""
}

func callsSuper(method lang.Symbol) bool {
	from, to := method.File.SitesIn(method.Span)
	return slices.ContainsFunc(method.File.Sites[from:to], func(s fact.Site) bool {
		return s.Name == method.Name && s.Is(extract.Self) && s.Is(extract.Exact)
	})
}
