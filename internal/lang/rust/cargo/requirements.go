package cargo

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

func parse(text []byte) (table, error) {
	var manifest map[string]any
	err := toml.Unmarshal([]byte(strings.TrimPrefix(string(text), fact.BOM)), &manifest)
	return manifest, err
}

// Requirements returns the dependencies in a manifest, each under the key by
// which the code names it. read gives the manifests above it.
func Requirements(file string, text []byte, read func(path string) []byte) ([]lang.Requirement, error) {
	manifest, err := parse(text)
	if err != nil {
		return nil, err
	}
	root := manifest
	for dir := path.Dir(file); root.table("workspace") == nil && dir != "."; {
		dir = path.Dir(dir)
		if above, _ := parse(read(path.Join(dir, ManifestName))); above.table("workspace") != nil { // a broken one is reported for itself
			root = above
		}
	}
	var required []lang.Requirement
	add := func(entries table, kind string) {
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			r := requirement(entries, key, root)
			r.Manifest, r.Kind = file, kind
			required = append(required, r)
		}
	}
	sections := []table{manifest}
	for _, platform := range slices.Sorted(maps.Keys(manifest.table("target"))) {
		sections = append(sections, manifest.table("target").table(platform))
	}
	for _, section := range sections {
		for _, t := range dependencyTables {
			add(section.table(t.name), cmp.Or(string(t.kind), lang.DirectRequirement))
		}
	}
	add(manifest.table("workspace").table("dependencies"), "workspace")
	for _, source := range slices.Sorted(maps.Keys(manifest.table("patch"))) {
		patches := manifest.table("patch").table(source)
		for _, key := range slices.Sorted(maps.Keys(patches)) {
			if !slices.ContainsFunc(required, func(r lang.Requirement) bool { return r.Name == key }) {
				required = append(required, lang.Requirement{Manifest: file, Name: key, Kind: lang.IndirectRequirement, Replaced: sourceOf(patches.table(key))})
			}
		}
	}
	return required, nil
}

func requirement(entries table, key string, root table) lang.Requirement {
	features := entries.table(key).texts("features")
	if entries.table(key)["workspace"] == true {
		entries = root.table("workspace").table("dependencies")
		features = append(features, entries.table(key).texts("features")...)
	}
	entry := entries.table(key)
	if entry["default-features"] == false {
		features = append(features, "no default features")
	}
	r := lang.Requirement{Name: key, Version: cmp.Or(entries.text(key), entry.text("version")), Options: strings.Join(features, ", ")}
	r.Version = strings.Join(strings.Fields(entry.text("package")+" "+r.Version+" "+sourceOf(entry)), " ")
	for _, source := range slices.Sorted(maps.Keys(root.table("patch"))) {
		r.Replaced = cmp.Or(r.Replaced, sourceOf(root.table("patch").table(source).table(cmp.Or(entry.text("package"), key))))
	}
	return r
}

// sourceOf says where a dependency comes from, if not from a registry.
func sourceOf(entry table) string {
	return strings.TrimSpace(entry.text("path") + entry.text("git") + " " + cmp.Or(entry.text("rev"), entry.text("tag"), entry.text("branch")))
}
