package query

import (
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

// principal returns the declaration whose ID sites have for a symbol; see [lang.Merger].
func (g *Graph) principal(sym lang.Symbol) lang.Symbol {
	if merger, ok := semantics(sym).(lang.Merger); ok && sym.File != nil {
		return merger.Principal(g.Stored, sym)
	}
	return sym
}

// Declared returns all of a symbol's declarations: last, those whose own ID is
// not their principal's.
func (g *Graph) Declared(id fact.ID) []lang.Symbol {
	declared := g.Stored.Declared(id)
	if len(declared) == 0 {
		return nil
	}
	if _, ok := semantics(declared[0]).(lang.Merger); !ok {
		return declared
	}
	id = g.principal(declared[0]).ID
	parts := slices.DeleteFunc(g.Named(declared[0].Name), func(part lang.Symbol) bool { return part.ID == id || g.principal(part).ID != id })
	return append(g.Stored.Declared(id), parts...)
}
