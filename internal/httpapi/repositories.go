package httpapi

import (
	"errors"
	"net/http"

	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/team/worker"
)

// Repositories are an organisation's, by name.
type Repositories struct {
	Repositories []records.Repository `json:"repositories"`
}

// Details are a repository with its branches and its latest commits.
type Details struct {
	records.Repository
	Branches []records.Branch `json:"branches"`
	Commits  []records.Commit `json:"commits"`
}

// Registration creates a repository, or replaces these settings of one.
type Registration struct {
	Name          string `json:"name" doc:"such as github.com/acme/shop, which is what scip-index and src call it"`
	Remote        string `json:"remote,omitempty" doc:"the address from which git can fetch it"`
	Credential    string `json:"credential,omitempty" doc:"a token, or user:password, that may read the remote; it is never shown"`
	DefaultBranch string `json:"default_branch,omitempty"`
}

const repositoriesPath = "/api/v1/repositories"

func (a *api) repositoryRoutes() []route {
	const path = repositoriesPath
	return []route{{
		method: http.MethodGet, path: path, id: "list-repositories", summary: "List the repositories", scopes: read, reply: Repositories{},
		handle: func(c *call) error {
			all, err := a.DB.Repositories(c.Context(), c.token.Org)
			return c.reply(Repositories{all}, err)
		},
	}, {
		method: http.MethodPost, path: path, id: "register-repository", summary: "Register a repository's remote", scopes: admin,
		body: Registration{}, reply: records.Repository{},
		handle: func(c *call) error {
			var r Registration
			if err := c.decode(&r); err != nil {
				return err
			}
			return c.reply(a.Register(c.Context(), records.Repository{
				Org: c.token.Org, Name: r.Name, Remote: r.Remote, Credential: r.Credential, DefaultBranch: r.DefaultBranch,
			}))
		},
	}, {
		method: http.MethodGet, path: path + "/{repo}", id: "get-repository", summary: "See a repository's branches and commits", scopes: read,
		reply: Details{}, handle: a.details,
	}, {
		method: http.MethodDelete, path: path + "/{repo}", id: "delete-repository", summary: "Delete a repository with its uploads and indexes", scopes: admin,
		status: http.StatusNoContent,
		handle: func(c *call) error {
			repo, err := a.DB.Repository(c.Context(), c.token.Org, c.PathValue("repo")) // by no shorter name
			if err != nil {
				return err
			}
			return c.reply(nil, a.DB.DeleteRepository(c.Context(), repo.ID))
		},
	}, {
		method: http.MethodPost, path: path + "/{repo}/rebuild", id: "rebuild", summary: "Build an index again from its uploads, and get the job", scopes: admin,
		params: []param{{name: "ref", help: "a branch or commit"}}, reply: Created{}, status: http.StatusAccepted,
		handle: func(c *call) error {
			v, err := a.Revision(c.Context(), c.token.Org, c.PathValue("repo"), c.param("ref"))
			if err != nil {
				return err
			}
			job, err := a.DB.Rebuild(c.Context(), v.Repo, v.Commit)
			return c.reply(Created{job}, err)
		},
	}, {
		method: http.MethodPost, path: worker.ClaimsPath, id: "claim", summary: "Take a pushed commit to resolve and upload; 204 if there is none",
		scopes: []string{records.ScopeRead, records.ScopeUpload}, reply: records.Claim{},
		handle: func(c *call) error {
			claim, err := a.DB.Claim(c.Context(), c.token.Org)
			if errors.Is(err, records.ErrNotFound) {
				c.send(http.StatusNoContent, nil)
				return nil
			}
			return c.reply(claim, err)
		},
	}}
}

func (a *api) details(c *call) (err error) {
	const latest = 100
	var d Details
	if d.Repository, err = a.Repository(c.Context(), c.token.Org, c.PathValue("repo")); err != nil {
		return err
	}
	if d.Branches, err = a.DB.Branches(c.Context(), d.ID); err != nil {
		return err
	}
	d.Commits, err = a.DB.Commits(c.Context(), d.ID, latest)
	return c.reply(d, err)
}
