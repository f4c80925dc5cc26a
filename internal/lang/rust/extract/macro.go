package extract

import (
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/rust/cfg"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
	"github.com/sextant-nav/sextant/internal/lexical"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// deepestMacro bounds how often the same text is parsed.
const deepestMacro = 24

var (
	// plainMacros evaluate their arguments as they stand, and declare nothing.
	plainMacros = lexical.SetOf(`assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne dbg eprint
		eprintln format format_args matches panic print println todo unimplemented unreachable vec write writeln`)
	// inertMacros use no name in their arguments.
	inertMacros = lexical.SetOf("stringify cfg compile_error")
	// patternMacros take an expression and then a pattern.
	patternMacros = lexical.SetOf("matches assert_matches debug_assert_matches")
)

func (x *extractor) macroCall(n syntax.Node) {
	x.pathSites(n.Field("macro"), use{role: fact.RoleCall, form: MacroCall})
	if name := x.tokens(n.Field("macro")).To - 1; x.IsMacroCall(name) {
		x.macroArguments(name)
	}
}

// macroArguments walks the arguments of the macro whose name is at i.
func (x *extractor) macroArguments(i int) {
	name, open := x.Text(i), i+2
	inside := x.Inside(open)
	if inertMacros[name] || inside.From >= inside.To {
		return
	}
	defer x.enter()()
	x.depth++
	x.opaque = x.opaque || !plainMacros[name]
	x.declareArgument(i)
	x.captures(inside)
	switch comma := x.Find(inside, ","); {
	case name == "cfg_if":
		cfg.Branches(x.Stream, inside, func(group int, _ cfg.Condition) { x.group(group) })
	case patternMacros[name] && comma < inside.To:
		x.expressions(token.Range{From: inside.From, To: comma})
		pattern := token.Range{From: comma + 1, To: x.Find(token.Range{From: comma + 1, To: inside.To}, ",")}
		if !x.fragment(pattern, "match _x {", "=> 0 }") {
			x.loose(pattern)
		}
		x.expressions(token.Range{From: pattern.To + 1, To: inside.To})
	default:
		x.group(open)
	}
}

// group walks the contents of any brackets in a macro's call or definition.
func (x *extractor) group(open int) {
	r := x.Inside(open)
	if r.From >= r.To {
		return
	}
	isList := x.Text(open) != "{" && x.Find(r, ";", "fn", "impl", "struct", "enum") == r.To
	switch {
	case isList && x.outline:
	case isList:
		x.expressions(r)
	case x.fragment(r, "", ";"):
	case x.Find(r, ",") < r.To && x.Find(r, "fn", "impl", "struct", "enum") == r.To:
		x.expressions(r)
	default:
		x.loose(r)
	}
}

// expressions walks a list of what are probably expressions.
func (x *extractor) expressions(r token.Range) {
	if r.From >= r.To || x.fragment(r, "[", "];") {
		return
	}
	parts := x.Split(r)
	// A comma between bars or angles does not end a part.
	if len(parts) < 2 || x.Find(r, "|", "<") < r.To {
		x.loose(r)
		return
	}
	for _, part := range parts {
		if !x.fragment(part, "[", "];") {
			x.loose(part)
		}
	}
}

// fragment walks a range if it parses between a prefix and a suffix.
func (x *extractor) fragment(r token.Range, prefix, suffix string) bool {
	if x.depth > deepestMacro {
		return false
	}
	if r.To-r.From == 1 && !x.IsName(r.From) {
		return true
	}
	root, base, err := x.parse(r, prefix, suffix)
	if err != nil || root.HasError() {
		return false
	}
	defer x.enter()()
	x.base = base
	if arms := root.FirstChild().Child("match_expression").Field("body"); strings.HasPrefix(prefix, "match") {
		root = arms
	} else if x.block != 0 {
		x.bindBlockItems(root)
	}
	x.children(root)
	return true
}

// macroDefinition walks the right-hand sides of the rules that open at a token.
func (x *extractor) macroDefinition(open int) {
	if !x.template {
		x.templates = append(x.templates, x.Extent(x.Inside(open)))
	}
	x.template = true
	x.depth++
	for i := range x.Level(x.Inside(open)) {
		if x.Text(i) == "=>" {
			x.group(i + 1)
		}
	}
}

// captures records the constants that a format string names, as in "{LIMIT}".
func (x *extractor) captures(arguments token.Range) {
	for i := range x.Level(arguments) {
		if x.Kind(i) != token.String || x.outline {
			continue
		}
		text := x.Text(i)
		for at := 0; at < len(text); at++ {
			if strings.HasPrefix(text[at:], "{{") || strings.HasPrefix(text[at:], `\u{`) {
				at += 1 + strings.IndexByte(text[at+1:], '{')
				continue
			}
			if text[at] != '{' {
				continue
			}
			name := text[at+1 : at+1+max(strings.IndexAny(text[at+1:], ":} {"), 0)]
			if !lexical.IsCapitalized(name) || !isIdentifier(name) || x.scope.lookup(name, true) == variable || x.template {
				continue
			}
			start := x.Span(i).Start + at + 1
			x.file.Sites = append(x.file.Sites, fact.Site{Span: fact.NewSpan(start, start+len(name)), Name: name, Role: fact.RoleValue})
		}
		return
	}
}

// declareArgument declares what the call of the macro at i is known to declare,
// and descends into it.
func (x *extractor) declareArgument(i int) {
	declarer, ok := x.setting.Declarers[x.Text(i)]
	if !ok || x.template {
		return
	}
	arguments := x.Split(x.Inside(i + 2))
	if declarer.Argument >= len(arguments) {
		return
	}
	name := arguments[declarer.Argument].From
	if !x.IsName(name) || x.IsName(name+1) {
		return
	}
	d := fact.Decl{Kind: declarer.Kind, Name: x.Name(name), NameSpan: x.Span(name)}
	if d.Kind == fact.Function && x.owner.id != "" {
		d.Kind = fact.Method
	}
	if declarer.Test {
		d.Flags = fact.TestCase | fact.InTest
	}
	if name+1 < x.Partner(i+2) {
		d.Body = x.Span(name + 1).Start
	}
	x.declared[name] = true
	x.descend(x.declare(d, token.Range{From: i, To: x.Skip(i + 2)}, d.Name, Shape{}))
}
