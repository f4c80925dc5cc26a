package ingest

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/resolve"
)

const (
	// sitesPerFlight keeps a bulk flight short, since a query waits for its end.
	sitesPerFlight = 2500
	// strayBytes bounds the source that one flight of stray sites holds in memory.
	strayBytes = 64 << 20
)

// fill asks the servers about all that is pending, a few files at a time.
//
// Few servers run at once, so the projects take turns. A project can have many builds, each with
// a few sites here and there. These strays wait until the end, where a flight is long enough to
// start each build's server once. Background work keeps its flights short even then.
func (e *Engine) fill(ctx context.Context, start *flight, j *job, guesses *guesses) error {
	var strays []*index.Entry
	seen := tally{}
	pending := e.stillPending(start, j)
	slices.SortStableFunc(pending, func(a, b *index.Entry) int { return strings.Compare(a.Place.Project, b.Place.Project) })
	err := e.flights(ctx, start, j, pending, sitesPerFlight, j.passive, func(fl *flight, f *fact.File) (resolve.Question, int) {
		q := guesses.question(f)
		all := len(q.Sites)
		if q.Sites = seen.usualSites(fl, q); len(q.Sites) < all {
			strays = append(strays, fl.snapshot.Entry(f.Path))
		}
		return q, len(q.Sites)
	})
	if err != nil {
		return err
	}
	room := strayBytes
	if j.passive {
		room /= 64
	}
	return e.flights(ctx, start, j, strays, room, false, func(_ *flight, f *fact.File) (resolve.Question, int) {
		return guesses.question(f), len(f.Source)
	})
}

// tally counts, by project, the sites that each workspace has had.
type tally map[string]map[string]int

// usualSites returns those of a question that need no workspace but their project's busiest.
func (t tally) usualSites(fl *flight, q resolve.Question) []int {
	counts := t[q.File.Place.Project]
	if counts == nil {
		counts = map[string]int{}
		t[q.File.Place.Project] = counts
	}
	needs := make(map[int][]string, len(q.Sites))
	for _, i := range q.Sites {
		needs[i] = fl.view.Compiler.Workspaces(fl.view, q.File, &q.File.Sites[i])
		for _, workspace := range needs[i] {
			counts[workspace]++
		}
	}
	busiest := ""
	for _, workspace := range slices.Sorted(maps.Keys(counts)) {
		if counts[workspace] > counts[busiest] {
			busiest = workspace
		}
	}
	return slices.DeleteFunc(q.Sites, func(i int) bool {
		return slices.ContainsFunc(needs[i], func(workspace string) bool { return workspace != busiest })
	})
}

// flights puts a question about each file to the servers, as many at a time as fill the room.
// If paced, those are asked in as many short flights as the server's speed takes.
func (e *Engine) flights(ctx context.Context, start *flight, j *job, left []*index.Entry, room int, paced bool,
	ask func(*flight, *fact.File) (q resolve.Question, size int),
) error {
	var later []resolve.Question
	speed := slowestPace
	for total := len(left); len(left)+len(later) > 0; {
		e.Report(Progress{Stage: "resolving " + start.Name(), Done: total - len(left), Total: total})
		if err := e.background.pause(ctx, j.passive); err != nil {
			return err
		}
		moved, began := false, time.Now()
		err := e.askServers(ctx, start.language, j.passive, func(fl *flight) (questions []resolve.Question) {
			if moved = fl.changes != start.changes; moved {
				return nil
			}
			questions, began = later, time.Now()
			for used := 0; len(later) == 0 && len(left) > 0 && used < room; left = left[1:] {
				if f := fl.snapshot.File(left[0].Path); f != nil && f.Pending() > 0 {
					if q, size := ask(fl, f); len(q.Sites) > 0 {
						questions, used = append(questions, q), used+size
					}
				}
			}
			if paced {
				questions, later = speed.cut(questions)
			}
			return questions
		})
		speed = speed.after(time.Since(began))
		if moved {
			return errMoved
		} else if err != nil {
			return err
		}
	}
	return nil
}
