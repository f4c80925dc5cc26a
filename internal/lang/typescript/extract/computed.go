package extract

import (
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/syntax"
)

const whyComputed = "a member is called here by a computed key; check by eye what it can be"

// noteLiterals records the strings that a name's value or type says it can be.
func (x *extractor) noteLiterals(name string, n syntax.Node) {
	switch n.Kind() {
	case "string":
		if at, ok := stringContent(n); ok {
			x.literals[name] = append(x.literals[name], x.f.Text(at))
		}
	case "type_annotation", "union_type", "literal_type", "ternary_expression":
		for part := range n.NamedChildren() {
			x.noteLiterals(name, part)
		}
	}
}

// guessComputed makes an undecided site of each a[key]() whose key the file
// spells out. The compiler has no symbol at such a place.
func (x *extractor) guessComputed() {
	for _, key := range x.computed {
		if len(x.literals[key.Text()]) == 0 {
			continue
		}
		r := x.refer(fact.NewSpan(key.Start()-1, key.End()+1), fact.RoleCall, fact.Member|fact.Fixed)
		r.Meaning = fact.Meaning{State: fact.Undecided, Why: whyComputed}
		for _, name := range x.literals[key.Text()] {
			x.rename(name, r.Name, false)
		}
	}
}
