package search

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/sextant-nav/sextant/internal/words"
)

// The words by which a query says what sort of declaration it wants.
var (
	testWords      = words.Set("test spec benchmark fuzz")
	generatedWords = words.Set("generated protobuf")
	exampleWords   = words.Set("example demo sample fixture")
	typeWords      = words.Set("struct class interface trait enum typedef")
	routeWords     = words.Set("route endpoint")
)

// questionWords start a question.
var questionWords = map[string]bool{"how": true, "where": true, "what": true, "when": true, "which": true, "who": true, "why": true}

// vagueWords frame a question, and say little of its subject.
var vagueWords = words.Set(`
	about actually after all already also another any anything back become before between both code come decide
	define each else every figure function get go going happen implement implemented inside just know like live
	logic look make many method more much need off once one only other out over own part place put really responsible
	same say see some someone something still sure take tell thing through turn up use using via want way without work
	above around away behind carry different earlier ever given keep longer never onto under until whole`)

// isAside reports whether a file is in a folder that by convention holds no part of the product.
func isAside(path string) bool {
	for folder := range strings.SplitSeq(path, "/") {
		switch folder {
		case "example", "examples", "_examples", "demo", "demos", "playground", "benches", "benchmarks", "fixtures", "testdata":
			return true
		}
	}
	return false
}

//go:embed synonyms.txt
var synonymTable string

type synonym struct {
	term string
	// isSame is set for another way to write the same word.
	isSame bool
}

// termOf returns the term of a word of the table, or the two terms of a pair with a space between them.
func termOf(word string) string {
	if first, second, isPair := strings.Cut(word, "_"); isPair {
		return words.Term(first) + " " + words.Term(second)
	}
	return words.Term(word)
}

// synonyms maps terms to those that can stand for them.
var synonyms = sync.OnceValue(func() map[string][]synonym {
	table := map[string][]synonym{}
	for line := range strings.Lines(synonymTable) {
		fields := strings.Fields(line)
		if len(fields) < 3 || fields[0] == "#" {
			continue
		}
		sources := fields[1:]
		if fields[0] == ">" {
			sources = fields[1:2]
		}
		for _, from := range sources {
			for _, to := range fields[1:] {
				if from, to := words.Term(from), termOf(to); from != to {
					table[from] = append(table[from], synonym{to, fields[0] == "="})
				}
			}
		}
	}
	return table
})
