package tool

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/architecture"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/mermaid"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
)

// Deps is the answer of deps.
type Deps struct {
	Modules      []Module     `json:"modules"`
	Dependencies []Dependency `json:"dependencies"`
	Cycles       []Cycle      `json:"cycles"`
	Envelope
}

// Module is a folder or file that imports can name.
type Module struct {
	Path    string         `json:"path"`
	Imports []ModuleImport `json:"imports"`
	// ImportedBy leaves out the modules whose tests alone import it.
	ImportedBy []string `json:"imported_by"`
}

// ModuleImport is a module that another imports.
type ModuleImport struct {
	Name   string      `json:"name"`
	Origin lang.Origin `json:"origin"`
	// Test is set when only tests import it.
	Test bool `json:"test,omitempty"`
}

// Dependency is an entry of a manifest.
type Dependency struct {
	lang.Requirement
	// Users are the files that import it.
	Users []string `json:"users"`
}

// mostNodes is how many modules are shown one by one before folders stand for them.
const mostNodes = 45

var depsOp = &Op{
	Name: "deps", Summary: "Who imports what, the dependencies in manifests, and import cycles", Query: true, Budget: 4000,
	Examples: []string{"deps", "deps internal/store", "deps github.com/spf13/cobra", "deps --cycles"},
	Params: []Param{
		{Name: "path", Type: String, Positional: true, Help: "a folder or file, or the name of a dependency"},
		{Name: "cycles", Type: Boolean, Help: "only the import cycles, with the imports that close each"}, mermaidParam,
	},
	Run: func(ctx context.Context, c *Call) (Result, error) {
		if err := c.refuseCursor(); err != nil {
			return nil, err
		}
		return ask(ctx, c, func(g *query.Graph) (Result, error) {
			im := c.imports(g)
			if name := c.Args.String("path"); !c.Args.Bool("cycles") && isDependency(g, im, name) {
				return answerUsers(c, g, im, name)
			}
			in, err := c.mapped(g)
			if err != nil {
				return nil, err
			}
			return answerDeps(c, g, im, in), nil
		})
	},
}

// imports reads the import graph, and makes gaps of what it lacks.
func (c *Call) imports(g *query.Graph) *architecture.Imports {
	repo := c.repository(g)
	im := architecture.ReadImports(repo)
	for _, gap := range im.Gaps {
		g.Doubt(gap)
	}
	if repo.Tree == nil {
		g.Doubt(fact.Gap{Reason: "the index holds no manifests, so versions and import aliases are unknown; ask in a checkout"})
	}
	return im
}

// isDependency reports whether a name is of something imported or required, and no path.
func isDependency(g *query.Graph, im *architecture.Imports, name string) bool {
	for _, e := range g.Entries() {
		if name == "" || pathname.Within(e.Path, name) {
			return false
		}
	}
	return slices.ContainsFunc(im.All, func(i architecture.Import) bool { return isImportOf(i, name) }) ||
		slices.ContainsFunc(im.Requirements, func(r lang.Requirement) bool { return r.Name == name })
}

func isImportOf(i architecture.Import, name string) bool {
	return i.Module == name || i.Name == name && i.Origin != lang.Internal
}

func newDeps(g *query.Graph) *Deps {
	return &Deps{Modules: []Module{}, Dependencies: []Dependency{}, Cycles: []Cycle{}, Envelope: envelopeOf(g, 0)}
}

// answerUsers says who imports one dependency.
func answerUsers(c *Call, g *query.Graph, im *architecture.Imports, name string) (Result, error) {
	in, err := c.scope(g)
	result := newDeps(g)
	uses := func(i architecture.Import) bool { return isImportOf(i, name) && pathname.Within(i.File.Path, in) }
	var files lang.Groups[string, string]
	var arrows []mermaid.Edge
	edges := im.Edges(architecture.Itself, uses)
	for _, e := range edges {
		arrows = append(arrows, importArrow(e))
		result.Modules = append(result.Modules, Module{Path: e.From, Imports: []ModuleImport{moduleImport(e)}, ImportedBy: []string{}})
		for _, i := range e.Imports {
			files.Add(i.File.Path, fmt.Sprintf("%d %s", i.File.Lines().Line(i.Span.Start), i.Module))
		}
	}
	for _, r := range im.Requirements {
		if r.Name == name {
			result.Dependencies = append(result.Dependencies, Dependency{r, filesOf(im.Users(r))})
		}
	}
	result.Total = len(files.Keys)
	out := &report{head: fmt.Sprintf("deps on %s%s: imported by %s, %s\n%s", name, within(in), phrase.Count(result.Total, "file"), result.verdict(), result.gapLines())}
	describeManifests(out, result.Dependencies)
	out.add("imported by", grouped(files, ": ", ", "), wrapped("", ", ", files.Keys))
	if result.text = out.fit(c.budget()); c.Args.Bool("mermaid") {
		result.text = c.draw(out.head, nil, arrows)
	}
	return result, err
}

func answerDeps(c *Call, g *query.Graph, im *architecture.Imports, in string) Result {
	result := newDeps(g)
	result.Cycles = cyclesUnder(im, in)
	if c.Args.Bool("cycles") {
		return answerCycles(c, result, in)
	}
	makes := func(i architecture.Import) bool { return pathname.Within(i.File.Path, in) }
	enters := func(i architecture.Import) bool { return architecture.IsOwn(i) && pathname.Within(i.Name, in) }
	result.Modules = modulesOf(im, modulesUnder(im, in), makes)
	for _, r := range im.Requirements {
		users := slices.DeleteFunc(im.Users(r), func(i architecture.Import) bool { return !makes(i) })
		if len(users) > 0 || pathname.Within(r.Manifest, in) {
			result.Dependencies = append(result.Dependencies, Dependency{r, filesOf(users)})
		}
	}
	result.Total = len(result.Modules)
	out := &report{head: fmt.Sprintf("deps%s: %s, %d required by manifests, %s, %s\n%s", within(in),
		phrase.Count(result.Total, "module"), len(result.Dependencies), cycleTotals(result.Cycles), result.verdict(), result.gapLines())}

	// Modules outside the path are named one by one, unless those inside are not.
	inside := modulesUnder(im, in)
	var forms [][]string
	for _, most := range []int{len(inside), mostNodes, mostNodes / 3} {
		var imported lang.Groups[string, string]
		for _, e := range im.Edges(im.Grouping(inside, most), func(i architecture.Import) bool { return makes(i) && architecture.IsOwn(i) }) {
			imported.Add(e.From, e.To)
		}
		forms = append(forms, grouped(imported, " → ", ", "))
	}
	out.add("internal", forms...)
	var importers lang.Groups[string, string]
	for _, e := range im.Edges(architecture.Itself, func(i architecture.Import) bool { return enters(i) && !makes(i) }) {
		importers.Add(e.To, e.From)
	}
	out.add("imported from outside", grouped(importers, " ← ", ", "), tallies(importers))
	describeOrigins(out, im.Edges(architecture.Itself, makes))
	describeManifests(out, result.Dependencies)
	describeCycles(out, result.Cycles, false)
	if result.text = out.fit(c.budget()); c.Args.Bool("mermaid") {
		var arrows []mermaid.Edge
		for _, origin := range []lang.Origin{lang.Internal, lang.External} {
			drawn := func(i architecture.Import) bool { return i.Origin == origin && !i.Test && (makes(i) || enters(i)) }
			for _, e := range im.Edges(im.Grouping(inside, mostNodes), drawn) {
				arrows = append(arrows, importArrow(e))
			}
		}
		result.text = c.draw(out.head, nil, arrows)
	}
	return result
}

func modulesUnder(im *architecture.Imports, in string) []string {
	modules := slices.DeleteFunc(slices.Sorted(maps.Keys(im.Modules)), func(module string) bool { return !pathname.Within(module, in) })
	if i := slices.IndexFunc(im.All, func(i architecture.Import) bool { return i.File.Path == in }); len(modules) == 0 && i >= 0 {
		return []string{im.All[i].From} // one file of a module
	}
	return modules
}

// modulesOf describes some modules by those of their imports that pass a test.
func modulesOf(im *architecture.Imports, paths []string, keep func(architecture.Import) bool) []Module {
	imports, importers := map[string][]ModuleImport{}, map[string][]string{}
	for _, e := range im.Edges(architecture.Itself, keep) {
		imports[e.From] = append(imports[e.From], moduleImport(e))
	}
	for _, e := range im.Edges(architecture.Itself, architecture.IsOwn) {
		importers[e.To] = append(importers[e.To], e.From)
	}
	modules := make([]Module, len(paths))
	for i, path := range paths {
		modules[i] = Module{path, append([]ModuleImport{}, imports[path]...), append([]string{}, importers[path]...)}
	}
	return modules
}

func moduleImport(e architecture.Edge) ModuleImport {
	return ModuleImport{e.To, e.Imports[0].Origin, !slices.ContainsFunc(e.Imports, func(i architecture.Import) bool { return !i.Test })}
}

func importArrow(e architecture.Edge) mermaid.Edge {
	origin := e.Imports[0].Origin
	return mermaid.Edge{
		From: mermaid.Node{Key: string(lang.Internal) + e.From, Label: e.From},
		To:   mermaid.Node{Key: string(origin) + e.To, Label: e.To}, Dotted: origin != lang.Internal,
	}
}

// describeOrigins says who imports what is not the repository's own.
func describeOrigins(out *report, edges []architecture.Edge) {
	for _, origin := range []lang.Origin{lang.External, lang.Standard, lang.Unknown} {
		var users, outsideTests lang.Groups[string, string]
		for _, e := range edges {
			if i := moduleImport(e); i.Origin == origin {
				if users.Add(e.To, e.From); !i.Test {
					outsideTests.Add(e.To, e.From)
				}
			}
		}
		slices.Sort(users.Keys)
		var long, short []string
		for _, name := range users.Keys {
			all, own := users.Values[name], outsideTests.Values[name]
			line := func(most int) string {
				parts := []string{phrase.FirstOf(own, most)}
				if tests := len(all) - len(own); tests == 1 && len(own) == 0 {
					parts = append(parts, all[0]+" (tests)")
				} else if tests > 0 {
					parts = append(parts, "the tests of "+phrase.Count(tests, "module"))
				}
				return name + " ← " + strings.TrimPrefix(strings.Join(parts, "; "), "; ")
			}
			long, short = append(long, line(12)), append(short, line(3))
		}
		switch origin {
		case lang.Standard:
			out.add("standard library, with the number of modules that import each", tallies(users))
		case lang.External:
			out.add("external", long, short, tallies(users))
		default:
			out.add("lead to no source or listed dependency", short, tallies(users))
		}
	}
}

func describeManifests(out *report, dependencies []Dependency) {
	var kinds lang.Groups[string, string]
	for _, d := range dependencies {
		if d.Replaced != "" {
			kinds.Add(d.Manifest+", replaced", d.Name+" => "+d.Replaced)
		}
	}
	for _, d := range dependencies {
		kinds.Add(d.Manifest+", "+d.Kind, strings.TrimSpace(d.Name+" "+d.Version))
	}
	var short []string
	for _, key := range kinds.Keys {
		if strings.HasSuffix(key, ", "+lang.DirectRequirement) || strings.HasSuffix(key, ", replaced") {
			short = append(short, wrapped(key+": ", ", ", kinds.Values[key])...)
		} else {
			short = append(short, key+": "+phrase.FirstOf(kinds.Values[key], 3))
		}
	}
	out.add("required", grouped(kinds, ": ", ", "), short, tallies(kinds))
}

// requirementText gives all of a requirement but its name.
func requirementText(r lang.Requirement) string {
	text := cmp.Or(r.Version, "*")
	if r.Replaced != "" {
		text += " => " + r.Replaced
	}
	if r.Options != "" {
		text += " [" + r.Options + "]"
	}
	if r.Kind != lang.DirectRequirement {
		text += " (" + r.Kind + ")"
	}
	return text
}

func filesOf(imports []architecture.Import) []string {
	files := []string{}
	for _, i := range imports {
		files = append(files, i.File.Path)
	}
	return slices.Compact(files)
}
