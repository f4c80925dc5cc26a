package extract

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/python/project"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// Origin is what an import binds: a name of a module as written or, with no name, the module.
type Origin struct{ Module, Name string }

// Dotted returns the origin as the name of a module.
func (o Origin) Dotted() string {
	if o.Name == "" || strings.HasSuffix(o.Module, ".") {
		return o.Module + o.Name
	}
	return o.Module + "." + o.Name
}

// Binding is what a [Bound] site's name is bound to in its file.
type Binding struct {
	// Declared is the file's own declaration of the name, if it has one.
	Declared fact.ID
	Origins  []Origin
	// As is, for the name in an import statement, the one that it gets.
	As string
}

// same encodes a binding as a site's Same. What is only imported means the same throughout a folder.
func (b Binding) same(file string, s *fact.Site) string {
	if b.Declared == "" {
		file = path.Dir(file)
	}
	use := s.Role.String()
	if s.Is(Qualifier) {
		use += "."
	}
	parts := []string{use + " " + file, string(b.Declared), b.As}
	for _, o := range b.Origins {
		parts = append(parts, o.Module, o.Name)
	}
	return strings.Join(parts, "\x00")
}

// BindingOf returns a site's binding; the zero one unless it is [Bound].
func BindingOf(s *fact.Site) Binding {
	parts := strings.Split(s.Same, "\x00")
	if !s.Is(Bound) || len(parts) < 3 {
		return Binding{}
	}
	b := Binding{Declared: fact.ID(parts[1]), As: parts[2]}
	for pair := range slices.Chunk(parts[3:], 2) {
		b.Origins = append(b.Origins, Origin{pair[0], pair[len(pair)-1]})
	}
	return b
}

// imported is one item of an import statement.
type imported struct {
	Origin
	// name is what is imported, and local the name that it gets.
	name  syntax.Node
	local string
}

// DottedText returns a module's name without the spaces that it may be written with.
func DottedText(n syntax.Node) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(n.Text(), `\`, "")), "")
}

// EachImport yields what a statement binds: the node of each item, its local name, and its origin.
func EachImport(statement syntax.Node, yield func(item syntax.Node, local string, from Origin)) {
	for _, i := range importedBy(statement) {
		yield(i.name, i.local, i.Origin)
	}
}

func importedBy(statement syntax.Node) []imported {
	var items []imported
	for child := range statement.NamedChildren() {
		if child.FieldName() != "name" {
			continue
		}
		i := imported{name: child, local: child.FirstOperand().Text()}
		i.Module = i.local // "import a.b" binds a
		if child.Kind() == "aliased_import" {
			i.name, i.local = child.Field("name"), child.Field("alias").Text()
			i.Module = DottedText(i.name)
		}
		if from := statement.Field("module_name"); from.Valid() {
			i.Origin = Origin{DottedText(from), DottedText(i.name)}
		}
		items = append(items, i)
	}
	return items
}

func (x *extractor) collectImport(statement syntax.Node) {
	x.stars = x.stars || statement.Child("wildcard_import").Valid()
	for _, i := range importedBy(statement) {
		b := x.scope.bind(i.local, statement.End())
		if b.elsewhere == x.module {
			b = x.module.bind(i.local, 0)
		}
		if !slices.Contains(b.origins, i.Origin) {
			b.origins = append(b.origins, i.Origin)
		}
	}
}

// Star is the name of the site by which all of a module's names are imported.
const Star = "*"

func (x *extractor) importStatement(statement syntax.Node) {
	f, from := x.f, statement.Field("module_name")
	if from.Valid() {
		x.addImport(from)
	}
	if star := statement.Child("wildcard_import"); star.Valid() {
		x.bound(x.site(star, fact.RoleImport, 0), Binding{Origins: []Origin{{Module: DottedText(from)}}, As: Star})
	}
	for _, i := range importedBy(statement) {
		if !from.Valid() {
			x.addImport(i.name)
		}
		x.need(i.Dotted())
		x.bound(x.site(i.name, fact.RoleImport, 0), Binding{Origins: []Origin{i.Origin}, As: i.local})
		if i.Name != "" && i.Name != i.local {
			f.Renames = append(f.Renames, fact.Rename{From: i.Name, To: i.local, Exported: !x.scope.local})
		}
	}
}

func (x *extractor) addImport(module syntax.Node) {
	x.f.Imports = append(x.f.Imports, fact.Import{Module: DottedText(module), Span: module.Span()})
	x.need(DottedText(module))
}

// A module is provided under its stem, for relative imports, and under each
// name that an absolute import could have for it.

func stemKey(file string) string { return "py/" + project.Stem(file) }

// Provided returns the keys that a source provides.
func Provided(file string) []string {
	keys := []string{stemKey(file)}
	for _, name := range project.Suffixes(project.Stem(file)) {
		keys = append(keys, "py:"+name)
	}
	return keys
}

// need notes that the file depends on a module, and on the packages on the way to it.
func (x *extractor) need(module string) {
	for module != "" {
		key := "py:" + module
		if strings.HasPrefix(module, ".") {
			key = "py/" + project.Relative(x.f.Path, module)
		}
		x.f.Needs = append(x.f.Needs, key)
		name := strings.TrimLeft(module, ".")
		if name == "" {
			return
		}
		// The package of a relative import matters only to the names taken from it.
		module = strings.TrimRight(module[:len(module)-len(name)+max(strings.LastIndexByte(name, '.'), 0)], ".")
	}
}
