package publish

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// TokenVariable is the environment variable that holds a server's token.
const TokenVariable = "SEXTANT_TOKEN"

// Client sends uploads and queries to one server. No error of it holds the token.
type Client struct {
	base  *url.URL
	token string
	// Notify is told of each retry.
	Notify func(line string)
	// Pause is the wait before the first retry; it doubles from there.
	Pause time.Duration
	// PartSize is the most bytes in one request to Sourcegraph.
	PartSize int
}

// NewClient returns a client for a server's address.
func NewClient(address, token string) (*Client, error) {
	base, err := url.Parse(strings.TrimRight(address, "/"))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the server's address must be a URL such as https://sextant.example.com")
	}
	if base.User != nil || base.RawQuery != "" {
		return nil, fmt.Errorf("the server's address must hold no credentials or query; put the token in %s", TokenVariable)
	}
	return &Client{base: base, token: strings.TrimSpace(token), Notify: func(string) {}, Pause: 500 * time.Millisecond, PartSize: 100_000_000}, nil
}

// exchange is one request, and what became of it.
type exchange struct {
	method, path string
	query        url.Values
	header       http.Header
	body         []byte
	// scheme is that of the Authorization header; without one no token is sent.
	scheme string
	// result, if set, takes the reply's JSON.
	result any
	// scope is what the token must allow, attempts bounds the tries and largest the
	// reply. Each has a default, which suits uploads.
	scope    string
	attempts int
	largest  int64

	status      int
	replyHeader http.Header
	reply       []byte
}

const (
	attempts       = 5
	attemptTimeout = 15 * time.Minute
)

// do sends a request, and again after a failure that may pass. Both protocols make
// that safe: Sextant by the bundle's hash, and Sourcegraph by keeping the last.
func (c *Client) do(ctx context.Context, x *exchange) error {
	for attempt, pause := 1, c.Pause; ; attempt, pause = attempt+1, 2*pause {
		err := c.try(ctx, x)
		if err == nil {
			return nil
		}
		err = errors.New(c.redacted(err.Error()))
		passing := x.status == 0 || x.status >= 500 || x.status == http.StatusTooManyRequests || x.status == http.StatusRequestTimeout
		if !passing || attempt == cmp.Or(x.attempts, attempts) || ctx.Err() != nil {
			return err
		}
		wait := pause
		if seconds, err := strconv.Atoi(x.replyHeader.Get("Retry-After")); err == nil {
			wait = min(time.Duration(seconds)*time.Second, time.Minute)
		}
		c.Notify(fmt.Sprintf("%v; trying again in %s", err, wait))
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// redacted takes the token out of a text, since a server may echo it.
func (c *Client) redacted(text string) string {
	if c.token == "" {
		return text
	}
	return strings.ReplaceAll(text, c.token, "[token]")
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *Client) try(ctx context.Context, x *exchange) error {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	x.status, x.replyHeader = 0, nil
	address := c.base.JoinPath(x.path)
	address.RawQuery = x.query.Encode()
	request, err := http.NewRequestWithContext(ctx, x.method, address.String(), bytes.NewReader(x.body))
	if err != nil {
		return err
	}
	if x.header != nil {
		request.Header = x.header.Clone()
	}
	if x.scheme != "" && c.token != "" {
		request.Header.Set("Authorization", x.scheme+" "+c.token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("cannot reach %s: %w", c.base, cmp.Or(errors.Unwrap(err), err))
	}
	defer func() { _ = response.Body.Close() }()
	largest := cmp.Or(x.largest, 1<<20)
	reply, err := io.ReadAll(io.LimitReader(response.Body, largest+1))
	if err != nil {
		return fmt.Errorf("reading the reply of %s: %w", c.base, err)
	}
	x.status, x.replyHeader, x.reply = response.StatusCode, response.Header, reply
	switch {
	case x.status == http.StatusUnauthorized || x.status == http.StatusForbidden:
		return fmt.Errorf("%s answered %s%s; set %s to a token that may %s", c.base, response.Status, explanation(reply), TokenVariable, cmp.Or(x.scope, "upload"))
	case x.status/100 != 2:
		return fmt.Errorf("%s answered %s%s", c.base, response.Status, explanation(reply))
	case x.largest > 0 && int64(len(reply)) > largest:
		return fmt.Errorf("the reply of %s is larger than %d MiB; ask for less", c.base, largest>>20)
	case x.result != nil && json.Unmarshal(reply, x.result) != nil:
		return fmt.Errorf("%s did not answer as a Sextant or Sourcegraph server does; check the address", c.base)
	}
	return nil
}

// explanation returns what an error's body says, unless it is a web page.
func explanation(reply []byte) string {
	var structured struct{ Error struct{ Message string } }
	text := strings.Join(strings.Fields(string(reply)), " ")
	if json.Unmarshal(reply, &structured) == nil && structured.Error.Message != "" {
		text = structured.Error.Message
	}
	// A long text is left out whole, since a token cut in two would not be recognised.
	if text == "" || text[0] == '<' || len(text) > 1000 {
		return ""
	}
	return " (" + text + ")"
}
