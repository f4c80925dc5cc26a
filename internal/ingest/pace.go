package ingest

import (
	"time"

	"github.com/sextant-nav/sextant/internal/resolve"
)

// pace bounds the sites in a flight of background work, for whose end a query may have to
// wait. One server answers in a fraction of a millisecond and another in fifty, so the
// bound follows the time that the last flight took.
type pace int

const (
	slowestPace pace = 50
	flightTime       = time.Second
)

// after returns the pace that follows a flight.
func (p pace) after(took time.Duration) pace {
	fitting := float64(p) * float64(flightTime) / float64(max(took, time.Millisecond))
	return min(max(pace(fitting), slowestPace), 4*p, sitesPerFlight)
}

// cut divides questions into the first so many sites and the rest.
func (p pace) cut(questions []resolve.Question) (now, later []resolve.Question) {
	room := int(p)
	for i, q := range questions {
		if len(q.Sites) > room {
			head, tail := q, q
			head.Sites, tail.Sites = q.Sites[:room:room], q.Sites[room:]
			if now = questions[:i:i]; room > 0 {
				now = append(now, head)
			}
			return now, append([]resolve.Question{tail}, questions[i+1:]...)
		}
		room -= len(q.Sites)
	}
	return questions, nil
}
