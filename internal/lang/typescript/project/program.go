package project

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
)

// Program is a set of files that are compiled together.
type Program struct {
	// Name is the path of its config, or a made-up one for files that have none.
	Name string
	// Dir is the folder that it governs.
	Dir string
	// Files are those that it starts from; it answers for some of them.
	Files []string
	// Inputs is a hash of the manifests that bear on it.
	Inputs string

	config   *config // may be nil
	paths    aliases
	rootDirs []string
	// own is a hash of the aliases that its config declares; "" if none.
	own string
}

func (s *Set) newProgram(name, dir string, c *config) *Program {
	p := &Program{Name: name, Dir: dir, config: c, paths: aliases{}, rootDirs: c.folders("rootDirs")}
	base := c.folders("baseUrl")
	var written aliases
	if c.get("paths", &written) {
		from := append(slices.Clone(base), c.options["paths"].dir)[0]
		for pattern, targets := range written {
			for _, target := range c.join(from, targets) {
				// An alias of build output leads to the source first.
				p.paths[pattern] = slices.Concat(p.paths[pattern], s.sourcesOfAlias(target), []string{target})
			}
		}
	}
	for _, folder := range base {
		p.paths["*"] = append(p.paths["*"], path.Join(folder, "*"))
	}
	pkg := s.Package(path.Join(dir, "-"))
	for pattern, targets := range s.privateImports(pkg) {
		p.paths.add(pattern, targets)
	}
	if len(p.paths) > 0 {
		p.own = hashOf(p.paths)
	}
	if pkg.Exports != nil {
		s.link(p.paths, pkg.Name, pkg)
	}
	for pattern, targets := range s.links {
		p.paths.add(pattern, targets)
	}

	texts := []string{name, hashOf(p.paths)}
	if c != nil {
		texts = append(texts, c.texts...)
	}
	p.Inputs = fact.Hash(texts...)
	return p
}

func (s *Set) sourcesOfAlias(target string) []string {
	prefix, _, starred := strings.Cut(target, "*")
	if len(under(s.sources, prefix)) > 0 || s.find(Stem(target)) != "" {
		return nil
	}
	pkg := s.Package(target)
	if starred {
		return distinct(s.origins(pkg, target))
	}
	rest, _ := within(pkg.Dir, target)
	return s.entries(pkg, []string{rest})
}

func hashOf(a aliases) string {
	text, _ := json.Marshal(a) // maps of strings always encode, with sorted keys
	return fact.Hash(string(text))
}

// Inputs returns a hash of all the manifests that bear on a source.
func (s *Set) Inputs(file string) string {
	texts := []string{s.owners[file].Inputs}
	for dir := range above(file) {
		if p := s.packages[dir]; p != nil {
			texts = append(texts, p.hash)
		}
	}
	return fact.Hash(texts...)
}

// kept are the options that are passed on as they are written.
var kept = []string{
	"strict", "strictNullChecks", "strictFunctionTypes", "strictBindCallApply", "strictBuiltinIteratorReturn",
	"noImplicitAny", "noImplicitThis", "useUnknownInCatchVariables", "exactOptionalPropertyTypes",
	"noUncheckedIndexedAccess", "experimentalDecorators", "customConditions", "moduleSuffixes", "moduleDetection",
	"allowUmdGlobalAccess", "allowArbitraryExtensions", "jsx", "jsxFactory", "jsxFragmentFactory", "jsxImportSource",
}

// options returns a program's compiler options. Each default on which versions
// of the compiler differ is spelled out, and modules are resolved in the way
// that accepts the most.
func (s *Set) options(p *Program) map[string]any {
	c := p.config
	options := map[string]any{
		"target": "esnext", "module": "preserve", "moduleResolution": "bundler", "jsx": "preserve", "strict": c == nil,
		"allowJs": true, "maxNodeModuleJsDepth": 0, "resolveJsonModule": true, "esModuleInterop": true,
		"skipLibCheck": true, "disableSizeLimit": true, "libReplacement": false, "composite": true,
		"rootDir": "/", "outDir": "out",
	}
	for _, name := range kept {
		var value any
		if c.get(name, &value) {
			options[name] = value
		}
	}
	libs := []string{"dom", "dom.iterable", "dom.asynciterable"}
	c.get("lib", &libs)
	options["lib"] = append(slices.DeleteFunc(libs, func(lib string) bool { return strings.HasPrefix(strings.ToLower(lib), "es") }), "esnext")

	paths := aliases{}
	for pattern, targets := range p.paths {
		paths[pattern] = s.absolute(targets)
	}
	options["paths"] = paths
	if p.rootDirs != nil {
		options["rootDirs"] = s.absolute(p.rootDirs)
	}
	typeRoots := s.absolute(c.folders("typeRoots"))
	if len(typeRoots) == 0 {
		for _, modules := range s.Modules(p.Dir) {
			typeRoots = append(typeRoots, filepath.Join(modules, "@types"))
		}
	}
	types := []string{}
	if !c.get("types", &types) {
		types = append(types, packagesIn(typeRoots)...)
	}
	for i, name := range types {
		if isRelative(name) {
			types[i] = filepath.Join(s.tree.Root(), path.Dir(c.path), name)
		}
	}
	options["typeRoots"], options["types"] = typeRoots, types
	return options
}

func packagesIn(folders []string) []string {
	var names []string
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder) // most are absent
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), ".") && !entry.Type().IsRegular() {
				names = append(names, entry.Name())
			}
		}
	}
	return distinct(names)
}

func (s *Set) absolute(paths []string) []string {
	list := make([]string, len(paths))
	for i, p := range paths {
		list[i] = filepath.Join(s.tree.Root(), p)
	}
	return list
}

// Modules returns the absolute paths at which the tree could have installed
// dependencies for a folder, nearest first.
func (s *Set) Modules(dir string) []string {
	var folders []string
	for folder := range above(path.Join(dir, "-")) {
		if s.packages[folder] != nil || folder == "." {
			folders = append(folders, path.Join(folder, "node_modules"))
		}
	}
	return s.absolute(folders)
}

// Bases returns the absolute paths of the configs that those of a folder's programs extend.
func (s *Set) Bases(dir string) []string {
	var bases []string
	for _, p := range s.Programs {
		if p.Dir == dir && p.config != nil {
			bases = append(bases, p.config.extends...)
		}
	}
	return s.absolute(distinct(bases))
}

// ConfigPath returns where [Set.Write] puts a program's config.
func (s *Set) ConfigPath(folder string, p *Program) string {
	return filepath.Join(folder, p.Dir, fact.Hash(p.Name), "tsconfig.json")
}

// Write puts a config for each program under a folder outside the repository,
// in place of what was there. With references, a file that a program reaches in
// another is read with that one's aliases; only a language server then reads
// sources, where a compiler wants build output.
func (s *Set) Write(folder string, references bool) error {
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	for _, p := range s.Programs {
		config := map[string]any{"compilerOptions": s.options(p), "files": s.absolute(p.Files)}
		if references {
			config["references"] = s.references(folder, p)
		}
		text, err := json.Marshal(config)
		file := s.ConfigPath(folder, p)
		if err == nil {
			err = os.MkdirAll(filepath.Dir(file), 0o700)
		}
		if err == nil {
			err = os.WriteFile(file, text, 0o600)
		}
		if err = errors.Join(err, s.mirrorModules(folder, p)); err != nil {
			return err
		}
	}
	return nil
}

// references lists the programs whose files would mean something else with p's aliases.
func (s *Set) references(folder string, p *Program) []map[string]string {
	configs := map[string]bool{}
	for _, other := range s.Programs {
		mine := func(file string) bool { return s.owners[file] == p }
		if other.own != "" && other.own != p.own && !slices.ContainsFunc(other.Files, mine) {
			configs[s.ConfigPath(folder, other)] = true
		}
	}
	list := []map[string]string{}
	for _, config := range slices.Sorted(maps.Keys(configs)) {
		list = append(list, map[string]string{"path": config})
	}
	return list
}

// mirrorModules links the installed dependencies beside a written config, since
// that is where the compiler looks for the packages that "types" names.
func (s *Set) mirrorModules(folder string, p *Program) error {
	for _, modules := range s.Modules(p.Dir) {
		link := filepath.Join(folder, strings.TrimPrefix(modules, s.tree.Root()))
		if err := os.Symlink(modules, link); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}
