package outline

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

// Spellings knows that a constructor runs where its class is named, and a
// setter such as Ruby's count= where count is.
func (l *language) Spellings(sym lang.Symbol) []string {
	names := []string{sym.Name}
	if sym.Owner != "" && (sym.Kind == fact.Constructor || l.name == "ruby" && sym.Name == "initialize") {
		names = append(names, sym.Owner.Name())
	}
	if name, isSetter := strings.CutSuffix(sym.Name, "="); isSetter && name != "" {
		names = append(names, name)
	}
	return names
}

func (l *language) MayMean(use lang.Use, sym lang.Symbol) bool {
	if sym.Is(fact.Local) && sym.Owner == "" {
		return use.File.Path == sym.Path()
	}
	return use.Role == fact.RoleCall || use.Name == sym.Name && sym.Kind != fact.Constructor
}

var anyMethod = lang.Nominal{Virtual: func(lang.Facts, lang.Symbol) bool { return true }}

func (l *language) Supers(facts lang.Facts, sym lang.Symbol) []lang.Symbol {
	return anyMethod.Supers(guessing{facts}, sym)
}

func (l *language) Subs(facts lang.Facts, sym lang.Symbol) []lang.Symbol {
	for _, gap := range l.Caveats(facts, sym, true) {
		facts.Doubt(gap)
	}
	return anyMethod.Subs(guessing{facts}, sym)
}

func (l *language) Implicit(lang.Facts, lang.Symbol, []lang.Symbol) string { return "" }

// Caveats implements [lang.Sceptic]. Where no site has a symbol's name, it can
// still be used under another.
func (l *language) Caveats(_ lang.Facts, sym lang.Symbol, calls bool) []fact.Gap {
	switch _, container, _ := sym.ID.Split(); {
	case sym.File != nil && sym.File.Place.Detail == "":
		return []fact.Gap{{Path: sym.Path(), Reason: l.byNameOnly()}}
	case l.level == lang.Text && calls:
		if sym.File != nil {
			container = sym.Path()
		}
		return []fact.Gap{{Path: container, Reason: "there is no grammar for " + l.name +
			", so these are references: a call is a name before a parenthesis, and calls through a supertype are not seen"}}
	}
	return nil
}

// guessing takes a base that nothing decided for each type of its name, and says so.
type guessing struct{ lang.Facts }

func (g guessing) Meaning(f *fact.File, s *fact.Site) fact.Meaning {
	meaning := g.Facts.Meaning(f, s)
	if meaning.State == fact.Undecided {
		g.Doubt(fact.Gap{Path: f.Path, Reason: meaning.Why})
		for _, typ := range g.Named(s.Name) {
			if typ.Kind.IsType() && typ.File.Language == f.Language {
				meaning.Targets = append(slices.Clip(meaning.Targets), fact.Target{ID: typ.ID, Path: typ.Path()})
			}
		}
	}
	return meaning
}

func (g guessing) Uses(sym lang.Symbol, roles ...fact.Role) []lang.Use {
	undecided := slices.DeleteFunc(g.Spelled(sym.ID.Language(), sym.Name, roles...), func(use lang.Use) bool { return use.State != fact.Undecided })
	return append(g.Facts.Uses(sym, roles...), undecided...)
}
