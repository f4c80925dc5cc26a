package cpp

import (
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"

	cgrammar "github.com/smacker/go-tree-sitter/c"
	cppgrammar "github.com/smacker/go-tree-sitter/cpp"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/tags"
	"github.com/sextant-nav/sextant/internal/lexical"
	"github.com/sextant-nav/sextant/internal/syntax"
)

var (
	//go:embed c.scm
	cPatterns string
	//go:embed cpp.scm
	cppPatterns string
)

// The flags of sites.
const (
	// qualified has "::" before it.
	qualified = fact.Private << iota
	// conditional is under an #if.
	conditional
	inTemplate
	// inMacro is in a macro's body.
	inMacro
	// pasted is the fixed part of a name that a macro puts together.
	pasted
)

// The keys of dependencies, besides a header's base name.
const (
	anyHeader = "cpp #include"
	pasting   = "cpp ##"
)

var (
	cDialect   = sync.OnceValue(func() tags.Dialect { return newDialect(syntax.NewGrammar(cgrammar.GetLanguage), cPatterns) })
	cppDialect = sync.OnceValue(func() tags.Dialect {
		return newDialect(syntax.NewGrammar(cppgrammar.GetLanguage), cPatterns+cppPatterns)
	})
)

func newDialect(grammar *syntax.Grammar, patterns string) tags.Dialect {
	return tags.Dialect{
		Query: syntax.NewQuery(grammar, patterns), Separator: "::", Shape: shape,
		Names: lexical.SetOf("identifier field_identifier type_identifier namespace_identifier"),
		Scopes: lexical.SetOf(`compound_statement function_definition lambda_expression for_statement for_range_loop if_statement
			while_statement switch_statement catch_clause template_declaration`),
		Prototype: lexical.SetOf("declaration field_declaration type_definition type_descriptor parameter_declaration"),
	}
}

// Extract leaves Surface empty: all of a file is seen by those that include it.
func (l *layout) Extract(f *fact.File) {
	read(f, f.Path)
	if f.Provides = []string{"cpp " + path.Base(f.Path)}; isHeader(f.Path) {
		f.Provides = append(f.Provides, anyHeader)
	}
	for _, i := range f.Imports {
		if f.Needs = append(f.Needs, "cpp "+path.Base(i.Module)); !strings.ContainsAny(f.Text(i.Span), `"<`) {
			f.Needs = append(f.Needs, anyHeader)
		}
	}
	if slices.ContainsFunc(l.db.commands[f.Path].Arguments, func(arg string) bool { return strings.HasPrefix(arg, "-include") }) {
		f.Needs = append(f.Needs, anyHeader)
	}
	if f.Place.Detail == unlisted {
		tags.LeaveUndecided(f, notListed)
	}
}

func read(f *fact.File, file string) {
	dialect := cppDialect()
	if isC(file) || f.Place.Detail == plainC {
		dialect = cDialect()
	}
	dialect.Finish = func(d *tags.Declaration) { finish(d, file) }
	around := surroundings{}
	dialect.Site = func(n syntax.Node, s *fact.Site) {
		refine(n, s)
		s.Flags |= around.of(n.Parent())
	}
	text, masked := mask(f.Source)
	tree := dialect.Extract(f, text)
	if tree == nil {
		return
	}
	// What the parser cannot read is seldom wrong, only written with macros. Each
	// word of it is put to the compiler, so nothing in it is missed.
	sweep(f, slices.Concat(masked, f.Broken))
	f.Broken = nil
	includeMasked(f, masked)
	var bodies fact.Spans
	var inBodies fact.Sites
	for n := range tree.Root().Descendants() {
		// A body that goes on after a comment has been read whole.
		if n.Kind() == "preproc_arg" && strings.HasSuffix(n.Parent().Kind(), "_def") && !bodies.Contain(n.Start()) {
			body, sites := readMacroBody(f, n)
			bodies, inBodies = append(bodies, body), append(inBodies, sites...)
		}
	}
	f.Sites = append(slices.DeleteFunc(f.Sites, func(s fact.Site) bool { return bodies.Contain(s.Start) }), inBodies...)
	declared := map[fact.ID]bool{}
	for _, d := range f.Decls {
		declared[d.ID] = true
	}
	// A type's members are in its container, wherever they are defined.
	for i := range f.Decls {
		if d := &f.Decls[i]; d.Shape == outOfLine {
			_, _, owner := d.Owner.Split()
			if private := fact.NewID(languageName, file, owner); declared[private] {
				d.ID, d.Owner = private+fact.ID("::"+tags.Segment(d.Name)), private
			}
		}
	}
}

// sweep adds a site for each word in some stretches that is nothing else yet.
func sweep(f *fact.File, stretches []fact.Span) {
	known := map[int]bool{}
	for _, s := range f.Sites {
		known[s.Start] = true
	}
	for _, d := range f.Decls {
		known[d.NameSpan.Start] = true
	}
	for _, stretch := range stretches {
		for word := range tags.Words(f.Source, stretch) {
			if !known[word.Start] && !keywords()[f.Text(word)] && !f.Comments.Contain(word.Start) && !f.Strings.Contain(word.Start) {
				known[word.Start], f.Sites = true, append(f.Sites, tags.SiteAt(f, word))
			}
		}
	}
}

var keywords = sync.OnceValue(func() lexical.Set {
	return lexical.SetOf(`alignof auto bool break case catch char class const constexpr continue decltype default define defined delete do
		double elif else endif enum explicit extern false float for friend goto if ifdef ifndef include inline int long namespace new noexcept
		nullptr operator override private protected public return short signed sizeof static static_assert static_cast struct switch
		template this throw true try typedef typename union unsigned using virtual void volatile while __VA_ARGS__`)
})

const inMacroBody = "in a macro's body, where a name's meaning depends on each use; check the macro's callers"

var literal = tags.Pattern(`//.*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*"`)

// readMacroBody returns where a macro's text is, which the parser leaves whole, and a site for each name in it.
func readMacroBody(f *fact.File, body syntax.Node) (whole fact.Span, sites fact.Sites) {
	define := body.Parent()
	parameters := strings.FieldsFunc(define.Field("parameters").Text(), func(r rune) bool { return strings.ContainsRune("(), \t\\\r\n.", r) })
	// The parser ends the text at a comment, although the directive goes on.
	end := body.End()
	for end < len(f.Source) && (f.Source[end] != '\n' || strings.HasSuffix(strings.TrimRight(f.Source[:end], "\r"), `\`)) {
		end++
	}
	text := literal().ReplaceAllStringFunc(f.Source[body.Start():end], func(s string) string { return strings.Repeat(" ", len(s)) })
	for word := range tags.Words(text, fact.NewSpan(0, len(text))) {
		s := tags.SiteAt(f, fact.NewSpan(body.Start()+word.Start, body.Start()+word.End))
		if slices.Contains(parameters, s.Name) || keywords()[s.Name] {
			continue
		}
		s.Flags, s.Meaning = fact.Fixed|inMacro, fact.Meaning{State: fact.Undecided, Why: inMacroBody}
		if strings.HasSuffix(strings.TrimSpace(text[:word.Start]), "##") || strings.HasPrefix(strings.TrimSpace(text[word.End:]), "##") {
			s.Flags, f.Needs = s.Flags|pasted, append(f.Needs, pasting)
		}
		sites = append(sites, s)
	}
	return fact.NewSpan(body.Start(), end), sites
}

// refine corrects a site's role and flags from the nodes around it.
func refine(n syntax.Node, s *fact.Site) {
	// outer is the name with its qualifiers and template arguments.
	outer := n
	for outer.FieldName() == "name" && slices.Contains([]string{"qualified_identifier", "template_type", "template_function"}, outer.Parent().Kind()) {
		if outer = outer.Parent(); outer.Kind() == "qualified_identifier" {
			s.Flags |= qualified
		}
	}
	parent := outer.Parent()
	switch {
	case n.Kind() == "namespace_identifier":
		s.Role = fact.RoleType
	case s.Role != fact.RoleType:
	case outer.FieldName() == "type" && (parent.Kind() == "new_expression" || parent.Kind() == "compound_literal_expression" || constructs(parent)):
		s.Role = fact.RoleCall
	case parent.Kind() == "parameter_declaration" && !parent.Field("declarator").Valid(),
		parent.Kind() == "type_descriptor" && parent.Parent().Kind() == "template_argument_list" && !lexical.IsCapitalized(s.Name):
		// The parser takes `T x(y)` for a prototype, and any template's argument for a type.
		s.Role = fact.RoleValue
	}
}

// surroundings remembers the flags that a node gives the sites inside it.
type surroundings map[syntax.Node]fact.SiteFlags

func (known surroundings) of(n syntax.Node) fact.SiteFlags {
	flags, ok := known[n]
	if ok || !n.Valid() {
		return flags
	}
	switch kind := n.Kind(); {
	case kind == "template_declaration", kind == "lambda_expression" && strings.Contains(n.Field("declarator").Text(), "auto"):
		flags = inTemplate
	case strings.HasPrefix(kind, "preproc_if") && !isIncludeGuard(n.Child("preproc_def")):
		flags = conditional
	}
	flags |= known.of(n.Parent())
	known[n] = flags
	return flags
}

// constructs reports whether a declaration passes arguments to its type's constructor.
func constructs(declaration syntax.Node) bool {
	if declaration.Kind() != "declaration" {
		return false
	}
	d := declaration.Field("declarator")
	if d.Kind() == "function_declarator" {
		return d.Field("declarator").Kind() == "identifier" && declaration.Parent().Kind() == "compound_statement" && !isPrototype(declaration)
	}
	value := d.Field("value")
	return d.Field("declarator").Kind() == "identifier" && (value.Kind() == "argument_list" || value.Kind() == "initializer_list" && value.Prev().Kind() != "=")
}
