package fact

import (
	"strings"
	"testing"
)

func TestUnitsFromTheStartOfAText(t *testing.T) {
	const source = "a\n😀é\xe9 f"
	units := NewUnits(source)
	for offset, want := range map[int]int{0: 0, 2: 2, strings.Index(source, "é"): 4, len(source) - 1: 7, len(source): 8} {
		if got, back := units.FromBytes(offset), units.ToBytes(want); got != want || back != offset {
			t.Errorf("offset %d is %d units and back %d, want %d", offset, got, back, want)
		}
	}
	if got := units.ToBytes(100); got != len(source) {
		t.Errorf("past the end gives %d", got)
	}
}
