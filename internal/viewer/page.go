// Package viewer is the browser's way in: a page that draws the answers of operations, and the
// loopback server behind `sextant viz`.
//
// The page is plain ES modules, served as they are written, so `go install` is the whole build. It
// holds nothing of any repository, and so needs no token itself; all that it shows comes from
// POST api/v1/query/{op}, which [Local] and the team server both answer. It never turns text into
// markup, and its content security policy makes the browser refuse any attempt to.
package viewer

import (
	"bytes"
	"embed"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/sextant-nav/sextant/index/fact"
)

// The files are not read before they are asked for, so they cost other commands nothing.
//
//go:embed page/index.html page/assets/*.js page/assets/*.css page/assets/*.svg
var files embed.FS

// Server says who serves the page.
type Server string

// The servers of the page.
const (
	// Worktree has one working tree, whose edits the page follows.
	Worktree Server = "worktree"
	// Team has many repositories, and the page asks its user for a token.
	Team Server = "team"
)

const securityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// contentTypes doesn't depend on the machine's own table, since a browser refuses a module of another type.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".svg":  "image/svg+xml",
}

// Page returns the handler for "/" and "/assets/". The page's own addresses are relative, so a
// proxy may put it under a prefix.
func Page(server Server) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := strings.TrimPrefix(r.URL.Path, "/")
		if name == "" {
			name = "index.html"
		}
		content, err := files.ReadFile("page/" + name)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		if name == "index.html" {
			content = bytes.Replace(content, []byte(`data-server=""`), []byte(`data-server="`+server+`"`), 1)
		}
		header := w.Header()
		header.Set("Content-Type", contentTypes[path.Ext(name)])
		header.Set("Content-Security-Policy", securityPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-cache")
		header.Set("ETag", `"`+fact.Hash(string(content))+`"`)
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	})
}
