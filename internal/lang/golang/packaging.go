package golang

import (
	"errors"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/modules"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
)

var (
	_ lang.Packager   = language{}
	_ lang.Publisher  = language{}
	_ lang.Directives = language{}
)

func (language) Requirements(_ lang.Repository, file string, text []byte) ([]lang.Requirement, error) {
	if path.Base(file) != "go.mod" || modules.Vendored(file) {
		return nil, errors.ErrUnsupported
	}
	anyVersion := func(_, version string) (string, error) { return version, nil }
	mod, err := modfile.Parse(file, []byte(strings.TrimPrefix(string(text), fact.BOM)), anyVersion)
	if err != nil {
		return nil, err
	}
	var required []lang.Requirement
	for _, r := range mod.Require {
		kind := lang.DirectRequirement
		if r.Indirect {
			kind = lang.IndirectRequirement
		}
		required = append(required, lang.Requirement{Manifest: file, Name: r.Mod.Path, Version: r.Mod.Version, Kind: kind})
	}
	for _, r := range mod.Replace {
		i := slices.IndexFunc(required, func(listed lang.Requirement) bool { return listed.Name == r.Old.Path })
		if i < 0 { // it replaces a dependency's dependency
			i, required = len(required), append(required, lang.Requirement{Manifest: file, Name: r.Old.Path, Version: r.Old.Version, Kind: lang.IndirectRequirement})
		}
		if r.Old.Version == required[i].Version || r.Old.Version == "" && required[i].Replaced == "" {
			required[i].Replaced = strings.TrimSpace(r.New.Path + " " + r.New.Version)
		}
	}
	return required, nil
}

// Module returns the folder of the file's package.
func (language) Module(file string) string { return path.Dir(file) }

func (language) Linker(repo lang.Repository, required []lang.Requirement) func(*fact.File) []lang.Link {
	folders := map[string]string{}
	for _, e := range repo.Sources(shape.Language) {
		for _, importPath := range append(strings.Fields(e.Place.Detail), e.Place.Container) {
			folders[importPath] = path.Dir(e.Path)
		}
	}
	listed := map[string]bool{}
	for _, r := range required {
		listed[r.Name] = true
	}
	return func(f *fact.File) []lang.Link {
		var links []lang.Link
		for _, i := range f.Imports {
			link := lang.Link{Import: i, Origin: lang.External, Name: i.Module}
			module := i.Module
			for !listed[module] && strings.Contains(module, "/") {
				module = module[:strings.LastIndexByte(module, '/')]
			}
			switch {
			case folders[i.Module] != "":
				link.Origin, link.Name = lang.Internal, folders[i.Module]
			case strings.HasPrefix(i.Module, "."):
				link.Origin, link.Name = lang.Internal, path.Join(path.Dir(f.Path), i.Module)
			case listed[module]:
				link.Name = module
			case !strings.Contains(module, ".") && !strings.HasPrefix(f.Place.Container+"/", module+"/"):
				link.Origin = lang.Standard
			}
			links = append(links, link)
		}
		return links
	}
}

func (language) Publishes(lang.Repository) func(lang.Symbol) bool { return isPublic }

// isPublic is false for programs, internal packages and test data.
func isPublic(sym lang.Symbol) bool {
	return source.HeaderOf(sym.File).Package != "main" && !source.Unlisted(sym.File.Path) &&
		!slices.Contains(strings.Split(sym.File.Place.Container, "/"), "internal")
}

var directives = []string{"//go:", "//export ", "// +build ", "// Output:", "// Unordered output:"}

func (language) IsDirective(comment string) bool {
	return slices.ContainsFunc(directives, func(prefix string) bool { return strings.HasPrefix(comment, prefix) }) ||
		strings.Contains(comment, "#include") || strings.Contains(comment, "#cgo")
}
