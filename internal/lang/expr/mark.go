package expr

import "github.com/sextant-nav/sextant/index/fact"

// Mark says how the calls whose names are in a span run, or that the span ends
// its function with an error.
type Mark struct {
	fact.Span
	Manner Manner
}

// Manner is what a [Mark] says.
type Manner string

// The manners of calls, and of errors.
const (
	Deferred  Manner = "deferred"
	Goroutine Manner = "goroutine"
	Spawned   Manner = "spawned"
	Awaited   Manner = "awaited"

	Returned Manner = "returned"
	Wrapped  Manner = "wrapped"
	Thrown   Manner = "thrown"
)

// IsError reports whether the manner is that of an error.
func (m Manner) IsError() bool { return m == Returned || m == Wrapped || m == Thrown }

// Mark notes how the calls in a span run, or that it is an error.
func (b *Builder) Mark(span fact.Span, manner Manner) {
	b.Marks = append(b.Marks, Mark{span, manner})
}
