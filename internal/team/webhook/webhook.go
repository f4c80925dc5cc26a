// Package webhook verifies and reads the push events of GitHub and GitLab.
//
// An event is taken only as a hint that a branch has moved. Where it is now, and
// from where to fetch it, is never read from the event.
package webhook

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// MaxSize is the size in bytes of the largest event that either host sends.
const MaxSize = 25 << 20

// tolerance is how far the time in a signature may be from ours.
const tolerance = 5 * time.Minute

// Verify reports whether a request proves that its sender has a secret.
func Verify(header http.Header, body []byte, secret string, now time.Time) bool {
	if signature := header.Get("X-Hub-Signature-256"); signature != "" {
		return equal(signature, "sha256="+hex.EncodeToString(sign([]byte(secret), "", body)))
	}
	if token := header.Get("X-Gitlab-Token"); token != "" && equal(token, secret) {
		return true
	}
	encoded, isSigningToken := strings.CutPrefix(secret, "whsec_")
	key, badKey := base64.StdEncoding.DecodeString(encoded)
	timestamp := header.Get("Webhook-Timestamp")
	sent, badTime := strconv.ParseInt(timestamp, 10, 64)
	if !isSigningToken || badKey != nil || badTime != nil || now.Sub(time.Unix(sent, 0)).Abs() > tolerance {
		return false
	}
	want := "v1," + base64.StdEncoding.EncodeToString(sign(key, header.Get("Webhook-Id")+"."+timestamp+".", body))
	return slices.ContainsFunc(strings.Fields(header.Get("Webhook-Signature")), func(signature string) bool { return equal(signature, want) })
}

func sign(key []byte, prefix string, body []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(prefix))
	mac.Write(body)
	return mac.Sum(nil)
}

func equal(a, b string) bool { return hmac.Equal([]byte(a), []byte(b)) }

// Push is a push to a branch, or its deletion.
type Push struct {
	// Delivery is the same when the event is sent again.
	Delivery string
	Branch   string
	// Addresses are those under which the host knows the repository.
	Addresses []string
}

// ErrNoPush means that an event is of another kind, or about a tag.
var ErrNoPush = errors.New("it is no push to a branch")

// Parse reads a verified event.
func Parse(header http.Header, body []byte) (Push, error) {
	if header.Get("X-GitHub-Event") != "push" && header.Get("X-Gitlab-Event") != "Push Hook" {
		return Push{}, ErrNoPush
	}
	if strings.HasPrefix(header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		if form, _ := url.ParseQuery(string(body)); form.Has("payload") {
			body = []byte(form.Get("payload"))
		}
	}
	var event struct {
		Ref        string
		Repository struct {
			CloneURL string `json:"clone_url"`
			HTMLURL  string `json:"html_url"`
			FullName string `json:"full_name"`
		}
		Project struct {
			CloneURL string `json:"git_http_url"`
			FullName string `json:"path_with_namespace"`
		}
	}
	if err := json.Unmarshal(body, &event); err != nil {
		return Push{}, fmt.Errorf("the event is malformed: %w", err)
	}
	branch, isBranch := strings.CutPrefix(event.Ref, "refs/heads/")
	if !isBranch {
		return Push{}, ErrNoPush
	}
	r, p := event.Repository, event.Project
	return Push{
		Delivery:  cmp.Or(header.Get("X-GitHub-Delivery"), header.Get("Webhook-Id"), header.Get("Idempotency-Key"), fmt.Sprintf("%x", sha256.Sum256(body))),
		Branch:    branch,
		Addresses: slices.DeleteFunc([]string{r.CloneURL, r.HTMLURL, r.FullName, p.CloneURL, p.FullName}, func(a string) bool { return a == "" }),
	}, nil
}
