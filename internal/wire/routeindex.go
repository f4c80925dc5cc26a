package wire

import (
	"slices"
	"strings"
)

// routeIndex finds the few routes that a request may fit, so that it is not held against them all.
type routeIndex struct {
	ends []*End
	// byRarest lists each route, by its place in ends, under the rarest segment that a path
	// must have to fit it: under "" if there is none. byAny lists it under all of them.
	byRarest, byAny map[string][]int
	// services holds those that have routes.
	services map[string]bool
}

func newRouteIndex(ends []*End) *routeIndex {
	x := &routeIndex{ends: ends, byRarest: map[string][]int{}, byAny: map[string][]int{}, services: map[string]bool{}}
	for i, e := range ends {
		if e.IsRoute() {
			x.services[e.Service] = true
			for _, segment := range segments(e.Pattern) {
				x.byAny[segment] = append(x.byAny[segment], i)
			}
		}
	}
	for i, e := range ends {
		if !e.IsRoute() {
			continue
		}
		rarest := ""
		_, pattern := e.split()
		for _, segment := range segments(pattern) {
			if !isParameter(segment) && !isRest(segment) && !strings.HasSuffix(segment, "?") && (rarest == "" || len(x.byAny[segment]) < len(x.byAny[rarest])) {
				rarest = segment
			}
		}
		x.byRarest[rarest] = append(x.byRarest[rarest], i)
	}
	return x
}

// fitting returns, in order, at least the routes that a path fits.
func (x *routeIndex) fitting(path string) []*End {
	var places []int
	for _, segment := range append(segments(path), "") {
		places = append(places, x.byRarest[segment]...)
	}
	return x.at(places)
}

// ending returns, in order, at least the routes that have the first segment of a path.
func (x *routeIndex) ending(path string) []*End {
	if all := segments(path); len(all) > 0 {
		return x.at(slices.Clone(x.byAny[all[0]]))
	}
	return slices.DeleteFunc(slices.Clone(x.ends), func(e *End) bool { return !e.IsRoute() })
}

func (x *routeIndex) at(places []int) []*End {
	slices.Sort(places)
	var routes []*End
	for _, i := range slices.Compact(places) {
		routes = append(routes, x.ends[i])
	}
	return routes
}
