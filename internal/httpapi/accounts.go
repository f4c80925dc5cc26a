package httpapi

import (
	"errors"
	"net/http"

	"github.com/sextant-nav/sextant/internal/team"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/team/webhook"
	"github.com/sextant-nav/sextant/internal/tool"
)

// Tokens are an organisation's, without their secrets.
type Tokens struct {
	Tokens []records.Token `json:"tokens"`
}

// TokenRequest asks for a token.
type TokenRequest struct {
	Name   string   `json:"name,omitempty" doc:"what it is for"`
	Scopes []string `json:"scopes" enum:"read,upload,admin"`
}

// NewToken is a token with its secret, which is shown only this once.
type NewToken struct {
	records.Token
	Secret string `json:"token"`
}

// Webhooks are an organisation's, without their secrets.
type Webhooks struct {
	Webhooks []records.Webhook `json:"webhooks"`
}

// WebhookRequest asks for a webhook.
type WebhookRequest struct {
	Secret string `json:"secret,omitempty" doc:"made if not given; GitLab's signing token goes here"`
}

// NewWebhook is what to give GitHub or GitLab. The secret is shown only this once.
type NewWebhook struct {
	ID     records.ID `json:"id"`
	Path   string     `json:"path"`
	Secret string     `json:"secret"`
}

func (a *api) accountRoutes() []route {
	const tokens, webhooks, events = "/api/v1/tokens", "/api/v1/webhooks", "/hooks/"
	return []route{{
		method: http.MethodGet, path: tokens, id: "list-tokens", summary: "List the tokens", scopes: admin, reply: Tokens{},
		handle: func(c *call) error {
			all, err := a.DB.Tokens(c.Context(), c.token.Org)
			return c.reply(Tokens{all}, err)
		},
	}, {
		method: http.MethodPost, path: tokens, id: "create-token", summary: "Make a token", scopes: admin,
		body: TokenRequest{}, reply: NewToken{}, status: http.StatusCreated,
		handle: func(c *call) error {
			var r TokenRequest
			if err := c.decode(&r); err != nil {
				return err
			}
			token, secret, err := team.CreateToken(c.Context(), a.DB, c.token.Organisation, r.Name, r.Scopes)
			return c.reply(NewToken{token, secret}, err)
		},
	}, {
		method: http.MethodDelete, path: tokens + "/{id}", id: "revoke-token", summary: "Revoke a token", scopes: admin, status: http.StatusNoContent,
		handle: func(c *call) error { return c.reply(nil, a.DB.RevokeToken(c.Context(), c.token.Org, c.id())) },
	}, {
		method: http.MethodGet, path: webhooks, id: "list-webhooks", summary: "List the webhooks", scopes: admin, reply: Webhooks{},
		handle: func(c *call) error {
			all, err := a.DB.Webhooks(c.Context(), c.token.Org)
			return c.reply(Webhooks{all}, err)
		},
	}, {
		method: http.MethodPost, path: webhooks, id: "create-webhook", summary: "Make an address and a secret for GitHub or GitLab", scopes: admin,
		body: WebhookRequest{}, reply: NewWebhook{}, status: http.StatusCreated,
		handle: func(c *call) error {
			var r WebhookRequest
			if err := c.decode(&r); err != nil {
				return err
			}
			w, err := a.CreateWebhook(c.Context(), c.token.Org, r.Secret)
			return c.reply(NewWebhook{w.ID, events + w.ID.String(), w.Secret}, err)
		},
	}, {
		method: http.MethodDelete, path: webhooks + "/{id}", id: "delete-webhook", summary: "Delete a webhook", scopes: admin, status: http.StatusNoContent,
		handle: func(c *call) error { return c.reply(nil, a.DB.DeleteWebhook(c.Context(), c.token.Org, c.id())) },
	}, {
		method: http.MethodPost, path: events + "{id}", id: "receive-event", summary: "Take an event from GitHub or GitLab, signed with the webhook's secret",
		body: map[string]any{}, most: webhook.MaxSize, reply: team.Receipt{}, status: http.StatusAccepted,
		handle: func(c *call) error {
			receipt, err := a.receive(c)
			if refusal, ok := errors.AsType[*tool.Error](err); ok && refusal.Code == team.CodeUnauthorized {
				err = errors.Join(a.limits.stranger(c), err)
			}
			return c.reply(receipt, err)
		},
	}}
}

func (a *api) receive(c *call) (team.Receipt, error) {
	hook, err := a.Webhook(c.Context(), c.id())
	if err != nil {
		return team.Receipt{}, err
	}
	release, err := a.limits.transferFor(c, hook.Org)
	if err != nil {
		return team.Receipt{}, err
	}
	defer release()
	return a.Receive(c.Context(), hook, c.Header, c.Body)
}
