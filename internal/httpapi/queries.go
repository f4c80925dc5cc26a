package httpapi

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/sextant-nav/sextant/internal/mcpadapter"
	"github.com/sextant-nav/sextant/internal/publish"
	"github.com/sextant-nav/sextant/internal/team"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/version"
	"github.com/sextant-nav/sextant/mcpserver"
)

const queryTimeout = 2 * time.Minute

// PullRequest asks for the bundle from which a checkout can start.
type PullRequest struct {
	Repo    string   `json:"repo"`
	Commits []string `json:"commits,omitempty" doc:"the checkout's commit and its ancestors, nearest first"`
	Ref     string   `json:"ref,omitempty" doc:"a branch or commit, for when there are no commits"`
}

func (a *api) queryRoutes() []route {
	var routes []route
	for _, op := range team.Ops() {
		name := strings.ReplaceAll(op.Name, " ", "-")
		routes = append(routes, route{
			method: http.MethodPost, path: publish.QueryPath + name, id: name, summary: op.Summary, scopes: read,
			body: arguments{op}, reply: answer{op}, handle: func(c *call) error { return a.query(c, op) },
		})
	}
	return append(routes, route{
		method: http.MethodPost, path: publish.PullPath, id: "pull", scopes: read, body: PullRequest{}, reply: binary, handle: a.pull,
		summary: "Get the bundle of the nearest commit that has one; the header " + publish.CommitHeader + " names it",
	}, route{
		method: http.MethodPost, path: mcpserver.Path, id: "mcp", scopes: read, body: map[string]any{}, reply: map[string]any{}, handle: a.mcp(),
		summary: "The tools for agents, over MCP's Streamable HTTP",
	})
}

func (a *api) query(c *call, op *tool.Op) error {
	request := tool.Request{Op: op.Name, JSON: !strings.HasPrefix(c.Header.Get("Accept"), "text/plain")}
	if err := c.decode(&request.Args); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(c.Context(), queryTimeout)
	defer cancel()
	response := a.Query(ctx, c.token.Org, request)
	if response.Error != nil {
		return response.Error
	}
	header := c.w.Header()
	if header.Set("Content-Type", "text/plain; charset=utf-8"); request.JSON {
		header.Set("Content-Type", "application/json")
	}
	if response.Exit != 0 {
		header.Set(publish.ExitHeader, strconv.Itoa(response.Exit))
	}
	if response.Warning != "" {
		header.Set(publish.WarningHeader, strings.Join(strings.Fields(response.Warning), " "))
	}
	_, _ = io.WriteString(c.w, response.Output) // the client has gone
	return nil
}

func (a *api) pull(c *call) error {
	var p PullRequest
	if err := c.decode(&p); err != nil {
		return err
	}
	content, size, commit, err := a.Pull(c.Context(), c.token.Org, p.Repo, p.Ref, p.Commits)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	header := c.w.Header()
	header.Set("Content-Type", string(binary))
	header.Set("Content-Length", strconv.FormatInt(size, 10))
	header.Set(publish.CommitHeader, commit)
	_, _ = io.Copy(c.w, content) // a short reply shows itself
	return nil
}

// orgKey holds the caller's organisation in the context of an MCP call.
type orgKey struct{}

const instructions = "Compiler-exact code navigation for your organisation's repositories, as CI last indexed them. " +
	"Without repo a tool looks across all of them, and status lists them; callees, paths, outlines and reviews need a repo. ref is a branch or commit. " +
	"Name a symbol as Type.method, file:Name or file:line. An answer's first line says if it is complete; a cut one ends with a cursor."

func (a *api) mcp() func(*call) error {
	options := mcpadapter.Options(version.String())
	options.Instructions = instructions
	handler := mcpserver.New(mcpadapter.Backend{
		Extra: team.Params,
		Do: func(ctx context.Context, _ []string, request tool.Request, _ func(tool.Progress)) tool.Response {
			org, _ := ctx.Value(orgKey{}).(records.ID) // none has the ID 0
			return a.Query(ctx, org, request)
		},
	}, options).Handler()
	return func(c *call) error {
		handler.ServeHTTP(c.w, c.WithContext(context.WithValue(c.Context(), orgKey{}, c.token.Org)))
		return nil
	}
}
