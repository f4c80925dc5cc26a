package typescript

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/typescript/extract"
	"github.com/sextant-nav/sextant/internal/lang/typescript/project"
)

var (
	_ lang.Packager  = (*language)(nil)
	_ lang.Publisher = (*language)(nil)
)

const packageJSON = "package.json"

var requirementKinds = []struct{ key, kind string }{
	{"dependencies", lang.DirectRequirement}, {"devDependencies", "dev"},
	{"peerDependencies", "peer"}, {"optionalDependencies", "optional"},
}

// object returns a member of a JSON object if it is an object too.
func object(in map[string]any, key string) map[string]any {
	inner, _ := in[key].(map[string]any)
	return inner
}

func parseManifest(text []byte) (manifest map[string]any, err error) {
	err = json.Unmarshal([]byte(strings.TrimPrefix(string(text), fact.BOM)), &manifest)
	return manifest, err
}

func (*language) Requirements(_ lang.Repository, file string, text []byte) ([]lang.Requirement, error) {
	if path.Base(file) != packageJSON {
		return nil, errors.ErrUnsupported
	}
	manifest, err := parseManifest(text)
	replaced := map[string]string{}
	for _, table := range []map[string]any{object(manifest, "overrides"), object(manifest, "resolutions"), object(object(manifest, "pnpm"), "overrides")} {
		for name, with := range table {
			encoded, _ := json.Marshal(with) // it was just decoded
			replaced[name] = strings.Trim(string(encoded), `"`)
			if version, ok := with.(string); ok {
				replaced[name] = version
			}
		}
	}
	var required []lang.Requirement
	for _, k := range requirementKinds {
		listed := object(manifest, k.key)
		for _, name := range slices.Sorted(maps.Keys(listed)) {
			version, _ := listed[name].(string)
			required = append(required, lang.Requirement{Manifest: file, Name: name, Version: version, Kind: k.kind, Replaced: replaced[name]})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(replaced)) {
		if !slices.ContainsFunc(required, func(r lang.Requirement) bool { return r.Name == name }) {
			required = append(required, lang.Requirement{Manifest: file, Name: name, Kind: lang.IndirectRequirement, Replaced: replaced[name]})
		}
	}
	return required, err
}

// Module returns the file itself.
func (*language) Module(file string) string { return file }

func (*language) Linker(repo lang.Repository, _ []lang.Requirement) func(*fact.File) []lang.Link {
	set := projectsOf(repo)
	return func(f *fact.File) []lang.Link {
		var links []lang.Link
		for n, i := range f.Imports {
			link := lang.Link{Import: i, Origin: lang.Unknown, Name: i.Module}
			name, _ := project.SplitSpecifier(fromRegistry.ReplaceAllString(i.Module, "$1"))
			switch file := set.Resolve(f.Path, i.Module); {
			case file != "":
				link.Origin, link.Name, link.Weak = lang.Internal, file, typesOnly.MatchString(statementOf(f, n)) || project.IsDeclaration(f.Path)
			case project.IsBuiltin(i.Module):
				link.Origin, link.Name = lang.Standard, strings.TrimPrefix(name, "node:")
			case strings.HasPrefix(i.Module, "."):
				if link.Name = path.Join(path.Dir(f.Path), i.Module); repo.Tree != nil && repo.Tree.Has(link.Name) {
					continue // a style sheet, an image or data
				}
			case repo.Tree == nil || set.IsThirdParty(f.Path, i.Module):
				link.Origin, link.Name = lang.External, name
			}
			links = append(links, link)
		}
		return links
	}
}

var (
	fromRegistry   = regexp.MustCompile(`^(?:npm|jsr):/?(@?[^@]*)(?:@[^/]*)?`)
	statementStart = regexp.MustCompile(`\b(import|export|require)\b`)
	typesOnly      = regexp.MustCompile(`^(import|export)(\s+type\s+[^f,]|\s+type\s*\{|\s*\{(\s*type\s+[\w$ ]+,?)+\s*\})`)
	exportsAll     = regexp.MustCompile(`^export\s*(type\s*)?\*`)
)

// statementOf returns the text from the keyword of a file's nth import to its specifier.
func statementOf(f *fact.File, n int) string {
	const longest = 4096
	end := f.Imports[n].Span.Start
	before := f.Source[max(0, end-longest):end]
	if found := statementStart.FindAllStringIndex(before[max(0, strings.LastIndex(before, "\nimport")):], -1); len(found) > 0 {
		return before[max(0, strings.LastIndex(before, "\nimport"))+found[len(found)-1][0]:]
	}
	return ""
}

// Publishes follows re-exports from the packages' entry points. Without their
// manifests, all that is exported is public.
func (*language) Publishes(repo lang.Repository) func(lang.Symbol) bool {
	if repo.Tree == nil {
		return func(lang.Symbol) bool { return true }
	}
	const all = "*"
	set := projectsOf(repo)
	public := map[[2]string]bool{}
	var publish func(file, name string)
	publish = func(file, name string) {
		f := repo.File(file)
		if f == nil || public[[2]string{file, name}] || public[[2]string{file, all}] {
			return
		}
		public[[2]string{file, name}] = true
		for n, i := range f.Imports {
			statement := statementOf(f, n)
			if exportsAll.MatchString(statement) || strings.HasPrefix(statement, "require") {
				publish(set.Resolve(file, i.Module), name)
			}
			from, to := f.SitesIn(fact.NewSpan(i.Span.Start-len(statement), i.Span.Start))
			for _, s := range f.Sites[from:to] {
				exportedLater := slices.ContainsFunc(f.Sites[to:], func(other fact.Site) bool { return other.Role == fact.RoleImport && other.Name == s.Name })
				if (name == all || name == s.Name) && (strings.HasPrefix(statement, "export") || exportedLater) {
					publish(set.Resolve(file, i.Module), s.Name)
				}
			}
		}
	}
	for _, file := range set.Published() {
		publish(file, all)
	}
	return func(sym lang.Symbol) bool {
		return public[[2]string{sym.Path(), all}] || public[[2]string{sym.Path(), sym.ID.Segments()[0]}] || public[[2]string{sym.Path(), extract.Default}]
	}
}

func projectsOf(repo lang.Repository) *project.Set {
	if repo.Tree != nil {
		return project.Read(repo.Tree)
	}
	var files sourcesOnly
	for _, e := range repo.Sources(extract.Language) {
		files = append(files, e.Path)
	}
	return project.Read(files)
}

// sourcesOnly is a tree of which only the names of the sources are known.
type sourcesOnly []string

func (sourcesOnly) Root() string                { return "/" }
func (s sourcesOnly) Files() []string           { return s }
func (sourcesOnly) Read(string) ([]byte, error) { return nil, fs.ErrNotExist }

func (s sourcesOnly) Has(file string) bool {
	_, found := slices.BinarySearch(s, file)
	return found
}
