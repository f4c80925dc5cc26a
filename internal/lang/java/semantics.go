package java

import (
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/tags"
)

func (language) Spellings(sym lang.Symbol) []string { return []string{sym.Name} }

func (language) MayMean(use lang.Use, sym lang.Symbol) bool {
	if sym.File != nil && !sym.Is(fact.Exported) && use.File.Path != sym.Path() {
		return false
	}
	isCall := use.Role == fact.RoleCall || use.Is(reference)
	switch {
	case use.Role == fact.RoleImport:
		return true
	case sym.Kind.IsCode():
		return isCall
	case sym.Kind == fact.Field && sym.File != nil && isCall:
		return isComponent(sym)
	}
	return true
}

// isComponent reports whether a field is a record's component, and so its own accessor.
func isComponent(sym lang.Symbol) bool {
	return sym.Kind == fact.Field && sym.File != nil && lang.DeclOf(sym.File, sym.Parent).Body > sym.Span.Start
}

var heritage = lang.Nominal{Virtual: func(facts lang.Facts, method lang.Symbol) bool {
	return slices.ContainsFunc(facts.Declared(method.ID), func(d lang.Symbol) bool { return d.Shape != private && !d.Is(fact.Static) })
}}

// objectMethods are those that every class inherits and can override.
var objectMethods = []string{"toString", "equals", "hashCode", "clone", "finalize"}

func overridesObject(sym lang.Symbol) bool {
	return sym.Kind == fact.Method && sym.File != nil && !sym.Is(fact.Static) && slices.Contains(objectMethods, sym.Name)
}

func (language) Supers(facts lang.Facts, sym lang.Symbol) []lang.Symbol {
	if isComponent(sym) {
		accessor := *sym.Decl
		accessor.Kind, sym.Decl = fact.Method, &accessor
	}
	supers := heritage.Supers(facts, sym)
	if overridesObject(sym) {
		owner := fact.NewID(languageName, "java.lang", "Object")
		supers = append(supers, lang.Symbol{Decl: &fact.Decl{
			ID: owner + fact.ID("."+sym.Name), Name: sym.Name, Kind: fact.Method, Owner: owner, Parent: fact.TopLevel,
		}})
	}
	return supers
}

func (language) Subs(facts lang.Facts, sym lang.Symbol) []lang.Symbol {
	return heritage.Subs(facts, sym)
}

func (language) Implicit(facts lang.Facts, sym lang.Symbol, _ []lang.Symbol) string {
	switch {
	case sym.File == nil:
		return ""
	case sym.Name == "main" && sym.Kind == fact.Method:
		return "as the program's entry point"
	case sym.Kind == fact.Constructor && len(lang.Derived(facts, facts.Symbol(sym.Owner))) > 0:
		return "by the constructors of subclasses that call no other"
	case sym.Kind == fact.Constructor && facts.Symbol(sym.Owner).Kind == fact.Enum:
		return "by the enum's constants"
	case overridesObject(sym):
		return "by the standard library, through Object"
	case heritage.OverridesDependency(facts, sym):
		return "by a library, through a supertype"
	case sym.Kind.IsCode() && sym.Shape != lang.Overrides && !sym.Is(fact.TestCase) && sym.File.Source[sym.Span.Start] == '@':
		return "by a framework, for its annotation"
	case sym.Kind == fact.Constructor && isManaged(facts.Symbol(sym.Owner)), sym.Kind == fact.Class && isManaged(sym):
		return "by a framework, for the annotation of the class"
	case sym.Kind == fact.Method && slices.Contains(serializationHooks, sym.Name):
		return "by serialization"
	case sym.Kind == fact.Method && sym.Shape == "" && !sym.Is(fact.Static|fact.TestCase):
		// @Override is optional, and what a library's type declares is not known.
		for _, base := range lang.Ancestors(facts, facts.Symbol(sym.Owner)) {
			if base.File == nil && !slices.Contains(markers, base.Name) {
				return "by a library, if " + base.Name + " has such a method"
			}
		}
	}
	return ""
}

var (
	serializationHooks = []string{"readObject", "writeObject", "readResolve", "writeReplace", "readObjectNoData"}
	// markers are the supertypes that have no method which a class would override and not say so.
	markers = []string{"Object", "Serializable", "Cloneable", "RandomAccess", "Exception", "RuntimeException"}
	// annotation matches one, with its name as the group.
	annotation = tags.Pattern(`@([\w.]+)`)
)

// isManaged reports whether a class has an annotation that is not for the compiler.
func isManaged(class lang.Symbol) bool {
	return class.File != nil && slices.ContainsFunc(annotation().FindAllStringSubmatch(class.File.Source[class.Span.Start:class.NameSpan.Start], -1), func(m []string) bool {
		return m[1] != "SuppressWarnings" && m[1] != "Deprecated"
	})
}

// Caveats implements [lang.Sceptic].
func (language) Caveats(facts lang.Facts, sym lang.Symbol, calls bool) []fact.Gap {
	gaps := lang.Homonyms(facts, sym, func(lang.Symbol, lang.Symbol) bool { return true })
	if calls && !overridesObject(sym) {
		gaps = append(gaps, heritage.UnknownSupertypes(facts, sym)...)
	}
	return gaps
}
