package cpp

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/tags"
)

func (language) Spellings(sym lang.Symbol) []string {
	return []string{strings.TrimPrefix(sym.Name, "~")}
}

func (language) MayMean(use lang.Use, sym lang.Symbol) bool {
	if sym.File != nil && !sym.Is(fact.Exported) && !isHeader(use.File.Path) && use.File.Path != sym.Path() {
		includes := func(i fact.Import) bool {
			return strings.HasSuffix("/"+sym.Path(), "/"+strings.TrimLeft(i.Module, "./"))
		}
		if sym.Owner == "" && !slices.ContainsFunc(use.File.Imports, includes) {
			return false
		}
	}
	if strings.HasPrefix(sym.Name, "~") {
		return strings.HasSuffix(use.File.Source[:use.Start], "~")
	}
	hasReceiver := use.Is(fact.Member) && !use.Is(qualified) && !strings.HasSuffix(use.File.Source[:use.Start], "::")
	return !hasReceiver || sym.Kind != fact.Function && sym.Kind != fact.Variable && !sym.Kind.IsType()
}

var heritage = lang.Nominal{Virtual: isVirtual}

// isVirtual reports whether a method, or one that it overrides, is declared so.
func isVirtual(facts lang.Facts, method lang.Symbol) bool {
	says := func(m lang.Symbol) bool {
		return slices.ContainsFunc(facts.Declared(m.ID), func(d lang.Symbol) bool { return d.Shape == virtual || d.Shape == lang.Overrides })
	}
	return says(method) || slices.ContainsFunc(lang.Namesakes(facts, lang.Ancestors(facts, facts.Symbol(method.Owner)), method), says)
}

func (language) Supers(facts lang.Facts, sym lang.Symbol) []lang.Symbol {
	return heritage.Supers(facts, sym)
}

func (language) Subs(facts lang.Facts, sym lang.Symbol) []lang.Symbol {
	return heritage.Subs(facts, sym)
}

// protocols are the names that the language and its library call by convention.
var protocols = map[string]string{"begin": "by range-based for loops", "end": "by range-based for loops", "swap": "by the standard algorithms"}

func (language) Implicit(facts lang.Facts, sym lang.Symbol, _ []lang.Symbol) string {
	switch {
	case sym.File == nil:
		return ""
	case sym.Name == "main":
		return "as the program's entry point"
	case strings.HasPrefix(sym.Name, "Java_"), strings.HasPrefix(sym.Name, "PyInit_"):
		return "by the runtime that loads this library"
	case sym.Kind == fact.Constructor || (sym.Kind == fact.Class || sym.Kind == fact.Struct) && sym.File.Place.Detail != plainC:
		return "by declarations with no arguments, copies, conversions, aliases and templates such as make_unique"
	case strings.HasPrefix(sym.Name, "~"):
		return "when an object is destroyed"
	case strings.HasPrefix(sym.Name, "operator") && tags.Segment(sym.Name) != sym.Name:
		return "by an operator or a conversion"
	case heritage.OverridesDependency(facts, sym):
		return "by a dependency, through a base class"
	case sym.Kind.IsCode() && sym.File.Place.Detail != plainC:
		return protocols[sym.Name]
	}
	return ""
}

// Principal implements [lang.Merger]. After `using namespace shop`, a definition
// of Store::get is that of shop::Store::get.
func (language) Principal(in lang.Declarations, sym lang.Symbol) lang.Symbol {
	inScope := func(d lang.Symbol) bool { return d.Shape != outOfLine }
	if inScope(sym) || slices.ContainsFunc(in.Declared(sym.ID), inScope) {
		return sym
	}
	written := sym.ID.Segments()
	candidates := lang.Distinct(slices.DeleteFunc(in.Named(sym.Name), func(d lang.Symbol) bool {
		return d.File.Language != languageName || !inScope(d) || !d.Is(fact.Exported) || !isSubsequence(written, d.ID.Segments())
	}))
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(candidates, func(d lang.Symbol) bool {
			return !strings.Contains(sym.File.Source, "using namespace "+d.ID.Segments()[0]) && !strings.Contains(sym.File.Source, "using "+d.ID.Segments()[0]+"::")
		})
	}
	if len(candidates) != 1 {
		return sym
	}
	return candidates[0]
}

// isSubsequence reports whether a name can be a short form of another: both have the
// same scope and own name, and the other has all its further qualifiers.
func isSubsequence(short, long []string) bool {
	if len(short) < 2 || len(long) < len(short) || short[len(short)-2] != long[len(long)-2] {
		return false
	}
	for _, segment := range long {
		if len(short) > 0 && short[0] == segment {
			short = short[1:]
		}
	}
	return len(short) == 0
}

// Caveats implements [lang.Sceptic].
func (language) Caveats(facts lang.Facts, sym lang.Symbol, calls bool) []fact.Gap {
	if sym.File == nil {
		return nil
	}
	gaps := lang.Homonyms(facts, sym, func(a, b lang.Symbol) bool { return a.Signature == b.Signature })
	declarations := facts.Declared(sym.ID)
	if !slices.ContainsFunc(declarations, func(d lang.Symbol) bool { return d.File.Place.Detail != unlisted }) {
		gaps = append(gaps, fact.Gap{Path: sym.Path(), Reason: notListed})
	}
	if !slices.ContainsFunc(declarations, func(d lang.Symbol) bool { return d.Shape != outOfLine }) {
		gaps = append(gaps, fact.Gap{Path: sym.Path(), Reason: "its declaration in its class or namespace was not found, so uses may be missed; search for the name with grep"})
	}
	if calls {
		gaps = append(gaps, heritage.UnknownSupertypes(facts, sym)...)
	}
	for _, f := range facts.Needing(pasting) {
		if slices.ContainsFunc(f.Sites, func(s fact.Site) bool { return s.Is(pasted) && mayPaste(facts, f, &s, sym) }) {
			gaps = append(gaps, fact.Gap{Path: f.Path, Reason: "a macro here can put this name together with ##; check the macro's callers"})
		}
	}
	return append(gaps, foreignUsers(facts, sym)...)
}

// cgo is the key that a Go file needs if it imports "C".
const cgo = "go:C"

// foreignUsers returns a gap for each file that binds a symbol by a foreign-function interface.
func foreignUsers(facts lang.Facts, sym lang.Symbol) []fact.Gap {
	var gaps []fact.Gap
	if sym.Owner != "" || !sym.Is(fact.Exported) {
		return nil
	}
	for _, f := range facts.Needing(cgo) {
		for word := range tags.Words(f.Source, fact.NewSpan(0, len(f.Source))) {
			// Any use counts in the C of a comment.
			if f.Text(word) == sym.Name && (strings.HasSuffix(f.Source[:word.Start], "C.") || f.Comments.Contain(word.Start)) {
				gaps = append(gaps, fact.Gap{Path: f.Path, Reason: "names it through cgo, which is not followed; find those uses with grep"})
				break
			}
		}
	}
	for _, d := range facts.Named(sym.Name) {
		if d.File.Language == "rust" && d.Kind == fact.Function && d.Body == 0 {
			gaps = append(gaps, fact.Gap{Path: d.Path(), Reason: "declares it for Rust; ask for the callers of that declaration too"})
		}
	}
	return gaps
}

// mayPaste reports whether a symbol's name starts or ends with a macro's fixed
// part, as that is pasted, and the rest is a word that the sources have.
func mayPaste(facts lang.Facts, f *fact.File, part *fact.Site, sym lang.Symbol) bool {
	leads := strings.HasPrefix(strings.TrimLeft(f.Source[part.End:], " \t"), "##")
	follows := strings.HasSuffix(strings.TrimRight(f.Source[:part.Start], " \t"), "##")
	rest, ok := strings.CutSuffix(sym.Name, part.Name)
	switch {
	case leads && follows:
		return len(part.Name) > 1 && strings.Contains(sym.Name, part.Name)
	case leads:
		rest, ok = strings.CutPrefix(sym.Name, part.Name)
	}
	return ok && rest != "" && (len(part.Name) > 2 || len(facts.Spelled(languageName, rest)) > 0)
}
