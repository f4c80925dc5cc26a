package lang

import "github.com/sextant-nav/sextant/index/fact"

// Declarations are the facts that syntax alone gives. Lists are ordered by path
// and position, and hold the repository's declarations in every language.
type Declarations interface {
	// File returns nil for a path that is not indexed.
	File(path string) *fact.File
	// Declared returns the declarations that share an ID.
	Declared(id fact.ID) []Symbol
	// Named returns the declarations with the given own name.
	Named(name string) []Symbol
	// Declaring returns the paths of the files that Named would read.
	Declaring(name string) []string
}

// Facts are an index as a query sees it. Reading a meaning through them has it
// resolved if it is pending, and the query run again; what stays pending becomes
// a gap of the answer. So code that reads meanings only through Facts gives the
// same answer on a cold index as on a whole one.
type Facts interface {
	Declarations
	// Symbol returns the first declaration of an ID. For a dependency's symbol
	// it is what a file's Foreign says, or else of kind External.
	Symbol(id fact.ID) Symbol
	// Members returns the declarations whose Owner is the given one, in the
	// repository or in files' Foreign.
	Members(owner fact.ID) []Symbol
	// Needing returns the files whose [fact.File.Needs] hold a key.
	Needing(key string) []*fact.File
	// Sifted is [Stored.Sifted]: it reads a file's sites once for each sieve.
	Sifted(f *fact.File, sieve *Sieve) []int
	// Meaning returns what a site means.
	Meaning(f *fact.File, s *fact.Site) fact.Meaning
	// Uses returns the sites that mean a symbol, under any spelling. With roles
	// it resolves and returns only the sites to which syntax gave one of them.
	Uses(sym Symbol, roles ...fact.Role) []Use
	// Spelled returns the sites of a language that are spelled so, whatever
	// they mean. With roles it resolves and returns only those sites.
	Spelled(language, name string, roles ...fact.Role) []Use
	// Doubt makes the answer incomplete.
	Doubt(gap fact.Gap)
}

// Semantics is what a language concludes from facts.
type Semantics interface {
	// Spellings returns the names by which sites can mean a symbol, apart from
	// the files' Renames: its own, and for instance "into" for a Rust "from".
	Spellings(sym Symbol) []string
	// MayMean reports whether a site that no compiler decided, and that has one
	// of the symbol's spellings, could mean it. A bare name is no method, say.
	MayMean(use Use, sym Symbol) bool
	// Supers returns all that a method implements or overrides, or a type
	// implements or extends, directly or not, in dependencies too.
	Supers(facts Facts, sym Symbol) []Symbol
	// Subs is the inverse of Supers, within the repository.
	Subs(facts Facts, sym Symbol) []Symbol
	// Implicit says how a symbol can be called with no site, as a phrase that
	// follows "may also be called": "by encoding/json". It is empty for most.
	Implicit(facts Facts, sym Symbol, supers []Symbol) string
}

// Privacy is implemented by [Semantics] that can tell from a path alone that a file cannot
// name a symbol. Such a file is no gap of its answers, even if it could not be read or parsed.
type Privacy interface {
	Hides(sym Symbol, from string) bool
}
