package query

import "github.com/sextant-nav/sextant/internal/lang"

// guesser is a language in which a site can mean a member without spelling it.
type guesser interface {
	// Guesses returns a function that gives, as undecided, the sites that may mean a symbol so.
	Guesses(facts lang.Facts) func(lang.Symbol) []lang.Use
}

// guessed returns the sites that may mean a symbol under none of its spellings.
func (g *Graph) guessed(sym lang.Symbol) []lang.Use {
	rules, ok := semantics(sym).(guesser)
	if !ok {
		return nil
	}
	language := sym.ID.Language()
	if g.guesses[language] == nil {
		g.guesses[language] = rules.Guesses(g)
	}
	return g.guesses[language](sym)
}
