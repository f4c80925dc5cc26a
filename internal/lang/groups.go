package lang

// Groups collects values under keys, and keeps the keys in the order of their coming.
type Groups[K comparable, V any] struct {
	Keys   []K
	Values map[K][]V
}

// Add appends values to a key's.
func (g *Groups[K, V]) Add(key K, values ...V) {
	if g.Values == nil {
		g.Values = map[K][]V{}
	}
	if _, known := g.Values[key]; !known {
		g.Keys = append(g.Keys, key)
	}
	g.Values[key] = append(g.Values[key], values...)
}
