package lang

import "github.com/sextant-nav/sextant/index/fact"

// Level is how much is known of a file.
type Level string

// The levels, best first.
const (
	Exact Level = "exact"
	// Served is resolved by a server that the user named.
	Served Level = "your server"
	// Imported is resolved by a SCIP index that the user brought, until it changes.
	Imported Level = "imported index"
	// Outline has its declarations from a grammar, and its uses by name.
	Outline Level = "outline"
	// Text has no grammar: its declarations are guessed from keywords.
	Text Level = "text"
)

// Levels lists the levels, best first.
var Levels = []Level{Exact, Served, Imported, Outline, Text}

// Limited is a [Language] of which some or all files have no compiler.
type Limited interface {
	// Level returns the level of a file in a place. That of the zero place is
	// the language's own.
	Level(fact.Place) Level
}

// LevelOf returns the level of a language's file in a place.
func LevelOf(l Language, place fact.Place) Level {
	if limited, ok := l.(Limited); ok {
		return limited.Level(place)
	}
	return Exact
}

// Sceptic is a [Language] in which a symbol's uses can be in doubt although no site is.
type Sceptic interface {
	// Caveats returns the gaps of a list of a symbol's calls, or of all its uses.
	Caveats(facts Facts, sym Symbol, calls bool) []fact.Gap
}

// Merger is a [Language] in which a declaration cannot always tell its symbol's
// ID, because the scope that it belongs to is declared in another file.
type Merger interface {
	// Principal returns the declaration whose ID sites have for a symbol: most
	// often the symbol itself. Both have the same name.
	Principal(in Declarations, sym Symbol) Symbol
}

// Scripted is a [Language] that also has the files with no extension whose first
// line names one of its interpreters, with or without a version.
type Scripted interface {
	Interpreters() []string
}
