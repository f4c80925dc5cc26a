package golang

import (
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/methodset"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
)

// Spellings has only the symbol's name: Go renames packages, never their members.
func (language) Spellings(sym lang.Symbol) []string { return []string{sym.Name} }

func (language) MayMean(use lang.Use, sym lang.Symbol) bool {
	_, container, namePath := sym.ID.Split()
	samePackage := sym.File != nil && path.Dir(sym.File.Path) == path.Dir(use.File.Path)
	switch {
	case sym.Is(fact.Local) && sym.Path() != use.File.Path, !token.IsExported(sym.Name) && !samePackage:
		return false
	case use.Is(source.Key):
		return !sym.Kind.IsCode() && !sym.Kind.IsType()
	case sym.Owner != "" || strings.Contains(namePath, "."):
		return source.Selects(use.Site)
	}
	isIts := func(importPath string) bool {
		return importPath == container || sym.File != nil && slices.Contains(strings.Fields(sym.File.Place.Detail), importPath)
	}
	switch {
	case use.Is(source.Qualified):
		return isIts(source.PackageOf(use.Site))
	case use.Is(fact.Member): // the package may have a name that its path does not suggest
		return slices.ContainsFunc(use.File.Imports, func(i fact.Import) bool { return isIts(i.Module) })
	}
	return samePackage || slices.ContainsFunc(source.DotImports(use.File), isIts)
}

func (language) Hides(sym lang.Symbol, from string) bool {
	return (sym.File.Test || !token.IsExported(sym.Name)) && path.Dir(from) != path.Dir(sym.File.Path)
}

func (language) Supers(facts lang.Facts, sym lang.Symbol) []lang.Symbol {
	if sym.File != nil && sym.Owner == "" && source.Unsited(sym.Name) {
		facts.Doubt(fact.Gap{Path: sym.File.Path, Reason: sym.Name + " is also predeclared, so its uses in other files are not indexed; use `sextant grep`"})
	}
	return methodset.Supers(facts, sym)
}

func (language) Subs(facts lang.Facts, sym lang.Symbol) []lang.Symbol {
	return methodset.Subs(facts, sym)
}

// Borrowed returns the members of a name that a type has without declaring them.
func (language) Borrowed(facts lang.Facts, typ lang.Symbol, name string) []lang.Symbol {
	return methodset.Promoted(facts, typ, name)
}

// byConvention gives the callers of methods that a library looks for without
// exporting an interface, by name and signature.
var byConvention = map[string]string{
	"Unwrap func((),(error))":                           "by package errors",
	"Unwrap func((),([](error)))":                       "by package errors",
	"Is func((error),(bool))":                           "by package errors",
	"As func((any),(bool))":                             "by package errors",
	"IsZero func((),(bool))":                            "by encoding/json, for omitzero",
	"Unwrap func((),(net/http ResponseWriter))":         "by net/http",
	"MarshalYAML func((),(any,error))":                  "by a YAML library",
	"UnmarshalYAML func((func((any),(error))),(error))": "by a YAML library",
}

func (language) Implicit(facts lang.Facts, sym lang.Symbol, supers []lang.Symbol) string {
	if sym.Kind == fact.Function && sym.File != nil {
		return entryPoint(sym)
	}
	if sym.Kind != fact.Method || sym.Is(fact.Abstract) {
		return ""
	}
	var interfaces []string
	for _, super := range supers {
		if super.File == nil {
			_, container, name := super.Owner.Split()
			interfaces = append(interfaces, strings.TrimPrefix(container+"."+name, builtin+"."))
		}
	}
	const most = 3
	switch convention := byConvention[sym.Name+" "+sym.Shape]; {
	case len(interfaces) > 0:
		return "by a dependency, through " + strings.Join(interfaces[:min(len(interfaces), most)], " or ")
	case convention != "":
		return convention
	case sym.File != nil && sym.Is(fact.Exported) && len(supers) == 0 && len(facts.Uses(sym, fact.RoleCall, fact.RoleValue)) == 0:
		// Without this it would look safe to delete.
		return "by reflection, or through a dependency's interface that the repository never names"
	}
	return ""
}

func entryPoint(fn lang.Symbol) string {
	doc := fn.File.Text(fn.Doc)
	switch {
	case fn.Name == "init", fn.Name == "main" && source.HeaderOf(fn.File).Package == "main":
		return "by the runtime"
	case fn.Is(fact.TestCase), fn.Name == "TestMain" && fn.File.Test:
		return "by go test"
	case strings.Contains(doc, "//export "):
		return "from C"
	case !fn.File.Holds("//go:linkname "):
	case strings.Contains(fn.File.Source, "//go:linkname "+fn.Name+" "), strings.Contains(fn.File.Source, "//go:linkname "+fn.Name+"\n"):
		return "under another name, by go:linkname"
	}
	return ""
}
