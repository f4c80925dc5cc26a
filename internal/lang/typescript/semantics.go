package typescript

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/typescript/extract"
	"github.com/sextant-nav/sextant/internal/lang/typescript/project"
)

func (*language) Spellings(sym lang.Symbol) []string {
	switch {
	case sym.Kind == fact.Test:
		return nil
	case sym.Kind == fact.Constructor || sym.Name == "constructor" && sym.File == nil:
		segments := sym.ID.Segments()
		return []string{segments[max(len(segments)-2, 0)]}
	case sym.Name == extract.Default && sym.File != nil:
		return []string{extract.Default, extract.DefaultOf(sym.File.Path)}
	}
	return []string{sym.Name}
}

func (*language) MayMean(use lang.Use, sym lang.Symbol) bool {
	if sym.File == nil {
		return use.Is(fact.Member) == (len(sym.ID.Segments()) > 1)
	}
	if sym.Kind == fact.Constructor {
		return use.Is(extract.Constructs)
	}
	shape := extract.ParseShape(sym.Shape)
	switch member := sym.Owner != "" || shape.Literal || shape.Assigned; {
	case use.Is(extract.Contextual):
		return false
	case strings.HasPrefix(sym.Name, "#"):
		return use.File.Path == sym.File.Path
	case member:
		return use.Is(fact.Member) && (sym.Kind != fact.Method || shape.Accessor || !holdsData(use))
	case sym.Kind == fact.Interface || sym.Kind == fact.Type:
		return sym.Is(fact.Exported) && use.Role != fact.RoleCall && use.Role != fact.RoleValue
	case !sym.Is(fact.Exported) && !isPassedOn(sym):
		return false
	}
	// Every module can have a default export, so a site must be of this one's.
	origin, imported := extract.OriginOf(use.File, use.Site)
	if imported && origin.Name == extract.Default {
		return !project.IsEmbedded(origin.Module) &&
			(use.Name == sym.Name && sym.Name != extract.Default || extract.DefaultOf(origin.Module) == extract.DefaultOf(sym.File.Path))
	}
	if use.Is(fact.Member) && !imported {
		return isPassedOn(sym) || sym.Parent != fact.TopLevel || mayHoldModule(use.File)
	}
	return sym.Is(fact.Exported) || imported
}

// functionMembers are what every function has.
var functionMembers = []string{"apply", "bind", "call", "constructor", "length", "name", "prototype", "toString"}

// holdsData reports whether a member is taken from a site's value that no function
// has, as in rules.code.exec(). In tests, a spy has more.
func holdsData(use lang.Use) bool {
	next, _ := use.File.SitesIn(fact.NewSpan(use.End, use.End))
	if !use.Is(extract.Qualifier) || use.File.Test || next == len(use.File.Sites) {
		return false
	}
	taken := &use.File.Sites[next]
	return strings.TrimLeft(use.File.Source[use.End:taken.Start], "?!") == "." && !slices.Contains(functionMembers, taken.Name)
}

// mayHoldModule reports whether an untyped receiver in a file could be a module,
// which is the only thing that has a top-level declaration as a member.
func mayHoldModule(f *fact.File) bool {
	return project.IsJavaScript(f.Path) || project.IsEmbedded(f.Path) ||
		slices.ContainsFunc([]string{"import(", "require(", "* as ", "import.meta.glob", "importActual", "requireActual", "globalThis", "window"},
			f.Holds)
}

// isPassedOn reports whether a symbol is put in an object under its own name, or
// is in a namespace, so that it can be reached as a member.
func isPassedOn(sym lang.Symbol) bool {
	if sym.Parent != fact.TopLevel && sym.File.Decls[sym.Parent].Kind == fact.Module {
		return true
	}
	return slices.ContainsFunc(sym.File.Sites, func(s fact.Site) bool {
		return s.Is(extract.Shorthand|extract.Passes) && s.Is(fact.Fixed) && s.Means(sym.ID)
	})
}

func (l *language) Supers(facts lang.Facts, sym lang.Symbol) []lang.Symbol {
	m := newMatcher(facts)
	if isMember(sym) {
		doubtMixins(facts, sym)
		return slices.Concat(l.Stated(facts, sym), m.satisfiedBy(sym), calledOnForeignBases(facts, sym))
	}
	supers := lang.Ancestors(facts, sym)
	for _, member := range m.members(sym) {
		if member.File == nil || member.Is(fact.Abstract) {
			continue
		}
		for _, expected := range lang.Bases(facts, member) {
			if expected.Owner != "" {
				owner := facts.Symbol(expected.Owner)
				supers = slices.Concat(supers, []lang.Symbol{owner}, lang.Ancestors(facts, owner))
			}
		}
		for _, wanted := range m.stoodInFor(member) {
			supers = append(supers, facts.Symbol(wanted.Owner))
		}
		for _, other := range m.namesakes(member, true) {
			if owner := facts.Symbol(other.Owner); other.Owner != "" && owner.Kind.IsType() && m.fits(m.viewOfType(sym, member), other) {
				supers = append(supers, owner)
			}
		}
	}
	return slices.DeleteFunc(supers, is(sym))
}

// doubtMixins makes a gap of a computed base, if a member could override something through it.
func doubtMixins(facts lang.Facts, member lang.Symbol) {
	if member.File == nil || member.Owner == "" || strings.HasPrefix(member.Name, "#") {
		return
	}
	namesake := func(other lang.Symbol) bool {
		return other.ID != member.ID && lang.IsDispatched(other) && facts.Symbol(other.Owner).Kind == fact.Class
	}
	owner := facts.Symbol(member.Owner)
	for _, class := range append(lang.Ancestors(facts, owner), owner) {
		if class.Kind == fact.Class && extract.ParseShape(class.Shape).Open && slices.ContainsFunc(facts.Named(member.Name), namesake) {
			facts.Doubt(fact.Gap{Path: class.Path(), Reason: "a class here extends a computed base; ask also about the base's member of that name"})
		}
	}
}

// calledOnForeignBases returns the members of dependencies that a member overrides,
// as far as calls show them. A SCIP index describes no dependency.
func calledOnForeignBases(facts lang.Facts, member lang.Symbol) []lang.Symbol {
	if member.File == nil || member.Owner == "" {
		return nil
	}
	var found []lang.Symbol
	for _, base := range lang.Ancestors(facts, facts.Symbol(member.Owner)) {
		if base.File != nil {
			continue
		}
		if super := facts.Symbol(base.ID + "." + fact.ID(extract.Segment(member.Name))); len(facts.Uses(super, fact.RoleCall)) > 0 {
			found = append(found, super)
		}
	}
	return found
}

func (l *language) Subs(facts lang.Facts, sym lang.Symbol) []lang.Symbol {
	m := newMatcher(facts)
	if isMember(sym) || sym.File == nil && len(sym.ID.Segments()) > 1 {
		subs := lang.Overriders(facts, sym)
		for _, one := range append([]lang.Symbol{sym}, subs...) {
			subs = append(subs, lang.Derived(facts, one)...)
		}
		for _, other := range m.namesakes(sym, false) {
			if slices.ContainsFunc(m.satisfiedBy(other), is(sym)) || m.standsIn(other, sym) {
				subs = append(subs, other)
			}
		}
		return subs
	}
	subs := lang.Descendants(facts, sym)
	// What implements a type has each of its members, so those lead to all candidates.
	var candidates []lang.Symbol
	for _, member := range m.members(sym) {
		for _, other := range m.namesakes(member, false) {
			if member.Is(fact.Abstract) && other.Owner != "" || m.standsIn(other, member) {
				candidates = append(candidates, lang.Heirs(facts, other)...)
			}
		}
	}
	for _, candidate := range lang.Distinct(candidates) {
		if slices.ContainsFunc(l.Supers(facts, candidate), is(sym)) {
			subs = append(subs, candidate)
		}
	}
	return subs
}

// isMember reports whether a symbol is a member of an instance, of a literal or of a type.
func isMember(sym lang.Symbol) bool {
	return lang.IsDispatched(sym) || !sym.Kind.IsType() && extract.ParseShape(sym.Shape).Literal
}

// hooks are the members that the runtime calls.
var hooks = map[string]string{
	"toString": "by conversion to a string", "valueOf": "by conversion to a primitive", "toJSON": "by JSON.stringify",
	"then": "by await", "[Symbol.iterator]": "by for…of and spreading", "[Symbol.asyncIterator]": "by for await",
	"[Symbol.dispose]": "at the end of a using block", "[Symbol.asyncDispose]": "at the end of an await using block",
	"[Symbol.toPrimitive]": "by conversion to a primitive", "[Symbol.hasInstance]": "by instanceof",
}

func (*language) Implicit(facts lang.Facts, sym lang.Symbol, supers []lang.Symbol) string {
	if sym.File == nil || !isMember(sym) || !sym.Kind.IsCode() {
		return ""
	}
	shape := extract.ParseShape(sym.Shape)
	switch {
	case hooks[sym.Name] != "":
		return hooks[sym.Name]
	case strings.HasPrefix(sym.Name, "["):
		return "by its computed name"
	case slices.ContainsFunc(facts.Declared(sym.ID), isSetter):
		return "by assigning to it (`refs` lists those)"
	case shape.Hidden && !strings.Contains(sym.Signature, "protected"):
		return ""
	}
	for _, super := range supers {
		if super.File == nil {
			return "by a dependency, as " + super.ID.Display()
		}
	}
	// Of a base that is not installed, or of its own bases, the members are unknown.
	for _, base := range lang.Ancestors(facts, facts.Symbol(sym.Owner)) {
		if _, container, _ := base.ID.Split(); base.File == nil && container != standardLibrary && sym.Owner != "" {
			return "by a dependency, if " + base.Name + " has such a member"
		}
	}
	return ""
}

func isSetter(sym lang.Symbol) bool {
	return extract.ParseShape(sym.Shape).Accessor && strings.Contains(" "+sym.Signature, " set ")
}
