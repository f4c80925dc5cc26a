package project

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
)

// The kinds of requirements besides the direct ones.
const (
	devKind      = "dev"
	optionalKind = "optional"
	buildKind    = "build"
)

func isRequirementsFile(file string) bool {
	ext := path.Ext(file)
	return (ext == ".txt" || ext == ".in") && (strings.Contains(path.Base(file), "requirements") || path.Base(path.Dir(file)) == "requirements")
}

// listings say where manifests list requirements: as lines, or in a table by name.
var listings = []struct{ file, key, kind string }{
	{PyProject, "project.dependencies", lang.DirectRequirement},
	{PyProject, "tool.poetry.dependencies", lang.DirectRequirement},
	{PyProject, "project.optional-dependencies.*", optionalKind},
	{PyProject, "dependency-groups.*", devKind},
	{PyProject, "tool.uv.dev-dependencies", devKind},
	{PyProject, "tool.pdm.dev-dependencies.*", devKind},
	{PyProject, "tool.poetry.dev-dependencies", devKind},
	{PyProject, "tool.poetry.group.*.dependencies", devKind},
	{PyProject, "build-system.requires", buildKind},
	{SetupCfg, "options.install_requires", lang.DirectRequirement},
	{SetupCfg, "options:extras_require.*", optionalKind},
	{Pipfile, "packages", lang.DirectRequirement},
	{Pipfile, "dev-packages", devKind},
}

// Requirements returns the dependencies that a manifest lists, each once, or
// [errors.ErrUnsupported] for a file that lists none by its nature.
func Requirements(file string, data []byte) ([]lang.Requirement, error) {
	var found []lang.Requirement
	add := func(r lang.Requirement, kind string) {
		r.Manifest, r.Kind, r.Name = file, kind, Normalize(r.Name)
		if r.Name != "" && r.Name != "python" && !slices.ContainsFunc(found, func(known lang.Requirement) bool { return known.Name == r.Name }) {
			found = append(found, r)
		}
	}
	if isRequirementsFile(file) {
		for line := range strings.Lines(string(config.DecodeText(data))) {
			add(parseRequirement(line), kindOfFile(file))
		}
		return found, nil
	}
	name := path.Base(file)
	if name != PyProject && name != SetupCfg && name != Pipfile {
		return nil, errors.ErrUnsupported
	}
	manifest, err := decode(file, data)
	for _, listing := range listings {
		if listing.file != name {
			continue
		}
		for _, item := range lookup(manifest, listing.key) {
			if line, ok := item.(string); ok {
				add(parseRequirement(line), listing.kind)
			}
			byName, _ := item.(table)
			for _, name := range slices.Sorted(maps.Keys(byName)) {
				if name != "include-group" {
					add(tabulated(name, byName[name]), listing.kind)
				}
			}
		}
	}
	for _, item := range lookup(manifest, "tool.uv.sources") {
		sources, _ := item.(table)
		for name, source := range sources {
			if i := slices.IndexFunc(found, func(r lang.Requirement) bool { return r.Name == Normalize(name) }); i >= 0 {
				found[i].Replaced = tabulated(name, source).Replaced
			}
		}
	}
	return found, err
}

func kindOfFile(file string) string {
	for _, word := range []string{"dev", "test", "doc", "lint"} {
		if strings.Contains(path.Base(file), word) {
			return devKind
		}
	}
	return lang.DirectRequirement
}

// parseRequirement reads a line such as `name[extra]>=1.0 ; marker`. An option
// or a bare path gives no name.
func parseRequirement(line string) lang.Requirement {
	line, _, _ = strings.Cut(" "+line, " #")
	line, _, _ = strings.Cut(line, " --")
	line, marker, _ := strings.Cut(strings.Trim(line, " \t\r\n\\"), ";")
	if url, name, ok := strings.Cut(line, "#egg="); ok {
		name, _, _ = strings.Cut(name, "&")
		return lang.Requirement{Name: strings.TrimSpace(name), Replaced: strings.TrimPrefix(url, "-e ")}
	}
	rest := strings.TrimLeft(line, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-")
	r := lang.Requirement{Name: line[:len(line)-len(rest)]}
	if r.Name == "" || strings.ContainsAny(r.Name[:1], ".-") || rest != "" && strings.ContainsAny(rest[:1], "/:+") {
		return lang.Requirement{}
	}
	if extras, after, ok := strings.Cut(strings.TrimSpace(rest), "]"); ok && strings.HasPrefix(extras, "[") {
		r.Options, rest = extras[1:], after
	}
	if url, ok := strings.CutPrefix(strings.TrimSpace(rest), "@"); ok {
		r.Replaced = strings.TrimSpace(url)
	} else {
		r.Version = strings.Trim(strings.Join(strings.Fields(rest), ""), "()")
	}
	if marker = strings.TrimSpace(marker); marker != "" {
		r.Options = strings.TrimPrefix(r.Options+"; "+marker, "; ")
	}
	return r
}

// tabulated reads the entry of Poetry, Pipenv or uv for a name: a version, or a table.
func tabulated(name string, entry any) lang.Requirement {
	source := cmp.Or(firstText(entry, "path"), firstText(entry, "git"), firstText(entry, "url"))
	if revision := cmp.Or(firstText(entry, "rev"), firstText(entry, "tag"), firstText(entry, "branch"), firstText(entry, "ref")); revision != "" {
		source += "@" + revision
	}
	return lang.Requirement{
		Name: name, Version: cmp.Or(firstText(entry, ""), firstText(entry, "version")),
		Replaced: source, Options: strings.Join(texts(entry, "extras"), ","),
	}
}

// Normalize returns the one spelling of a distribution's name.
func Normalize(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' || r == '.' }), "-")
}
