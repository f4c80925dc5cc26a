package rust

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/rust/extract"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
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
		if _, after, ok := strings.Cut(sym.File.Source[sym.Span.Start:sym.NameSpan.Start], "proc_macro_derive"); ok {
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

// standardTypes are names that no repository gives to a type of its own as an alias.
var standardTypes = token.Set(`Arc BTreeMap BTreeSet Box Cell Cow Duration HashMap HashSet Instant Mutex OnceLock
	Option OsStr OsString Path PathBuf Rc RefCell RwLock String Vec VecDeque`)

func (language) MayMean(use lang.Use, sym lang.Symbol) bool {
	form := extract.FormOf(use.Site)
	if sym.File == nil {
		return true
	}
	if sym.Is(fact.Local) && use.File.Path != sym.File.Path && sym.Owner == "" {
		return false
	}
	if use.Name == "Self" {
		return slices.ContainsFunc(use.File.Decls, func(d fact.Decl) bool {
			return d.Kind == fact.Impl && d.Span.Contains(use.Start) && (d.Name == sym.Name || strings.HasPrefix(d.Name, "$"))
		})
	}
	shape := extract.ShapeOf(sym.Decl)
	isProcMacro := sym.Kind == fact.Function && strings.Contains(sym.File.Source[sym.Span.Start:sym.NameSpan.Start], "proc_macro")
	switch form {
	case extract.Unparsed:
		return true
	case extract.MacroCall:
		return sym.Kind == fact.Macro || isProcMacro
	case extract.Derive:
		return sym.Kind == fact.Trait || isProcMacro
	case extract.FieldUse:
		return sym.Kind == fact.Field
	case extract.MethodCall:
		if use.Name != sym.Name {
			return true // a conversion
		}
		return sym.Kind == fact.Method && (!shape.Callable || shape.Receiver && takes(use, shape, 0))
	}
	if use.Role == fact.RoleImport {
		return sym.Owner == "" || sym.Kind == fact.Variant
	}
	if sym.Kind == fact.Field || sym.Kind == fact.Macro {
		return false
	}
	qualifier := qualifierOf(use)
	if isMember := sym.Owner != "" && sym.Kind != fact.Variant; isMember && !use.Is(fact.Member) && use.Role != fact.RoleType {
		// Among a macro's arguments a bare name can be anything.
		return use.Role == fact.RoleValue && !use.Is(fact.Fixed)
	} else if sym.Owner == "" && extract.IsCapitalized(qualifier) {
		return false
	}
	if standardTypes[qualifier] && !sym.Is(fact.Abstract) && traitOf(sym.ID) == "" && !slices.Contains(sym.ID.Segments(), qualifier) {
		return false
	}
	receivers := 0
	if shape.Receiver {
		receivers = 1
	}
	return !shape.Callable || takes(use, shape, receivers)
}

// takes reports whether a call has as many arguments as a function's parameters and extra ones.
func takes(use lang.Use, shape extract.Shape, extra int) bool {
	arguments, known := extract.Arguments(use.Site)
	return !known || shape.Variadic || arguments == shape.Parameters+extra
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

var operatorTraits = token.Set("Add Sub Mul Div Rem Neg Not BitAnd BitOr BitXor Shl Shr")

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
		if strings.Contains(sym.File.Source[sym.Span.Start:sym.NameSpan.Start], entry.attribute) {
			return entry.how
		}
	}
	if _, container, path := sym.ID.Split(); path == "main" && !strings.Contains(container, "::") {
		return "as the program's entry point"
	}
	return ""
}
