package model

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

// The variables of the environment that name a chat model.
const (
	URLVariable     = "SEXTANT_BASE_URL"
	ModelVariable   = "SEXTANT_MODEL"
	KeyVariable     = "SEXTANT_API_KEY"
	TimeoutVariable = "SEXTANT_MODEL_TIMEOUT"
)

const (
	// usualChatTimeout allows for a local model that has other requests queued.
	usualChatTimeout = 5 * time.Minute
	// longestReply, in tokens, leaves room for a model that thinks first, and ends one that rambles.
	longestReply = 2048
)

// Chat has a model answer messages. It is safe for concurrent use.
type Chat struct {
	Endpoint
	Model string

	// hasNewLimit is set once the endpoint has refused max_tokens. Some know only
	// that name, and some only max_completion_tokens.
	hasNewLimit atomic.Bool
}

// NewChat returns the model that the environment names. There is no default, so
// that no source goes anywhere that the user has not chosen.
func NewChat(getenv func(name string) string) (*Chat, error) {
	get := func(name string) string { return strings.TrimSpace(getenv(name)) }
	c := &Chat{Endpoint: Endpoint{URL: get(URLVariable), Key: get(KeyVariable), Timeout: usualChatTimeout}, Model: get(ModelVariable)}
	if c.URL == "" || c.Model == "" {
		return nil, fmt.Errorf("set %s to an OpenAI-compatible API, such as http://localhost:11434/v1, %s to a model there, and %s if it needs a key",
			URLVariable, ModelVariable, KeyVariable)
	}
	if u, err := url.Parse(c.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("%s must be an address that starts with http:// or https://", URLVariable)
	}
	if text := get(TimeoutVariable); text != "" {
		var err error
		if c.Timeout, err = time.ParseDuration(text); err != nil || c.Timeout <= 0 {
			return nil, fmt.Errorf("%s must be a time such as 90s or 10m, not %q", TimeoutVariable, text)
		}
	}
	return c, nil
}

// Message is one turn of a conversation.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Reply is a model's answer.
type Reply struct {
	Text string
	// IsCut is set when the model was stopped at the limit on its length.
	IsCut bool
	Usage Usage
}

// Usage is what an endpoint says that it counted.
type Usage struct {
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
}

// Plus returns the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.PromptTokens + v.PromptTokens, u.CompletionTokens + v.CompletionTokens}
}

type chatRequest struct {
	Model               string    `json:"model"`
	Messages            []Message `json:"messages"`
	MaxTokens           int       `json:"max_tokens,omitempty"`
	MaxCompletionTokens int       `json:"max_completion_tokens,omitempty"`
}

// Complete returns the model's answer to messages.
func (c *Chat) Complete(ctx context.Context, messages []Message) (Reply, error) {
	request := chatRequest{Model: c.Model, Messages: messages, MaxTokens: longestReply}
	if c.hasNewLimit.Load() {
		request.MaxTokens, request.MaxCompletionTokens = 0, longestReply
	}
	var reply struct {
		Choices []struct {
			Message      Message
			FinishReason string `json:"finish_reason"`
		}
		Usage Usage
	}
	var refusal *StatusError
	switch err := c.post(ctx, "/chat/completions", request, &reply); {
	case errors.As(err, &refusal) && refusal.Status == http.StatusBadRequest && request.MaxTokens > 0 && !IsTooLong(err) &&
		strings.Contains(refusal.Message, "max_completion_tokens"):
		c.hasNewLimit.Store(true)
		return c.Complete(ctx, messages)
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		return Reply{}, fmt.Errorf("no reply in %s, which %s sets: %w", c.Timeout, TimeoutVariable, context.DeadlineExceeded)
	case err != nil:
		return Reply{}, err
	case len(reply.Choices) == 0:
		return Reply{Usage: reply.Usage}, fmt.Errorf("%w: it has no choices", ErrMalformed)
	}
	return Reply{reply.Choices[0].Message.Content, reply.Choices[0].FinishReason == "length", reply.Usage}, nil
}
