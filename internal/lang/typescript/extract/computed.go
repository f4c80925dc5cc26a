package extract

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// The compiler has no symbol for a[key]. This file notes what syntax says that the
// key can be: the strings of the same file, and the names that lead to others.

// WhyComputed is the reason why a[key] is undecided.
const WhyComputed = "a member is taken here by a computed key; check by eye what it can be"

// Computes is the key, provided by no file, that the files with a [Computed] site need.
const Computes = "ts-computed"

// A lead is stored as a rename from one of these prefixes and a name, to the site's text.
const (
	// valuesOf leads to the strings that a declaration's value or type holds.
	valuesOf = "[values of] "
	// keysOf leads to the names of a declaration's members.
	keysOf = "[keys of] "
)

// Computed is an a[key] whose key has its values from declarations, in any file.
type Computed struct {
	*fact.Site
	// Values and Keys name the declarations whose strings, or whose members' names, the key can be.
	Values, Keys []string
}

// ComputedIn returns the computed sites of a file.
func ComputedIn(f *fact.File) []Computed {
	var all []Computed
	for i := range f.Sites {
		c := Computed{Site: &f.Sites[i]}
		if !strings.HasPrefix(c.Name, "[") {
			continue
		}
		for _, r := range f.Renames {
			if name, ok := strings.CutPrefix(r.From, valuesOf); ok && r.To == c.Name {
				c.Values = append(c.Values, name)
			} else if name, ok := strings.CutPrefix(r.From, keysOf); ok && r.To == c.Name {
				c.Keys = append(c.Keys, name)
			}
		}
		all = append(all, c)
	}
	return all
}

// subscript is an a[key] that was read.
type subscript struct {
	key      syntax.Node
	isCalled bool
	// class is set for this[key].
	class *declaration
}

func (x *extractor) noteSubscript(n syntax.Node, role fact.Role) {
	if x.modules == nil || role != fact.RoleCall && role != fact.RoleValue || !n.Field("index").Valid() {
		return
	}
	s := subscript{key: n.Field("index"), isCalled: role == fact.RoleCall}
	if bare(n.Field("object")).Kind() == "this" {
		s.class = x.class
	}
	x.subscripts = append(x.subscripts, s)
}

// noteOrigins records the values and types from which a variable, a parameter or
// a type parameter gets its own. Scopes are not told apart.
func (x *extractor) noteOrigins(name syntax.Node, origins ...syntax.Node) {
	for _, n := range origins {
		if n.Valid() && x.modules != nil {
			x.origins[name.Text()] = append(x.origins[name.Text()], n)
		}
	}
}

// noteElement records the list over which a callback's first parameter runs, as in list.forEach(key => …).
func (x *extractor) noteElement(parameter, function syntax.Node) {
	if call := function.Parent().Parent(); call.Kind() == "call_expression" {
		x.noteOrigins(parameter, call.Field("function").Field("object"))
	}
}

// keyReader gathers what one key can be.
type keyReader struct {
	*extractor
	strings, leads []string
	followed       map[string]bool
}

func (k *keyReader) read(n syntax.Node) {
	switch n.Kind() {
	case "string", "template_string":
		if at, ok := stringContent(n); ok {
			k.strings = append(k.strings, k.f.Text(at))
		}
	case "identifier", "type_identifier":
		k.follow(n.Text())
	case "member_expression", "nested_type_identifier":
		k.leads = append(k.leads, valuesOf+lastName(n))
		if object := n.Field("object"); object.Kind() == "identifier" && k.isOuter(object.Text()) {
			k.follow(object.Text()) // the data in a literal is not declared
		}
	case "subscript_expression":
		k.read(n.Field("object"))
	case "index_type_query":
		k.keysOf(firstNamed(n))
	case "call_expression":
		if callee := n.Field("function"); callee.Text() == "Object.keys" {
			k.keysOf(firstNamed(n.Field("arguments")))
		} else {
			k.read(callee)
		}
	case "ternary_expression":
		k.read(n.Field("consequence"))
		k.read(n.Field("alternative"))
	case "binary_expression":
		if operator := n.Field("operator").Kind(); operator == "||" || operator == "??" {
			k.readChildren(n)
		}
	case "generic_type":
		if arguments := n.Field("type_arguments"); lastName(n) == "Exclude" {
			k.read(firstNamed(arguments))
		} else {
			k.readChildren(n)
		}
	case "array", "spread_element", "parenthesized_expression", "non_null_expression", "as_expression", "satisfies_expression",
		"type_annotation", "constraint", "union_type", "intersection_type", "literal_type", "parenthesized_type",
		"array_type", "readonly_type", "lookup_type", "type_query", "type_arguments":
		k.readChildren(n)
	}
}

func (k *keyReader) readChildren(n syntax.Node) {
	for child := range n.NamedChildren() {
		k.read(child)
	}
}

func (k *keyReader) follow(name string) {
	if k.followed[name] {
		return
	}
	k.followed[name] = true
	for _, origin := range k.origins[name] {
		k.read(origin)
	}
	if k.isOuter(name) {
		k.leads = append(k.leads, valuesOf+k.declaredName(name))
	}
}

func (k *keyReader) keysOf(typ syntax.Node) {
	if typ.Kind() == "type_query" {
		typ = firstNamed(typ)
	}
	if name := lastName(typ); name != "" {
		k.leads = append(k.leads, keysOf+k.declaredName(name))
	}
}

// isOuter reports whether a name is imported, or declared at the top level.
func (x *extractor) isOuter(name string) bool {
	b, _ := x.module.lookup(name, both)
	return b != nil && (b.imported != nil || b.declaration != nil)
}

// declaredName undoes the renaming of an import.
func (x *extractor) declaredName(name string) string {
	if b, _ := x.module.lookup(name, both); b != nil && b.imported != nil && b.imported.Name != Default && b.imported.Name != wholeModule {
		return b.imported.Name
	}
	return name
}

// guessComputed makes a site of each a[key]() of whose key something is known, and
// of each other a[key] whose key names members. Only a call is stored as
// undecided, since the others are mostly of data.
func (x *extractor) guessComputed() {
	for _, s := range x.subscripts {
		k := keyReader{extractor: x, followed: map[string]bool{}}
		k.read(s.key)
		role := fact.RoleCall
		if !s.isCalled {
			role, k.strings = fact.RoleValue, nil
			k.leads = slices.DeleteFunc(k.leads, func(lead string) bool { return !strings.HasPrefix(lead, keysOf) })
		} else if s.class != nil && len(k.strings) == 0 {
			k.leads = append(k.leads, keysOf+s.class.Name)
		}
		if len(k.strings)+len(k.leads) == 0 {
			continue
		}
		whole := s.key.Parent()
		r := x.refer(fact.NewSpan(whole.Child("[").Start(), whole.End()), role, fact.Member|fact.Fixed)
		if r.State = fact.Resolved; s.isCalled {
			r.State, r.Why = fact.Undecided, WhyComputed
		}
		for _, from := range slices.Concat(k.strings, k.leads) {
			x.rename(from, r.Name, false)
		}
		x.computes = x.computes || len(k.leads) > 0
	}
}
