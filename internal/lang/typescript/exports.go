package typescript

import (
	"maps"
	"regexp"
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/typescript/extract"
)

var (
	_ lang.EnteredByFile = (*language)(nil)
	_ lang.Exporter      = (*language)(nil)
)

// EntryFiles returns the sources of what the packages publish.
func (*language) EntryFiles(repo lang.Repository) []string {
	return projectsOf(repo).Published()
}

var (
	exportList   = regexp.MustCompile(`\bexport\s*(?:type\s*)?\{([^}]*)\}`)
	exportsAllAs = regexp.MustCompile(`^export\s*(?:type\s*)?\*\s*as\s+([\w$]+)`)
)

// Exports follows "export *" through the repository. Of a dependency's the names are unknown.
func (*language) Exports(repo lang.Repository) func(*fact.File) []string {
	set := projectsOf(repo)
	var gather func(f *fact.File, names, seen map[string]bool)
	gather = func(f *fact.File, names, seen map[string]bool) {
		seen[f.Path] = true
		for _, name := range ownExports(f) {
			names[name] = true
		}
		for n, i := range f.Imports {
			statement := statementOf(f, n)
			if m := exportsAllAs.FindStringSubmatch(statement); m != nil {
				names[m[1]] = true
			} else if exportsAll.MatchString(statement) {
				if from := repo.File(set.Resolve(f.Path, i.Module)); from != nil && !seen[from.Path] {
					gather(from, names, seen)
				}
			}
		}
	}
	return func(f *fact.File) []string {
		names := map[string]bool{}
		gather(f, names, map[string]bool{})
		return slices.Sorted(maps.Keys(names))
	}
}

// ownExports returns the exported names that a file spells. Its default export goes by the name that it has there.
func ownExports(f *fact.File) []string {
	var names []string
	listed := map[string]bool{}
	for _, at := range exportList.FindAllStringSubmatchIndex(f.Source, -1) {
		for from, to := f.SitesIn(fact.NewSpan(at[2], at[3])); from < to; from++ {
			s := &f.Sites[from]
			listed[s.Name], names = true, append(names, exportedAs(f, s))
		}
	}
	for i := range f.Decls {
		if d := &f.Decls[i]; d.Parent == fact.TopLevel && d.Is(fact.Exported) && !listed[d.Name] {
			names = append(names, d.Name)
		}
	}
	for i := range f.Sites {
		if s := &f.Sites[i]; s.Role == fact.RoleImport && s.Is(extract.Passes|extract.Shorthand) {
			names = append(names, s.Name)
		}
	}
	return names
}

var alias = regexp.MustCompile(`^\s+as\s+([\w$]+)`)

// exportedAs returns the name that a specifier in an export's list gives.
func exportedAs(f *fact.File, s *fact.Site) string {
	if m := alias.FindStringSubmatch(f.Source[s.End:]); m != nil && m[1] != extract.Default {
		return m[1]
	}
	return s.Name
}

// Takes is true of an import, of the name that it binds, and of a member of a whole module.
func (*language) Takes(use lang.Use) bool {
	_, imported := extract.OriginOf(use.File, use.Site)
	return imported || !use.Is(fact.Member)
}
