package httpapi

import (
	"net/http"
	"strings"

	"github.com/sextant-nav/sextant/internal/team"
	"github.com/sextant-nav/sextant/internal/tool"
)

// headerOnly keeps the headers of a reply, and drops the rest.
type headerOnly struct{ http.ResponseWriter }

func (headerOnly) WriteHeader(int)             {}
func (headerOnly) Write(p []byte) (int, error) { return len(p), nil }

// refuseUnrouted gives the mux's own refusal of a request the form of all others.
func refuseUnrouted(w http.ResponseWriter, r *http.Request, refusal http.Handler) {
	refusal.ServeHTTP(headerOnly{w}, r)
	c := &call{w: &recorder{ResponseWriter: w}, Request: r}
	switch allowed := w.Header().Get("Allow"); {
	case allowed != "":
		c.send(http.StatusMethodNotAllowed, Refusal{team.Refusef(tool.CodeUsage, "this route takes %s", allowed)})
	case strings.HasPrefix(r.URL.Path, repositoriesPath+"/"):
		c.refuse(team.Refusef(team.CodeNotFound, "there is no such route; in a path, write each slash of a repository's name as %%2F"))
	default:
		c.refuse(team.Refusef(team.CodeNotFound, "there is no such route; /openapi.json lists them"))
	}
}
