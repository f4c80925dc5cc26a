package lang

// NameOnly is the [Semantics] of a language of which nothing is known: a symbol
// is spelled as it is declared, and implements nothing.
type NameOnly struct{}

// Spellings returns the symbol's own name.
func (NameOnly) Spellings(sym Symbol) []string { return []string{sym.Name} }

// MayMean reports true.
func (NameOnly) MayMean(Use, Symbol) bool { return true }

// Supers returns nothing.
func (NameOnly) Supers(Facts, Symbol) []Symbol { return nil }

// Subs returns nothing.
func (NameOnly) Subs(Facts, Symbol) []Symbol { return nil }

// Implicit returns nothing.
func (NameOnly) Implicit(Facts, Symbol, []Symbol) string { return "" }
