package extract

import (
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
	"github.com/sextant-nav/sextant/internal/lexical"
	"github.com/sextant-nav/sextant/internal/syntax"
)

var standardCrates = lexical.SetOf("std core alloc")

// pathSites records the sites of a path, whose last name is used as u. Any other
// node is walked as usual.
func (x *extractor) pathSites(n syntax.Node, u use) {
	switch n.Kind() {
	case "generic_type", "generic_type_with_turbofish", "generic_function":
		inner := n.FirstChild()
		x.pathSites(inner, u)
		x.walk(n.Field("type_arguments"))
	case "field_expression":
		x.walk(n.Field("value"))
		if u.form = FieldUse; u.role == fact.RoleCall && n.Parent().Kind() != "parenthesized_expression" {
			u.form = MethodCall
		}
		x.site(x.first(n.Field("field")), u, "")
	case "parenthesized_expression":
		for inner := range n.NamedChildren() {
			x.pathSites(inner, u)
		}
	case "scoped_identifier", "scoped_type_identifier":
		qualifier := asType
		if u.role == fact.RoleImport {
			qualifier = u
		}
		x.pathSites(n.Field("path"), qualifier)
		x.segment(x.first(n.Field("name")), u)
	case "identifier", "type_identifier":
		if !n.IsMissing() {
			x.segment(x.first(n), u)
		}
	default:
		x.walk(n)
	}
}

// segment records the site of one name of a path, unless it is local or built in.
func (x *extractor) segment(i int, u use) {
	if x.outline {
		return
	}
	name, isValue := x.Name(i), u.role == fact.RoleCall || u.role == fact.RoleValue || u.role == fact.RoleWrite
	start := i
	for x.Text(start-1) == "::" && (x.IsName(start-2) || isPathKeyword(x.Text(start-2))) {
		start -= 2
	}
	bare := x.Text(i-1) != "::"
	root := x.scope.lookup(x.Name(start), isValue && bare && u.form != MacroCall)
	switch {
	case name == "Self":
		if u.role == fact.RoleCall || u.role == fact.RoleValue {
			x.site(i, u, "")
		}
	case !x.IsName(i):
	case bare && u.form != MacroCall && (root == variable || root == parameter):
	case bare && preludeNames[name] && !x.mayHidePrelude[name] && !x.mayHidePrelude["*"]:
	case bare && x.Text(i+1) == "::" && standardCrates[name]:
	case bare && primitives[name] && (x.Text(i+1) == "::" || u.role != fact.RoleCall && !x.mayHidePrelude[name]):
	case root != unbound || x.Text(start) == "Self" || x.Text(start-1) == "::" || x.Text(start-1) == "$" || u.role == fact.RoleImport:
		x.site(i, u, "")
	case u.form == MacroCall && !plainMacros[name]:
		x.site(i, u, "") // which macro a name means changes along a file
	case isValue && !bare && dispatches(x.Text(i-2), name):
		x.site(i, u, "")
	default:
		namespace := "type "
		if u.form == MacroCall {
			namespace = "macro "
		} else if isValue {
			namespace = "value "
		} else if u.inPattern {
			namespace = "pattern " + x.Text(i+1)
		}
		x.site(i, u, namespace+x.file.Text(x.Extent(token.Range{From: start, To: i + 1})))
	}
}

func isPathKeyword(text string) bool {
	return text == "crate" || text == "super" || text == "self" || text == "Self"
}

// dispatches reports whether qualifier::name may be an associated item, whose
// meaning depends on the types around it. The name of a module is taken to be
// lower case, and that of a variant to be in camel case.
func dispatches(qualifier, name string) bool {
	isVariant := lexical.IsCapitalized(name) && strings.ToUpper(name) != name
	return !isVariant && (lexical.IsCapitalized(qualifier) || primitives[qualifier] || strings.HasPrefix(qualifier, "c_") || strings.HasSuffix(qualifier, "_t"))
}

// imports records a use declaration or an extern crate.
func (x *extractor) imports(n syntax.Node) {
	if x.outline {
		return
	}
	r := x.tokens(n)
	r.From = x.Find(r, "use", "crate") + 1
	r.To = x.Find(r, ";")
	x.importTree(r, "", "")
}

// importTree records a tree of imports under a path whose last name is given.
func (x *extractor) importTree(r token.Range, path, last string) {
	for i := range x.Level(r) {
		switch text := x.Text(i); {
		case text == "{":
			for _, part := range x.Split(x.Inside(i)) {
				x.importTree(part, path, last)
			}
			return
		case text == "as":
			if x.IsName(i+1) && x.Name(i+1) != last {
				// Even a private import is seen by the modules below.
				x.file.Renames = append(x.file.Renames, fact.Rename{From: last, To: x.Name(i + 1), Exported: x.block == 0 || x.template})
			}
			r.To = i
		case i >= r.To || x.Kind(i) != token.Word || text == "self" && path != "":
		default:
			if x.IsName(i) && (path != "" || !standardCrates[text]) {
				x.site(i, use{role: fact.RoleImport}, "")
			}
			path, last = strings.TrimPrefix(path+"::"+x.Name(i), "::"), x.Name(i)
		}
	}
	if path != "" && !x.template {
		x.file.Imports = append(x.file.Imports, fact.Import{Module: path, Span: x.Extent(r)})
	}
}
