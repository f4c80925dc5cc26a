package tool

// Call is one run of an operation.
type Call struct {
	Args Args
}
