package search

import (
	"slices"
	"testing"
)

func TestInterleave(t *testing.T) {
	common := &Evidence{Size: 1000, Frequencies: []int{500, 0}, Best: []byte{200, 0, 190, 0}}
	rare := &Evidence{Size: 1000, Frequencies: []int{0, 1}, Best: []byte{0, 100}}
	near := &Evidence{Size: 1000, Frequencies: []int{1, 0}, Best: []byte{10, 0}, Cosines: []float64{0.9}}
	named := &Evidence{Size: 1000, Frequencies: []int{1, 0}, Best: []byte{10, 0}, Named: 1}
	for name, c := range map[string]struct {
		all  []*Evidence
		want []int
	}{
		"a word that is rare in all counts most": {[]*Evidence{common, rare}, []int{1, 0, 0}},
		"a cosine lifts a weak match":            {[]*Evidence{common, rare, near}, []int{2, 1, 0, 0}},
		"the very name comes first":              {[]*Evidence{rare, near, named}, []int{2, 1, 0}},
	} {
		if got := Interleave(c.all); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
