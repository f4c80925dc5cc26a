package tool

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/cespare/xxhash/v2"

	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/worktree"
)

// Revision is the answer of revision.
type Revision struct {
	// Revision differs when the files or the commit do, and says nothing else.
	Revision string `json:"revision"`
	// Name is that of the worktree's folder; it is empty for an index that has none.
	Name string `json:"name"`
	// Pending counts the sites that wait for a compiler. Busy is set while the background resolves.
	Pending int  `json:"pending"`
	Busy    bool `json:"busy"`
}

// Text gives the revision a line.
func (r *Revision) Text() string { return r.Revision + "\n" }

// revisionOp reads no record, so that it can be asked every second.
var revisionOp = &Op{
	Name: "revision", Summary: "A word that changes when answers may, for those who follow edits", Query: true, Hidden: true,
	Run: func(ctx context.Context, c *Call) (Result, error) {
		return ask(ctx, c, func(g *query.Graph) (Result, error) {
			result, sum := &Revision{}, xxhash.New()
			for _, e := range g.Entries() {
				_, _ = sum.WriteString(e.Path + e.Hash + e.Place.Inputs) // a hash takes all
				result.Pending += e.Pending
			}
			if e := c.Engine; e != nil {
				// Without a commit there is none to follow.
				head, _ := worktree.GitCommand(ctx, e.Tree.Root(), "rev-parse", "--verify", "--quiet", "HEAD").Output()
				_, _ = fmt.Fprintln(sum, e.Tree.Generation(), string(head))
				result.Name, result.Busy = filepath.Base(e.Tree.Root()), e.Busy()
			}
			result.Revision = fmt.Sprintf("%016x", sum.Sum64())
			return result, nil
		})
	},
}
