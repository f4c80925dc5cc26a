package extract

import (
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
)

var (
	builtinAttributes = token.Set(`allow automatically_derived bench cfg clippy cold collapse_debuginfo coverage
		crate_name crate_type default deny deprecated diagnostic doc expect export_name feature forbid
		global_allocator ignore inline link link_name link_ordinal link_section macro_export macro_use must_use
		no_implicit_prelude no_main no_mangle no_std non_exhaustive panic_handler path proc_macro
		proc_macro_attribute proc_macro_derive recursion_limit repr rust_analyzer rustfmt should_panic stable
		target_feature test track_caller type_length_limit unsafe unstable used warn windows_subsystem`)
	// macroSubjects are the items whose unknown attributes are macros. On a type
	// or a field one is more likely a setting for a derive.
	macroSubjects = token.Set("fn impl trait mod")
	// functionKeys are the settings of common derives whose string is the path of a function.
	functionKeys = token.Set(`default deserialize_with serialize_with skip_serializing_if getter schema_with
		function custom format_with clone_with compare_with hash_with`)
)

// InString is why a function that an attribute names in a string is not resolved.
const InString = "an attribute names a function in a string, which only its macro reads; read these lines"

func (x *extractor) attributeSites() {
	x.opaque = true
	for i := range x.Len() {
		if content, inner, ok := x.Attribute(i); ok && !inner {
			x.template = x.templates.Contain(x.Span(i).Start)
			subject := x.Find(token.Range{From: content.To + 1, To: x.Len()}, "fn", "impl", "trait", "mod", "struct", "enum", ":", ",", ";", "{")
			x.attribute(content, macroSubjects[x.Text(subject)], 0)
		}
	}
}

func (x *extractor) attribute(r token.Range, isMacro bool, depth int) {
	open := x.Find(r, "(", "=")
	var arguments []token.Range
	if open < r.To {
		arguments = x.Split(x.Inside(open))
	}
	switch name := x.Text(r.From); {
	case builtinAttributes[name] || name == "$" || depth > deepestMacro:
	case name == "cfg_attr":
		for _, inner := range arguments[min(1, len(arguments)):] {
			x.attribute(inner, isMacro, depth+1)
		}
	case name == "derive":
		for _, trait := range arguments {
			x.site(trait.To-1, use{role: fact.RoleImplements, form: Derive}, "")
		}
	default:
		if isMacro {
			x.site(open-1, use{role: fact.RoleCall, form: MacroCall}, "")
		}
		for _, argument := range arguments {
			x.attributeArgument(argument, depth)
		}
	}
}

// attributeArgument records the names in the value of "key = value".
func (x *extractor) attributeArgument(r token.Range, depth int) {
	value := token.Range{From: r.From + 2, To: r.To}
	switch {
	case x.Text(r.From+1) == "(" && depth < deepestMacro:
		for _, inner := range x.Split(x.Inside(r.From + 1)) {
			x.attributeArgument(inner, depth+1)
		}
	case x.Text(r.From+1) != "=" || value.From >= value.To:
	case x.Kind(value.From) != token.String:
		x.expressions(value)
	case functionKeys[x.Text(r.From)]:
		path := x.Unquoted(value.From)
		name := path[strings.LastIndexByte(path, ':')+1:]
		if name == "" || !isIdentifier(name) || !isIdentifier(strings.ReplaceAll(path, "::", "")) {
			return
		}
		end := x.Span(value.From).Start + strings.LastIndexByte(x.Text(value.From), '"')
		s := fact.Site{
			Span: fact.NewSpan(end-len(name), end), Name: name, Role: fact.RoleValue, Flags: fact.Fixed,
			Meaning: fact.Meaning{State: fact.Undecided, Why: InString},
		}
		if name != path {
			s.Flags |= fact.Member
		}
		x.file.Sites = append(x.file.Sites, s)
	}
}
