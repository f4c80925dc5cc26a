package architecture

import (
	"cmp"
	"slices"
)

// Cycle is a set of modules that all import each other, directly or not.
type Cycle struct {
	Modules []string
	// Loops are short rounds of imports. Every module is on one of them, or on one of a cycle that is not weak.
	// Those of a weak cycle each have a weak import.
	Loops [][]Import
	// Weak is set when the cycle only closes through imports that do no harm.
	Weak bool
}

// Cycles returns the cycles among modules, leaving out tests' imports: first those
// that matter, and of those the largest.
func (im *Imports) Cycles() []Cycle {
	var cycles []Cycle
	known := knots{}
	for _, weak := range []bool{false, true} {
		edges := im.Edges(Itself, func(i Import) bool { return IsOwn(i) && (weak || !i.Weak) })
		out := outgoing(edges)
		first := len(cycles)
		for _, modules := range components(nil, edges) {
			if found := known.loops(modules, out); len(found) > 0 {
				cycles = append(cycles, Cycle{Modules: modules, Loops: found, Weak: weak})
			}
			for _, module := range modules {
				known[module] = modules[0]
			}
		}
		slices.SortFunc(cycles[first:], func(a, b Cycle) int {
			return cmp.Or(len(b.Modules)-len(a.Modules), cmp.Compare(a.Modules[0], b.Modules[0]))
		})
	}
	return cycles
}

func outgoing(edges []Edge) map[string][]Edge {
	out := map[string][]Edge{}
	for _, e := range edges {
		out[e.From] = append(out[e.From], e)
	}
	return out
}

// knots holds, for each module of a cycle found earlier, that cycle's first.
// Any other module is a knot by itself.
type knots map[string]string

func (k knots) of(module string) string { return cmp.Or(k[module], module) }

// loops returns the shortest loop in a component that leaves each knot not yet on one.
func (k knots) loops(modules []string, out map[string][]Edge) [][]Import {
	var found [][]Import
	covered := map[string]bool{}
	for _, start := range modules {
		if covered[k.of(start)] {
			continue
		}
		by := map[string]Edge{}
		for queue := []string{start}; len(queue) > 0 && by[start].To == ""; queue = queue[1:] {
			for _, e := range out[queue[0]] {
				stays := e.From == start && k.of(e.To) == k.of(start)
				if _, inside := slices.BinarySearch(modules, e.To); inside && !stays && by[e.To].To == "" {
					by[e.To], queue = e, append(queue, e.To)
				}
			}
		}
		if by[start].To == "" {
			continue
		}
		var loop []Import
		for at := start; len(loop) == 0 || at != start; at = by[at].From {
			loop, covered[k.of(at)] = append(loop, by[at].Imports[0]), true
		}
		slices.Reverse(loop)
		found = append(found, loop)
	}
	slices.SortStableFunc(found, func(a, b []Import) int { return len(a) - len(b) })
	return found
}

// components returns the strongly connected components of a graph by Tarjan's
// method: each sorted, and after all those that it leads to.
func components(nodes []string, edges []Edge) [][]string {
	out := outgoing(edges)
	var found [][]string
	var stack []string
	order, done := map[string]int{}, map[string]bool{}
	var visit func(node string) (lowest int)
	visit = func(node string) int {
		order[node] = len(order) + 1
		lowest, bottom := order[node], len(stack)
		stack = append(stack, node)
		for _, e := range out[node] {
			if order[e.To] == 0 {
				lowest = min(lowest, visit(e.To))
			} else if !done[e.To] {
				lowest = min(lowest, order[e.To])
			}
		}
		if lowest == order[node] {
			found = append(found, slices.Sorted(slices.Values(stack[bottom:])))
			for _, member := range stack[bottom:] {
				done[member] = true
			}
			stack = stack[:bottom]
		}
		return lowest
	}
	nodes = slices.Clone(nodes)
	for _, e := range edges {
		nodes = append(nodes, e.From)
	}
	for _, node := range nodes {
		if order[node] == 0 {
			visit(node)
		}
	}
	return found
}

// Layers orders nodes from the top down, so that each imports only from layers
// below its own, or from a cycle that it is in.
func Layers(nodes []string, edges []Edge) [][]string {
	out := outgoing(edges)
	var layers [][]string
	height := map[string]int{}
	for _, members := range components(nodes, edges) {
		own := 0
		for _, member := range members {
			for _, e := range out[member] {
				if below, ok := height[e.To]; ok {
					own = max(own, below+1)
				}
			}
		}
		if own == len(layers) {
			layers = append(layers, nil)
		}
		for _, member := range members {
			height[member], layers[own] = own, append(layers[own], member)
		}
	}
	for _, layer := range layers {
		slices.Sort(layer)
	}
	slices.Reverse(layers)
	return layers
}

// Tangles returns the groups of nodes in which each leads to all the others. Each is sorted.
func Tangles(nodes []string, edges []Edge) [][]string {
	return slices.DeleteFunc(components(nodes, edges), func(members []string) bool { return len(members) < 2 })
}
