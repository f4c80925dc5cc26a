package python

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/python/extract"
	"github.com/sextant-nav/sextant/internal/lang/python/project"
)

var (
	_ lang.Exporter      = language{}
	_ lang.EnteredByFile = language{}
	_ lang.Indented      = language{}
)

// Exports gives all that a module binds, since any of it can be imported from there.
func (language) Exports(repo lang.Repository) func(*fact.File) []string {
	set := project.Read(repo.Files())
	return func(f *fact.File) []string {
		names, seen := map[string]bool{}, map[string]bool{f.Path: true}
		for queue := []*fact.File{f}; len(queue) > 0; queue = queue[1:] {
			for _, d := range queue[0].Decls {
				if d.Parent == fact.TopLevel {
					names[d.Name] = true
				}
			}
			for _, s := range queue[0].Sites {
				if !isImport(&s) || s.In != fact.TopLevel {
					continue
				}
				if b := extract.BindingOf(&s); b.As != extract.Star {
					names[b.As] = true
				} else if stem, ok := set.Guess(queue[0].Path, b.Origins[0].Module); ok && repo.File(set.File(stem)) != nil && !seen[set.File(stem)] {
					seen[set.File(stem)], queue = true, append(queue, repo.File(set.File(stem)))
				}
			}
		}
		return slices.Sorted(maps.Keys(names))
	}
}

// Takes reports whether a site is a bare name that its file does not declare, or a member of what is imported.
func (language) Takes(use lang.Use) bool {
	s := use.Site
	for s.Is(extract.Chained) {
		s = before(use.File, s)
	}
	return len(extract.BindingOf(s).Origins) > 0 || !use.Is(fact.Member|fact.Fixed|extract.Bound|extract.Fixture)
}

// EntryFiles returns the sources that are written to be run.
func (language) EntryFiles(repo lang.Repository) []string {
	var files []string
	for _, e := range repo.Sources(extract.Language) {
		if f := repo.File(e.Path); f != nil && !f.Test && (path.Base(f.Path) == "__main__.py" || strings.Contains(f.Source, "\nif __name__ ==")) {
			files = append(files, f.Path)
		}
	}
	return files
}
