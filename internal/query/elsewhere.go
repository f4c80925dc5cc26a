package query

import (
	"maps"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
)

// Portrait is a symbol as one repository describes it to another.
type Portrait struct {
	lang.Identity
	// Package is the key of its package, after its language. It is empty if that is unknown.
	Package string `json:"package,omitempty"`
	// Spellings are the names that its sites may have in other repositories.
	Spellings []string `json:"spellings"`
	// Private is set when no other repository can name or implement it.
	Private bool `json:"private,omitempty"`
}

// Portray describes a symbol of the repository, or of a dependency.
func (g *Graph) Portray(repo lang.Repository, sym lang.Symbol) Portrait {
	p := Portrait{Identity: lang.Identity{ID: sym.ID}}
	if sym.File != nil {
		isMember := len(sym.ID.Segments()) > 1
		p.Private = sym.IsTest() || sym.Kind == fact.Module || !isMember && !sym.Is(fact.Exported) && !sym.Kind.IsType() || sym.Is(fact.Local) && sym.Owner == ""
	}
	if p.Private {
		return p
	}
	if d, ok := all.Named(sym.ID.Language()).(lang.Distributor); ok && sym.File != nil {
		pkg, isNamed := lang.PackageOf(repo, d, sym.File.Path)
		if p.Identity = d.Identify(g, sym, pkg); isNamed {
			p.Package = sym.ID.Language() + " " + pkg.Key
		}
	}
	names := map[string]bool{}
	for s := range g.spellings(sym) {
		if s.path == "" {
			names[s.name] = true
		}
	}
	p.Spellings = slices.Sorted(maps.Keys(names))
	return p
}

func (p *Portrait) recognize(seen fact.ID) lang.Likeness {
	if seen == p.ID {
		return lang.Same
	}
	if d, ok := all.Named(p.ID.Language()).(lang.Distributor); ok && p.Prefix != "" {
		return d.Recognize(seen, p.Identity)
	}
	return lang.Unlike
}

// Meant returns the symbols that a text may name. Unlike [Graph.Lookup] it does not
// choose, and suggests nothing.
func (g *Graph) Meant(text string) ([]lang.Symbol, error) {
	found, err := g.matches(strings.TrimSpace(text))
	return lang.Distinct(found), err
}

// Needed returns words of which each is in the ID of every symbol that a text names:
// its own name and the qualifier before that, each in [plainQualifier] form. It returns none
// for a text that names a place.
func Needed(text string) (own, qualifier string) {
	text = strings.TrimSpace(text)
	if strings.ContainsAny(text, " #<") || placePattern.MatchString(text) || inFilePattern.MatchString(text) {
		return "", ""
	}
	name := parseName(text)
	if n := len(name.parts); n > 1 && name.parts[n-2] != "std" {
		qualifier = plainQualifier(name.parts[n-2])
	}
	return name.Own(), qualifier
}

// Qualifiers returns the words that can stand before a symbol's own name.
func Qualifiers(id fact.ID) []string {
	_, container, namePath := id.Split()
	found := strings.FieldsFunc(plainQualifier(container), func(r rune) bool { return r == '/' || r == ':' || r == '.' })
	if segments := fact.SplitNamePath(namePath); len(segments) > 1 {
		found = append(found, plainQualifier(plainPart(segments[len(segments)-2])))
	}
	return found
}

// plainQualifier spells a qualifier in the one way in which it is compared.
func plainQualifier(qualifier string) string { return strings.ReplaceAll(qualifier, "-", "_") }

// Own returns the repository's declarations that another one knows by an ID.
func (g *Graph) Own(repo lang.Repository, seen fact.ID) []lang.Symbol {
	if declared := g.Declared(seen); len(declared) > 0 {
		return declared[:1]
	}
	byLikeness := map[lang.Likeness][]lang.Symbol{}
	for _, sym := range lang.Distinct(g.Named(seen.Name())) {
		if sym.ID.Language() == seen.Language() && slices.Equal(sym.ID.Segments(), seen.Segments()) {
			p := g.Portray(repo, sym)
			likeness := p.recognize(seen)
			byLikeness[likeness] = append(byLikeness[likeness], sym)
		}
	}
	if byLikeness[lang.Same] != nil {
		return byLikeness[lang.Same]
	}
	return byLikeness[lang.Alike]
}

// StandIn is a dependency's symbol that means one of another repository.
type StandIn struct {
	lang.Symbol
	lang.Likeness
}

// StandIns returns the symbols by which this repository knows one of another, once
// under each of its spellings. Queries about them take the outline into account.
func (g *Graph) StandIns(p *Portrait, kind fact.Kind) []StandIn {
	if len(g.Declared(p.ID)) > 0 {
		return nil // a namesake of its own hides it
	}
	likeness := map[fact.ID]lang.Likeness{p.ID: lang.Same}
	if p.Prefix != "" {
		for term := range g.Terms(index.Uses, p.ID.Language()+" "+p.Prefix) {
			if l := p.recognize(fact.ID(term)); l != lang.Unlike && len(g.Declared(fact.ID(term))) == 0 {
				likeness[fact.ID(term)] = l
			}
		}
	}
	var found []StandIn
	for _, id := range slices.Sorted(maps.Keys(likeness)) {
		known := g.Symbol(id)
		if id == p.ID && p.Outline != nil {
			g.supers[id] = g.outlined(p, kind, semantics(known).Supers)
		}
		names := []string{known.Name}
		if id == p.ID {
			names = append(names, slices.DeleteFunc(slices.Clone(p.Spellings), func(name string) bool { return name == known.Name })...)
		}
		for _, name := range names {
			spelled := *known.Decl
			if spelled.Name = name; spelled.Kind == fact.External && kind.IsType() {
				spelled.Kind = kind
			}
			found = append(found, StandIn{lang.Symbol{Decl: &spelled}, likeness[id]})
		}
	}
	return found
}

// OutlineSubs returns what implements a symbol of another repository without naming it.
func (g *Graph) OutlineSubs(p *Portrait, kind fact.Kind) []lang.Symbol {
	return g.outlined(p, kind, semantics(g.Symbol(p.ID)).Subs)
}

// Overriding returns the members that implement or override one of another repository,
// which no site need name for that.
func (g *Graph) Overriding(p *Portrait) []lang.Symbol {
	return slices.DeleteFunc(lang.Distinct(g.Named(p.ID.Name())), func(member lang.Symbol) bool {
		return member.ID.Language() != p.ID.Language() || !slices.ContainsFunc(g.Supers(member), func(super lang.Symbol) bool {
			return super.File == nil && p.recognize(super.ID) != lang.Unlike
		})
	})
}

// outlined joins each declaration that stands for a symbol in its outline.
func (g *Graph) outlined(p *Portrait, kind fact.Kind, join func(lang.Facts, lang.Symbol) []lang.Symbol) []lang.Symbol {
	var found []lang.Symbol
	for i := range p.Outline {
		if d := &p.Outline[i]; d.Name == p.ID.Name() && d.Kind.IsType() == kind.IsType() {
			found = append(found, join(outlinedFacts{g, p.Outline}, lang.Symbol{Decl: d})...)
		}
	}
	return lang.Distinct(found)
}

// outlinedFacts are a graph that knows some more of its dependencies' symbols.
type outlinedFacts struct {
	*Graph
	outline []fact.Decl
}

func (o outlinedFacts) Symbol(id fact.ID) lang.Symbol {
	if i := slices.IndexFunc(o.outline, func(d fact.Decl) bool { return d.ID == id }); i >= 0 {
		return lang.Symbol{Decl: &o.outline[i]}
	}
	return o.Graph.Symbol(id)
}
