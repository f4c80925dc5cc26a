package webhook

import (
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"
)

func headers(pairs ...string) http.Header {
	h := http.Header{}
	for pair := range slices.Chunk(pairs, 2) {
		h.Set(pair[0], pair[1])
	}
	return h
}

func TestVerify(t *testing.T) {
	// The example in GitHub's documentation.
	const secret, body, signature = "It's a Secret to Everybody", "Hello, World!", "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
	key := []byte("0123456789abcdef")
	signingToken := "whsec_" + base64.StdEncoding.EncodeToString(key)
	signed := func(at string) http.Header {
		good := base64.StdEncoding.EncodeToString(sign(key, "7."+at+".", []byte(body)))
		return headers("webhook-id", "7", "webhook-timestamp", at, "webhook-signature", "v1,b2xk v1,"+good)
	}
	for name, c := range map[string]struct {
		header       http.Header
		secret, body string
		want         bool
	}{
		"GitHub":                  {headers("X-Hub-Signature-256", signature), secret, body, true},
		"GitHub, another body":    {headers("X-Hub-Signature-256", signature), secret, body + " ", false},
		"GitLab's token":          {headers("X-Gitlab-Token", secret), secret, body, true},
		"GitLab, a part of it":    {headers("X-Gitlab-Token", secret[:8]), secret, body, false},
		"GitLab's signature":      {signed("1000"), signingToken, body, true},
		"GitLab, another body":    {signed("1000"), signingToken, "", false},
		"GitLab, an old event":    {signed("600"), signingToken, body, false},
		"GitLab, no key to check": {signed("1000"), secret, body, false},
		"nothing":                 {headers(), secret, body, false},
	} {
		if got := Verify(c.header, []byte(c.body), c.secret, time.Unix(1010, 0)); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestParse(t *testing.T) {
	const event = `{"ref": "refs/heads/a/b", "repository": {"full_name": "acme/shop", "created_at": 5}}`
	form := url.Values{"payload": {event}}.Encode()
	push, err := Parse(headers("X-GitHub-Event", "push", "Content-Type", "application/x-www-form-urlencoded"), []byte(form))
	if err != nil || push.Branch != "a/b" || !slices.Equal(push.Addresses, []string{"acme/shop"}) || push.Delivery == "" {
		t.Errorf("a form: %+v, %v", push, err)
	}
	if _, err := Parse(headers("X-Gitlab-Event", "Tag Push Hook"), []byte(event)); !errors.Is(err, ErrNoPush) {
		t.Errorf("a tag: %v", err)
	}
	if _, err := Parse(headers("X-GitHub-Event", "push"), []byte(event[:20])); err == nil || errors.Is(err, ErrNoPush) {
		t.Errorf("half an event: %v", err)
	}
}
