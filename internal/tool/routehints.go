package tool

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/wire"
)

var (
	// hastyRoutes holds the routes of the last few trees, by a hash of their files. The size is positive, so New cannot fail.
	hastyRoutes, _ = lru.New[uint64, []*wire.End](8)
	hastySeed      = maphash.MakeSeed()
)

// mostHastyFiles is the size of a tree beyond which finding its routes would slow answers that are not about them.
const mostHastyFiles = 5000

// knownRoutes returns the routes under a path that are found without waiting for a compiler.
func (c *Call) knownRoutes(g *query.Graph, in string) []*wire.End {
	var h maphash.Hash
	h.SetSeed(hastySeed)
	isPending := false
	for _, e := range g.Entries() {
		h.WriteString(e.Path + e.Hash + e.Place.Inputs)
		isPending = isPending || e.Pending > 0
	}
	if maphash.WriteComparable(&h, isPending); c.Engine != nil {
		_, _ = fmt.Fprint(&h, c.Engine.Settings.Libraries) // a hash takes any write
	}
	routes, ok := hastyRoutes.Get(h.Sum64())
	if !ok {
		routes, _ = c.ends(g, wire.Options{RoutesOnly: true, Hasty: true}) // routes says what is wrong with the settings
		hastyRoutes.Add(h.Sum64(), routes)
	}
	return slices.DeleteFunc(slices.Clone(routes), func(e *wire.End) bool { return e.Vague || !pathname.Within(e.Path, in) })
}

// findRoutes lists the routes that the query names, or whose handlers are its best
// results. A query that is a path puts their handlers first.
func (l *foundList) findRoutes(c *Call, g *query.Graph, in string) {
	const mostRoutes, bestResults = 4, 3
	isPath := strings.HasPrefix(l.Query, "/") || strings.Contains(l.Query, " /")
	if len(g.Entries()) > mostHastyFiles && !isPath {
		return
	}
	routes := c.knownRoutes(g, in)
	terms := slices.DeleteFunc(strings.Fields(strings.ToLower(l.Query)), func(word string) bool {
		return slices.Contains([]string{"route", "routes", "endpoint", "handler", "the", "for"}, word)
	})
	found := slices.DeleteFunc(slices.Clone(routes), func(e *wire.End) bool {
		return len(terms) == 0 || slices.ContainsFunc(terms, func(term string) bool { return !strings.Contains(strings.ToLower(e.String()), term) })
	})
	if isPath {
		found = append(wire.Named(routes, l.Query), found...)
		for _, e := range slices.Backward(found[:min(len(found), mostRoutes)]) {
			if handler := g.Declared(e.Handler.ID); len(handler) > 0 {
				l.symbols = slices.Insert(slices.DeleteFunc(l.symbols, func(s lang.Symbol) bool { return s.ID == e.Handler.ID }), 0, handler[0])
			}
		}
	}
	for _, sym := range l.symbols[:min(len(l.symbols), bestResults)] {
		found = append(found, slices.DeleteFunc(slices.Clone(routes), func(e *wire.End) bool { return e.Handler.ID != sym.ID || e.Handler.Inline })...)
	}
	for _, e := range found {
		if len(l.Routes) < mostRoutes && !slices.Contains(l.Routes, e) {
			l.Routes = append(l.Routes, e)
		}
	}
}

// routeHints gives each route a line.
func routeHints(routes []*wire.End) string {
	var b strings.Builder
	for _, e := range routes {
		fmt.Fprintf(&b, "route %s → %s\n", routeName(e), codeLabel(e.Handler, ""))
	}
	return b.String()
}

// routeSummary returns a line that names some routes, or "".
func (c *Call) routeSummary(g *query.Graph, in string, most int) (names []string, line string) {
	names = []string{}
	if len(g.Entries()) <= mostHastyFiles {
		for _, e := range c.knownRoutes(g, in) {
			names = append(names, e.String())
		}
	}
	if len(names) == 0 {
		return names, ""
	}
	return names, "routes: " + phrase.FirstOf(names, most) + "; `routes` has their handlers\n"
}
