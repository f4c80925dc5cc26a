package extract

import (
	"slices"

	"github.com/sextant-nav/sextant/internal/lexical"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// scope holds the names that functions and blocks bind.
type scope struct {
	// bindings has the innermost last. They are numbered from 1.
	bindings []binding
	// innermost holds the number of each name's last binding, and under boundaryName that of the last boundary.
	innermost map[string]int
}

const boundaryName = " "

type binding struct {
	name string
	kind bindingKind
	// hides is the number of the name's previous binding, or 0.
	hides int
}

type bindingKind uint8

const (
	unbound bindingKind = iota
	variable
	parameter // a generic one
	// blockItem is declared or imported in a block; its name is "*" for a glob.
	blockItem
	// itemBoundary hides the variables before it from a nested item.
	itemBoundary
)

// lookup returns what a name is bound to. Variables are seen only from values.
func (s *scope) lookup(name string, isValue bool) bindingKind {
	for n := s.innermost[name]; n > 0; n = s.bindings[n-1].hides {
		if kind := s.bindings[n-1].kind; kind != variable || isValue && n > s.innermost[boundaryName] {
			return kind
		}
	}
	return unbound
}

func (x *extractor) bind(name string, kind bindingKind) {
	s := &x.scope
	if s.innermost == nil {
		s.innermost = map[string]int{}
	}
	s.bindings = append(s.bindings, binding{name, kind, s.innermost[name]})
	s.innermost[name] = len(s.bindings)
}

// enter saves the place and the scope, and returns what restores them.
func (x *extractor) enter() (leave func()) {
	place, size := x.place, len(x.scope.bindings)
	return func() {
		for _, b := range slices.Backward(x.scope.bindings[size:]) {
			x.scope.innermost[b.name] = b.hides
		}
		x.place, x.scope.bindings = place, x.scope.bindings[:size]
	}
}

// bindGenerics binds the generic parameters of an item.
func (x *extractor) bindGenerics(item syntax.Node) {
	for p := range item.Field("type_parameters").NamedChildren() {
		i := x.first(p)
		if x.Text(i) == "const" {
			i++
		}
		x.bind(x.Name(i), parameter)
	}
}

// bindBlockItems binds the names of a block's items, which hold in all of it.
func (x *extractor) bindBlockItems(block syntax.Node) {
	for n := range block.NamedChildren() {
		switch n.Kind() {
		case "use_declaration":
			r := x.tokens(n)
			for i := r.From; i < r.To; i++ {
				if x.IsName(i) && x.Text(i+1) != "::" || x.Text(i) == "*" {
					x.bind(x.Name(i), blockItem)
				} else if x.Text(i) == "self" {
					x.bind("*", blockItem) // its name is some segment before
				}
			}
		case "macro_invocation", "expression_statement":
			// A macro may declare anything in the block.
			if i := x.first(n); x.IsMacroCall(i) && !plainMacros[x.Text(i)] {
				x.bind("*", blockItem)
			}
		default:
			if name := x.name(n.Field("name")); name != "" && itemKinds[n.Kind()] != "" {
				x.bind(name, blockItem)
			}
		}
	}
}

// preludeNames are what nearly every file takes from the language or its prelude.
// They have no sites, unless the file may mean something else by them.
var preludeNames = lexical.SetOf("Some None Ok Err")

var primitives = lexical.SetOf("bool char str f16 f32 f64 f128 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize")

func (x *extractor) findImportsAndVariants() {
	x.mayHidePrelude = map[string]bool{}
	for i := range x.Len() {
		switch x.Text(i) {
		case "use":
			for j := i; j < x.Len() && x.Text(j) != ";" && x.Text(j+1) != "<"; j++ {
				x.mayHidePrelude[x.Text(j)] = true
			}
		case "struct", "const", "static", "fn":
			x.mayHidePrelude[x.Text(i+1)] = true
		}
	}
}
