package extract

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
	"github.com/sextant-nav/sextant/internal/lexical"
)

var (
	builtinAttributes = lexical.SetOf(`allow automatically_derived bench cfg clippy cold collapse_debuginfo coverage
		crate_name crate_type default deny deprecated diagnostic doc expect export_name feature forbid
		global_allocator ignore inline link link_name link_ordinal link_section macro_export macro_use must_use
		no_implicit_prelude no_main no_mangle no_std non_exhaustive panic_handler path proc_macro
		proc_macro_attribute proc_macro_derive recursion_limit repr rust_analyzer rustfmt should_panic stable
		target_feature test track_caller type_length_limit unsafe unstable used warn windows_subsystem`)
	// macroSubjects are the items whose unknown attributes are macros. On a field,
	// or after a derive, one is more likely a setting for a derive.
	macroSubjects = lexical.SetOf("fn impl trait mod")
	// functionKeys are the settings of common derives whose string is the path of a function.
	functionKeys = lexical.SetOf(`default deserialize_with serialize_with skip_serializing_if getter schema_with
		function custom format_with clone_with compare_with hash_with`)
)

// InString is why a function that an attribute names in a string is not resolved.
const InString = "an attribute names a function in a string, which only its macro reads; read these lines"

func (x *extractor) attributeSites() {
	x.opaque = true
	for i := range x.Len() {
		if content, inner, ok := x.Attribute(i); ok && !inner {
			x.template = x.templates.Contain(x.Span(i).Start)
			x.attribute(content, isMacroSubject(x.Stream, content), 0)
		}
	}
}

// isMacroSubject reports whether an attribute is on one of the macroSubjects, or
// on a type and before any derive.
func isMacroSubject(s *token.Stream, attribute token.Range) bool {
	const farthest = 500
	after := token.Range{From: attribute.To + 1, To: min(attribute.To+farthest, s.Len())}
	subject := s.Text(s.Find(after, "fn", "impl", "trait", "mod", "struct", "enum", ":", ",", ";", "{"))
	if subject != "struct" && subject != "enum" {
		return macroSubjects[subject]
	}
	before, _ := s.AttributesBefore(attribute.From - 2)
	return !slices.ContainsFunc(append(before, attribute), func(r token.Range) bool {
		return strings.Contains(s.Source[s.Extent(r).Start:s.Extent(r).End], "derive")
	}) && s.Text(attribute.From) != "serde"
}

// plainDerives add an impl of one trait, and nothing that a type's other methods
// depend on. Their traits' methods are the derivedMethods.
var (
	plainDerives   = lexical.SetOf("Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd Serialize Deserialize Arbitrary")
	derivedMethods = lexical.SetOf("serialize deserialize arbitrary")
)

// IsDerivedMethod reports whether a name is that of a method which a well-known
// procedural derive adds. Such a derive does not count as [Structure.Generates].
func IsDerivedMethod(name string) bool { return derivedMethods[name] }

// generates reports whether an attribute may add items that names can mean.
func generates(s *token.Stream, r token.Range, isMacro bool, depth int) bool {
	arguments := s.Split(s.Inside(r.From + 1))
	switch name := s.Text(r.From); name {
	case "derive":
		return slices.ContainsFunc(arguments, func(trait token.Range) bool { return !plainDerives[s.Text(trait.To-1)] })
	case "cfg_attr":
		return depth < deepestMacro && slices.ContainsFunc(arguments[min(1, len(arguments)):], func(inner token.Range) bool {
			return generates(s, inner, isMacro, depth+1)
		})
	default:
		return isMacro && !builtinAttributes[name] && name != "$" && !testAttributes[s.Text(s.Find(r, "(")-1)]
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
