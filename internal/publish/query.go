package publish

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"strings"

	"github.com/sextant-nav/sextant/internal/bundle"
	"github.com/sextant-nav/sextant/internal/tool"
)

// The names that queries and pulls add to HTTP.
const (
	QueryPath = "/api/v1/query/"
	PullPath  = "/api/v1/pull"
	// ExitHeader is 1 where a check said no, and CommitHeader names the commit of a pulled bundle.
	ExitHeader    = "Sextant-Exit"
	WarningHeader = "Sextant-Warning"
	CommitHeader  = "Sextant-Commit"
)

// A person is waiting for these, so a server that is down is given up on soon.
const impatientAttempts = 3

// Query has a Sextant server answer a request, whose arguments may include repo and ref.
func (c *Client) Query(ctx context.Context, request tool.Request) tool.Response {
	body, err := json.Marshal(request.Args)
	if err != nil {
		return tool.Failure(err)
	}
	x := &exchange{
		method: http.MethodPost, path: QueryPath + strings.ReplaceAll(request.Op, " ", "-"), scheme: "Bearer", scope: "read", body: body,
		header: http.Header{"Content-Type": {"application/json"}, "Accept": {"text/plain"}}, attempts: impatientAttempts, largest: bundle.MaxSize,
	}
	if request.JSON {
		x.header.Set("Accept", "application/json")
	}
	if err := c.doAsSextant(ctx, x); err != nil {
		return tool.Failure(err)
	}
	response := tool.Response{Output: string(x.reply), Warning: x.replyHeader.Get(WarningHeader)}
	if x.replyHeader.Get(ExitHeader) == "1" {
		response.Exit = tool.ExitCheckFails
	}
	return response
}

// doAsSextant is like do, but passes on the error of a request that the server blames,
// and refuses the reply of a server that is not Sextant's, such as a proxy's login page.
func (c *Client) doAsSextant(ctx context.Context, x *exchange) error {
	err := c.do(ctx, x)
	var refusal struct{ Error *tool.Error }
	switch isBlamed := x.status == http.StatusBadRequest || x.status == http.StatusNotFound || x.status == http.StatusConflict || x.status == http.StatusUnprocessableEntity; {
	case (err == nil || isBlamed) && x.replyHeader.Get(ServerHeader) == "":
		return errors.New(c.base.String() + " did not answer as a Sextant server does; check the address")
	case isBlamed && json.Unmarshal(x.reply, &refusal) == nil && refusal.Error != nil:
		refusal.Error.Message = c.redacted(refusal.Error.Message)
		return refusal.Error
	}
	return err
}

// Pulled is a bundle that a server gave.
type Pulled struct {
	// File is temporary, and for the caller to remove.
	File   string
	Commit string
}

// Pull fetches the bundle of the first of some commits that has one or, with no
// commits, that of a ref. It reports whether the server had any.
func (c *Client) Pull(ctx context.Context, repo, ref string, commits []string) (_ Pulled, isMissing bool, err error) {
	body, _ := json.Marshal(map[string]any{"repo": repo, "ref": ref, "commits": append([]string{}, commits...)}) // strings always encode
	x := &exchange{
		method: http.MethodPost, path: PullPath, scheme: "Bearer", scope: "read", body: body,
		header: http.Header{"Content-Type": {"application/json"}}, attempts: impatientAttempts, largest: bundle.MaxSize,
	}
	if err := c.doAsSextant(ctx, x); err != nil {
		return Pulled{}, x.status == http.StatusNotFound, err
	}
	f, err := os.CreateTemp("", "sextant-*.bundle")
	if err != nil {
		return Pulled{}, false, err
	}
	_, err = f.Write(x.reply)
	if err = errors.Join(err, f.Close()); err != nil {
		return Pulled{}, false, errors.Join(err, os.Remove(f.Name()))
	}
	return Pulled{f.Name(), x.replyHeader.Get(CommitHeader)}, false, nil
}
