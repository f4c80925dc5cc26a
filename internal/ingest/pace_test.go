package ingest

import (
	"slices"
	"testing"
	"time"

	"github.com/sextant-nav/sextant/internal/resolve"
)

func TestPaceFollowsTheServer(t *testing.T) {
	for perSite, want := range map[time.Duration]pace{100 * time.Microsecond: sitesPerFlight, 5 * time.Millisecond: 200, time.Second: slowestPace} {
		p := slowestPace
		for range 4 {
			p = p.after(time.Duration(p) * perSite)
		}
		if p != want {
			t.Errorf("at %v a site, flights have %d, want %d", perSite, p, want)
		}
	}
}

func TestPaceAsksEachSiteOnce(t *testing.T) {
	left := []resolve.Question{{Sites: []int{1, 2, 3}}, {Sites: []int{4, 5, 6, 7}}, {Sites: []int{8}}}
	var flights [][]int
	for len(left) > 0 {
		var now []resolve.Question
		now, left = pace(3).cut(left)
		var sites []int
		for _, q := range now {
			sites = append(sites, q.Sites...)
		}
		flights = append(flights, sites)
	}
	if want := [][]int{{1, 2, 3}, {4, 5, 6}, {7, 8}}; !slices.EqualFunc(flights, want, slices.Equal) {
		t.Errorf("got %v, want %v", flights, want)
	}
}
