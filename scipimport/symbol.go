package scipimport

import (
	"fmt"

	"github.com/scip-code/scip/bindings/go/scip"
)

// A Symbol is a SCIP symbol string, taken apart.
type Symbol struct {
	// Local is set for a symbol that means something only within its document. Its one descriptor
	// holds its number.
	Local bool
	// A part that the string leaves out is empty.
	Scheme, Manager, Package, Version string
	// Descriptors lead from the package to the symbol, outermost first.
	Descriptors []Descriptor
}

// A Descriptor is one step of a symbol's path.
type Descriptor struct {
	Name string
	// Disambiguator tells overloaded methods apart.
	Disambiguator string
	Suffix        Suffix
}

// A Suffix is the kind of a descriptor.
type Suffix uint8

// The suffixes, each with its spelling in a symbol string.
const (
	Namespace     = Suffix(scip.Descriptor_Namespace)     // name/
	Type          = Suffix(scip.Descriptor_Type)          // name#
	Term          = Suffix(scip.Descriptor_Term)          // name.
	Method        = Suffix(scip.Descriptor_Method)        // name().
	TypeParameter = Suffix(scip.Descriptor_TypeParameter) // [name]
	Parameter     = Suffix(scip.Descriptor_Parameter)     // (name)
	Meta          = Suffix(scip.Descriptor_Meta)          // name:
	Local         = Suffix(scip.Descriptor_Local)         // local name
	Macro         = Suffix(scip.Descriptor_Macro)         // name!
)

// ParseSymbol takes a SCIP symbol string apart.
func ParseSymbol(text string) (symbol Symbol, err error) {
	defer func() {
		// The bindings read past the end of a string that ends in a multi-byte character.
		if recover() != nil {
			symbol, err = Symbol{}, fmt.Errorf("malformed SCIP symbol %q", text)
		}
	}()
	parsed, err := scip.ParseSymbol(text)
	if err != nil {
		return Symbol{}, fmt.Errorf("malformed SCIP symbol %q: %w", text, err)
	}
	pkg := parsed.GetPackage()
	symbol = Symbol{
		Local:  scip.IsLocalSymbol(text),
		Scheme: parsed.Scheme, Manager: pkg.GetManager(), Package: pkg.GetName(), Version: pkg.GetVersion(),
		Descriptors: make([]Descriptor, len(parsed.Descriptors)),
	}
	for i, d := range parsed.Descriptors {
		symbol.Descriptors[i] = Descriptor{Name: d.Name, Disambiguator: d.Disambiguator, Suffix: Suffix(d.Suffix)}
	}
	return symbol, nil
}

// Name returns the name of the last descriptor, which is how source code spells the symbol.
func (s Symbol) Name() string {
	if len(s.Descriptors) == 0 {
		return ""
	}
	return s.Descriptors[len(s.Descriptors)-1].Name
}
