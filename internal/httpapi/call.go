package httpapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/sextant-nav/sextant/internal/team"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/tool"
)

// call is one request to a route.
type call struct {
	*http.Request
	w     *recorder
	route route
	token records.Token
}

// silence is how long a client may neither send nor take anything.
const silence = time.Minute

// recorder notes a reply's status, and gives up on a client that does not read.
type recorder struct {
	http.ResponseWriter
	status int
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Write(p []byte) (int, error) {
	control := http.NewResponseController(r.ResponseWriter)
	_ = control.SetWriteDeadline(time.Now().Add(silence + time.Duration(len(p)>>16)*time.Second)) // not every writer has one
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	return r.ResponseWriter.Write(p)
}

// Flush implements [http.Flusher].
func (r *recorder) Flush() { _ = http.NewResponseController(r.ResponseWriter).Flush() }

// body is a request's body whose failures blame the client.
type body struct {
	io.ReadCloser
	control *http.ResponseController
}

func (b body) Read(p []byte) (int, error) {
	_ = b.control.SetReadDeadline(time.Now().Add(silence)) // not every writer has one
	n, err := b.ReadCloser.Read(p)
	if err == nil || err == io.EOF {
		_ = b.control.SetReadDeadline(time.Time{})
		return n, err
	}
	if over, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return n, tooLarge(over.Limit)
	}
	return n, team.Refusef(tool.CodeRefused, "the request's body is truncated; send it again")
}

func tooLarge(limit int64) error {
	return team.Refusef(team.CodeTooLarge, "the request is over the limit of %d bytes", limit)
}

func (c *call) limitBody() error {
	const usual = 1 << 20
	most := cmp.Or(c.route.most, usual)
	if c.ContentLength > most {
		return tooLarge(most)
	}
	// The server looks at the original's body, to end a connection on which much is unread.
	c.Request = c.WithContext(c.Context())
	c.Body = body{http.MaxBytesReader(c.w.ResponseWriter, c.Body, most), http.NewResponseController(c.w.ResponseWriter)}
	return nil
}

// decode reads the body's JSON. No body is as good as an empty object.
func (c *call) decode(into any) error {
	decoder := json.NewDecoder(c.Body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil && decoder.More() {
		err = errors.New("more follows it")
	}
	if _, isRefusal := errors.AsType[*tool.Error](err); err == nil || isRefusal {
		return err
	} else if err == io.EOF {
		return nil
	}
	return tool.Usagef("the body must be one JSON object, as /openapi.json describes: %.200v", err)
}

func (c *call) param(name string) string { return c.URL.Query().Get(name) }

// number returns a parameter of the query that is a count.
func (c *call) number(name string, otherwise int) (int, error) {
	if c.param(name) == "" {
		return otherwise, nil
	}
	n, err := strconv.ParseUint(c.param(name), 10, 31)
	if err != nil {
		return 0, tool.Usagef("%s must be a number from 0", name)
	}
	return int(n), nil
}

func (c *call) id() records.ID { return records.ParseID(c.PathValue("id")) }

// reply sends a value as JSON, or no body for nil, unless there is an error.
func (c *call) reply(value any, err error) error {
	if err == nil {
		c.send(cmp.Or(c.route.status, http.StatusOK), value)
	}
	return err
}

func (c *call) send(status int, value any) {
	if value == nil {
		c.w.WriteHeader(status)
		return
	}
	c.w.Header().Set("Content-Type", "application/json")
	c.w.WriteHeader(status)
	encoder := json.NewEncoder(c.w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // the client has gone
}

// Refusal is the body of every error.
type Refusal struct {
	Error *tool.Error `json:"error"`
}

var statuses = map[string]int{
	team.CodeUnauthorized: http.StatusUnauthorized, team.CodeForbidden: http.StatusForbidden,
	team.CodeNotFound: http.StatusNotFound, tool.CodeUnknown: http.StatusNotFound,
	team.CodeTooLarge: http.StatusRequestEntityTooLarge, team.CodeTooMany: http.StatusTooManyRequests,
	team.CodeUnavailable: http.StatusServiceUnavailable, tool.CodeFailed: http.StatusInternalServerError,
}

func (c *call) refuse(e *tool.Error) {
	status := cmp.Or(statuses[e.Code], http.StatusBadRequest)
	switch status {
	case http.StatusUnauthorized:
		c.w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		c.w.Header().Set("Retry-After", "2")
	}
	if c.ContentLength != 0 && (status == http.StatusUnauthorized || c.route.most > 0) {
		c.w.Header().Set("Connection", "close") // so that the rest of the body is not waited for
	}
	c.send(status, Refusal{e})
}
