package extract

import (
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
	"github.com/sextant-nav/sextant/internal/lexical"
)

// declaringWords are the keywords whose next word is being declared.
var declaringWords = map[string]fact.Kind{
	"fn": fact.Function, "struct": fact.Struct, "enum": fact.Enum, "trait": fact.Trait,
	"type": fact.Type, "const": fact.Constant, "static": fact.Variable, "mod": fact.Module,
}

// loose finds declarations and sites in tokens that fit no grammar, from each
// name's neighbours. It errs towards sites: the compiler drops those that are local.
func (x *extractor) loose(r token.Range) {
	defer x.enter()()
	x.opaque = true
	if x.depth++; x.depth > 8*deepestMacro {
		x.file.Broken = append(x.file.Broken, x.Extent(r))
		return
	}
	for i := r.From; i < r.To; {
		content, _, isAttribute := x.Attribute(i)
		switch {
		case isAttribute:
			i = content.To + 1
		case x.IsMacroCall(i):
			x.segment(i, use{role: fact.RoleCall, form: MacroCall})
			x.macroArguments(i)
			i = x.Skip(i + 2)
		case x.Text(i) == "impl" && x.looseImpl(i, r.To):
			i = x.Skip(x.Find(token.Range{From: i, To: r.To}, "{"))
		case declaringWords[x.Text(i)] != "" && x.IsName(i+1) && x.Text(i-1) != "*" && x.Text(i-1) != "<" && x.Text(i-1) != ",":
			i = x.looseItem(i, r.To)
		case x.Kind(i) == token.Open:
			if x.Text(i) != "{" || !x.fragment(x.Inside(i), "", ";") {
				x.loose(x.Inside(i))
			}
			i = x.Skip(i)
		default:
			if x.IsName(i) {
				x.looseName(i)
			}
			i++
		}
	}
}

// looseImpl walks the impl block at i if it parses, or at least its header does.
func (x *extractor) looseImpl(i, limit int) bool {
	body := x.Find(token.Range{From: i, To: limit}, "{", ";")
	if x.Text(body) != "{" || body == limit {
		return false
	}
	if x.fragment(token.Range{From: i, To: x.Skip(body)}, "", "") {
		return true
	}
	if header := (token.Range{From: i, To: body}); x.Find(header, "for") < body {
		for j := range x.Level(header) {
			if x.IsName(j) && x.Text(x.SkipAngles(j+1)) == "for" {
				x.segment(j, use{role: fact.RoleImplements})
				x.declared[j] = true
			}
		}
	}
	return false
}

// looseItem declares the item whose keyword is at i, and returns its end.
func (x *extractor) looseItem(i, limit int) int {
	r := token.Range{From: x.ItemStart(i), To: min(x.Skip(x.Find(token.Range{From: i, To: limit}, "{", ";")), limit)}
	if x.Text(r.To-1) == "}" && x.fragment(r, "", "") {
		return r.To
	}
	defer x.enter()()
	d := fact.Decl{Kind: declaringWords[x.Text(i)], Name: x.Name(i + 1), NameSpan: x.Span(i + 1)}
	if body := x.Find(r, "{", "="); body < r.To {
		d.Body = x.Span(body).Start
	}
	x.descend(x.declare(d, r, d.Name, Shape{}))
	if !x.outline || d.Kind != fact.Function {
		x.loose(token.Range{From: i + 2, To: r.To})
	}
	return max(r.To, i+2)
}

func (x *extractor) looseName(i int) {
	before, after := x.Text(i-1), x.Text(i+1)
	if after == "::" && x.Text(i+2) == "<" {
		after = x.Text(x.SkipAngles(i + 2))
	}
	switch {
	case before == "#" || declaringWords[before] != "" && x.Text(i-2) != "*":
	case before == "let" && !lexical.IsCapitalized(x.Text(i)) && after != "::", before == "mut" && x.Text(i-2) == "let":
		x.bind(x.Name(i), variable)
	case before == "." && after == "(":
		x.site(i, use{role: fact.RoleCall, form: MethodCall}, "")
	case before == ".":
		x.site(i, use{role: fact.RoleValue, form: FieldUse}, "")
	case after == "(" && x.Text(x.Skip(i+1)) != "=>":
		x.segment(i, use{role: fact.RoleCall, form: Unparsed})
	case after == "::" || after == "(" || lexical.IsCapitalized(x.Text(i)) && before != "::":
		x.segment(i, use{role: fact.RoleType, form: Unparsed})
	case (after == ":" || after == "=") && before != "::", primitives[x.Text(i)]:
	default:
		x.segment(i, use{role: fact.RoleValue, form: Unparsed})
	}
}
