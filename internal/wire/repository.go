package wire

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// version is one content of one file.
type version struct{ path, hash string }

// What was read of files outlives a query, since each runs several times. The sizes are positive, so New cannot fail.
var (
	parsed, _   = lru.New[version, *expr.File](600)
	imported, _ = lru.New[version, []string](200_000)
)

// repository is the files of an index that are not tests, as expressions.
type repository struct {
	Index
	Options
	// files keeps a file's expressions the same for one query, whatever the cache drops.
	files map[string]*expr.File
	// importers holds paths by language and by the module that they import.
	importers map[string]map[string][]string
	// stems holds paths by the last part of what would import them.
	stems map[string][]string
	// folders holds those of the projects, by their last part.
	folders map[string][]string
}

func newRepository(facts Index, o Options) *repository {
	r := &repository{facts, o, map[string]*expr.File{}, map[string]map[string][]string{}, map[string][]string{}, map[string][]string{}}
	for _, e := range facts.Entries() {
		if _, ok := o.Language(e.Language).(expr.Reader); !ok || e.Test {
			continue
		}
		if e.Skipped != "" && !o.Hasty {
			facts.Doubt(fact.Gap{Path: e.Path, Reason: e.Skipped})
		}
		if r.importers[e.Language] == nil {
			r.importers[e.Language] = map[string][]string{}
		}
		for _, module := range r.imports(e) {
			r.importers[e.Language][module] = append(r.importers[e.Language][module], e.Path)
		}
		last := path.Base(stem(e.Path))
		r.stems[last] = append(r.stems[last], e.Path)
		if folder := projectFolder(e); !slices.Contains(r.folders[path.Base(folder)], folder) {
			r.folders[path.Base(folder)] = append(r.folders[path.Base(folder)], folder)
		}
	}
	return r
}

// imports returns the modules that a file imports and, since Rust needs no import
// to use a crate, the names that its paths start with.
func (r *repository) imports(e *index.Entry) []string {
	modules, ok := imported.Get(version{e.Path, e.Hash})
	if f := (*fact.File)(nil); !ok {
		if f = r.File(e.Path); f == nil {
			return nil
		}
		for _, i := range f.Imports {
			modules = append(modules, strings.Clone(i.Module))
		}
		for rest := f.Source; strings.Contains(rest, "::"); {
			var before string
			before, rest, _ = strings.Cut(rest, "::")
			if start := strings.LastIndexFunc(before, isNotNamePart); start >= 0 && start+1 < len(before) {
				modules = append(modules, strings.Clone(before[start+1:]))
			}
		}
		slices.Sort(modules)
		modules = slices.Compact(modules)
		imported.Add(version{e.Path, e.Hash}, modules)
	}
	return modules
}

func isNotNamePart(c rune) bool {
	return c != '_' && (c < '0' || c > '9') && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z')
}

// stem returns a path as an import would end: without its extension or "/index".
func stem(file string) string {
	if ext := path.Ext(file); len(ext) <= 4 && strings.ContainsAny(ext, "jt") && strings.Contains(ext, "s") {
		file = strings.TrimSuffix(file, ext)
	}
	return strings.TrimSuffix(file, "/index")
}

// exprs returns the expressions of a file, or nil for a test or an unknown path.
func (r *repository) exprs(file string) *expr.File {
	known, ok := r.files[file]
	if ok {
		return known
	}
	if f := r.File(file); f != nil && !f.Test {
		if reader, isReader := r.Language(f.Language).(expr.Reader); isReader {
			if known, ok = parsed.Get(version{file, f.Hash}); !ok {
				known = reader.ReadExprs(f)
				parsed.Add(version{file, f.Hash}, known)
			}
		}
	}
	r.files[file] = known
	return known
}

// owner returns the declaration that holds an offset.
func (r *repository) owner(file *expr.File, offset int) lang.Symbol {
	f := r.File(file.Path)
	return lang.DeclOf(f, f.Owner(offset))
}

// meaning returns what the compiler says of a name or member.
func (r *repository) meaning(e *expr.Expr) []fact.Target {
	f := r.File(e.File.Path)
	from, to := f.SitesIn(fact.NewSpan(e.At, e.At+1))
	switch {
	case from == to || f.Sites[from].Name != e.Text:
		return nil
	case r.Hasty:
		return f.Sites[from].Targets
	}
	return r.Meaning(f, &f.Sites[from]).Targets
}

// importing returns the files that import a library.
func (r *repository) importing(lib *library) []string {
	var paths []string
	for module, files := range r.importers[lib.Language] {
		if lib.holds(module) {
			paths = append(paths, files...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// spelling returns the files of a language, tests aside, that have a site spelled so.
func (r *repository) spelling(language, name string) []string {
	return slices.DeleteFunc(r.Paths(index.Spellings, name), func(file string) bool {
		e := r.Entry(file)
		return e.Language != language || e.Test
	})
}

// inUse returns the libraries that the repository imports or declares, and its own routers.
func (r *repository) inUse(libraries []*library) []*library {
	used := slices.DeleteFunc(slices.Clone(libraries), func(lib *library) bool {
		// What needs no import is always there, and so is what a setting names in the repository.
		return r.importers[lib.Language] == nil || len(r.importing(lib)) == 0 && !lib.holds("") && !lib.does("pages") &&
			!slices.ContainsFunc(r.Entries(), func(e *index.Entry) bool { return lib.holds(e.Place.Container) })
	})
	return append(used, r.ownRouters()...)
}

// takesHandler matches the signature of a method that is given a function.
var takesHandler = regexp.MustCompile(`(?i)\(.*(?:func|handler|=>|\bfn|middleware|callback|action)|: *\w*Handler`)

// ownCalls are those of a router with the usual shape, in any of the usual cases.
var ownCalls = []string{
	"route Get|Post|Put|Patch|Delete|Head|Options|Any|All|Handle|HandleFunc(path, middleware..., handler)",
	"route Route|Handle|Method|Add|On(method, path, middleware..., handler)",
	"mount Mount|Route|Nest|Group(path, router)",
	"mount Group(router)",
	"group Group|Prefix|BasePath(path, middleware...)",
	"group With(middleware...)",
	"use Use(text, middleware...)",
	"use Use|Bind|BindFunc(middleware...)",
	"same Unbind(_...)",
}

// ownRouters returns a library for each type that has methods for GET, POST and
// DELETE or PUT which take a handler.
func (r *repository) ownRouters() []*library {
	verbs := map[fact.ID]map[string]bool{}
	for _, verb := range []string{"Get", "Post", "Put", "Delete"} {
		for _, name := range cases(verb) {
			for _, sym := range r.Named(name) {
				if sym.Owner != "" && !sym.IsTest() && takesHandler.MatchString(strings.Replace(sym.Signature[max(strings.Index(sym.Signature, name), 0):], name, "", 1)) {
					if verbs[sym.Owner] == nil {
						verbs[sym.Owner] = map[string]bool{}
					}
					verbs[sym.Owner][verb] = true
				}
			}
		}
	}
	var routers []*library
	for _, owner := range slices.Sorted(maps.Keys(verbs)) {
		if has := verbs[owner]; has["Get"] && has["Post"] && len(has) > 2 {
			routers = append(routers, r.ownRouter(owner))
		}
	}
	return routers
}

func (r *repository) ownRouter(owner fact.ID) *library {
	language, container, _ := owner.Split()
	name := owner.Name()
	parsedRows, _ := parseLibraries([]config.Library{{ // a test holds that the calls parse
		Name: "the repository's " + name, Language: language, Packages: []string{container}, Types: []string{name}, Calls: ownCalls,
	}})
	lib := parsedRows[0]
	lib.own = container
	for _, rule := range lib.rules {
		var names []string
		for _, name := range rule.names {
			names = append(names, cases(name)...)
		}
		rule.names = names
	}
	// Where the handler comes before the middleware, the signature says so.
	if slices.ContainsFunc(r.Members(owner), func(m lang.Symbol) bool {
		return strings.EqualFold(m.Name, "get") && handlerFirst.MatchString(m.Signature)
	}) {
		for _, rule := range lib.rules[:2] {
			n := len(rule.args)
			rule.args[n-2], rule.args[n-1] = rule.args[n-1], rule.args[n-2]
		}
	}
	return lib
}

var handlerFirst = regexp.MustCompile(`(?i)(?:handler|func)[^,]*,[^,]*\.\.\.`)

func cases(name string) []string {
	return []string{name, strings.ToUpper(name), strings.ToLower(name[:1]) + name[1:]}
}

// holders are folders whose children are programs of their own.
var holders = []string{"services", "apps", "cmd"}

// service names the program that a file is part of: its project or, in one that
// holds several, its folder.
func (r *repository) service(file string) string {
	e := r.Entry(file)
	project := cmp.Or(e.Place.Project, ".")
	parts := strings.Split(strings.TrimPrefix(file, project+"/"), "/")
	if len(parts) > 2 && slices.Contains(holders[:2], parts[0]) {
		return parts[1]
	}
	if folder := projectFolder(e); project != "." {
		if len(r.folders[path.Base(folder)]) > 1 {
			return folder // billing/api is not stock/api
		}
		return path.Base(folder)
	}
	if len(parts) > 2 && parts[0] == holders[2] && r.programs() > 1 {
		return parts[1]
	}
	// The container is the project's name, and then the file or its folder.
	name := e.Place.Container
	for _, suffix := range []string{"/" + file, "/" + path.Dir(file)} {
		name = strings.TrimSuffix(name, suffix)
	}
	name, _, _ = strings.Cut(majorVersion.ReplaceAllString(name, ""), "::")
	return path.Base(name)
}

func projectFolder(e *index.Entry) string { return strings.TrimSuffix(e.Place.Project, "/src") }

var majorVersion = regexp.MustCompile(`/v\d+$`)

// programs counts the main functions.
func (r *repository) programs() int { return len(r.Named("main")) }
