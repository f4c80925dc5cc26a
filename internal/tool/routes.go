package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/wire"
)

// ends finds the repository's routes, requests and messages, and adds those of the call's peers.
func (c *Call) ends(g *query.Graph, o wire.Options) ([]*wire.End, error) {
	if o.Language = all.Named; c.Engine != nil {
		o.Libraries = c.Engine.Settings.Libraries
	}
	ends, err := wire.Find(g, o)
	if err != nil {
		return nil, Usagef("%v; mend [[libraries]] in the settings", err)
	}
	var peers Ends
	if given := c.Args.String(peersParam.Name); given != "" {
		if err := json.Unmarshal([]byte(given), &peers); err != nil || slices.Contains(peers.Ends, nil) {
			return nil, Usagef("peers must be the ends that `sextant ends --json` lists")
		}
	}
	for _, gap := range peers.Gaps {
		g.Doubt(gap)
	}
	return append(ends, peers.Ends...), nil
}

var peersParam = Param{Name: "peers", Type: String, Hidden: true, Help: "the ends of other repositories, as JSON"}

// Ends is the answer of ends.
type Ends struct {
	Ends []*wire.End `json:"ends"`
	Envelope
}

var endsOp = &Op{
	Name: "ends", Summary: "All routes, requests, producers and consumers, unlinked", Query: true, Hidden: true,
	Run: func(ctx context.Context, c *Call) (Result, error) {
		return ask(ctx, c, func(g *query.Graph) (Result, error) {
			ends, err := c.ends(g, wire.Options{})
			result := &Ends{append([]*wire.End{}, ends...), envelopeOf(g, len(ends))}
			for _, e := range ends {
				result.text += fmt.Sprintf("%s %s  %s  %s  (%s)\n", e.Kind, e, e.Place(), e.Handler.Name, e.Evidence)
			}
			return result, err
		})
	},
}

// Routes is the answer of routes.
type Routes struct {
	Routes []*wire.End `json:"routes"`
	Envelope
}

var routesOp = &Op{
	Name: "routes", Summary: "The HTTP routes, with their handlers and middleware", Query: true, Budget: 4000,
	Examples: []string{"routes", "routes /api/users", "routes --in services/billing --json"},
	Params:   []Param{{Name: "filter", Type: String, Help: "only routes with this in their method, pattern or handler", Positional: true, Rest: true}},
	Run: func(ctx context.Context, c *Call) (Result, error) {
		return ask(ctx, c, func(g *query.Graph) (Result, error) {
			in, err := c.scope(g)
			if err != nil {
				return nil, err
			}
			routes, err := c.ends(g, wire.Options{RoutesOnly: true})
			if err != nil {
				return nil, err
			}
			filter := strings.ToLower(c.Args.String("filter"))
			return listRoutes(c, g, in, slices.DeleteFunc(routes, func(e *wire.End) bool {
				return !pathname.Within(e.Path, in) && !pathname.Within(e.Handler.Path, in) || !strings.Contains(strings.ToLower(e.String()+" "+e.Handler.Name), filter)
			}))
		})
	},
}

func listRoutes(c *Call, g *query.Graph, in string, found []*wire.End) (Result, error) {
	var routes []*wire.End
	var vague, libraries []string
	for _, e := range found {
		if isPathless(e) {
			vague = append(vague, e.Place())
			continue
		}
		if routes = append(routes, e); !slices.Contains(libraries, e.Library) {
			libraries = append(libraries, e.Library)
		}
	}
	result := &Routes{Routes: []*wire.End{}, Envelope: envelopeOf(g, len(routes))}
	head := fmt.Sprintf("routes%s: %d", within(in), len(routes))
	if len(routes) > 0 {
		head += ", inferred from calls of " + phrase.FirstOf(libraries, 4)
	} else {
		head += " in the frameworks that Sextant knows"
	}
	if vague = slices.Compact(vague); len(vague) > 0 {
		head += fmt.Sprintf(", and %d whose path is not constant (%s)", len(vague), phrase.FirstOf(vague, 3))
	}
	head += unplaced(routes) + ", " + result.verdict() + "\n" + result.gapLines()
	markOf := func(i int) mark {
		return mark{key: fmt.Sprintf("%s\x00%08x%s", routes[i].Path, routes[i].Offset, routes[i]), anchor: routes[i].Path + routes[i].String()}
	}
	p, err := paginate(c, len(routes), markOf, func(p page) string {
		return head + routeLines(routes[p.from:p.to]) + p.more(phrase.Count(len(routes)-p.to, "more route"))
	})
	result.setPage(p)
	result.Routes = append(result.Routes, routes[p.from:p.to]...)
	return result, err
}

// isPathless reports whether so little of a route's path is known that it is only counted.
func isPathless(e *wire.End) bool { return e.Vague && !strings.HasPrefix(e.Pattern, "/") }

// unplaced returns a heading's words on the routes whose prefix is unknown, or "".
func unplaced(routes []*wire.End) string {
	if n := len(slices.DeleteFunc(slices.Clone(routes), func(e *wire.End) bool { return !e.PrefixUnknown })); n > 0 {
		return fmt.Sprintf(", %d with a prefix that was not found", n)
	}
	return ""
}

// routeName returns a route with what is unsure of its pattern.
func routeName(e *wire.End) string {
	switch {
	case e.Vague:
		return e.String() + " (path not constant)"
	case e.PrefixUnknown:
		return e.String() + " (prefix unknown)"
	}
	return e.String()
}

// routeLines lists routes by file. Middleware that a file's routes share is named once.
func routeLines(routes []*wire.End) string {
	var b strings.Builder
	previous, model := "", ""
	for len(routes) > 0 {
		n, shared := 0, routes[0].Middleware
		for ; n < len(routes) && routes[n].Path == routes[0].Path; n++ {
			for len(shared) > len(routes[n].Middleware) || !slices.Equal(shared, routes[n].Middleware[:len(shared)]) {
				shared = shared[:len(shared)-1]
			}
		}
		names := codeNames(shared)
		if rest, ok := strings.CutPrefix(names, previous); ok && len(previous) > 40 && (rest == "" || rest[0] == ',') {
			names = "the same as " + model + rest
		} else if names != "" {
			previous, model = names, routes[0].Path
		}
		fmt.Fprintf(&b, "%s%s\n", routes[0].Path, optional(", behind ", names))
		for _, e := range routes[:n] {
			fmt.Fprintf(&b, "  %d: %s → %s%s\n", e.Line, routeName(e), codeLabel(e.Handler, e.Path), optional(", behind ", codeNames(e.Middleware[len(shared):])))
		}
		routes = routes[n:]
	}
	return b.String()
}

// optional returns a text after its introduction, or nothing for no text.
func optional(introduction, text string) string {
	if text == "" {
		return ""
	}
	return introduction + text
}

// codeLabel names code with its place, without the file if that is the given one.
func codeLabel(code wire.Code, file string) string {
	name := code.Name
	if code.Inline {
		name = "inline" + optional(" in ", strings.TrimPrefix(name, "<module>"))
	}
	switch code.Path {
	case "":
		return name
	case file:
		return fmt.Sprintf("%s (:%d)", name, code.Line)
	}
	return fmt.Sprintf("%s (%s:%d)", name, code.Path, code.Line)
}

func codeNames(codes []wire.Code) string {
	names := make([]string, len(codes))
	for i, code := range codes {
		if names[i] = code.Name; code.Inline {
			names[i] = fmt.Sprintf("inline at %s:%d", code.Path, code.Line)
		}
	}
	return strings.Join(names, ", ")
}
