package resolve

import (
	"testing"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/scipimport"
)

func TestTheSpacesAroundAnOperatorFit(t *testing.T) {
	// As rust-analyzer indexes "a - b".
	doc := &scipimport.Document{Encoding: scipimport.UTF8}
	for column := range int32(3) {
		doc.Occurrences = append(doc.Occurrences, scipimport.Occurrence{
			Symbol: "rust-analyzer cargo core 1 ops/arith/impl#[u32][`Sub<Self>`]sub().",
			Range:  scipimport.Range{StartChar: column + 1, EndChar: column + 2},
		})
	}
	for source, want := range map[string]bool{"a - b": true, "ab - c": false, "a    - b": false} {
		checker := fitChecker{names: map[string]string{}}
		if got := checker.fits(&fact.File{Source: source}, fact.NewLines(source), doc); got != want {
			t.Errorf("%q: %v", source, got)
		}
	}
}
