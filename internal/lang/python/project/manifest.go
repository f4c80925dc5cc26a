package project

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
)

// The names of manifests.
const (
	PyProject = "pyproject.toml"
	SetupCfg  = "setup.cfg"
	Pipfile   = "Pipfile"
	// Manage is the script at the root of a Django site.
	Manage = "manage.py"

	pyrightConfig = "pyrightconfig.json"
	pytestINI     = "pytest.ini"
	toxINI        = "tox.ini"
)

// PytestConfigs are the files in which pytest finds its settings.
var PytestConfigs = []string{pytestINI, PyProject, toxINI, SetupCfg}

// IsManifest reports whether a file says where imports lead or what is installed.
func IsManifest(file string) bool {
	switch path.Base(file) {
	case PyProject, SetupCfg, Pipfile, pyrightConfig, pytestINI, toxINI, environmentMark, "uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock":
		return true
	}
	return isRequirementsFile(file)
}

func marksProject(file string) bool {
	switch path.Base(file) {
	case PyProject, SetupCfg, Pipfile, pyrightConfig, pytestINI, Manage, "setup.py", "requirements.txt":
		return true
	}
	return false
}

// table is a decoded TOML table, JSON object or INI file.
type table = map[string]any

// lookup returns the values at a dotted path. A list stands for its items, and
// the step "*" for all of a table's values.
func lookup(value any, at string) []any {
	var found []any
	if list, ok := value.([]any); ok {
		for _, item := range list {
			found = append(found, lookup(item, at)...)
		}
		return found
	}
	if at == "" && value != nil {
		return []any{value}
	}
	step, rest, _ := strings.Cut(at, ".")
	inner, _ := value.(table)
	for _, key := range slices.Sorted(maps.Keys(inner)) {
		if key == step || step == "*" {
			found = append(found, lookup(inner[key], rest)...)
		}
	}
	return found
}

// texts is like lookup, for strings.
func texts(value any, at string) []string {
	var found []string
	for _, item := range lookup(value, at) {
		if text, ok := item.(string); ok {
			found = append(found, text)
		}
	}
	return found
}

func firstText(value any, at string) string { return append(texts(value, at), "")[0] }

// decode reads a manifest in the format that its name implies.
func decode(file string, data []byte) (t table, err error) {
	data = config.DecodeText(data)
	switch path.Ext(file) {
	case ".cfg", ".ini":
		return decodeINI(string(data)), nil
	case ".json":
		return decodeJSON(data)
	}
	if err := toml.Unmarshal(data, &t); err != nil {
		line, reason := config.ExplainTOML(data, err)
		return nil, fmt.Errorf("line %d: %s", line, reason)
	}
	return t, nil
}

// rootKeys are the settings that name folders on the import path, by manifest.
var rootKeys = []struct {
	file string
	keys []string
}{
	{pyrightConfig, []string{"extraPaths", "executionEnvironments.root", "executionEnvironments.extraPaths"}},
	{PyProject, []string{
		"tool.setuptools.packages.find.where", "tool.poetry.packages.from", "tool.pdm.build.package-dir", "tool.maturin.python-source",
		"tool.uv.build-backend.module-root", "tool.hatch.build.sources", "tool.hatch.build.targets.wheel.sources",
		"tool.pytest.ini_options.pythonpath", "tool.pytest.pythonpath", "tool.mypy.mypy_path",
		"tool.pyright.extraPaths", "tool.pyright.executionEnvironments.root", "tool.pyright.executionEnvironments.extraPaths",
	}},
	{SetupCfg, []string{"options:packages:find.where", "tool:pytest.pythonpath"}},
	{pytestINI, []string{"pytest.pythonpath"}},
	{toxINI, []string{"pytest.pythonpath"}},
}

func (s *Set) readProject(tree lang.Tree, dir string) *Project {
	p := &Project{Dir: dir, roots: []string{dir}}
	manifests := map[string]table{}
	var named []string
	for _, source := range rootKeys {
		file := path.Join(dir, source.file)
		if !tree.Has(file) {
			continue
		}
		data, err := tree.Read(file)
		if err == nil {
			manifests[source.file], err = decode(file, data)
		}
		if err != nil {
			p.Trouble = fmt.Sprintf("%s cannot be read (%v), so imports may be looked for in the wrong folders; mend it", file, err)
		}
		for _, key := range source.keys {
			for _, text := range texts(manifests[source.file], key) {
				named = append(append(named, text), strings.Fields(text)...)
			}
		}
	}
	for _, folder := range slices.Concat(named, packageParents(manifests), s.usualRoots(dir)) {
		if root := path.Join(dir, folder); s.folders[root] && !slices.Contains(p.roots, root) {
			p.roots = append(p.roots, root)
		}
	}
	pyproject := manifests[PyProject]
	p.Name = cmp.Or(firstText(pyproject, "project.name"), firstText(pyproject, "tool.poetry.name"), firstText(manifests[SetupCfg], "metadata.name"))
	if p.Name == "" && dir != "." && tree.Has(path.Join(dir, "setup.py")) {
		p.Name = path.Base(dir)
	}
	for _, settings := range append(lookup(pyproject, "tool.pyright"), manifests[pyrightConfig]) {
		if name := firstText(settings, "venv"); name != "" {
			p.environment = path.Join(dir, firstText(settings, "venvPath"), name)
		}
	}
	return p
}

// packageParents returns the folders that hold the packages which manifests list by path.
func packageParents(manifests map[string]table) []string {
	var parents []string
	for _, key := range []string{"tool.hatch.build.packages", "tool.hatch.build.targets.wheel.packages"} {
		for _, folder := range texts(manifests[PyProject], key) {
			parents = append(parents, path.Dir(path.Clean(folder)))
		}
	}
	for _, mapping := range lookup(manifests[PyProject], "tool.setuptools.package-dir") {
		folders, _ := mapping.(table)
		if folder, ok := folders[""].(string); ok {
			parents = append(parents, folder)
		}
	}
	for _, line := range texts(manifests[SetupCfg], "options.package_dir") {
		if folder, ok := strings.CutPrefix(line, "="); ok {
			parents = append(parents, strings.TrimSpace(folder))
		}
	}
	return parents
}

// usualRoots returns the folders that are on the path by custom.
func (s *Set) usualRoots(dir string) []string {
	roots := []string{}
	if !s.isPackage(path.Join(dir, "src")) {
		roots = append(roots, "src")
	}
	// A lib with plain modules is as often imported as lib.name.
	lib := path.Join(dir, "lib")
	if !s.isPackage(lib) && slices.ContainsFunc(s.Sources, func(file string) bool { return path.Dir(path.Dir(file)) == lib && s.isPackage(path.Dir(file)) }) {
		roots = append(roots, "lib")
	}
	return roots
}
