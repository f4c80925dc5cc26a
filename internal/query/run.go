package query

import (
	"context"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
)

// Source is an index to query.
type Source interface {
	Snapshot() *index.Snapshot
}

// Settler is a [Source] that can resolve pending sites.
type Settler interface {
	// Settle resolves sites, or stores why it could not. When ctx ends it
	// returns nil, and may go on in the background.
	Settle(ctx context.Context, wants Wants) error
}

// Wants are the pending sites that a query needs.
type Wants struct {
	// Sites holds their offsets, by path.
	Sites map[string]map[int]bool
	// All stands for every pending site.
	All bool
}

func (w *Wants) add(f *fact.File, s *fact.Site) {
	if w.Sites == nil {
		w.Sites = map[string]map[int]bool{}
	}
	if w.Sites[f.Path] == nil {
		w.Sites[f.Path] = map[int]bool{}
	}
	w.Sites[f.Path][s.Start] = true
}

// mostRepeats bounds how often the same sites are asked for again because edits
// keep unsettling them.
const mostRepeats = 3

// Run runs a query until it needs nothing that can still be settled, and returns
// the last run's result. The settler may be nil. When ctx ends, the answer is
// what is known by then.
func Run[R any](ctx context.Context, source Source, settler Settler, query func(*Graph) (R, error)) (R, error) {
	type site struct {
		path   string
		offset int
	}
	tried := map[site]bool{}
	for repeats := 0; ; {
		snapshot := source.Snapshot()
		g := NewGraph(snapshot)
		result, err := query(g)
		snapshot.Close()
		if snapshot.Err() != nil {
			return result, snapshot.Err()
		}

		var isNew, unexplained bool
		need := func(s site, e *index.Entry) {
			isNew, unexplained = isNew || !tried[s], unexplained || e.Failure == ""
			tried[s] = true
		}
		for path, offsets := range g.wants.Sites {
			for offset := range offsets {
				need(site{path, offset}, snapshot.Entry(path))
			}
		}
		if g.wants.All {
			for _, e := range snapshot.Entries() {
				if e.Pending > 0 {
					need(site{}, e)
				}
			}
		}
		if !isNew {
			repeats++
		}
		if settler == nil || ctx.Err() != nil || !isNew && (!unexplained || repeats > mostRepeats) {
			return result, err
		}
		if err := settler.Settle(ctx, g.wants); err != nil {
			return result, err
		}
	}
}
