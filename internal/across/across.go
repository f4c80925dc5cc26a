// Package across asks several repositories as one.
//
// Each has its own index and daemon, so they are asked, and index, in parallel.
// Symbols are joined by their IDs, which hold no version: a caller that depends on an
// older release is still listed. Requests and messages are joined by their ends.
package across

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/tool"
)

// Argument is the flag, and the argument of an MCP tool, that asks for the workspace.
const Argument = "workspace"

// Operations are those that can cross repositories.
var Operations = []string{"search", "grep", "callers", "refs", "deps", "routes", "flow", "services"}

// Asker answers a request in the repository at a root.
type Asker func(ctx context.Context, root string, request tool.Request) tool.Response

type repository struct{ name, root string }

// group is the repositories of one request. The first is the one that it was made in.
type group struct {
	repositories []repository
	ask          Asker
	request      tool.Request
}

// Do answers a request in the repository at root and in those of the user's workspace.
func Do(ctx context.Context, root string, request tool.Request, ask Asker) tool.Response {
	roots, err := config.Workspace(root)
	switch {
	case err != nil:
		return tool.Failure(tool.Usagef("%v", err))
	case !slices.Contains(Operations, request.Op):
		return tool.Failure(tool.Usagef("%s does not cross repositories; %s do", request.Op, strings.Join(Operations, ", ")))
	case request.Args["in"] != nil || request.Args["cursor"] != nil:
		return tool.Failure(tool.Usagef("--in and --cursor are for one repository; ask there with -C, or raise --budget"))
	}
	g := &group{ask: ask, request: request}
	for _, root := range roots {
		name := filepath.Base(root)
		if slices.ContainsFunc(roots, func(other string) bool { return other != root && filepath.Base(other) == name }) {
			name = root
		}
		g.repositories = append(g.repositories, repository{name, root})
	}
	return g.do(ctx)
}

// Repository is one of those that are asked.
type Repository struct {
	// Name is unique in a group. Commit is empty for a working tree.
	Name, Commit string
	// Digest, if set, spares the repository the questions on which it cannot bear.
	Digest *Digest
	// Unavailable says why it cannot be asked. That is a gap of every answer.
	Unavailable string
	// Ask answers a request, hidden operations too.
	Ask func(context.Context, tool.Request) tool.Response
}

// Group is repositories that are asked as one.
type Group struct {
	Repositories []Repository
	// Parallel bounds how many are asked at once; 0 is two for each core.
	Parallel int
}

// Do answers a request for one of the [Operations].
func (all Group) Do(ctx context.Context, request tool.Request) tool.Response {
	g := &group{request: request, ask: func(ctx context.Context, name string, request tool.Request) tool.Response {
		return all.Repositories[slices.IndexFunc(all.Repositories, func(r Repository) bool { return r.Name == name })].Ask(ctx, request)
	}}
	for _, r := range all.Repositories {
		if r.Unavailable == "" {
			g.repositories = append(g.repositories, repository{r.Name, r.Name})
		}
	}
	if len(g.repositories) == 0 || !slices.Contains(Operations, request.Op) {
		return tool.Failure(tool.Usagef("name a repository"))
	}
	return g.do(ctx)
}

func (g *group) do(ctx context.Context) tool.Response {
	request := g.request
	switch request.Op {
	case "callers", "refs":
		return g.uses(ctx)
	case "flow", "services":
		return g.linked(ctx)
	}
	return g.sections(g.each(ctx, request))
}

// each asks all repositories at once.
func (g *group) each(ctx context.Context, request tool.Request) []tool.Response {
	responses := make([]tool.Response, len(g.repositories))
	var wg sync.WaitGroup
	for i, r := range g.repositories {
		wg.Go(func() { responses[i] = g.ask(ctx, r.root, request) })
	}
	wg.Wait()
	return responses
}

// changed returns the group's request with other arguments.
func (g *group) changed(asJSON bool, args tool.Args) tool.Request {
	request := g.request
	request.JSON, request.Args = asJSON, tool.Args{}
	maps.Copy(request.Args, g.request.Args)
	maps.Copy(request.Args, args)
	return request
}

// uses finds the one symbol that a name means, and asks for it by its ID.
func (g *group) uses(ctx context.Context) tool.Response {
	var declared, foreign []string
	first := g.each(ctx, g.changed(true, nil))
	for _, response := range first {
		var answer struct{ Symbol tool.Symbol }
		switch {
		case response.Error != nil && response.Error.Code != tool.CodeUnknown:
			return response
		case json.Unmarshal([]byte(response.Output), &answer) != nil:
		case answer.Symbol.Path == "":
			foreign = append(foreign, string(answer.Symbol.ID))
		default:
			declared = append(declared, string(answer.Symbol.ID))
		}
	}
	if declared == nil {
		declared = foreign
	}
	slices.Sort(declared)
	switch ids := slices.Compact(declared); len(ids) {
	case 0:
		return first[0]
	case 1:
		return g.sections(g.each(ctx, g.changed(g.request.JSON, tool.Args{"symbol": ids[0]})))
	default:
		return tool.Failure(&tool.Error{Code: tool.CodeAmbiguous, Message: "the repositories have several symbols of that name; give one of these:", Candidates: ids})
	}
}

// section is one repository's part of an answer. Both Answer and Error are null where it does not know the symbol.
type section struct {
	Repository string          `json:"repository"`
	Root       string          `json:"root"`
	Answer     json.RawMessage `json:"answer"`
	Error      *tool.Error     `json:"error"`
}

// sections puts the repositories' answers one after another. One that failed fails the whole, but hides no other.
func (g *group) sections(responses []tool.Response) tool.Response {
	var whole tool.Response
	var parts []section
	var b strings.Builder
	fmt.Fprintf(&b, "%s in %d repositories, each with its own totals\n", g.request.Op, len(responses))
	for i, response := range responses {
		part, text := section{Repository: g.repositories[i].name, Root: g.repositories[i].root}, response.Output
		switch {
		case response.Error == nil:
			part.Answer, whole.Exit = json.RawMessage(response.Output), max(whole.Exit, response.Exit)
		case response.Error.Code == tool.CodeUnknown:
			text = "no use of it is known here: " + response.Error.Message + "\n"
		default:
			part.Error, whole.Exit, text = response.Error, max(whole.Exit, response.Exit), "FAILED: "+response.Error.Error()+"\n"
		}
		parts = append(parts, part)
		fmt.Fprintf(&b, "[%s] %s", part.Repository, text)
	}
	if whole.Output = b.String(); g.request.JSON {
		return encoded(map[string]any{"repositories": parts}, whole.Exit)
	}
	return whole
}

func encoded(result any, exit int) tool.Response {
	data, err := json.Marshal(result)
	if err != nil {
		return tool.Failure(err)
	}
	return tool.Response{Output: string(data) + "\n", Exit: exit}
}

// placed returns gaps whose paths start with a repository's name.
func (r repository) placed(gaps []fact.Gap) []fact.Gap {
	for i := range gaps {
		gaps[i].Path = r.name + ":" + gaps[i].Path
	}
	return gaps
}
