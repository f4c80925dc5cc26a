package search

// Tuned overrides.
var Tuned = map[string]float64{}

// P returns a parameter.
func P(name string, v float64) float64 {
	if t, ok := Tuned[name]; ok {
		return t
	}
	return v
}
