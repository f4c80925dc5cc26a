package extract

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/rust/cfg"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
	"github.com/sextant-nav/sextant/internal/lexical"
)

// Shape is what bounds the sites that can mean a declaration.
type Shape struct {
	// Callable is set for a function, and for a struct or variant with unnamed fields.
	Callable bool
	Receiver bool
	Variadic bool
	// Parameters does not count the receiver.
	Parameters int
	// When is the condition under which the declaration is compiled.
	When cfg.Condition
}

// String writes the shape as "[self,]parameters[+][ condition]".
func (s Shape) String() string {
	var text string
	if s.Receiver {
		text = "self,"
	}
	if s.Callable {
		text += strconv.Itoa(s.Parameters)
	}
	if s.Variadic {
		text += "+"
	}
	return strings.TrimSuffix(text+" "+string(s.When), " ")
}

// ShapeOf returns the shape of a declaration.
func ShapeOf(d *fact.Decl) (s Shape) {
	text, when, _ := strings.Cut(d.Shape, " ")
	text, s.Receiver = strings.CutPrefix(text, "self,")
	text, s.Variadic = strings.CutSuffix(text, "+")
	n, err := strconv.Atoi(text)
	s.Parameters, s.Callable, s.When = n, err == nil, cfg.Condition(when)
	return s
}

// testAttributes are the last names of the attributes that make a function a test.
var testAttributes = lexical.SetOf("test bench rstest test_case quickcheck proptest wasm_bindgen_test")

// declare records a declaration of which the kind, name and body are set. Its
// tokens do not include its attributes.
func (x *extractor) declare(d fact.Decl, r token.Range, segment string, shape Shape) fact.Decl {
	for hiddenModifiers[x.Text(r.From-1)] {
		r.From--
	}
	attributes, first := x.AttributesBefore(r.From)
	d.Span = x.Extent(token.Range{From: first, To: r.To})
	d.Doc = x.doc(first, r.From)
	d.Signature = x.signature(r, d.Body)
	d.Owner = x.owner.id

	shape.When = x.setting.When.And(x.regions.At(d.NameSpan.Start))
	d.Shape = shape.String()
	set := func(flag fact.DeclFlags, is bool) {
		if is {
			d.Flags |= flag
		}
	}
	set(fact.Exported, x.owner.public || x.Text(r.From) == "pub" && x.Text(r.From+1) != "(")
	set(fact.Abstract, x.owner.kind == fact.Trait)
	set(fact.Optional, x.owner.kind == fact.Trait && d.Body != 0)
	set(fact.Local, x.block != 0 && !x.template)
	set(fact.InTest, shape.When.TestOnly() && !x.setting.When.TestOnly())
	for _, attribute := range attributes {
		name := x.Text(x.Find(attribute, "(", "=") - 1)
		set(fact.Exported, name == "macro_export")
		set(fact.TestCase|fact.InTest, d.Kind == fact.Function && testAttributes[name] && !x.template)
	}

	path := x.path + segment
	if d.Kind == fact.Field && x.path != "" {
		path = strings.TrimSuffix(x.path, "::") + "." + segment
	}
	d.ID = fact.NewID(Language, x.container, path)
	if d.Kind != fact.Module && d.Kind != fact.Macro {
		d.ID = x.number(d.ID, x.variant(&d))
	}
	x.file.Decls = append(x.file.Decls, d)
	return d
}

// hiddenModifiers can start an item without the parser having seen them.
var hiddenModifiers = lexical.SetOf("const safe unsafe default auto final")

func (x *extractor) number(id fact.ID, variant string) fact.ID {
	n := slices.Index(x.variants[id], variant)
	if n < 0 {
		n = len(x.variants[id])
		x.variants[id] = append(x.variants[id], variant)
	}
	return id.Nth(n + 1)
}

// numberModulesAndMacros comes last, so that a function keeps the plain ID when a
// module or a macro has its name.
func (x *extractor) numberModulesAndMacros() {
	for _, kind := range []fact.Kind{fact.Macro, fact.Module} {
		for i := range x.file.Decls {
			if d := &x.file.Decls[i]; d.Kind == kind {
				d.ID = x.number(d.ID, string(kind))
			}
		}
	}
}

// doc returns the first run of doc comments before or among an item's attributes,
// which are the tokens from first up to item.
func (x *extractor) doc(first, item int) (doc fact.Span) {
	from, to := x.Span(first-1).End, x.Span(item).Start
	i := sort.Search(len(x.Comments), func(i int) bool { return x.Comments[i].Start >= from })
	for ; i < len(x.Comments) && x.Comments[i].End <= to; i++ {
		comment := x.Comments[i]
		text := x.file.Text(comment)
		switch isDoc := strings.HasPrefix(text, "///") && !strings.HasPrefix(text, "////") || strings.HasPrefix(text, "/**") && len(text) > 4; {
		case !isDoc:
		case doc.Empty():
			doc = comment
		case x.At(doc.End) == x.At(comment.Start):
			doc.End = comment.End
		}
	}
	return doc
}

func (x *extractor) signature(r token.Range, body int) string {
	const mostTokens = 200
	if body != 0 {
		r.To = x.At(body)
	}
	if last := x.Text(r.To - 1); last == ";" || last == "=" {
		r.To--
	}
	if r.To > r.From+mostTokens {
		return x.Join(token.Range{From: r.From, To: r.From + mostTokens}) + " …"
	}
	return x.Join(r)
}
