package impact

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/query"
)

// withdrawn returns the names that files no longer export, though no declaration of theirs
// went, each with the sites that still take it from there.
func (d *Diff) withdrawn(g *query.Graph, repo lang.Repository) []Origin {
	gone := map[[2]string]bool{}
	for _, c := range d.Changes {
		if c.Old.Decl != nil && (isGone(c) || c.Old.Path() != c.New.Path()) {
			gone[[2]string{c.Old.Path(), c.Old.Name}] = true
		}
	}
	var origins []Origin
	readers := map[string]func(*fact.File) []string{}
	for _, e := range d.Edits {
		old, now := d.before[e.Name()], d.after[e.Name()]
		if old == nil {
			continue
		}
		exporter, ok := all.Named(old.Language).(lang.Exporter)
		if !ok {
			continue
		}
		if readers[old.Language] == nil {
			readers[old.Language] = exporter.Exports(repo)
		}
		lost := readers[old.Language](old)
		if now != nil {
			lost = less(lost, readers[old.Language](now))
		}
		var users map[string]bool
		for _, name := range except(lost, nil) {
			if gone[[2]string{old.Path, name}] {
				continue
			}
			if users == nil {
				users = dependents(g, old)
			}
			sym := lang.DeclOf(old, fact.TopLevel)
			sym.ID, sym.Name, sym.Flags = fact.NewID(old.Language, old.Place.Container, fact.PlainSegment(name)), name, fact.Exported
			origins = append(origins, Origin{sym, dangling(g, sym, func(use lang.Use) bool { return users[use.File.Path] && exporter.Takes(use) })})
		}
	}
	return origins
}

// orphaned returns the imports that led to a file that is gone, but for those in
// files that are known to have a broken one.
func (d *Diff) orphaned(g *query.Graph, repo lang.Repository, known []query.Hit) []Origin {
	listed := map[string]bool{}
	for _, hit := range known {
		listed[hit.File.Path] = listed[hit.File.Path] || hit.Role == fact.RoleImport
	}
	var origins []Origin
	linkers := map[string]func(*fact.File) []lang.Link{}
	for _, e := range d.Edits {
		old := d.before[e.Name()]
		if old == nil || g.Entry(old.Path) != nil {
			continue
		}
		packager, ok := all.Named(old.Language).(lang.Packager)
		if !ok {
			continue
		}
		if linkers[old.Language] == nil {
			linkers[old.Language] = packager.Linker(repo, nil)
		}
		origin := Origin{Symbol: lang.DeclOf(old, fact.TopLevel)}
		for _, key := range old.Provides {
			for _, f := range g.Needing(key) {
				for _, link := range linkers[old.Language](f) {
					if link.Origin == lang.Unknown && !listed[f.Path] && mayName(link.Name, old.Path) {
						site := &fact.Site{Span: link.Span, Name: link.Module, Role: fact.RoleImport, In: f.Owner(link.Span.Start)}
						origin.Uses = append(origin.Uses, query.Hit{Use: lang.Use{Site: site, File: f}, Kind: query.Kind(site.Role.String()), Of: origin.Symbol, Depth: 1})
					}
				}
			}
		}
		origins = append(origins, origin)
	}
	return origins
}

// mayName reports whether an import ends like a file, or like its folder.
func mayName(module, file string) bool {
	stem := func(name string) string { s, _, _ := strings.Cut(path.Base(name), "."); return s }
	return stem(module) == stem(file) || stem(module) == stem(path.Dir(file))
}

// less takes from a list one copy of each text in another.
func less(texts, others []string) []string {
	left := map[string]int{}
	for _, other := range others {
		left[other]++
	}
	return slices.DeleteFunc(texts, func(text string) bool { left[text]--; return left[text] >= 0 })
}

// dependents returns the paths of a file and of all that depend on it, directly or not.
func dependents(g *query.Graph, f *fact.File) map[string]bool {
	paths, seen := map[string]bool{f.Path: true}, map[string]bool{}
	for keys := slices.Clone(f.Provides); len(keys) > 0; keys = keys[1:] {
		if seen[keys[0]] {
			continue
		}
		seen[keys[0]] = true
		for _, other := range g.Needing(keys[0]) {
			if !paths[other.Path] {
				paths[other.Path], keys = true, append(keys, other.Provides...)
			}
		}
	}
	return paths
}
