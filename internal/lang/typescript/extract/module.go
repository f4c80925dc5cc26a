package extract

import (
	"path"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// noteImport records a module specifier, and returns its text.
func (x *extractor) noteImport(literal syntax.Node) string {
	at, ok := stringContent(literal)
	if !ok {
		return ""
	}
	x.f.Imports = append(x.f.Imports, fact.Import{Module: x.f.Text(at), Span: literal.Span()})
	return x.f.Text(at)
}

// loaded returns the module in a call of the given function with a literal.
func loaded(n syntax.Node, function string) (string, bool) {
	if n.Kind() != "call_expression" || n.Field("function").Text() != function {
		return "", false
	}
	literal := firstNamed(n.Field("arguments"))
	if _, ok := stringContent(literal); !ok {
		return "", false
	}
	return literal.Text()[1 : len(literal.Text())-1], true
}

func requiredModule(n syntax.Node) (string, bool) { return loaded(n, "require") }

// importedBy returns what an expression imports: require("m"), require("m").name
// or await import("m"). It returns nil for any other.
func importedBy(n syntax.Node) *Origin {
	if module, ok := requiredModule(n); ok {
		return &Origin{Module: module, Name: Default, form: "require"}
	}
	if module, ok := requiredModule(n.Field("object")); ok && n.Kind() == "member_expression" {
		return &Origin{Module: module, Name: n.Field("property").Text(), form: "require"}
	}
	if module, ok := loaded(firstNamed(n), "import"); ok && n.Kind() == "await_expression" {
		return &Origin{Module: module, Name: Default, form: "dynamic"}
	}
	return nil
}

func (x *extractor) bindImport(in *scope, name string, from *Origin) {
	in.define(name, both, &binding{imported: from})
	x.renameImport(from, name, false)
}

func (x *extractor) renameImport(from *Origin, name string, exported bool) {
	if from.Name != Default && from.Name != wholeModule {
		x.rename(from.Name, name, exported)
		return
	}
	module := from.Module
	if strings.HasPrefix(module, ".") {
		module = path.Join(path.Dir(x.f.Path), module)
	}
	x.rename(Default, name, exported)
	x.rename(DefaultOf(module), name, exported)
}

func (x *extractor) importStatement(n syntax.Node) {
	x.isModule = x.isModule || x.scope == x.module
	if clause := n.Child("import_require_clause"); clause.Valid() {
		x.importName(firstNamed(clause), &Origin{Module: x.noteImport(clause.Field("source")), Name: Default, form: "assigned"})
		return
	}
	module := x.noteImport(n.Field("source"))
	for part := range n.Child("import_clause").NamedChildren() {
		switch part.Kind() {
		case "identifier":
			x.importName(part, &Origin{Module: module, Name: Default})
		case "namespace_import":
			x.bindImport(x.scope, firstNamed(part).Text(), &Origin{Module: module, Name: wholeModule})
		case "named_imports":
			for specifier := range part.NamedChildren() {
				if r, as := x.specifier(specifier, module); r != nil {
					x.bindImport(x.scope, as, r.origin)
				}
			}
		}
	}
}

func (x *extractor) importName(name syntax.Node, from *Origin) {
	x.refer(name.Span(), fact.RoleImport, 0).origin = from
	x.bindImport(x.scope, name.Text(), from)
}

// specifier reads "name as alias" in an import or a re-export, and returns the new name.
func (x *extractor) specifier(n syntax.Node, module string) (r *reference, as string) {
	at, ok := keySpan(n.Field("name"))
	if !ok {
		return nil, ""
	}
	r = x.refer(at, fact.RoleImport, 0)
	r.origin = &Origin{Module: module, Name: r.Name}
	return r, x.aliasIn(n, r.Name)
}

func (x *extractor) aliasIn(specifier syntax.Node, otherwise string) string {
	if at, ok := keySpan(specifier.Field("alias")); ok {
		return x.f.Text(at)
	}
	return otherwise
}

// importAlias reads "import name = A.B". The name stays unbound, since the
// compiler sees through it.
func (x *extractor) importAlias(n syntax.Node) {
	name := firstNamed(n)
	for target := name.Next(); target.Valid(); target = target.Next() {
		if r := x.use(target, fact.RoleImport, 0); r != nil {
			x.rename(r.Name, name.Text(), true)
		}
	}
	x.scope.open = true
}

// export is a name of the top level that other files know, perhaps by another.
type export struct{ name, as string }

func (x *extractor) exportStatement(n syntax.Node) {
	x.isModule = x.isModule || x.scope == x.module
	clause, source := n.Child("export_clause"), n.Field("source")
	switch {
	case source.Valid():
		module := x.noteImport(source)
		for specifier := range clause.NamedChildren() {
			if r, as := x.specifier(specifier, module); r != nil {
				x.renameImport(r.origin, as, true)
				x.renameExport(r.Name, as)
				if r.Name == Default && as == Default {
					x.renameImport(r.origin, DefaultOf(x.f.Path), true)
				}
			}
		}
	case clause.Valid():
		for specifier := range clause.NamedChildren() {
			if r := x.use(specifier.Field("name"), fact.RoleImport, 0); r != nil {
				x.exports = append(x.exports, export{r.Name, x.aliasIn(specifier, r.Name)})
			}
		}
	case n.Child("namespace").Valid():
		x.isGlobal = true
	case n.Field("value").Valid():
		x.except(n, n.Field("value"), syntax.Node{})
		x.exportValue(Default, n.Child("default").Span(), n, n.Field("value"))
	case n.Child("=").Valid():
		x.exportValue(Default, n.Child("=").Span(), n, firstNamed(n))
	default:
		x.children(n)
		if n.Child("default").Valid() {
			x.exports = append(x.exports, export{n.Field("declaration").Field("name").Text(), Default})
		}
	}
}

// exportValue reads an expression that is exported under a name. A mere name is
// passed on, and anything else is declared.
func (x *extractor) exportValue(as string, at fact.Span, whole, value syntax.Node) {
	inner := bare(value)
	if _, required := requiredModule(inner.Field("object")); isPath(inner) || required {
		if r := x.use(value, fact.RoleImport, Passes); r != nil {
			x.exports = append(x.exports, export{r.Name, as})
		}
		return
	}
	if module, ok := requiredModule(inner); ok {
		from := &Origin{Module: module, Name: Default}
		if x.renameImport(from, as, true); as == Default {
			x.renameImport(from, DefaultOf(x.f.Path), true)
		}
		x.walk(value)
		return
	}
	name := as
	if own := inner.Field("name"); as == Default && own.Valid() && (isFunction(inner) || inner.Kind() == "class") {
		name, at = own.Text(), own.Span()
	}
	d := x.declare(kindOf(inner, fact.Constant), name, at, whole, bodyOf(value))
	d.Flags, d.group, d.parent = fact.Exported, nil, nil
	x.renameExport(name, as)
	x.value(d, value)
}

// commonJS reads an assignment to the module's exports, and reports whether it is one.
func (x *extractor) commonJS(whole, left, right syntax.Node) bool {
	key := left.Field("property")
	switch object := left.Field("object").Text(); {
	case left.Text() == "module.exports" && bare(right).Kind() == "object":
		x.exportObject(x.unwrap(right))
	case left.Text() == "module.exports":
		for right.Kind() == "assignment_expression" && right.Field("left").Text() == "exports" {
			right = right.Field("right")
		}
		x.exportValue(Default, key.Span(), whole, right)
	case object != "exports" && object != "module.exports":
		return false
	case right.Kind() == "assignment_expression" || right.Text() == "void 0":
		x.rename(lastName(right.Field("left")), key.Text(), true)
		x.walk(right)
	default:
		x.exportValue(key.Text(), key.Span(), whole, right)
	}
	x.isModule = true
	return true
}

// exportObject reads the literal in "module.exports = {…}", whose members are exports.
func (x *extractor) exportObject(n syntax.Node) {
	for m := range n.NamedChildren() {
		switch m.Kind() {
		case "shorthand_property_identifier":
			x.use(m, fact.RoleImport, Shorthand)
			x.exports = append(x.exports, export{m.Text(), m.Text()})
		case "method_definition":
			name, at := x.keyName(m.Field("name"))
			d := x.declare(fact.Function, name, at, m, m.Field("body"))
			d.Flags, d.group = fact.Exported, n
			x.function(m, d)
		case "pair":
			x.walk(m.Field("key"))
			name, at := x.keyName(m.Field("key"))
			x.exportValue(name, at, m, m.Field("value"))
		default:
			x.walk(m)
		}
	}
}

func (x *extractor) renameExport(name, as string) {
	x.rename(name, as, true)
	if as == Default && name != Default {
		x.rename(name, DefaultOf(x.f.Path), true)
	}
}

// publish marks what is exported apart from its declaration, and all that a script declares.
func (x *extractor) publish() {
	exported := map[string]bool{}
	for _, e := range x.exports {
		exported[e.name] = true
		x.renameExport(e.name, e.as)
	}
	// A name that was imported under another one and is exported carries that on.
	for i, r := range x.f.Renames {
		if exported[r.To] {
			x.f.Renames[i].Exported = true
		}
	}
	ext := path.Ext(x.f.Path)
	script := !x.isModule && (ext == ".ts" || ext == ".tsx" || ext == ".js" || ext == ".jsx")
	for _, d := range x.declarations {
		if d.parent == nil && !d.Is(fact.Local) && d.Kind != fact.Test && (script || exported[d.Name]) {
			d.Flags |= fact.Exported
			x.isGlobal = x.isGlobal || script
		}
	}
}
