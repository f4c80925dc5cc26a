package outline

import (
	"embed"
	"path"
	"strings"
	"sync"

	"github.com/smacker/go-tree-sitter/csharp"
	"github.com/smacker/go-tree-sitter/elixir"
	"github.com/smacker/go-tree-sitter/kotlin"
	"github.com/smacker/go-tree-sitter/ocaml"
	"github.com/smacker/go-tree-sitter/php"
	"github.com/smacker/go-tree-sitter/ruby"
	"github.com/smacker/go-tree-sitter/scala"
	"github.com/smacker/go-tree-sitter/swift"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/tags"
	"github.com/sextant-nav/sextant/internal/lexical"
	"github.com/sextant-nav/sextant/internal/syntax"
)

//go:embed queries
var queries embed.FS

// grammar is one language with a query, which is the file of its name.
type grammar struct {
	name, extensions string
	syntax           *syntax.Grammar
	// The rest is for [tags.Dialect].
	names, scopes, test     string
	methodsApart, bareCalls bool
	finish                  func(*tags.Declaration)
	container               func(path string) string
}

// WithGrammars returns the languages whose declarations a parser finds.
func WithGrammars() []lang.Language {
	var languages []lang.Language
	for _, g := range []grammar{
		{
			name: "csharp", extensions: ".cs .csx", syntax: syntax.NewGrammar(csharp.GetLanguage), names: "identifier",
			scopes: "block method_declaration constructor_declaration local_function_statement lambda_expression for_statement",
			test:   `\[(Fact|Theory|Test|TestCase|TestMethod)\b`,
		},
		{
			name: "kotlin", extensions: ".kt .kts", syntax: syntax.NewGrammar(kotlin.GetLanguage), methodsApart: true,
			names:  "simple_identifier type_identifier interpolated_identifier",
			scopes: "statements function_declaration lambda_literal for_statement primary_constructor secondary_constructor",
			test:   `@(Parameterized)?Test\b`,
		},
		{
			name: "ruby", extensions: ".rb .rake", syntax: syntax.NewGrammar(ruby.GetLanguage), methodsApart: true, bareCalls: true,
			names: "identifier constant", scopes: "method singleton_method block do_block lambda", test: `^def test_`,
			finish: func(d *tags.Declaration) {
				d.Set(fact.Abstract, false) // a module's methods are its own
			},
		},
		{
			name: "php", extensions: ".php", syntax: syntax.NewGrammar(php.GetLanguage), names: "name", test: `#\[Test\]|function test`,
		},
		{
			name: "scala", extensions: ".scala .sc", syntax: syntax.NewGrammar(scala.GetLanguage), names: "identifier type_identifier",
			scopes: "block indented_block function_definition function_declaration lambda_expression", test: `@Test\b`,
		},
		{
			name: "swift", extensions: ".swift", syntax: syntax.NewGrammar(swift.GetLanguage), methodsApart: true,
			names:  "simple_identifier type_identifier",
			scopes: "statements function_declaration protocol_function_declaration init_declaration lambda_literal",
			test:   `@Test\b|func test`,
		},
		{name: "elixir", extensions: ".ex .exs", syntax: syntax.NewGrammar(elixir.GetLanguage), names: "alias"},
		{
			name: "ocaml", extensions: ".ml .mli", syntax: syntax.NewGrammar(ocaml.GetLanguage), container: ocamlModule,
			names:  "value_name constructor_name field_name type_constructor class_name module_type_name",
			scopes: "let_expression let_binding fun_expression match_case method_definition",
		},
	} {
		dialect := sync.OnceValue(g.dialect)
		languages = append(languages, &language{
			name: g.name, extensions: strings.Fields(g.extensions), level: lang.Outline, container: g.container,
			extract: func(f *fact.File) { dialect().Extract(f, f.Source) },
		})
	}
	return languages
}

func (g grammar) dialect() *tags.Dialect {
	query, _ := queries.ReadFile("queries/" + g.name + ".scm") // a test reads a file in each language
	d := &tags.Dialect{
		Query: syntax.NewQuery(g.syntax, string(query)), Names: lexical.SetOf(g.names), Scopes: lexical.SetOf(g.scopes),
		MethodsApart: g.methodsApart, BareCalls: g.bareCalls, Finish: g.finish,
	}
	if g.test != "" {
		d.Test = tags.Pattern(g.test)
	}
	return d
}

// ocamlModule gives an implementation and its interface one container, which
// ends in the name that other files use.
func ocamlModule(file string) string {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	first := min(len(stem), 1)
	return path.Join(path.Dir(file), strings.ToUpper(stem[:first])+stem[first:])
}
