// Package impact tells what a change touches: the places to edit for a refactor
// ([PlanFor]), what a diff changed and what depends on that ([Assess]), and the
// tests that can notice ([SelectTests]).
//
// Versions of a file are compared by syntax, declaration by declaration. All that
// spans files comes from the index, and so is of the working tree. What no edge
// shows, such as a call by reflection or from another process, is at best found
// by its name.
package impact

import (
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/query"
)

// Declaration is the kind of a place at which a name is declared.
const Declaration query.Kind = "declaration"

// Plan is all that a change to a symbol's name or signature touches.
type Plan struct {
	// Family are the other symbols that must change with it: interface methods,
	// their other implementations, overrides.
	Family []lang.Symbol
	// Bound are the members of dependencies that fix its name and signature.
	Bound []lang.Symbol
	// Places are the declarations and the sites that spell the name.
	Places []query.Hit
	// Aliased are the sites that mean it under another name. A rename leaves them alone.
	Aliased  []query.Hit
	Mentions []query.Mention
	Public   bool
	Implicit string
}

// PlanFor returns the plan for a symbol.
func PlanFor(g *query.Graph, repo lang.Repository, sym lang.Symbol) *Plan {
	p := &Plan{Implicit: g.Implicit(sym), Mentions: query.Mentions(repo, []string{sym.Name})}
	family := []lang.Symbol{sym}
	known := map[fact.ID]bool{sym.ID: true}
	join := func(other lang.Symbol) {
		switch {
		case known[other.ID] || other.Name != sym.Name:
		case other.File == nil:
			p.Bound = append(p.Bound, other)
		default:
			family = append(family, other)
		}
		known[other.ID] = true
	}
	listed := map[place]bool{}
	list := func(hit query.Hit) {
		at := place{hit.File.Path, hit.Start}
		switch {
		case listed[at]:
		case hit.Name == sym.Name:
			p.Places = append(p.Places, hit)
		default:
			p.Aliased = append(p.Aliased, hit)
		}
		listed[at] = true
	}
	var unsure []query.Hit
	for i := 0; i < len(family); i++ {
		member := family[i]
		for _, d := range g.Declared(member.ID) {
			if d.File.Text(d.NameSpan) != "" {
				list(declarationOf(d))
			}
			// One word may declare this and use another: an embedded field, a shorthand property.
			for from, to := d.File.SitesIn(d.NameSpan); from < to; from++ {
				for _, t := range g.Meaning(d.File, &d.File.Sites[from]).Targets {
					join(g.Target(t))
				}
			}
		}
		if !member.Kind.IsType() {
			for _, relative := range slices.Concat(g.Supers(member), g.Subs(member)) {
				join(relative)
			}
		}
		for _, hit := range g.Refs(member) {
			if hit.Kind == query.Name {
				unsure = append(unsure, hit)
				continue
			}
			list(hit)
			for _, t := range hit.Targets { // a use of a union's member is one of each
				join(g.Target(t))
			}
			if d := hit.File.DeclaredAt(hit.Start); d != nil && d.Kind != fact.Impl {
				join(lang.Symbol{Decl: d, File: hit.File})
			}
		}
	}
	for _, hit := range unsure {
		list(hit)
	}
	for _, hit := range g.Callers(sym) {
		if hit.Via.Decl != nil && hit.Via.Is(fact.Alias) {
			list(hit)
		}
	}
	p.Family, p.Public = family[1:], slices.ContainsFunc(family, PublicIn(repo))
	return p
}

type place struct {
	path   string
	offset int
}

// declarationOf returns the name of a declaration as if it were a site.
func declarationOf(sym lang.Symbol) query.Hit {
	site := &fact.Site{Span: sym.NameSpan, Name: sym.File.Text(sym.NameSpan), In: sym.File.Around(sym.NameSpan.Start)}
	return query.Hit{Use: lang.Use{Site: site, File: sym.File}, Kind: Declaration, Of: sym, Depth: 1}
}

// PublicIn returns a function that reports whether code in another repository can use a symbol.
func PublicIn(repo lang.Repository) func(lang.Symbol) bool {
	rules := map[string]func(lang.Symbol) bool{}
	return func(sym lang.Symbol) bool {
		if sym.File == nil || !sym.Is(fact.Exported) || sym.Is(fact.Local) || sym.IsTest() {
			return false
		}
		publisher, ok := all.Named(sym.File.Language).(lang.Publisher)
		if ok && rules[sym.File.Language] == nil {
			rules[sym.File.Language] = publisher.Publishes(repo)
		}
		return !ok || rules[sym.File.Language](sym)
	}
}
