package architecture

import (
	"cmp"
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/query"
)

// Hub is a function that many others call.
type Hub struct {
	lang.Symbol
	// Callers and Files count where it is called by its own name, outside tests.
	Callers, Files int
}

// Functions sorts a repository's functions by how they are used. Tests and
// generated code are in none of the lists.
type Functions struct {
	// Hubs have several callers, the most called first.
	Hubs []Hub
	// Entries are where a runtime or a framework enters the code.
	Entries []Entry
	// Unused are named by nothing but themselves, and can't be called implicitly.
	Unused []lang.Symbol
}

// Entry is a function that is called from outside.
type Entry struct {
	lang.Symbol
	// How follows "called".
	How string
}

// usage is what one pass over all sites learns.
type usage struct {
	used map[fact.ID]bool
	// unsure holds the names of the sites that are not resolved, in any language, since one may call another.
	unsure map[string]bool
	hubs   map[fact.ID]*Hub
}

// ReadFunctions resolves and reads the whole tree.
func ReadFunctions(g *query.Graph, repo lang.Repository) Functions {
	g.NeedAll()
	u := usage{used: map[fact.ID]bool{}, unsure: map[string]bool{}, hubs: map[fact.ID]*Hub{}}
	for f := range g.Files() {
		u.read(f)
	}
	found := Functions{Entries: entryFiles(repo)}
	for f := range g.Files() {
		for i := range f.Decls {
			sym := lang.DeclOf(f, i)
			if sym.Kind == fact.Test || sym.Is(fact.Closure|fact.Local) || f.Generated || sym.IsTest() {
				continue
			}
			if hub := u.hubs[sym.ID]; hub != nil && hub.Decl == nil && hub.Callers > 1 && sym.Kind != fact.Constructor && sym.Kind != fact.Variant {
				hub.Symbol = sym
				found.Hubs = append(found.Hubs, *hub)
			}
			if sym.Kind.IsCode() && sym.Kind != fact.Constructor && !sym.Is(fact.Abstract) {
				found.sort(g, sym, u.used[sym.ID] || u.unsure[sym.Name])
			}
		}
	}
	slices.SortStableFunc(found.Hubs, func(a, b Hub) int { return cmp.Or(b.Callers-a.Callers, b.Files-a.Files) })
	found.Unused = withoutMentioned(repo, lang.Distinct(found.Unused))
	return found
}

// entryFiles returns the top-level code of the files that manifests name as entry points.
func entryFiles(repo lang.Repository) []Entry {
	var entries []Entry
	for _, l := range all.Languages() {
		if entered, ok := l.(lang.EnteredByFile); ok {
			for _, path := range entered.EntryFiles(repo) {
				if f := repo.File(path); f != nil && !f.Test {
					entries = append(entries, Entry{lang.DeclOf(f, fact.TopLevel), "by importing or running its package"})
				}
			}
		}
	}
	return entries
}

func (u *usage) read(f *fact.File) {
	type call struct {
		callee fact.ID
		in     int
	}
	calls, callees := map[call]bool{}, map[fact.ID]bool{}
	for i := range f.Sites {
		s := &f.Sites[i]
		if s.State != fact.Resolved {
			u.unsure[s.Name] = true
		}
		for _, t := range s.Targets {
			if t.Path == "" || s.In != fact.TopLevel && f.Decls[s.In].ID == t.ID {
				continue
			}
			u.used[t.ID] = true
			if s.Use() != fact.RoleCall || calls[call{t.ID, s.In}] || f.Test || lang.DeclOf(f, s.In).IsTest() {
				continue
			}
			if u.hubs[t.ID] == nil {
				u.hubs[t.ID] = &Hub{}
			}
			u.hubs[t.ID].Callers++
			if !callees[t.ID] {
				u.hubs[t.ID].Files++
			}
			calls[call{t.ID, s.In}], callees[t.ID] = true, true
		}
	}
}

// sort files a function under the entries or the unused, if it is either.
func (found *Functions) sort(g *query.Graph, sym lang.Symbol, used bool) {
	if used && (sym.Owner != "" || sym.Kind == fact.Method) {
		return
	}
	switch how := g.Implicit(sym); {
	case how != "" && sym.Owner == "" && sym.Kind != fact.Method:
		found.Entries = append(found.Entries, Entry{sym, how})
	case used, how != "", len(g.Supers(sym)) > 0, len(g.Refs(sym)) > countIn(g.Refs(sym), sym):
	case sym.Parent != fact.TopLevel && !declaresMembers(sym.File.Decls[sym.Parent].Kind), sym.Kind == fact.Method && !declaresMembers(g.Symbol(sym.Owner).Kind):
		// It is part of a value, which takes it wherever that is passed.
	default:
		found.Unused = append(found.Unused, sym)
	}
}

// countIn counts the hits inside a symbol.
func countIn(hits []query.Hit, sym lang.Symbol) int {
	return len(slices.DeleteFunc(hits, func(hit query.Hit) bool { return hit.Owner().ID != sym.ID }))
}

func declaresMembers(kind fact.Kind) bool {
	return kind.IsType() || kind == fact.Impl || kind == fact.Module
}

// withoutMentioned drops the symbols that reflection or a template may call by name.
func withoutMentioned(repo lang.Repository, symbols []lang.Symbol) []lang.Symbol {
	names := make([]string, len(symbols))
	for i, sym := range symbols {
		names[i] = sym.Name
	}
	mentioned := map[string]bool{}
	for _, m := range query.Mentions(repo, names) {
		mentioned[m.Name] = mentioned[m.Name] || m.MayRun()
	}
	return slices.DeleteFunc(symbols, func(sym lang.Symbol) bool { return mentioned[sym.Name] })
}
