package rust

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
	"github.com/sextant-nav/sextant/internal/lexical"
)

func (language) Spellings(sym lang.Symbol) []string {
	names := []string{sym.Name}
	if trait := traitOf(sym.ID); trait != "" && sym.Kind != fact.Impl {
		names = append(names, reachedThrough[trait+"::"+sym.Name]...)
	}
	if sym.Kind == fact.Struct && sym.File != nil && !strings.HasSuffix(sym.File.Text(sym.Span), "}") {
		names = append(names, "Self")
	}
	if sym.Kind == fact.Function && sym.File != nil {
		// A derive is named by its attribute, and lands on its function.
		if _, after, ok := strings.Cut(attributesOf(sym), "proc_macro_derive"); ok {
			names = append(names, token.Scan(after).Text(1))
		}
	}
	return names
}

// reachedThrough lists the standard methods that the server follows to a trait's.
var reachedThrough = map[string][]string{
	"From::from": {"into", "try_into"}, "TryFrom::try_from": {"try_into"},
	"Display::fmt": {"to_string"}, "FromStr::from_str": {"parse"},
}

// traitOf returns the bare name of the trait in the ID of an impl or of its member, or "".
func traitOf(id fact.ID) string {
	_, _, path := id.Split()
	segments := fact.SplitNamePath(path)
	for _, segment := range slices.Backward(segments[max(len(segments)-2, 0):]) {
		t := token.Scan(segment)
		for i := 1; i < t.Len() && t.Text(0) == "<"; i = max(t.SkipAngles(i), t.Skip(i)) {
			if t.Text(i) == "as" {
				return t.Text(i + 1)
			}
		}
	}
	return ""
}

// implicitCalls says how the methods of well-known traits are called with no site.
// A key is a trait, or one of its methods.
var implicitCalls = map[string]string{
	"Drop": "when a value is dropped", "From": "by `?` and by generic conversions", "TryFrom": "by generic conversions",
	"Deref": "by `*` and by coercions", "DerefMut": "by `*` and by coercions",
	"Display": "by formatting macros", "Debug": "by formatting macros", "Binary": "by formatting macros",
	"LowerHex": "by formatting macros", "UpperHex": "by formatting macros", "Octal": "by formatting macros",
	"Iterator": "by `for` loops and iterator adapters", "IntoIterator": "by `for` loops and generic code",
	"FromIterator": "by `collect`", "Future": "by `.await`", "IntoFuture": "by `.await`",
	"PartialEq": "by `==` and `!=`", "PartialOrd": "by comparison operators", "Ord": "by sorting and ordered collections",
	"Hash": "by hashed collections", "Index": "by indexing", "IndexMut": "by indexing",
	"Serialize": "by serde", "Deserialize": "by serde", "Visitor": "by serde",
}

var operatorTraits = lexical.SetOf("Add Sub Mul Div Rem Neg Not BitAnd BitOr BitXor Shl Shr")

// entryAttributes make a function callable from outside the repository's source.
var entryAttributes = []struct{ attribute, how string }{
	{"no_mangle", "from other languages"}, {"export_name", "from other languages"},
	{"wasm_bindgen", "from JavaScript"}, {"pyfunction", "from Python"},
	{"panic_handler", "on a panic"}, {"proc_macro", "by the compiler"},
}

func (language) Implicit(_ lang.Facts, sym lang.Symbol, supers []lang.Symbol) string {
	if sym.File == nil || !sym.Kind.IsCode() {
		return ""
	}
	for _, super := range supers {
		if super.File != nil {
			continue
		}
		segments := super.ID.Segments()
		trait := segments[max(len(segments)-2, 0)]
		switch {
		case implicitCalls[trait] != "":
			return implicitCalls[trait]
		case operatorTraits[strings.TrimSuffix(trait, "Assign")]:
			return "by an operator"
		}
		return "by a dependency, through " + trait
	}
	for _, entry := range entryAttributes {
		if strings.Contains(attributesOf(sym), entry.attribute) {
			return entry.how
		}
	}
	if _, container, path := sym.ID.Split(); path == "main" && !strings.Contains(container, "::") {
		return "as the program's entry point"
	}
	return ""
}
