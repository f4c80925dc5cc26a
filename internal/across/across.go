// Package across asks several repositories as one: those of a user's workspace, or
// of an organisation on the team server.
//
// Each repository answers from its own index, in rounds of hidden operations, and
// the parts become one answer with one total, budget and cursor. Symbols are joined
// by ID, as each language recognises its own; IDs hold no version, so a caller of an
// older release is listed, with the version that it requires. Requests and messages
// are joined by their ends.
//
// Manifests say which repositories can use which. One that does not depend on a
// symbol's repository counts only where its compiler names that very symbol.
package across

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/tool"
)

// Repository is one of those that are asked.
type Repository struct {
	// Name is unique in a group. Commit is empty for a working tree.
	Name, Commit string
	// Digest, if set, spares the repository the questions on which it cannot bear.
	Digest *Digest
	// Unavailable says why it cannot be asked. That is a gap of every answer.
	Unavailable string
	// Behind says how far the commit is behind its branch, if it is.
	Behind string
	// Partial says why the index lacks what its digest would report of routes and clients.
	Partial string
	// Ask answers a request, hidden operations too. It is called for one at a time.
	Ask func(context.Context, tool.Request) tool.Response
}

// Group is repositories that are asked as one.
type Group struct {
	Repositories []Repository
	// Parallel bounds how many are asked at once; 0 is two for each core.
	Parallel int
}

// operation is how one is answered across repositories.
type operation struct {
	gather func(*session, context.Context) (tool.Result, error)
	// takes lists the operation's own arguments that have a meaning here. If it is
	// nil, all are passed on to each repository.
	takes []string
}

var operations = map[string]operation{
	"callers":  {(*session).callers, []string{"symbol", "depth", "brief", "mermaid"}},
	"refs":     {(*session).refs, []string{"symbol", "brief", "mermaid"}},
	"impls":    {(*session).impls, []string{"symbol"}},
	"impact":   {(*session).impact, []string{"symbol", "depth", "max-callers", "no-tests", "format", "brief", "mermaid"}},
	"show":     {(*session).show, nil},
	"search":   {(*session).search, nil},
	"grep":     {(*session).grep, nil},
	"deps":     {(*session).deps, []string{"path", "cycles", "mermaid"}},
	"routes":   {(*session).routes, []string{"filter"}},
	"flow":     {(*session).flow, nil},
	"services": {(*session).services, []string{"mermaid"}},
}

// Operations are those that can cross repositories.
var Operations = slices.Sorted(maps.Keys(operations))

// Do answers a request for one of the [Operations].
func (g Group) Do(ctx context.Context, request tool.Request) tool.Response {
	op, ok := operations[request.Op]
	switch {
	case !ok:
		return tool.Failure(tool.Usagef("%s is for one repository, so name one; these cross repositories: %s", request.Op, strings.Join(Operations, ", ")))
	case len(g.Repositories) == 0:
		return tool.Failure(tool.Usagef("there is no repository to ask; upload one with scip-index"))
	}
	return tool.Join(request, func(j *tool.Joined) (tool.Result, error) {
		for _, p := range j.Op.Params {
			if given := j.Args[p.Name]; op.takes != nil && given != nil && given != false && given != "" && !slices.Contains(op.takes, p.Name) {
				return nil, tool.Usagef("%s --%s is for one repository; name one, or leave it out", request.Op, p.Name)
			}
		}
		s, err := newSession(g, request, j)
		if err != nil {
			return nil, err
		}
		return op.gather(s, ctx)
	})
}
