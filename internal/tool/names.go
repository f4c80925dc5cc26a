package tool

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/query"
)

// mostNames is more than a shell would show without asking.
const mostNames = 2000

// Names is the answer of names.
type Names struct {
	Names []string `json:"names"`
}

// Text gives a line to each name.
func (n *Names) Text() string { return strings.Join(n.Names, "\n") + "\n" }

var namesOp = &Op{
	Name: "names", Summary: "The names of declarations that start with a prefix, for completion", Query: true, Hidden: true,
	Params: []Param{{Name: "prefix", Type: String, Help: "the start of a name, with or without its type", Positional: true}},
	Run: func(ctx context.Context, c *Call) (Result, error) {
		prefix := c.Args.String("prefix")
		return ask(ctx, c, func(g *query.Graph) (Result, error) {
			found := map[string]bool{}
			for id := range g.Terms(index.Declarations, "") {
				for _, name := range []string{fact.ID(id).Display(), fact.ID(id).Name()} {
					// A name with a space is a test's title.
					if strings.HasPrefix(name, prefix) && !strings.ContainsAny(name, " \t\n") {
						found[name] = true
					}
				}
			}
			names := slices.AppendSeq([]string{}, maps.Keys(found))
			slices.Sort(names)
			return &Names{names[:min(len(names), mostNames)]}, nil
		})
	},
}
