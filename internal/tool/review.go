package tool

import (
	"context"
	"fmt"
	"slices"

	"github.com/sextant-nav/sextant/internal/architecture"
	"github.com/sextant-nav/sextant/internal/impact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
)

// Review is the answer of review.
type Review struct {
	// Layers go from the top down. Each holds modules, or folders that stand for theirs.
	Layers      [][]string   `json:"layers"`
	Hubs        []Hub        `json:"hubs"`
	Cycles      []Cycle      `json:"cycles"`
	EntryPoints []EntryPoint `json:"entry_points"`
	Unused      []Unused     `json:"unused"`
	Envelope
}

// Hub is a function that many others call.
type Hub struct {
	Symbol
	Callers int `json:"callers"`
	Files   int `json:"files"`
}

// EntryPoint is a function that a runtime or framework calls.
type EntryPoint struct {
	Symbol
	Called string `json:"called"`
}

// Unused is a function that nothing in the repository refers to.
type Unused struct {
	Symbol
	// Public is set when other repositories may.
	Public bool `json:"public"`
}

const mostHubs = 12

var reviewOp = &Op{
	Name: "review", Summary: "The architecture: layers, hubs, cycles, entry points and unused functions", Query: true, Budget: 4000,
	Examples: []string{"review", "review internal"},
	Params:   []Param{{Name: "path", Type: String, Positional: true, Help: "a folder, in place of the whole repository"}},
	Run: func(ctx context.Context, c *Call) (Result, error) {
		if err := c.refuseCursor(); err != nil {
			return nil, err
		}
		return ask(ctx, c, func(g *query.Graph) (Result, error) {
			in, err := c.mapped(g)
			if err != nil {
				return nil, err
			}
			return answerReview(c, g, in), nil
		})
	},
}

func answerReview(c *Call, g *query.Graph, in string) Result {
	im := c.imports(g)
	result := &Review{Layers: [][]string{}, Hubs: []Hub{}, EntryPoints: []EntryPoint{}, Unused: []Unused{}, Cycles: cyclesUnder(im, in)}
	result.addFunctions(g, c.repository(g), in)
	modules := modulesUnder(im, in)
	result.Envelope = envelopeOf(g, len(modules))
	out := &report{head: fmt.Sprintf("review%s: %s, %s, %s, %s, %s\n%s", within(in), phrase.Count(len(modules), "module"), cycleTotals(result.Cycles),
		phrase.Count(len(result.EntryPoints), "entry point"), phrase.Count(len(result.Unused), "unused function"), result.verdict(), result.gapLines())}

	inside := func(i architecture.Import) bool {
		return architecture.IsOwn(i) && pathname.Within(i.From, in) && pathname.Within(i.Name, in)
	}
	group := im.Grouping(modules, 2*mostNodes)
	nodes := make([]string, len(modules))
	for i, module := range modules {
		nodes[i] = group(module)
	}
	var layers, short []string
	result.Layers = append(result.Layers, architecture.Layers(nodes, im.Edges(group, func(i architecture.Import) bool { return inside(i) && !i.Weak }))...)
	for i, layer := range result.Layers {
		lead := fmt.Sprintf("%d: ", len(result.Layers)-i)
		layers, short = append(layers, wrapped(lead, ", ", layer)...), append(short, lead+phrase.FirstOf(layer, 4))
	}
	out.add("layers, each importing from those below it", layers, short)

	var importers lang.Groups[string, string]
	for _, e := range im.Edges(architecture.Itself, func(i architecture.Import) bool { return architecture.IsOwn(i) && pathname.Within(i.Name, in) }) {
		importers.Add(e.To, e.From)
	}
	slices.SortStableFunc(importers.Keys, func(a, b string) int { return len(importers.Values[b]) - len(importers.Values[a]) })
	importers.Keys = importers.Keys[:min(len(importers.Keys), mostHubs)]
	out.add("most imported, with the number of modules that do", tallies(importers))
	result.describeFunctions(out)
	describeCycles(out, result.Cycles, false)
	result.text = out.fit(c.budget())
	return result
}

func (r *Review) addFunctions(g *query.Graph, repo lang.Repository, in string) {
	functions := architecture.ReadFunctions(g, repo)
	for _, hub := range functions.Hubs {
		if pathname.Within(hub.Path(), in) && len(r.Hubs) < mostHubs {
			r.Hubs = append(r.Hubs, Hub{symbolOf(hub.Symbol), hub.Callers, hub.Files})
		}
	}
	for _, entry := range functions.Entries {
		if pathname.Within(entry.Path(), in) {
			r.EntryPoints = append(r.EntryPoints, EntryPoint{symbolOf(entry.Symbol), entry.How})
		}
	}
	isPublic := impact.PublicIn(repo)
	for _, sym := range functions.Unused {
		if pathname.Within(sym.Path(), in) {
			r.Unused = append(r.Unused, Unused{symbolOf(sym), isPublic(sym)})
		}
	}
}

func (r *Review) describeFunctions(out *report) {
	var hubs []string
	for _, hub := range r.Hubs {
		hubs = append(hubs, fmt.Sprintf("%s (%s:%d): %s in %s", hub.Name, hub.Path, hub.Line, phrase.Count(hub.Callers, "caller"), phrase.Count(hub.Files, "file")))
	}
	out.add("hubs", hubs)
	var entries lang.Groups[string, string]
	for _, e := range r.EntryPoints {
		if e.Name == lang.ModuleName {
			entries.Add("loaded "+e.Called, e.Path)
		} else {
			entries.Add(e.Name+", called "+e.Called, fmt.Sprintf("%s:%d", e.Path, e.Line))
		}
	}
	var short []string
	for _, key := range entries.Keys {
		short = append(short, key+": "+phrase.FirstOf(entries.Values[key], 4))
	}
	out.add("entry points", grouped(entries, ": ", ", "), short)
	unused := map[bool][]Reached{}
	for _, u := range r.Unused {
		unused[u.Public] = append(unused[u.Public], Reached{Symbol: u.Symbol})
	}
	out.add(fmt.Sprintf("unused, since nothing refers to them: %d", len(unused[false])), symbolForms(unused[false])...)
	out.add(fmt.Sprintf("unused here, but public API: %d", len(unused[true])), symbolForms(unused[true])...)
}
