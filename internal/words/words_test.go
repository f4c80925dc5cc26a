package words

import (
	"strings"
	"testing"
)

// The index holds these terms: if this test has to change, so has index.Format.
func TestTerms(t *testing.T) {
	for text, want := range map[string]string{
		"parseHTTPHeaders":          "pars http header",
		"MAX_RETRY_COUNT":           "max retri count",
		"listURLs IPv4 OAuth2 ETag": "list url ipv4 oauth2 etag",
		"IUser x 42 404 1234567":    "user 404",
		`"line\nbreak"`:             "line break",
		"written, writing; writes":  "write write write",
		"größeÄndern 会话":            "größe ändern 会 话",
		"\xff bad \xc3":             "bad",
		strings.Repeat("a", 40):     "",
	} {
		if got := strings.Join(Terms(text), " "); got != want {
			t.Errorf("Terms(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestDistance(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want int
	}{{"record", "record", 0}, {"recrod", "record", 1}, {"recod", "record", 1}, {"rekords", "record", 2}, {"other", "record", 3}} {
		if got := Distance(c.a, c.b, 2); got != c.want {
			t.Errorf("Distance(%q, %q) = %d, want %d", c.a, c.b, got, c.want)
		}
	}
}
