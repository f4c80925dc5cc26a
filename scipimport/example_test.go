package scipimport_test

import (
	"fmt"
	"log"

	"github.com/sextant-nav/sextant/scipimport"
)

// List every definition in an index.
func ExampleRead() {
	index, err := scipimport.Read("index.scip")
	if err != nil {
		log.Fatal(err)
	}
	for _, doc := range index.Documents {
		for _, occurrence := range doc.Occurrences {
			if occurrence.Definition {
				fmt.Printf("%s:%d: %s\n", doc.Path, occurrence.Range.StartLine+1, occurrence.Symbol)
			}
		}
	}
}

func ExampleParseSymbol() {
	symbol, err := scipimport.ParseSymbol("scip-go gomod example.com/shop v1.2.0 `example.com/shop/store`/Store#Get().")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(symbol.Package, symbol.Descriptors[0].Name, symbol.Name())
	// Output: example.com/shop example.com/shop/store Get
}
