package lang

import (
	"regexp"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
)

// The interfaces in this file are optional for a [Language]. They say what a new
// name or signature takes, and run no program.

// Positional is a language in which a caller cannot name a parameter.
type Positional interface {
	// Unnamed takes the names of the parameters out of a function's signature.
	Unnamed(signature string) (rest string, names []string)
	// IsOptional reports whether a call may leave out the last parameters, given without spaces.
	IsOptional(parameters string) bool
}

var signatureToken = regexp.MustCompile(`[=-]>|[\pL\pN_$]+|\S`)

// CutParameters removes from a signature the words that stand right inside its
// outermost parentheses and that isName accepts, by the texts around them.
func CutParameters(signature string, isName func(before, after string) bool) (rest string, names []string) {
	var b strings.Builder
	var open []string
	kept := 0
	for _, at := range signatureToken.FindAllStringIndex(signature, -1) {
		switch token := signature[at[0]:at[1]]; token {
		case "(", "[", "{", "<":
			open = append(open, token)
		case ")", "]", "}", ">":
			open = open[:max(len(open)-1, 0)]
		default:
			if len(open) == 1 && open[0] == "(" && isName(strings.TrimSpace(signature[:at[0]]), strings.TrimSpace(signature[at[1]:])) {
				b.WriteString(signature[kept:at[0]] + "_")
				kept, names = at[1], append(names, token)
			}
		}
	}
	return b.String() + signature[kept:], names
}

// Rewrite is what a new name does to a place that spells the old one.
type Rewrite string

// The ways to rewrite a place. A shorthand is one word for a key and a value: { name }.
const (
	WholeWord Rewrite = ""
	KeyHalf   Rewrite = "key"   // { new: name }
	ValueHalf Rewrite = "value" // { name: new }
	// Untouched is a use of the variable that a [KeyHalf] leaves as it is.
	Untouched Rewrite = "untouched"
)

// Abbreviator is a language that has shorthands.
type Abbreviator interface {
	// Rewrites says how to rewrite each of the places that spell a symbol's name.
	Rewrites(sym Symbol, places []Use) []Rewrite
}

// Repeater is a language in which a site's name may have to be written again, as in a closing tag.
type Repeater interface {
	// Repeats returns those further places for some sites of one name in a file.
	Repeats(f *fact.File, sites []*fact.Site) []*fact.Site
}

// Structural is a language whose [Semantics] guess by likeness at what a member implements.
type Structural interface {
	// Stated returns the members that the source says that a member implements or overrides.
	Stated(facts Facts, member Symbol) []Symbol
}

// LooseKeys is a language in which a type's member can be named with no site, as by a literal's key.
type LooseKeys interface {
	// Keys returns, as undecided sites, the places in a file that may name a member so.
	Keys(f *fact.File, member Symbol) []Use
}
