package tool

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/sextant-nav/sextant/internal/bundle"
	"github.com/sextant-nav/sextant/internal/ingest"
	"github.com/sextant-nav/sextant/internal/phrase"
)

var pullOp = &Op{
	Name: "pull", Summary: "Start from the index that CI made, and resolve only what differs", Local: true,
	Examples: []string{"pull --server https://sextant.example.com", "pull --from main.bundle", "pull --from https://ci.example.com/artifacts/main.bundle"},
	Params: []Param{
		{Name: "from", Type: Strings, File: true, Help: "a bundle's file or URL; repeat it for the parts of one commit"},
		{Name: "require-complete", Type: Boolean, Help: "exit 1 if any gap is left"},
	},
	Run: func(ctx context.Context, c *Call) (Result, error) {
		var parts []*bundle.Bundle
		var names []string
		for _, from := range c.Args.Strings("from") {
			b, name, err := fetchBundle(ctx, from)
			if err != nil {
				return nil, err
			}
			parts, names = append(parts, b), append(names, name)
		}
		if len(parts) == 0 {
			return nil, Usagef("pull needs --from, with the file or URL of a bundle that scip-index made")
		}
		return adopt(ctx, c, strings.Join(names, ", "), parts)
	},
}

func adopt(ctx context.Context, c *Call, name string, parts []*bundle.Bundle) (Result, error) {
	b, err := bundle.Merge(parts...)
	if err != nil {
		return nil, &ingest.RefusedError{Path: name, Err: err}
	}
	differing, err := c.Engine.Adopt(b)
	if errors.Is(err, ingest.ErrForeign) {
		return nil, &ingest.RefusedError{Path: name, Err: err}
	} else if err != nil {
		return nil, err
	}
	notes, err := c.Engine.Index(ctx, ingest.IndexOptions{Via: c.Engine.Via()})
	if err != nil {
		return nil, err
	}
	of := ""
	if b.Commit != "" {
		of = fmt.Sprintf(" of commit %.12s", b.Commit)
	}
	return status(ctx, c, append([]string{fmt.Sprintf("pulled %s%s; %d had to be read from the tree", phrase.Count(b.Files, "file"), of, differing)}, notes...))
}

// isURL reports whether an argument that may name a file is a web address.
func isURL(text string) bool {
	return strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")
}

const (
	longestDownload = 15 * time.Minute
	longestSilence  = 30 * time.Second
)

// fetchBundle also returns a name for the source that is safe to print: a URL
// may hold a password or a signature.
func fetchBundle(ctx context.Context, from string) (b *bundle.Bundle, name string, err error) {
	if !isURL(from) {
		if b, err = bundle.Load(from); err != nil {
			err = &ingest.RefusedError{Path: from, Err: err}
		}
		return b, from, err
	}
	ctx, cancel := context.WithTimeout(ctx, longestDownload)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, from, nil)
	if err != nil {
		return nil, "", Usagef("--from has a malformed URL")
	}
	name = request.URL.Scheme + "://" + request.URL.Host + request.URL.Path
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ResponseHeaderTimeout: longestSilence, TLSHandshakeTimeout: longestSilence, DisableKeepAlives: true}
	response, err := (&http.Client{Transport: transport}).Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return nil, name, fmt.Errorf("cannot fetch %s: %w", name, withURL.Err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, name, fmt.Errorf("cannot fetch %s: %s; check the address, or download the file and pass its path", name, response.Status)
	}
	if b, err = bundle.Read(response.Body, bundle.MaxExpandedSize); err != nil {
		err = &ingest.RefusedError{Path: name, Err: err}
	}
	return b, name, err
}
