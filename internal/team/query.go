package team

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/across"
	"github.com/sextant-nav/sextant/internal/search"
	"github.com/sextant-nav/sextant/internal/team/assemble"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/team/storage"
	"github.com/sextant-nav/sextant/internal/tool"
)

// Params are the arguments that every query gains on a server.
var Params = []tool.Param{
	{Name: "repo", Type: tool.String, Help: "repository; without it, all"},
	{Name: "ref", Type: tool.String, Help: "branch or commit"},
}

// forViewer are the hidden operations that the viewer's page asks for.
var forViewer = []string{"source", "revision"}

// Ops returns the operations that a server answers.
func Ops() []*tool.Op {
	return slices.DeleteFunc(tool.Ops(), func(op *tool.Op) bool { return op.Local || op.Hidden && !slices.Contains(forViewer, op.Name) })
}

// Offers reports whether a client may give an argument. One that names a file would name the server's.
func Offers(p tool.Param) bool { return !p.File && !p.Hidden }

// Query answers a request in one repository of an organisation or, if it names none, in all.
func (s *Server) Query(ctx context.Context, org records.ID, request tool.Request) tool.Response {
	response, err := s.query(ctx, org, request)
	if err != nil {
		return tool.Failure(s.Shown(err))
	}
	return response
}

func (s *Server) query(ctx context.Context, org records.ID, request tool.Request) (none tool.Response, err error) {
	defer survive(request, &err)
	repo, ref := request.Args.String("repo"), request.Args.String("ref")
	if request, err = admit(request); err != nil {
		return none, err
	}
	release, err := s.queries.Take(ctx)
	if err != nil {
		return none, err
	}
	defer release()
	if repo == "" {
		return s.queryAll(ctx, org, ref, request)
	}
	v, err := s.Revision(ctx, org, repo, ref)
	if err != nil {
		return none, err
	}
	return stamped(s.ask(ctx, v, request), request, v)
}

// survive, when deferred, makes an error of a panic: facts are a stranger's, and other
// tenants share this process.
func survive(request tool.Request, err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("%s panicked: %v\n%s", request.Op, p, debug.Stack())
	}
}

// admit checks a client's request, and returns it without the server's own arguments.
func admit(request tool.Request) (tool.Request, error) {
	op := tool.Find(request.Op)
	if !slices.Contains(Ops(), op) {
		return request, tool.Usagef("a server has no operation %q; run it in a checkout", request.Op)
	}
	request.Args, request.Env = maps.Clone(request.Args), nil
	for _, p := range op.AllParams() {
		if !Offers(p) && request.Args[p.Name] != nil {
			return request, tool.Usagef("%s takes no argument %q on a server", op.Name, p.Name)
		}
	}
	for _, p := range Params {
		if _, isText := request.Args[p.Name].(string); !isText && request.Args[p.Name] != nil {
			return request, tool.Usagef("%s must be a string", p.Name)
		}
		delete(request.Args, p.Name)
	}
	return request, nil
}

// Revision returns the index that answers for a repository at a ref.
func (s *Server) Revision(ctx context.Context, org records.ID, name, ref string) (records.Revision, error) {
	repo, err := s.Repository(ctx, org, name)
	if err != nil {
		return records.Revision{}, err
	}
	v, err := s.DB.Revision(ctx, repo.ID, ref)
	if errors.Is(err, records.ErrNotFound) {
		err = Refusef(CodeNotFound, "%s %s", repo.Name, noIndex(ref))
	}
	return v, err
}

func noIndex(ref string) string {
	if ref == "" {
		return "has no index yet; upload one with `scip-index --server`"
	}
	return fmt.Sprintf("has no index at %.300q; name a branch or a commit that was uploaded", ref)
}

func (s *Server) queryAll(ctx context.Context, org records.ID, ref string, request tool.Request) (none tool.Response, err error) {
	revisions, err := s.DB.Revisions(ctx, org, ref)
	if err != nil {
		return none, err
	}
	switch {
	case !slices.ContainsFunc(revisions, func(v records.Revision) bool { return v.Commit != "" }):
		if len(revisions) == 1 && ref != "" { // which may be a commit
			if v, err := s.DB.Revision(ctx, revisions[0].Repo, ref); err == nil {
				return stamped(s.ask(ctx, v, request), request, v)
			}
		}
		if len(revisions) > 1 && ref != "" {
			return none, Refusef(CodeNotFound, "no repository has an index of a branch %.300q; to ask at a commit, name its repository too", ref)
		}
		return none, Refusef(CodeNotFound, "your organisation %s", noIndex(ref))
	case slices.Contains(across.Operations, request.Op):
	case len(revisions) == 1:
		return stamped(s.ask(ctx, revisions[0], request), request, revisions[0])
	case request.Op == "status":
		return tool.Join(request, func(j *tool.Joined) (tool.Result, error) { return overview(revisions, j) }), nil
	}
	var group across.Group
	for _, v := range revisions {
		r := across.Repository{Name: v.Repository, Commit: v.Commit}
		if v.Behind != 0 {
			r.Behind = strings.TrimPrefix(lag(v), "which is ")
		}
		if v.Level == records.LevelOutline {
			r.Partial = assemble.NoSource
		}
		if v.Commit == "" {
			r.Unavailable = noIndex(ref)
		} else if r.Digest, err = s.digests.of(ctx, s.DB, v); err != nil {
			return none, err
		}
		r.Ask = func(ctx context.Context, request tool.Request) tool.Response { return s.ask(ctx, v, request) }
		group.Repositories = append(group.Repositories, r)
	}
	return group.Do(search.Together(ctx), request), nil
}

// ask puts a request to one index.
func (s *Server) ask(ctx context.Context, v records.Revision, request tool.Request) tool.Response {
	var response tool.Response
	run := func(store *index.Store) (err error) {
		defer survive(request, &err) // this may be a goroutine of its own
		target := tool.Target{Source: store}
		if v.Level == records.LevelOutline {
			target.Doubts = []fact.Gap{{Path: ".", Reason: assemble.NoSource}}
		}
		if s.options.Embeddings.IsOn() {
			target.Semantic, request.Env = s.rankers.of(v.Repo), os.Environ() // for the embedder's key
		}
		response, err = tool.Run(ctx, target, request)
		return err
	}
	err := s.shelf.Use(ctx, v.Key, v.Size, run)
	if errors.Is(err, index.ErrCorrupt) { // perhaps only this replica's copy
		err = s.shelf.Use(ctx, v.Key, v.Size, run)
	}
	if errors.Is(err, index.ErrCorrupt) || errors.Is(err, storage.ErrLost) {
		err = s.replace(ctx, v, err)
	}
	if err != nil {
		return tool.Failure(s.Shown(err))
	}
	return response
}

// replace has a lost index built again, and returns what to tell the client.
func (s *Server) replace(ctx context.Context, v records.Revision, cause error) error {
	s.options.Logger.Warn("index lost", "repository", v.Repository, "commit", v.Commit, "error", cause)
	if err := s.DB.Replace(ctx, v); err != nil {
		return err
	}
	return Refusef(CodeUnavailable, "the index of %s was damaged, and is being built again; ask again soon", v.Repository)
}
