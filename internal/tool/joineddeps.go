package tool

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/architecture"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/mermaid"
	"github.com/sextant-nav/sextant/internal/phrase"
)

// JoinedDeps is the answer of deps in several repositories.
type JoinedDeps struct {
	// Repos are those on the page, and on the first also those that have no edge.
	Repos        []Offer          `json:"repos"`
	Dependencies []RepoDependency `json:"dependencies"`
	// Cycles are groups of repositories of which each depends on all the others.
	Cycles [][]string `json:"cycles"`
	Envelope
}

// Offer is a repository with its packages.
type Offer struct {
	Repo     string         `json:"repo"`
	Commit   string         `json:"commit,omitempty"`
	Packages []lang.Package `json:"packages"`
}

// RepoDependency is a requirement of one repository.
type RepoDependency struct {
	Repo string `json:"repo"`
	lang.Requirement
	// Provider is the repository that has the package, if one does, and Offered the version that it is at.
	Provider string `json:"provider,omitempty"`
	Offered  string `json:"offered,omitempty"`
}

func (d *RepoDependency) line() string {
	return fmt.Sprintf("  → %s in %s%s\n", inRepo(d.Provider, required(&d.Requirement)), d.Manifest, optional("; it is at ", d.Offered))
}

// Deps answers deps with dependencies that are ordered by repository.
func (j *Joined) Deps(offers []Offer, dependencies []RepoDependency) (Result, error) {
	if j.Args.Bool("cycles") {
		dependencies = inCycles(dependencies)
	}
	result := &JoinedDeps{Repos: []Offer{}, Cycles: append([][]string{}, tangles(dependencies)...), Envelope: j.envelope(len(dependencies))}
	head := fmt.Sprintf("deps%s%s: %s by %s of %d, %s, %s\n%s", optional(" of and on ", j.Args.String("path")), j.scopeWords(),
		phrase.Count(len(dependencies), "requirement"), repositories(countDistinct(dependencies, func(d RepoDependency) string { return d.Repo })),
		len(offers), phrase.Count(len(result.Cycles), "cycle"), result.verdict(), result.gapLines())
	markOf := func(i int) mark {
		d := dependencies[i]
		return mark{key: fmt.Sprintf("%06x", i), anchor: fmt.Sprint(d.Repo, d.Provider, d.Name, d.Manifest, d.Kind)}
	}
	p, err := paginate(j.Call, len(dependencies), markOf, func(p page) string {
		var b strings.Builder
		b.WriteString(head)
		for i := 0; i < len(result.Cycles) && p.from == 0; i++ {
			b.WriteString("cycle: " + phrase.FirstOf(result.Cycles[i], 10) + "\n")
		}
		headed(&b, p, func(i int) string { return inRepo(dependencies[i].Repo, "") }, func(i int) string { return dependencies[i].line() })
		return b.String() + p.more(phrase.Count(len(dependencies)-p.to, "more requirement"))
	})
	if result.setPage(p); j.Args.Bool("mermaid") {
		result.text = j.draw(head, nil, arrowsBetween(dependencies))
	}
	result.Dependencies = append([]RepoDependency{}, dependencies[p.from:p.to]...)
	onPage := map[string]bool{}
	for i, d := range dependencies {
		isOn := p.from <= i && i < p.to
		onPage[d.Repo], onPage[d.Provider] = onPage[d.Repo] || isOn, onPage[d.Provider] || isOn
	}
	for _, offer := range offers {
		if isOn, hasEdge := onPage[offer.Repo]; isOn || !hasEdge && p.from == 0 {
			result.Repos = append(result.Repos, offer)
		}
	}
	return result, err
}

func tangles(dependencies []RepoDependency) [][]string {
	var nodes []string
	var edges []architecture.Edge
	for _, d := range dependencies {
		if d.Provider != "" {
			nodes, edges = append(nodes, d.Repo, d.Provider), append(edges, architecture.Edge{From: d.Repo, To: d.Provider})
		}
	}
	slices.Sort(nodes)
	return architecture.Tangles(slices.Compact(nodes), edges)
}

func inCycles(dependencies []RepoDependency) []RepoDependency {
	cycles := tangles(dependencies)
	return slices.DeleteFunc(dependencies, func(d RepoDependency) bool {
		return !slices.ContainsFunc(cycles, func(members []string) bool {
			return slices.Contains(members, d.Repo) && slices.Contains(members, d.Provider)
		})
	})
}

func arrowsBetween(dependencies []RepoDependency) []mermaid.Edge {
	edges := make([]mermaid.Edge, len(dependencies))
	for i, d := range dependencies {
		to := mermaid.Node{Key: d.Provider, Label: d.Provider}
		if d.Provider == "" {
			to = mermaid.Node{Key: "\x00" + d.Name, Label: d.Name}
		}
		edges[i] = mermaid.Edge{From: mermaid.Node{Key: d.Repo, Label: d.Repo}, To: to, Label: shorten(d.Version, 40), Dotted: d.Provider == ""}
	}
	return edges
}
