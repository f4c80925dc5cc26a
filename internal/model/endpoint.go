// Package model calls language models over HTTP: any endpoint that speaks OpenAI's
// API, and Voyage's. It sends only what it is given, only to the address it is
// given, and follows no redirect.
package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Endpoint is where a model is served.
type Endpoint struct {
	// URL is the API's base, such as "http://localhost:11434/v1".
	URL string
	// Key is sent as a bearer token, unless it is empty.
	Key string
	// Backoff is the wait before the first retry, which then doubles; 0 means half a second.
	Backoff time.Duration
	// Timeout bounds each attempt; 0 means two minutes.
	Timeout time.Duration
}

// ErrMalformed is a reply that came, and is of no use.
var ErrMalformed = errors.New("the reply is malformed")

// StatusError is an endpoint's refusal.
type StatusError struct {
	Status  int
	Message string

	retryAfter time.Duration
	// isFinal is set when asking again cannot help.
	isFinal bool
}

func (e *StatusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %s", e.Status, http.StatusText(e.Status), e.Message), ": ")
}

// IsTooLong reports whether an error is the refusal of a request for its size.
func IsTooLong(err error) bool {
	var refusal *StatusError
	return errors.As(err, &refusal) && refusal.isTooLong()
}

// isTooLong reports whether the endpoint refused a text or a batch for its size.
func (e *StatusError) isTooLong() bool {
	message := strings.ToLower(e.Message)
	return e.Status == http.StatusRequestEntityTooLarge || e.Status != http.StatusTooManyRequests &&
		(strings.Contains(message, "too large") || strings.Contains(message, "too long") ||
			strings.Contains(message, "context length") || strings.Contains(message, "context size"))
}

const (
	attempts       = 5
	longestWait    = time.Minute
	attemptTimeout = 2 * time.Minute
	largestReply   = 64 << 20
)

var client = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// post sends a request as JSON and decodes the reply. It asks again after a
// refusal that may pass, for as long as ctx lets it.
func (e Endpoint) post(ctx context.Context, path string, request, reply any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	wait := cmp.Or(e.Backoff, 500*time.Millisecond)
	for attempt := 1; ; attempt++ {
		err := e.try(ctx, path, body, reply)
		var refusal *StatusError
		isPassing := errors.As(err, &refusal) && !refusal.isFinal || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if !isPassing || attempt == attempts {
			return err
		}
		pause := wait/2 + rand.N(wait/2+1)
		if refusal != nil && refusal.retryAfter > 0 {
			pause = min(refusal.retryAfter, longestWait)
		}
		select {
		case <-time.After(pause):
			wait *= 2
		case <-ctx.Done():
			return err
		}
	}
}

func (e Endpoint) try(ctx context.Context, path string, body []byte, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(e.Timeout, attemptTimeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(strings.TrimSuffix(e.URL, "/"), path)+path, bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if e.Key != "" {
		request.Header.Set("Authorization", "Bearer "+e.Key)
	}
	response, err := client.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(io.LimitReader(response.Body, largestReply))
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return e.refusal(response, data)
	}
	if err := json.Unmarshal(data, reply); err != nil {
		return fmt.Errorf("%w: it is not the JSON that the API defines: %w", ErrMalformed, err)
	}
	return nil
}

// withoutURL keeps an address, which may hold a secret, out of messages.
func withoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}

func (e Endpoint) refusal(response *http.Response, body []byte) *StatusError {
	var said struct {
		Detail string
		Error  struct{ Message string }
	}
	_ = json.Unmarshal(body, &said) // a reply of another shape is shown as it is
	refusal := &StatusError{Status: response.StatusCode, Message: strings.TrimSpace(cmp.Or(said.Error.Message, said.Detail, string(body)))}
	if e.Key != "" {
		refusal.Message = strings.ReplaceAll(refusal.Message, e.Key, "[key]")
	}
	switch status := response.StatusCode; {
	case response.Header.Get("X-Should-Retry") != "":
		refusal.isFinal = response.Header.Get("X-Should-Retry") != "true"
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status == http.StatusTooManyRequests:
	default:
		refusal.isFinal = status < http.StatusInternalServerError || refusal.isTooLong()
	}
	if ms, err := strconv.ParseFloat(response.Header.Get("Retry-After-Ms"), 64); err == nil {
		refusal.retryAfter = time.Duration(ms * float64(time.Millisecond))
	} else if seconds, err := strconv.ParseFloat(response.Header.Get("Retry-After"), 64); err == nil {
		refusal.retryAfter = time.Duration(seconds * float64(time.Second))
	}
	return refusal
}
