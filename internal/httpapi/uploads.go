package httpapi

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/sextant-nav/sextant/internal/publish"
	"github.com/sextant-nav/sextant/internal/team"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/tool"
)

const scipPath = "/.api/scip/upload"

// Uploads is a page of uploads, newest first.
type Uploads struct {
	Uploads []records.Upload `json:"uploads"`
}

// Jobs is a page of jobs, newest first.
type Jobs struct {
	Jobs []records.Job `json:"jobs"`
}

// Created names something new.
type Created struct {
	ID records.ID `json:"id"`
}

var filterParams = []param{
	{name: "repo", help: "only this repository's"}, {name: "state", help: "only those in this state"},
	{name: "limit", help: "how many: 100 unless given, and at most 1000"}, {name: "offset", help: "how many to pass over"},
}

func (a *api) uploadRoutes() []route {
	most := a.Options().MaxUpload
	// A token that may upload can follow its uploads.
	either := []string{}
	return []route{{
		method: http.MethodPost, path: publish.UploadsPath, id: "upload-bundle", summary: "Upload a bundle, or a part of one", scopes: upload,
		params: []param{{"repo", "the repository, which is created if it is new", true}, {"commit", "the whole hash", true}, {name: "branch", help: "the branch to move"}},
		headers: []param{
			{name: publish.AncestorsHeader, help: "the commits before it, nearest first, with spaces between them"},
			{name: publish.TimeHeader, help: "the commit's time, in seconds since 1970"},
		},
		body: binary, most: most, reply: records.Upload{}, status: http.StatusAccepted, handle: a.acceptBundle,
	}, {
		method: http.MethodPost, path: scipPath, id: "upload-scip", summary: "Upload a SCIP index, as `src code-intel upload` does", scopes: upload,
		params: []param{
			{name: "repository", help: "the repository, which is created if it is new"}, {name: "commit", help: "the whole hash"},
			{name: "root", help: "the folder at which the index's paths start"}, {name: "indexerName", help: "tells apart the indexes of one root"},
			{name: "multiPart", help: "true starts an upload in parts, and has no body"}, {name: "numParts", help: "how many parts will come"},
			{name: "uploadId", help: "the upload that this goes on with"}, {name: "index", help: "the number of this part, from 0"},
			{name: "done", help: "true ends the upload, and has no body"},
		},
		body: media("application/x-protobuf+scip"), most: most, reply: Created{}, status: http.StatusAccepted, handle: a.acceptSCIP,
	}, {
		method: http.MethodHead, path: scipPath, id: "probe-scip", summary: "Tell older versions of `src` that SCIP is taken",
		handle: func(c *call) error { return c.reply(nil, nil) },
	}, {
		method: http.MethodGet, path: publish.UploadsPath, id: "list-uploads", summary: "List uploads", scopes: read, params: filterParams, reply: Uploads{},
		handle: func(c *call) error {
			filter, err := a.filter(c)
			if err != nil {
				return err
			}
			uploads, err := a.DB.Uploads(c.Context(), filter)
			return c.reply(Uploads{uploads}, err)
		},
	}, {
		method: http.MethodGet, path: publish.UploadsPath + "/{id}", id: "get-upload", summary: "See whether an upload is served", scopes: either, reply: records.Upload{},
		handle: func(c *call) error { return c.reply(a.DB.Upload(c.Context(), c.token.Org, c.id())) },
	}, {
		method: http.MethodGet, path: "/api/v1/jobs", id: "list-jobs", summary: "List jobs", scopes: read, params: filterParams, reply: Jobs{},
		handle: func(c *call) error {
			filter, err := a.filter(c)
			if err != nil {
				return err
			}
			jobs, err := a.DB.Jobs(c.Context(), filter)
			return c.reply(Jobs{jobs}, err)
		},
	}, {
		method: http.MethodGet, path: "/api/v1/jobs/{id}", id: "get-job", summary: "See how a job went", scopes: read, reply: records.Job{},
		handle: func(c *call) error { return c.reply(a.DB.Job(c.Context(), c.token.Org, c.id())) },
	}}
}

func (a *api) filter(c *call) (f records.Filter, err error) {
	const usual, most = 100, 1000
	f = records.Filter{Org: c.token.Org, State: c.param("state")}
	if name := c.param("repo"); name != "" {
		repo, err := a.Repository(c.Context(), f.Org, name)
		if err != nil {
			return f, err
		}
		f.Repository = repo.Name
	}
	if f.Limit, err = c.number("limit", usual); err != nil {
		return f, err
	}
	f.Limit = min(f.Limit, most)
	f.Offset, err = c.number("offset", 0)
	return f, err
}

func (a *api) acceptBundle(c *call) error {
	d := team.Delivery{
		Org: c.token.Org, Upload: records.Upload{Kind: records.Bundle, Repository: c.param("repo")}, Branch: c.param("branch"),
		Commit: records.Commit{Hash: c.param("commit"), Ancestors: strings.Fields(c.Header.Get(publish.AncestorsHeader))},
	}
	if given := c.Header.Get(publish.TimeHeader); given != "" {
		seconds, err := strconv.ParseInt(given, 10, 36)
		if err != nil {
			return tool.Usagef("%s must be the seconds since 1970", publish.TimeHeader)
		}
		d.Commit.Made.Time = time.Unix(seconds, 0)
	}
	return c.reply(a.Accept(c.Context(), d, c.Body))
}

// acceptSCIP serves the four kinds of request in Sourcegraph's protocol.
func (a *api) acceptSCIP(c *call) error {
	ctx, org := c.Context(), c.token.Org
	d := team.Delivery{
		Org: org, Commit: records.Commit{Hash: c.param("commit")},
		Upload: records.Upload{Kind: records.SCIP, Repository: c.param("repository"), Root: c.param("root"), Indexer: c.param("indexerName")},
	}
	id := records.ParseID(c.param("uploadId"))
	switch {
	case c.param("uploadId") != "" && c.param("done") != "":
		return c.reply(Created{id}, a.FinishTransfer(ctx, org, id))
	case c.param("uploadId") != "":
		number, err := c.number("index", -1)
		if err != nil {
			return err
		}
		return c.reply(Created{id}, a.AcceptPart(ctx, org, id, number, c.Body))
	case c.param("multiPart") != "":
		parts, err := c.number("numParts", 0)
		if err == nil {
			id, err = a.StartTransfer(ctx, d, parts)
		}
		return c.reply(Created{id}, err)
	}
	u, err := a.Accept(ctx, d, c.Body)
	return c.reply(Created{u.ID}, err)
}
