package publish

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/sextant-nav/sextant/internal/version"
)

// The names that Sextant's own upload protocol adds to HTTP.
const (
	// ServerHeader is on every reply of a Sextant server.
	ServerHeader = "Sextant-Server"
	// AncestorsHeader lists the commits before the uploaded one, and TimeHeader
	// gives its time, so that a server can order uploads without the repository.
	AncestorsHeader = "Sextant-Ancestors"
	TimeHeader      = "Sextant-Commit-Time"
	UploadsPath     = "/api/v1/uploads"
)

// IsSextant reports whether the server is Sextant's. Any other is taken for Sourcegraph.
func (c *Client) IsSextant(ctx context.Context) (bool, error) {
	x := &exchange{method: http.MethodGet, path: "/healthz"}
	err := c.do(ctx, x)
	if x.status != 0 && x.status < 500 || x.status == http.StatusNotImplemented {
		err = nil
	}
	return x.replyHeader.Get(ServerHeader) != "", err
}

// Upload is the state of an upload on a server.
type Upload struct {
	ID string `json:"id"`
	// State is "queued", "building", "served" or "failed".
	State string `json:"state"`
	// Reason says why it failed.
	Reason string `json:"reason,omitempty"`
}

// SendBundle uploads a bundle's file to a Sextant server.
func (c *Client) SendBundle(ctx context.Context, file string, o Origin) (Upload, error) {
	var upload Upload
	body, err := os.ReadFile(file)
	if err != nil {
		return upload, err
	}
	err = c.do(ctx, &exchange{
		method: http.MethodPost, path: UploadsPath, scheme: "Bearer", body: body, result: &upload,
		query: url.Values{"repo": {o.Repository}, "commit": {o.Commit}, "branch": {o.Branch}},
		header: http.Header{
			"Content-Type": {"application/octet-stream"}, AncestorsHeader: {strings.Join(o.Ancestors, " ")}, TimeHeader: {o.Time},
		},
	})
	return upload, err
}

// Await returns once a Sextant server serves an upload, or has failed to.
func (c *Client) Await(ctx context.Context, upload Upload) error {
	const patience = 30 * time.Minute
	for deadline := time.Now().Add(patience); upload.State != "served"; {
		if time.Now().After(deadline) {
			return fmt.Errorf("%s has the upload, but does not serve it after %s; see the server's log", c.base, patience)
		}
		if upload.State == "failed" {
			return fmt.Errorf("%s could not index the upload: %s", c.base, upload.Reason)
		}
		if err := sleep(ctx, c.Pause/2); err != nil {
			return err
		}
		x := &exchange{method: http.MethodGet, path: UploadsPath + "/" + url.PathEscape(upload.ID), scheme: "Bearer", result: &upload}
		if err := c.do(ctx, x); err != nil {
			return err
		}
	}
	return nil
}

// SendSCIP uploads a SCIP file as `src code-intel upload` does.
func (c *Client) SendSCIP(ctx context.Context, file string, o Origin) (Upload, error) {
	var upload Upload
	plain, err := readPlain(file)
	if err != nil {
		return upload, err
	}
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	if _, err = z.Write(plain); errors.Join(err, z.Close()) != nil {
		return upload, fmt.Errorf("compressing %s: %w", file, err)
	}
	post := func(query url.Values, body []byte, result any) error {
		return c.do(ctx, &exchange{
			method: http.MethodPost, path: "/.api/scip/upload", scheme: "token", query: query, body: body, result: result,
			header: http.Header{"Content-Type": {"application/x-protobuf+scip"}, "X-Uncompressed-Size": {strconv.Itoa(len(plain))}},
		})
	}
	query := url.Values{"repository": {o.Repository}, "commit": {o.Commit}, "indexerName": {indexerName}, "indexerVersion": {version.String()}}
	if packed.Len() <= c.PartSize {
		err = post(query, packed.Bytes(), &upload)
		return upload, err
	}
	parts := (packed.Len() + c.PartSize - 1) / c.PartSize
	maps.Copy(query, url.Values{"multiPart": {"true"}, "numParts": {strconv.Itoa(parts)}})
	if err := post(query, nil, &upload); err != nil {
		return upload, err
	}
	for i := range parts {
		if err := post(url.Values{"uploadId": {upload.ID}, "index": {strconv.Itoa(i)}}, packed.Next(c.PartSize), nil); err != nil {
			return upload, err
		}
	}
	return upload, post(url.Values{"uploadId": {upload.ID}, "done": {"true"}}, nil, nil)
}
