package tool

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/wire"
)

// Routes answers routes from ends that are ordered by repository.
func (j *Joined) Routes(ends []*wire.End) (Result, error) {
	filter := strings.ToLower(j.Args.String("filter"))
	var routes []*wire.End
	vague := 0
	for _, e := range ends {
		switch {
		case !e.IsRoute() || !strings.Contains(strings.ToLower(e.String()+" "+e.Handler.Name), filter):
		case isPathless(e):
			vague++
		default:
			routes = append(routes, e)
		}
	}
	result := &Routes{Envelope: j.envelope(len(routes))}
	head := fmt.Sprintf("routes%s: %d in %s, inferred", j.scopeWords(), len(routes), repositories(countDistinct(routes, func(e *wire.End) string { return e.Repository })))
	if vague > 0 {
		head += fmt.Sprintf(", and %d whose path is not constant", vague)
	}
	head += unplaced(routes) + ", " + result.verdict() + "\n" + result.gapLines()
	markOf := func(i int) mark {
		e := routes[i]
		return mark{key: fmt.Sprintf("%s\x00%s\x00%08x%s", e.Repository, e.Path, e.Offset, e), anchor: e.Repository + e.Path + e.String()}
	}
	p, err := paginate(j.Call, len(routes), markOf, func(p page) string {
		text := head
		for rest := routes[p.from:p.to]; len(rest) > 0; {
			n := slices.IndexFunc(rest, func(e *wire.End) bool { return e.Repository != rest[0].Repository })
			if n < 0 {
				n = len(rest)
			}
			text, rest = text+inRepo(rest[0].Repository, "")+"\n"+routeLines(rest[:n]), rest[n:]
		}
		return text + p.more(phrase.Count(len(routes)-p.to, "more route"))
	})
	result.setPage(p)
	result.Routes = append([]*wire.End{}, routes[p.from:p.to]...)
	return result, err
}

// Services answers services, for the links of which an end passes a test.
func (j *Joined) Services(ends []*wire.End, keep func(*wire.End) bool) (Result, error) {
	result := mapServices(ends, ".")
	result.Links = slices.DeleteFunc(result.Links, func(l ServiceLink) bool { return !keep(l.Sender) && !keep(l.Receiver) })
	result.Unmatched = slices.DeleteFunc(result.Unmatched, func(l Loose) bool { return !keep(l.End) })
	result.Services = slices.DeleteFunc(result.Services, func(s Service) bool {
		return !slices.ContainsFunc(ends, func(e *wire.End) bool { return keep(e) && serviceOf(e) == s.Name })
	})
	result.Envelope = j.envelope(len(result.Links) + len(result.Unmatched))
	in := j.Args.String("in")
	if in == "" {
		in = "."
	}
	return result, result.write(j.Call, in)
}

// Flow answers flow with one whose parts have been put together.
func (j *Joined) Flow(whole *Flow) (Result, error) {
	subject, steps := j.Args.String("from"), whole.Steps
	if whole.Envelope = j.envelope(len(steps) + whole.Omitted); j.Args.Bool("mermaid") {
		subjects, edges := whole.chart()
		whole.text = j.draw(whole.head(subject), subjects, edges)
		return whole, nil
	}
	p, err := paginate(j.Call, len(steps), func(i int) mark { return mark{key: fmt.Sprintf("%06x", i)} }, func(p page) string {
		whole.Steps = steps[p.from:p.to]
		return whole.Render(subject) + p.more(phrase.Count(len(steps)-p.to, "more step"))
	})
	whole.Steps = steps[p.from:p.to]
	whole.setPage(p)
	return whole, err
}
