package source

import (
	"go/ast"
	"path"
	"strconv"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
)

// imports are the packages that a file names.
type imports struct {
	all    []*imported
	byName map[string]*imported
	// dots are the paths imported with ".".
	dots []string
}

type imported struct {
	name, path string
	// inBody and onSurface say where the file uses the package.
	inBody, onSurface bool
}

func (x *extractor) importSpec(spec *ast.ImportSpec) {
	importPath, err := strconv.Unquote(spec.Path.Value)
	if err != nil || importPath == "" {
		return
	}
	x.f.Imports = append(x.f.Imports, fact.Import{Module: importPath, Span: x.span(spec.Path)})
	x.f.Strings = append(x.f.Strings, x.span(spec.Path))
	if x.imports.byName == nil {
		x.imports.byName = map[string]*imported{}
	}
	i := &imported{name: path.Base(importPath), path: importPath}
	if spec.Name != nil {
		i.name = spec.Name.Name
	}
	switch i.name {
	case "_":
		return
	case ".":
		x.imports.dots = append(x.imports.dots, importPath)
	}
	x.imports.all = append(x.imports.all, i)
	if spec.Name != nil || x.imports.byName[i.name] == nil || x.imports.byName[i.name].name != i.name {
		x.imports.byName[i.name] = i
	}
	if name := ConventionalName(importPath); spec.Name == nil && x.imports.byName[name] == nil {
		x.imports.byName[name] = i
	}
}

// ConventionalName returns the name that a package has by convention where that
// is not the end of its path: "yaml" for "gopkg.in/yaml.v3", "chi" for "chi/v5".
func ConventionalName(importPath string) string {
	name := path.Base(importPath)
	if _, err := strconv.Atoi(strings.TrimPrefix(name, "v")); err == nil {
		name = path.Base(path.Dir(importPath))
	}
	name = strings.TrimPrefix(name, "go-")
	return name[:len(name)-len(strings.TrimLeftFunc(name, isNamePart))]
}

// packageOf returns the import that an expression names, or nil.
func (x *extractor) packageOf(e ast.Expr) *imported {
	name, ok := e.(*ast.Ident)
	if !ok || x.scope.lookup(name.Name) != nil {
		return nil
	}
	i := x.imports.byName[name.Name]
	if i != nil {
		i.inBody, i.onSurface = i.inBody || x.depth > 0, i.onSurface || x.depth == 0
	}
	return i
}

// DotImports returns the paths that a file imports with ".".
func DotImports(f *fact.File) []string {
	var paths []string
	for _, i := range f.Imports {
		if strings.HasSuffix(strings.TrimRight(f.Source[:i.Span.Start], " \t"), ".") && !f.Comments.Contain(i.Span.Start-1) {
			paths = append(paths, i.Module)
		}
	}
	return paths
}
