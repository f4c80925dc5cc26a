package methodset

import (
	_ "embed"
	"sync"

	"golang.org/x/tools/txtar"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/deps"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
)

//go:embed wellknown.txtar
var wellKnownSource string

type catalogue struct {
	types []lang.Symbol
	byID  map[fact.ID]lang.Symbol
	// methods are by name.
	methods map[string][]lang.Symbol
}

// wellKnown holds the interfaces through which libraries call a program that
// never names them.
var wellKnown = sync.OnceValue(func() (known catalogue) {
	known.types = []lang.Symbol{{Decl: &deps.ErrorDecls()[0]}}
	for _, file := range txtar.Parse([]byte(wellKnownSource)).Files {
		methods := map[fact.ID][]shape.Method{}
		// The methods of an interface come before it.
		for _, d := range source.Declarations("known.go", file.Name, "package p\n"+string(file.Data)) {
			if d.Kind == fact.Method {
				methods[d.Owner] = append(methods[d.Owner], shape.Method{Name: d.Name, Signature: d.Shape})
				continue
			}
			known.types = append(known.types, lang.Symbol{Decl: &fact.Decl{
				ID: d.ID, Name: d.Name, Kind: d.Kind, Flags: d.Flags, Shape: shape.WithMethods(d.Shape, methods[d.ID]), Parent: fact.TopLevel,
			}})
		}
	}
	known.byID, known.methods = map[fact.ID]lang.Symbol{}, map[string][]lang.Symbol{}
	for _, typ := range known.types {
		known.byID[typ.ID] = typ
		for _, m := range describedMethods(typ) {
			known.methods[m.Name] = append(known.methods[m.Name], m)
		}
	}
	return known
})

func wellKnownType(id fact.ID) (lang.Symbol, bool) {
	typ, ok := wellKnown().byID[id]
	return typ, ok
}

func wellKnownTypes(in lang.Declarations) []lang.Symbol { return undeclared(in, wellKnown().types) }

func wellKnownMethods(in lang.Declarations, name string) []lang.Symbol {
	return undeclared(in, wellKnown().methods[name])
}

// undeclared leaves out what the repository declares itself, as Go's own does.
func undeclared(in lang.Declarations, symbols []lang.Symbol) []lang.Symbol {
	var kept []lang.Symbol
	for _, sym := range symbols {
		if len(in.Declared(sym.ID)) == 0 {
			kept = append(kept, sym)
		}
	}
	return kept
}
