package team

import (
	"context"
	"time"
)

// Slots bounds how many requests do one thing at once.
type Slots struct {
	taken    chan struct{}
	patience time.Duration
	busy     string
}

// NewSlots returns n slots. A request that waits longer than patience for one is told busy.
func NewSlots(n int, patience time.Duration, busy string) *Slots {
	return &Slots{make(chan struct{}, n), patience, busy}
}

// Take waits for a slot, and returns how to give it back.
func (s *Slots) Take(ctx context.Context) (release func(), err error) {
	select {
	case s.taken <- struct{}{}:
		return func() { <-s.taken }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(s.patience):
		return nil, Refusef(CodeUnavailable, "%s; try again", s.busy)
	}
}
