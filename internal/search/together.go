package search

import (
	"context"
	"sync"
	"time"
)

// round is what the rankers of several repositories share while they answer one search.
type round struct {
	mu      sync.Mutex
	queries map[string]func() (vector, error)
	until   time.Time
}

type roundKey struct{}

// Together returns a context under which every [Semantic] takes part in one search:
// its query is embedded once, and their waits for missing vectors end together. They
// must all have the same embedder.
func Together(ctx context.Context) context.Context {
	return context.WithValue(ctx, roundKey{}, new(round))
}

// roundOf returns the context's round, or one for a ranker alone.
func roundOf(ctx context.Context) *round {
	if r, ok := ctx.Value(roundKey{}).(*round); ok {
		return r
	}
	return new(round)
}

// vector returns a query's vector, which only the first to ask has to embed.
func (r *round) vector(query string, embed func() (vector, error)) (vector, error) {
	r.mu.Lock()
	once := r.queries[query]
	if once == nil {
		if once = sync.OnceValues(embed); r.queries == nil {
			r.queries = map[string]func() (vector, error){}
		}
		r.queries[query] = once
	}
	r.mu.Unlock()
	return once()
}

// left returns what remains of a wait that began when the first ranker asked.
func (r *round) left(wait time.Duration) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.until.IsZero() {
		r.until = time.Now().Add(wait)
	}
	return time.Until(r.until)
}
