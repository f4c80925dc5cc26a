package rust

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/rust/extract"
	"github.com/sextant-nav/sextant/internal/lexical"
)

// MayMean rules out what the form of a site, its number of arguments, its qualifier
// or its crate's dependencies cannot reach.
func (language) MayMean(use lang.Use, sym lang.Symbol) bool {
	return sym.File == nil || fitsForm(use, sym) && isVisible(use, sym)
}

// attributesOf returns the text of a declaration before its name.
func attributesOf(sym lang.Symbol) string { return sym.File.Source[sym.Span.Start:sym.NameSpan.Start] }

func isVisible(use lang.Use, sym lang.Symbol) bool {
	if use.File.Path == sym.File.Path {
		return true
	}
	for i := use.In; i != fact.TopLevel; i = use.File.Decls[i].Parent {
		if d := &use.File.Decls[i]; d.Kind == fact.Macro && d.Is(fact.Exported) {
			return true // it may be called from any crate
		}
	}
	from := extract.SettingOf(use.File)
	// The tokens in a procedural macro's source are for other crates too.
	if from.Unlinked || from.RunsInBuild && use.Is(extract.InMacro) {
		return true
	}
	return slices.ContainsFunc(sym.File.Provides, func(crate string) bool { return slices.Contains(use.File.Needs, crate) })
}

func fitsForm(use lang.Use, sym lang.Symbol) bool {
	if use.Name == "Self" {
		return use.Is(fact.Fixed) || slices.ContainsFunc(use.File.Decls, func(d fact.Decl) bool {
			return d.Kind == fact.Impl && d.Span.Contains(use.Start) && d.Name == sym.Name
		})
	}
	if sym.Is(fact.Local) && sym.Owner == "" && use.File.Path != sym.File.Path && !use.Is(fact.Fixed) {
		return false
	}
	shape := extract.ShapeOf(sym.Decl)
	isProcMacro := sym.Kind == fact.Function && strings.Contains(attributesOf(sym), "proc_macro")
	switch extract.FormOf(use.Site) {
	case extract.Unparsed:
		return true
	case extract.MacroCall:
		return sym.Kind == fact.Macro || isProcMacro
	case extract.Derive:
		return sym.Kind == fact.Trait || isProcMacro
	case extract.FieldUse:
		return sym.Kind == fact.Field
	case extract.MethodCall:
		isConversion := use.Name != sym.Name
		return isConversion || sym.Kind == fact.Method && (!shape.Callable || shape.Receiver && takes(use, shape, 0))
	}
	isMember := sym.Owner != "" && sym.Kind != fact.Variant
	switch {
	case use.Role == fact.RoleImport:
		return !isMember
	case use.Is(extract.InMacro) && !use.Is(fact.Member) && use.Role == fact.RoleValue:
		return true // a macro can put a bare name anywhere
	case sym.Kind == fact.Field || sym.Kind == fact.Macro:
		return false
	case isMember && !use.Is(fact.Member) && use.Role != fact.RoleType, !fitsQualifier(use, sym):
		return false
	case shape.Receiver:
		return takes(use, shape, 1)
	}
	return !shape.Callable || takes(use, shape, 0)
}

// takes reports whether a call has as many arguments as a function's parameters and extra ones.
func takes(use lang.Use, shape extract.Shape, extra int) bool {
	arguments, known := extract.Arguments(use.Site)
	return !known || shape.Variadic || arguments == shape.Parameters+extra
}

// standardTypes are names that no repository gives to a type of its own as an alias.
var standardTypes = lexical.SetOf(`Arc BTreeMap BTreeSet Box Cell Cow Duration HashMap HashSet Instant Mutex OnceLock
	Option OsStr OsString Path PathBuf Rc RefCell RwLock String Vec VecDeque`)

// fitsQualifier reports whether a site such as Type::name can mean a symbol.
func fitsQualifier(use lang.Use, sym lang.Symbol) bool {
	qualifier := qualifierOf(use)
	if !lexical.IsCapitalized(qualifier) {
		return true
	}
	if sym.Owner == "" {
		return parentOf(sym).Kind == fact.Macro // which may be called in an impl block
	}
	// Aliases are known only for the qualifiers in macros' definitions.
	isOwnName := standardTypes[qualifier] ||
		use.Why == extract.InTemplate && qualifier != "Self" && !slices.Contains(extract.SettingOf(use.File).Aliases, qualifier)
	if !isOwnName || sym.Is(fact.Abstract) || !isConcrete(qualifier, use.File, use.Start) {
		return true
	}
	owner := parentOf(sym)
	isBlanket := hasParameter(owner.Signature, owner.Name) || strings.HasPrefix(owner.Name, "$")
	// The impl block may itself name its type by an alias.
	return owner.Name == qualifier || traitOf(sym.ID) == qualifier || isBlanket || renames(sym.File, owner.Name)
}

// renames reports whether a file makes a name an alias.
func renames(f *fact.File, name string) bool {
	return slices.ContainsFunc(f.Renames, func(r fact.Rename) bool { return r.To == name }) ||
		slices.ContainsFunc(f.Decls, func(d fact.Decl) bool { return d.Kind == fact.Type && d.Name == name })
}

// qualifierOf returns the name before the "::" that precedes a site, or "".
func qualifierOf(use lang.Use) string {
	before, ok := strings.CutSuffix(use.File.Source[:use.Start], "::")
	start := len(before)
	for ok && start > 0 && (lexical.IsWordByte(before[start-1]) || before[start-1] == '$') {
		start--
	}
	return before[start:]
}
