// Package cargo knows Cargo: it reads a tree's manifests without running
// anything, and asks cargo for what only it can tell, the dependencies and the
// products of build scripts, without letting it write into the tree.
package cargo

import (
	"cmp"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/pathname"
)

// ManifestName is the name of Cargo's manifests.
const ManifestName = "Cargo.toml"

// Package is a package in a tree. Its paths are relative to the tree's root.
type Package struct {
	Dir, Name, Edition string
	// Workspace is the folder of the manifest that holds the package's lock file.
	Workspace    string
	Targets      []Target
	Dependencies []Dependency
	// Features maps each feature to those that it turns on.
	Features map[string][]string
	// Patches are the folders that its workspace puts in place of published packages.
	Patches []string
	// Trouble says why the manifest could not be read. The package is then a guess.
	Trouble string
}

// Dependency is one entry of a package's dependencies.
type Dependency struct {
	// Key is the entry's name, and Package that of the package that it asks for.
	Key, Package string
	// Dir is set for a dependency by path. It may lead out of the tree, or be absolute.
	Dir  string
	Kind DependencyKind
}

// DependencyKind says which of a package's targets can use a dependency.
type DependencyKind string

// The kinds of dependencies, as cargo spells them.
const (
	Normal   DependencyKind = ""
	ForTests DependencyKind = "dev"
	ForBuild DependencyKind = "build"
)

// CrateName returns a package's or target's name as source code spells it.
func CrateName(name string) string { return strings.ReplaceAll(name, "-", "_") }

// table is part of a manifest. Nearly every value can be written in several ways,
// and a manifest that cargo rejects should still give what it can, so values are
// read one by one and a wrong type counts as absent.
type table map[string]any

func (t table) table(key string) table {
	inner, _ := t[key].(map[string]any)
	return inner
}

func (t table) text(key string) string {
	text, _ := t[key].(string)
	return text
}

func (t table) list(key string) []any {
	list, _ := t[key].([]any)
	return list
}

func (t table) texts(key string) (texts []string) {
	for _, item := range t.list(key) {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// Packages returns the packages of a tree whose manifests are among the given
// files, in the order of those.
func Packages(tree lang.Tree, files []string) []*Package {
	manifests, troubles := map[string]table{}, map[string]string{}
	var dirs []string
	for _, file := range files {
		if path.Base(file) != ManifestName {
			continue
		}
		dir, manifest := path.Dir(file), map[string]any{}
		text, err := tree.Read(file)
		if err == nil {
			err = toml.Unmarshal(text, &manifest)
		}
		if err != nil {
			troubles[dir] = file + " cannot be read; mend it"
			manifest = map[string]any{"package": map[string]any{"edition": "2021"}}
		}
		manifests[dir], dirs = manifest, append(dirs, dir)
	}
	var packages []*Package
	for _, dir := range dirs {
		manifest := manifests[dir]
		about := manifest.table("package")
		if about == nil {
			continue
		}
		p := &Package{
			Dir: dir, Name: cmp.Or(about.text("name"), strings.Trim(path.Base(dir), "."), "crate"),
			Workspace: workspaceOf(dir, manifests), Features: map[string][]string{}, Trouble: troubles[dir],
		}
		root := manifests[p.Workspace]
		p.Edition = cmp.Or(about.text("edition"), "2015")
		if about.table("edition") != nil {
			p.Edition = cmp.Or(root.table("workspace").table("package").text("edition"), "2021")
		}
		for feature := range manifest.table("features") {
			p.Features[feature] = manifest.table("features").texts(feature)
		}
		p.findTargets(manifest, files)
		p.readDependencies(manifest, root)
		packages = append(packages, p)
	}
	return packages
}

func workspaceOf(dir string, manifests map[string]table) string {
	if named := manifests[dir].table("package").text("workspace"); named != "" && manifests[path.Join(dir, named)] != nil {
		return path.Join(dir, named)
	}
	for above := dir; ; above = path.Dir(above) {
		workspace := manifests[above].table("workspace")
		holds := func(folder string) bool { return Within(dir, path.Join(above, folder)) }
		if workspace != nil && (above == dir || !slices.ContainsFunc(workspace.texts("exclude"), holds) || slices.ContainsFunc(workspace.texts("members"), holds)) {
			return above
		}
		if above == "." {
			return dir
		}
	}
}

// Within reports whether a path is a folder or lies in it; both are relative and clean.
func Within(file, dir string) bool {
	return dir == "." && !strings.HasPrefix(file, "../") || file == dir || strings.HasPrefix(file, dir+"/")
}

var dependencyTables = []struct {
	name string
	kind DependencyKind
}{
	{"dependencies", Normal}, {"dev-dependencies", ForTests}, {"dev_dependencies", ForTests},
	{"build-dependencies", ForBuild}, {"build_dependencies", ForBuild},
}

func (p *Package) readDependencies(manifest, root table) {
	patched := map[string]string{}
	for source := range root.table("patch") {
		patches := root.table("patch").table(source)
		for key := range patches {
			if dir := patches.table(key).text("path"); dir != "" {
				patched[cmp.Or(patches.table(key).text("package"), key)] = pathname.From(p.Workspace, dir)
			}
		}
	}
	p.Patches = slices.Sorted(maps.Values(patched))

	sections := []table{manifest}
	for _, platform := range slices.Sorted(maps.Keys(manifest.table("target"))) {
		sections = append(sections, manifest.table("target").table(platform))
	}
	for _, section := range sections {
		for _, t := range dependencyTables {
			for _, key := range slices.Sorted(maps.Keys(section.table(t.name))) {
				entry, from := section.table(t.name).table(key), p.Dir
				if entry["workspace"] == true {
					entry, from = root.table("workspace").table("dependencies").table(key), p.Workspace
				}
				d := Dependency{Key: key, Package: cmp.Or(entry.text("package"), key), Kind: t.kind}
				if d.Dir = patched[d.Package]; entry.text("path") != "" {
					d.Dir = pathname.From(from, entry.text("path"))
				}
				p.Dependencies = append(p.Dependencies, d)
			}
		}
	}
}

// PathDependencies returns the folders of the packages that the library in an absolute
// folder depends on by path, and the manifests that say so.
func PathDependencies(dir string) (dirs, manifests []string) {
	read := func(dir string) table {
		var manifest map[string]any
		text, _ := os.ReadFile(path.Join(dir, ManifestName))
		_ = toml.Unmarshal(text, &manifest) // cargo reports one that is missing or damaged
		return manifest
	}
	p := &Package{Dir: dir, Workspace: dir}
	for read(p.Workspace).table("workspace") == nil && p.Workspace != "/" {
		p.Workspace = path.Dir(p.Workspace)
	}
	manifests = []string{path.Join(dir, ManifestName)}
	root := read(p.Workspace)
	if root != nil {
		manifests = append(manifests, path.Join(p.Workspace, ManifestName))
	}
	p.readDependencies(read(dir), root)
	for _, d := range p.Dependencies {
		if d.Dir != "" && d.Kind != ForTests {
			dirs = append(dirs, d.Dir)
		}
	}
	return dirs, manifests
}

// LibraryName returns the name of the library that a manifest describes, or "".
func LibraryName(text []byte) string {
	var manifest map[string]any
	if toml.Unmarshal(text, &manifest) != nil {
		return ""
	}
	return CrateName(cmp.Or(table(manifest).table("lib").text("name"), table(manifest).table("package").text("name")))
}

// Locked returns the versions of each published package that a lock file names.
func Locked(text []byte) map[string][]string {
	var lock struct {
		Package []struct{ Name, Version, Source string }
	}
	_ = toml.Unmarshal(text, &lock) // cargo reports a damaged one
	versions := map[string][]string{}
	for _, p := range lock.Package {
		if strings.HasPrefix(p.Source, "registry+") || strings.HasPrefix(p.Source, "sparse+") {
			versions[p.Name] = append(versions[p.Name], p.Version)
		}
	}
	return versions
}
