package architecture

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sextant-nav/sextant/internal/lang"
)

// On random graphs, cycles and layers must agree with plain reachability.
func TestCyclesAndLayers(t *testing.T) {
	const size = 9
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		im := &Imports{}
		var reaches [size][size]bool
		for range random.IntN(2 * size) {
			if from, to := random.IntN(size), random.IntN(size); from != to {
				reaches[from][to] = true
				im.All = append(im.All, Import{From: fmt.Sprint(from), Link: lang.Link{Origin: lang.Internal, Name: fmt.Sprint(to), Weak: random.IntN(3) == 0}})
			}
		}
		for via := range size {
			for from := range size {
				for to := range size {
					reaches[from][to] = reaches[from][to] || reaches[from][via] && reaches[via][to]
				}
			}
		}
		onLoop := map[string]bool{}
		for _, cycle := range im.Cycles() {
			for _, loop := range cycle.Loops {
				if cycle.Weak && !slices.ContainsFunc(loop, func(i Import) bool { return i.Weak }) {
					t.Fatalf("%v does not show what closes the weak cycle %v", loop, cycle.Modules)
				}
				for n, i := range loop {
					if onLoop[i.From] = true; i.Name != loop[(n+1)%len(loop)].From || !slices.Contains(cycle.Modules, i.From) {
						t.Fatalf("%v is no loop in %v", loop, cycle.Modules)
					}
				}
			}
		}
		for node := range size {
			if onLoop[fmt.Sprint(node)] != reaches[node][node] {
				t.Fatalf("in %v, %d is on a loop: %t", im.All, node, !reaches[node][node])
			}
		}
		layers := Layers(nil, im.Edges(Itself, IsOwn))
		layerOf := func(node string) int {
			return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, node) })
		}
		for _, i := range im.All {
			from, to := layerOf(i.From), layerOf(i.Name)
			if from > to || (from == to) != reaches[i.Name[0]-'0'][i.From[0]-'0'] {
				t.Fatalf("%s imports %s, but the layers are %v", i.From, i.Name, layers)
			}
		}
	}
}
