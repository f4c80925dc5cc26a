package typescript

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/typescript/extract"
	"github.com/sextant-nav/sextant/internal/lang/typescript/project"
)

// A class with no private members is a structural type, so another class or an
// object can stand in for it. Likeness alone would join all siblings, so this file
// also asks for a place where the one is given and the other expected.

// mostTypeHops bounds the declarations between such a place and the class: a
// function, the type of its options, and an alias in that.
const mostTypeHops = 3

// stoodInFor returns the members of unrelated classes through which a member can be called.
func (m *matcher) stoodInFor(member lang.Symbol) []lang.Symbol {
	if !isPublicMember(member) || m.isOfInterface(member) {
		return nil
	}
	return slices.DeleteFunc(m.namesakes(member, false), func(wanted lang.Symbol) bool { return !m.standsIn(member, wanted) })
}

func isPublicMember(sym lang.Symbol) bool {
	return sym.File != nil && sym.Owner != "" && isMember(sym) && !extract.ParseShape(sym.Shape).Hidden
}

// standsIn reports whether something that has one member is given where the class of another is expected.
func (m *matcher) standsIn(member, wanted lang.Symbol) bool {
	if !isPublicMember(member) || !isPublicMember(wanted) || member.Owner == wanted.Owner || project.IsJavaScript(wanted.File.Path) {
		return false
	}
	class, owner := m.facts.Symbol(wanted.Owner), m.facts.Symbol(member.Owner)
	if class.Kind != fact.Class {
		return false
	}
	holders := []lang.Symbol{owner}
	if owner.Kind == fact.Class {
		holders = lang.Heirs(m.facts, member)
	}
	return slices.ContainsFunc(holders, func(holder lang.Symbol) bool {
		// The class's own members settle most cases, and need no compiler.
		v := m.viewOfType(holder, member)
		if !v.has(m.facts.Members(class.ID)) || !v.has(m.members(class)) || !m.fits(v, wanted) || slices.ContainsFunc(lang.Ancestors(m.facts, holder), is(class)) {
			return false
		}
		return slices.ContainsFunc(lang.Heirs(m.facts, wanted), func(heir lang.Symbol) bool { return m.expectedOf(holder)[heir.ID] })
	})
}

func is(sym lang.Symbol) func(lang.Symbol) bool {
	return func(other lang.Symbol) bool { return other.ID == sym.ID }
}

// has reports whether a value has all that some members of a class require. None has another's private ones.
func (v view) has(members []lang.Symbol) bool {
	return !slices.ContainsFunc(members, func(member lang.Symbol) bool {
		return lang.IsDispatched(member) && (extract.ParseShape(member.Shape).Hidden || !member.Is(fact.Optional) && !slices.Contains(v.keys, member.Name))
	})
}

// expectedOf returns the classes that are expected where a class's instances, or an object, are given.
func (m *matcher) expectedOf(holder lang.Symbol) map[fact.ID]bool {
	if expected, ok := m.expected[holder.ID]; ok {
		return expected
	}
	expected := map[fact.ID]bool{}
	m.expected[holder.ID] = expected
	own := append(lang.Ancestors(m.facts, holder), holder)
	var files lang.Groups[*fact.File, *fact.Site]
	for _, use := range m.valuesOf(holder) {
		files.Add(use.File, use.Site)
	}
	for _, f := range files.Keys {
		for _, span := range extract.Destinations(f, files.Values[f]) {
			// Where the holder's own type is expected too, that is what it is given for.
			if named := m.typesIn(f, span); !slices.ContainsFunc(own, func(o lang.Symbol) bool { return named[o.ID] }) {
				for id := range named {
					expected[id] = true
				}
			}
		}
	}
	return expected
}

// valuesOf returns the sites of a class or an object, and of the constants from which other files get its instances.
func (m *matcher) valuesOf(holder lang.Symbol) []lang.Use {
	uses := m.facts.Uses(holder, fact.RoleCall, fact.RoleValue, fact.RoleType)
	for _, use := range uses {
		if around := use.Owner(); use.Is(extract.Constructs) && around.Is(fact.Exported) && around.Kind == fact.Constant {
			uses = append(uses, m.facts.Uses(around, fact.RoleValue)...)
		}
	}
	return uses
}

// typesIn returns the types that a stretch of a file names, itself or in the
// headers of what it names.
func (m *matcher) typesIn(f *fact.File, span fact.Span) map[fact.ID]bool {
	named := map[fact.ID]bool{}
	var read func(f *fact.File, span fact.Span, hops int, typesOnly bool)
	read = func(f *fact.File, span fact.Span, hops int, typesOnly bool) {
		for from, to := f.SitesIn(span); from < to; from++ {
			site := &f.Sites[from]
			isType := site.Role == fact.RoleType || site.Role == fact.RoleExtends
			if typesOnly && !isType {
				continue
			}
			for _, target := range m.facts.Meaning(f, site).Targets {
				if isType {
					named[target.ID] = true
				}
				for _, sym := range m.facts.Declared(target.ID) {
					if hops > 0 && sym.Kind != fact.Class {
						read(sym.File, headerOf(sym), hops-1, true)
					}
				}
			}
		}
	}
	read(f, span, mostTypeHops, false)
	return named
}

// headerOf returns where a declaration says what it takes: all of a type, a
// function up to its result, and a variable up to its value.
func headerOf(sym lang.Symbol) fact.Span {
	header := sym.Span
	if sym.Kind.IsType() {
		return header
	}
	if sym.Body > 0 {
		header.End = sym.Body
	}
	if sym.Kind.IsCode() {
		header.End = header.Start + 1 + strings.LastIndexByte(sym.File.Text(header), ')')
	}
	return header
}
