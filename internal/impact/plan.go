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
	"maps"
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/query"
)

// The kinds of places that are no sites.
const (
	Declaration query.Kind = "declaration"
	ClosingTag  query.Kind = "closing"
)

// Plan is all that a change to a symbol's name or signature touches.
type Plan struct {
	// Family are the other symbols that must change with it: interface methods,
	// their other implementations, overrides.
	Family []lang.Symbol
	// Alike could stand in for one of the family, or it for them, but nothing shows that they do.
	Alike []lang.Symbol
	// Bound are the members of dependencies that fix its name and signature.
	Bound []lang.Symbol
	// Places are the declarations and the sites that spell the name.
	Places []query.Hit
	// Aliased are the sites that mean it under another name. A rename leaves them alone.
	Aliased  []query.Hit
	Mentions []query.Mention
	Public   bool
	Implicit string

	shorthands map[place]lang.Rewrite
}

// Rewrite says what a new name does to one of the places.
func (p *Plan) Rewrite(hit query.Hit) lang.Rewrite {
	return p.shorthands[place{hit.File.Path, hit.Start}]
}

// PlanFor returns the plan for a symbol.
func PlanFor(g *query.Graph, repo lang.Repository, sym lang.Symbol) *Plan {
	p := &planner{
		Plan:  &Plan{Implicit: g.Implicit(sym), Mentions: query.Mentions(repo, []string{sym.Name})},
		graph: g, ties: newTies(g), subject: sym,
		members: []lang.Symbol{sym}, known: map[fact.ID]bool{sym.ID: true}, listed: map[place]bool{},
	}
	for i := 0; i < len(p.members); i++ { // each step may add members
		p.addDeclarations(p.members[i])
		p.addRelatives(p.members[i])
		p.addUses(p.members[i])
	}
	for _, hit := range p.unsure {
		p.list(hit)
	}
	for _, hit := range looseKeys(g, p.members) {
		if !p.listed[place{hit.File.Path, hit.Start}] {
			g.Doubt(fact.Gap{Path: hit.File.Path, Reason: hit.Why})
			p.list(hit)
		}
	}
	p.Places = append(p.Places, repeats(p.Places)...)
	p.readShorthands(sym)
	p.Alike = slices.DeleteFunc(lang.Distinct(p.Alike), func(other lang.Symbol) bool { return p.known[other.ID] })
	for _, hit := range g.Callers(sym) {
		if hit.Via.Decl != nil && hit.Via.Is(fact.Alias) {
			p.list(hit)
		}
	}
	p.Family, p.Public = p.members[1:], slices.ContainsFunc(p.members, PublicIn(repo))
	return p.Plan
}

// planner gathers a [Plan], from its subject outwards.
type planner struct {
	*Plan
	graph   *query.Graph
	ties    *ties
	subject lang.Symbol
	// members are the subject and then its family, and known holds all that was offered to join them.
	members []lang.Symbol
	known   map[fact.ID]bool
	listed  map[place]bool
	// unsure are listed last, so that a place which another member has for certain is listed as that.
	unsure []query.Hit
}

func (p *planner) addDeclarations(member lang.Symbol) {
	for _, d := range p.graph.Declared(member.ID) {
		if d.File.Text(d.NameSpan) != "" {
			p.list(declarationOf(d))
		}
		// One word may declare this and use another: an embedded field, a shorthand property.
		for from, to := d.File.SitesIn(d.NameSpan); from < to; from++ {
			for _, t := range p.graph.Meaning(d.File, &d.File.Sites[from]).Targets {
				p.join(p.graph.Target(t))
			}
		}
	}
}

func (p *planner) addRelatives(member lang.Symbol) {
	if member.Kind.IsType() {
		return
	}
	relate := func(other, sub, super lang.Symbol) {
		if p.known[other.ID] || p.ties.binds(sub, super) {
			p.join(other)
		} else if !p.subject.Kind.IsCode() || isCallable(p.graph, super) {
			p.Alike = append(p.Alike, other)
		}
	}
	for _, super := range p.graph.Supers(member) {
		relate(super, member, super)
	}
	for _, sub := range p.graph.Subs(member) {
		relate(sub, sub, member)
	}
}

func (p *planner) addUses(member lang.Symbol) {
	for _, hit := range p.graph.Refs(member) {
		if hit.Kind == query.Name {
			p.unsure = append(p.unsure, hit)
			continue
		}
		p.list(hit)
		for _, t := range hit.Targets { // a use of a union's member is one of each
			p.join(p.graph.Target(t))
		}
		if d := hit.File.DeclaredAt(hit.Start); d != nil && d.Kind != fact.Impl {
			p.join(lang.Symbol{Decl: d, File: hit.File})
		}
	}
}

// join takes a namesake of the subject into the family or, if it is a dependency's, into [Plan.Bound].
func (p *planner) join(other lang.Symbol) {
	switch {
	case p.known[other.ID] || other.Name != p.subject.Name:
	case other.File == nil:
		p.Bound = append(p.Bound, other)
	default:
		p.members = append(p.members, other)
	}
	p.known[other.ID] = true
}

// list adds a place, unless it has been added.
func (p *planner) list(hit query.Hit) {
	at := place{hit.File.Path, hit.Start}
	switch {
	case p.listed[at]:
	case hit.Name == p.subject.Name:
		p.Places = append(p.Places, hit)
	default:
		p.Aliased = append(p.Aliased, hit)
	}
	p.listed[at] = true
}

// repeats returns the places at which the names of some sites are written again.
func repeats(hits []query.Hit) []query.Hit {
	var files lang.Groups[string, query.Hit]
	for _, hit := range hits {
		if hit.Kind != Declaration {
			files.Add(hit.File.Path, hit)
		}
	}
	var more []query.Hit
	for _, path := range files.Keys {
		first := files.Values[path][0]
		repeater, ok := all.Named(first.File.Language).(lang.Repeater)
		if !ok {
			continue
		}
		var sites []*fact.Site
		for _, hit := range files.Values[path] {
			sites = append(sites, hit.Site)
		}
		for _, site := range repeater.Repeats(first.File, sites) {
			hit := query.Hit{Use: lang.Use{Site: site, File: first.File}, Kind: ClosingTag, Of: first.Of, Depth: 1}
			if site.State != fact.Resolved {
				hit.Kind = query.Name
			}
			more = append(more, hit)
		}
	}
	return more
}

// looseKeys returns the keys that may name a member with no site, in the files that can know it.
func looseKeys(g *query.Graph, family []lang.Symbol) []query.Hit {
	var hits []query.Hit
	type search struct {
		path     string
		abstract bool
	}
	searched := map[search]bool{}
	for _, member := range family {
		loose, ok := all.Named(member.ID.Language()).(lang.LooseKeys)
		if !ok || member.File == nil || member.Owner == "" && !member.Is(fact.Abstract) {
			continue
		}
		for _, path := range slices.Sorted(maps.Keys(dependents(g, member.File))) {
			if f, s := g.File(path), (search{path, member.Is(fact.Abstract)}); f != nil && !searched[s] && f.Language == member.File.Language {
				searched[s] = true
				for _, use := range loose.Keys(f, member) {
					hits = append(hits, query.Hit{Use: use, Kind: query.Name, Of: member, Depth: 1})
				}
			}
		}
	}
	return hits
}

// readShorthands notes the places at which one word has two meanings, and sets aside those that a new name leaves alone.
func (p *Plan) readShorthands(sym lang.Symbol) {
	abbreviator, ok := all.Named(sym.ID.Language()).(lang.Abbreviator)
	if !ok {
		return
	}
	hits, uses := p.Places, make([]lang.Use, len(p.Places))
	for i, hit := range hits {
		uses[i] = hit.Use
	}
	p.Places, p.shorthands = nil, map[place]lang.Rewrite{}
	for i, rewrite := range abbreviator.Rewrites(sym, uses) {
		if hit := hits[i]; rewrite == lang.Untouched {
			p.Aliased = append(p.Aliased, hit)
		} else {
			p.Places, p.shorthands[place{hit.File.Path, hit.Start}] = append(p.Places, hit), rewrite
		}
	}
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
