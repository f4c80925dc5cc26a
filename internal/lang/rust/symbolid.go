package rust

import "github.com/sextant-nav/sextant/index/fact"

// IDOfSymbol returns the ID that the declaration of a SCIP symbol would have, or "".
// It is for those who have an index and no source.
func (language) IDOfSymbol(symbol string) fact.ID { return idOfSymbol(symbol) }
