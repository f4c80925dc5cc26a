// Package effects knows which symbols of libraries touch the outside world, and
// reads the constant arguments of a call.
//
// A call has an effect because the compiler resolves it to a symbol in the table,
// never because of how it is spelled. So a library that is not in the table has no
// effects, and neither has one that is not installed.
package effects

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/sextant-nav/sextant/index/fact"
)

// Kind is a sort of effect.
type Kind string

// The kinds of effects.
const (
	DB      Kind = "db"
	HTTP    Kind = "http"
	File    Kind = "file"
	Process Kind = "process"
	// Spawn runs its argument on another thread or task. It is no effect on the world.
	Spawn Kind = "spawn"
)

//go:embed libraries.txt
var table string

// rule is one line of the table, for one of its names.
type rule struct {
	kind       Kind
	language   string
	containers []string
	owners     []string
}

// rules maps own names to the rules that list them.
var rules = sync.OnceValue(func() map[string][]rule {
	byName := map[string][]rule{}
	language := ""
	for line := range strings.Lines(table) {
		switch fields := strings.Fields(line); {
		case len(fields) == 0 || fields[0] == "#":
		case len(fields) == 1:
			language = strings.Trim(fields[0], "[]")
		default:
			r := rule{Kind(fields[0]), language, strings.Split(fields[1], ","), strings.Split(fields[2], ",")}
			for _, name := range fields[3:] {
				byName[name] = append(byName[name], r)
			}
		}
	}
	return byName
})

// Of returns the effect of calling a symbol, or "".
func Of(id fact.ID) Kind {
	segments := id.Segments()
	owner := "-"
	if len(segments) > 1 {
		owner = segments[len(segments)-2]
	}
	for _, r := range rules()[segments[len(segments)-1]] {
		if (r.owners[0] == "*" || slices.Contains(r.owners, owner)) && r.covers(id) {
			return r.kind
		}
	}
	return ""
}

// IsListed reports whether any symbol with an effect has the name.
func IsListed(name string) bool { return len(rules()[name]) > 0 }

// OfStandIn returns the effect of an interface's method that stands in for a
// library's client: it has the name of one of the library's methods, and returns
// one of the library's types. Code declares such interfaces so that tests can
// replace *sql.DB or *http.Client.
func OfStandIn(name string, result fact.ID) Kind {
	for _, r := range rules()[name] {
		if (r.kind == DB || r.kind == HTTP) && r.covers(result) && r.owners[0] != "*" {
			return r.kind
		}
	}
	return ""
}

// covers reports whether a symbol is in one of the rule's libraries.
func (r rule) covers(id fact.ID) bool {
	language, container, _ := id.Split()
	container = strings.TrimPrefix(container, "@types/")
	return r.language == language && slices.ContainsFunc(r.containers, func(pattern string) bool { return holds(pattern, container) })
}

// holds reports whether a container is the one that a pattern names or, if the
// pattern ends in "...", one inside it.
func holds(pattern, container string) bool {
	root, isTree := strings.CutSuffix(pattern, "...")
	rest, ok := strings.CutPrefix(container, root)
	return ok && (rest == "" || isTree && strings.ContainsRune("/:.", rune(rest[0])))
}
