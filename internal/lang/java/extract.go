package java

import (
	"cmp"
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	grammar "github.com/smacker/go-tree-sitter/java"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/tags"
	"github.com/sextant-nav/sextant/internal/lexical"
	"github.com/sextant-nav/sextant/internal/syntax"
)

//go:embed java.scm
var patterns string

// The flags of sites.
const (
	// viaSuper is called on super.
	viaSuper = fact.Private << iota
	// reference follows "::", or is the type before "::new".
	reference
)

const anonymous = "<anonymous>"

var dialect = sync.OnceValue(func() tags.Dialect {
	return tags.Dialect{
		Query: syntax.NewQuery(syntax.NewGrammar(grammar.GetLanguage), patterns), MethodsApart: true, Shape: shape, Site: refine,
		Names: lexical.SetOf("identifier type_identifier"),
		Scopes: lexical.SetOf(`block constructor_body switch_block method_declaration constructor_declaration record_declaration
			lambda_expression for_statement enhanced_for_statement catch_clause`),
		Test: tags.Pattern(`@(\w+\.)*(Test|ParameterizedTest|RepeatedTest|TestFactory)\b`),
	}
})

func (l *layout) Extract(f *fact.File) {
	d := dialect()
	d.Finish = func(d *tags.Declaration) { finish(d, f) }
	if d.Extract(f, f.Source) == nil {
		return
	}
	addImplicitBases(f)
	if f.Place.Detail == sample {
		tags.LeaveUndecided(f, "Java among resources or tests' data is not compiled, so it is known by name only; exclude it in sextant.toml")
		return
	}
	addDependencies(f)
}

func shape(d *tags.Declaration) bool {
	if d.Node.Kind() == "object_creation_expression" {
		d.Name, d.Body = anonymous, d.Node.Child("class_body").Start()
	}
	return true
}

func finish(d *tags.Declaration, f *fact.File) {
	if d.Container == f.Place.Container {
		d.Container = defaultPackage
	}
	switch {
	case d.Name == anonymous:
		d.Flags, d.Owner = fact.Local|fact.Closure, ""
	case d.Kind == fact.Method && d.Says("Override"):
		d.Shape = lang.Overrides
	}
	// The words of a header include those in its annotations' arguments.
	modifiers := d.Node.Child("modifiers")
	d.Set(fact.Static, modifiers.Child("static").Valid())
	d.Set(fact.Exported, !modifiers.Child("private").Valid() && !d.Is(fact.Local))
	inInterface := d.Outer != nil && d.Outer.Kind == fact.Interface && !d.Is(fact.Static) && !modifiers.Child("private").Valid()
	d.Set(fact.Abstract, d.Kind == fact.Method && (inInterface || modifiers.Child("abstract").Valid()))
	if d.Kind == fact.Method && modifiers.Child("private").Valid() {
		d.Shape = private
	}
	// JUnit 3 goes by names.
	if d.Kind == fact.Method && strings.HasPrefix(d.Name, "test") && modifiers.Child("public").Valid() && tags.IsTestPath(f.Path) &&
		d.Outer != nil && d.Outer.Node.Field("superclass").Valid() && len(d.Node.Field("parameters").Operands()) == 0 {
		d.Set(fact.TestCase, true)
	}
}

// private is the Shape of a method that nothing can override.
const private = "private"

// refine corrects a site's name, role and flags from the nodes around it.
func refine(n syntax.Node, s *fact.Site) {
	// outer is a type with its qualifier and arguments.
	outer := n
	for kind := outer.Parent().Kind(); kind == "generic_type" && !outer.Prev().Valid() || kind == "scoped_type_identifier" && !outer.Next().Valid(); kind = outer.Parent().Kind() {
		outer = outer.Parent()
	}
	switch parent := outer.Parent(); parent.Kind() {
	case "explicit_constructor_invocation":
		if outer.FieldName() == "constructor" {
			s.Name, s.Flags = constructed(outer), 0
		}
	case "object_creation_expression":
		if outer.FieldName() == "type" {
			s.Role = fact.RoleCall
		}
	case "superclass":
		s.Role = fact.RoleExtends
	case "type_list":
		switch parent.Parent().Kind() {
		case "super_interfaces":
			s.Role = fact.RoleImplements
		case "extends_interfaces":
			s.Role = fact.RoleExtends
		}
	case "method_reference":
		if outer.Prev().Valid() || parent.Child("new").Valid() {
			s.Role, s.Flags = fact.RoleValue, s.Flags|reference
		}
		if parent.FirstChild().Kind() == "super" {
			s.Flags |= viaSuper
		}
	case "method_invocation":
		if outer.FieldName() == "name" && outer.Prev().Prev().Kind() == "super" {
			s.Flags |= viaSuper
		}
	}
	// In one class, the plain name of a type means one thing.
	if body := ancestor(n, "_body"); n.Kind() == "type_identifier" && !s.Is(fact.Member) && len(s.Name) > 2 || n.Parent().Kind() == "marker_annotation" {
		s.Same = strconv.Itoa(body.Start()) + " " + s.Role.String() + " " + s.Name
	}
}

// ancestor returns the nearest node around n whose kind ends so.
func ancestor(n syntax.Node, suffix string) syntax.Node {
	for n = n.Parent(); n.Valid() && !strings.HasSuffix(n.Kind(), suffix); {
		n = n.Parent()
	}
	return n
}

// constructed returns the name of the class whose constructor this(…) or super(…) calls.
func constructed(keyword syntax.Node) string {
	constructor := ancestor(keyword, "constructor_declaration")
	if keyword.Kind() == "this" {
		return cmp.Or(constructor.Field("name").Text(), "this")
	}
	base, _, _ := strings.Cut(ancestor(constructor, "class_declaration").Field("superclass").Text(), "<")
	words := strings.FieldsFunc("Object "+base, func(r rune) bool { return r == '.' || r <= ' ' })
	return words[len(words)-1]
}

// addImplicitBases gives anonymous classes, and the constants of an enum that
// have bodies, a site for what they extend.
func addImplicitBases(f *fact.File) {
	written := f.Sites // these are in the order of the source
	for _, d := range f.Decls {
		if d.Name == anonymous {
			from, to := (&fact.File{Sites: written}).SitesIn(fact.NewSpan(d.Span.Start, max(d.Span.Start, d.Body)))
			i := slices.IndexFunc(written[from:to], func(s fact.Site) bool {
				return s.Role == fact.RoleCall && strings.Contains(f.Source[d.Span.Start:s.Start], "new")
			})
			if i >= 0 {
				base := written[from+i]
				base.Role, base.Same = fact.RoleExtends, ""
				f.Sites = append(f.Sites, base)
			}
		} else if d.Kind == fact.Variant && d.Body != 0 {
			f.Sites = append(f.Sites, fact.Site{
				Span: d.NameSpan, Name: d.Owner.Name(), Role: fact.RoleExtends, Flags: fact.Fixed,
				Meaning: fact.Meaning{State: fact.Resolved, Targets: []fact.Target{{ID: d.Owner, Path: f.Path}}},
			})
		}
	}
}

// addDependencies ties a file to those that declare a type whose name it has. All
// else that it uses is reached through such a type.
func addDependencies(f *fact.File) {
	declared := map[string]bool{}
	var surface []string
	from := 0
	for _, d := range f.Decls {
		if declared[d.Name] = declared[d.Name] || d.Kind.IsType(); d.Kind.IsType() && !d.Is(fact.Local) {
			f.Provides = append(f.Provides, "java "+d.Name)
		}
		if d.Kind.IsCode() && d.Body > from && len(f.Broken) == 0 {
			surface, from = append(surface, f.Source[from:d.Body]), d.Span.End
		}
	}
	f.Surface = fact.Hash(append(surface, f.Source[from:])...)
	if m := packageClause().FindStringSubmatch(f.Source); m != nil {
		f.Structure = m[1]
	}
	for _, i := range f.Imports {
		for name := range strings.SplitSeq(i.Module, ".") {
			if lexical.IsCapitalized(name) {
				f.Needs = append(f.Needs, "java "+name)
			}
		}
	}
	for i := range f.Sites {
		s := &f.Sites[i]
		if s.Same != "" && declared[s.Name] {
			s.Same = "" // a class in a block can hide another
		} else if s.Same != "" {
			s.Same = f.Path + " " + s.Same
		}
		if s.Role != fact.RoleCall && s.Role != fact.RoleValue && s.Role != fact.RoleWrite || lexical.IsCapitalized(s.Name) {
			f.Needs = append(f.Needs, "java "+s.Name)
		}
	}
}
