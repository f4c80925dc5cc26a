package tool

import (
	"context"
	"encoding/json"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/architecture"
	"github.com/sextant-nav/sextant/internal/impact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/search"
)

// These hidden operations and inquire are how a repository is asked as one of several.

// Manifests is the answer of manifests.
type Manifests struct {
	Manifests *architecture.Manifests `json:"manifests"`
	Envelope
}

var manifestsOp = &Op{
	Name: "manifests", Summary: "The packages that the repository offers and requires", Query: true, Hidden: true,
	Run: func(ctx context.Context, c *Call) (Result, error) {
		return ask(ctx, c, func(g *query.Graph) (Result, error) {
			return &Manifests{architecture.ReadManifests(c.repository(g)), envelopeOf(g, 0)}, nil
		})
	},
}

// Weighed is the answer of evidence.
type Weighed struct {
	Evidence *search.Evidence `json:"evidence"`
	Envelope
}

var evidenceOp = &Op{
	Name: "evidence", Summary: "How well the repository could answer a search", Query: true, Hidden: true,
	Params: []Param{{Name: "query", Type: String, Hidden: true, Help: "as for search"}},
	Run: func(ctx context.Context, c *Call) (Result, error) {
		return ask(ctx, c, func(g *query.Graph) (Result, error) {
			in, err := c.scope(g)
			if err != nil {
				return nil, err
			}
			doubtSkipped(g, in)
			request := search.Request{Query: c.Args.String("query"), Keep: func(p search.Place) bool { return pathname.Within(p.Path, in) }}
			evidence := search.Weigh(g.Snapshot, request.Query, func(path string) bool { return pathname.Within(path, in) })
			if c.Semantic != nil {
				evidence.Cosines, _ = c.Semantic.Cosines(ctx, g.Snapshot, request, c.getenv) // its search says why there are none
			}
			return &Weighed{evidence, envelopeOf(g, 0)}, nil
		})
	},
}

// Reach is the answer of reach: the tests and routes that lead to some sites.
type Reach struct {
	Tests    []Reached      `json:"tests"`
	Commands []string       `json:"commands"`
	Widened  []string       `json:"widened"`
	Routes   []ReachedRoute `json:"routes"`
	InDoubt  bool           `json:"in_doubt"`
	Envelope
}

// ReachRequest returns the request for what leads to some of a repository's rows.
func ReachRequest(rows []*Row) Request {
	offsets := map[string][]int{}
	for _, row := range rows {
		offsets[row.Path] = append(offsets[row.Path], row.Offset)
	}
	data, _ := json.Marshal(offsets) // plain data always encodes
	return Request{Op: reachOp.Name, Args: Args{"offsets": string(data)}, JSON: true}
}

var reachOp = &Op{
	Name: "reach", Summary: "The tests and routes that lead to some sites", Query: true, Hidden: true,
	Params: []Param{{Name: "offsets", Type: String, Hidden: true, Required: true, Help: "the sites' offsets by path, as JSON"}},
	Run: func(ctx context.Context, c *Call) (Result, error) {
		var offsets map[string][]int
		if err := json.Unmarshal([]byte(c.Args.String("offsets")), &offsets); err != nil {
			return nil, Usagef("the offsets are malformed")
		}
		return ask(ctx, c, func(g *query.Graph) (Result, error) {
			owners := ownersAt(g, offsets)
			selected := impact.SelectTests(g, c.repository(g), owners)
			result := &Reach{Commands: selected.Commands(lang.ByTest), Widened: selected.Widened, Envelope: envelopeOf(g, 0)}
			for _, t := range selected.Tests {
				result.Tests = append(result.Tests, Reached{Symbol: symbolOf(t.Symbol), Depth: t.Distance})
			}
			result.Routes, result.InDoubt = c.reachedRoutes(g, owners)
			return result, nil
		})
	},
}

func ownersAt(g *query.Graph, offsets map[string][]int) []lang.Symbol {
	var owners []lang.Symbol
	for _, e := range g.Entries() {
		for _, offset := range offsets[e.Path] {
			if f := g.File(e.Path); f != nil && offset >= 0 && offset < len(f.Source) {
				owners = append(owners, lang.DeclOf(f, f.Owner(offset)))
			} else {
				g.Doubt(fact.Gap{Path: e.Path, Reason: "changed while it was being asked about; ask again"})
			}
		}
	}
	return lang.Distinct(owners)
}
