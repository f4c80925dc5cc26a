// Package httpapi is the team server's way in: REST, MCP, Sourcegraph's uploads and webhooks.
//
// Each route is declared once, with its scope and its shapes. The handler, the limits
// and the OpenAPI description all come from that list, so no route can be left
// undescribed or unguarded.
package httpapi

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sextant-nav/sextant/internal/publish"
	"github.com/sextant-nav/sextant/internal/team"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/version"
	"github.com/sextant-nav/sextant/internal/viewer"
)

// Options are the settings of [New].
type Options struct {
	// Rate is the requests a second that a token may make, and Burst those at once. A Rate of 0 sets no limit.
	Rate  float64
	Burst int
	// NoMetrics leaves out /metrics, for an operator who serves it elsewhere.
	NoMetrics bool
}

// route is one operation.
type route struct {
	method, path string
	// id names it in the description, the log and the metrics.
	id, summary string
	// scopes are all needed. A route without any takes no token.
	scopes []string
	// params are those of the query, and headers those that it reads.
	params, headers []param
	// body and reply are a value of the JSON's type, or a [media].
	body, reply any
	// status is that of success; 0 means 200.
	status int
	// most is the size of the largest body, where that is not the usual one. Few such
	// requests are taken at once.
	most   int64
	handle func(*call) error
}

type param struct {
	name, help string
	required   bool
}

var (
	read   = []string{records.ScopeRead}
	upload = []string{records.ScopeUpload}
	admin  = []string{records.ScopeAdmin}
)

type api struct {
	*team.Server
	options Options
	log     *slog.Logger
	limits  *limits
}

// New returns the handler for a server.
func New(server *team.Server, o Options) http.Handler {
	a := &api{Server: server, options: o, log: server.Options().Logger, limits: newLimits(o)}
	routes := slices.Concat(a.queryRoutes(), a.uploadRoutes(), a.repositoryRoutes(), a.accountRoutes(), a.operatorRoutes())
	routes = append(routes, describing(routes))
	mux := http.NewServeMux()
	for _, r := range routes {
		mux.Handle(r.method+" "+r.path, a.serve(r))
	}
	// The page holds nothing of any tenant's: it asks its user for a token, and then the routes above.
	mux.Handle("GET /{$}", viewer.Page(viewer.Team))
	mux.Handle("GET /assets/", viewer.Page(viewer.Team))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(publish.ServerHeader, version.String())
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if refusal, pattern := mux.Handler(r); pattern == "" {
			refuseUnrouted(w, r, refusal)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

func (a *api) serve(r route) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		start := time.Now()
		c := &call{w: &recorder{ResponseWriter: w}, Request: request, route: r}
		w.Header().Set("Cache-Control", "no-store")
		if err := a.admit(c); err != nil {
			c.refuse(a.Shown(err))
		}
		status, seconds := max(c.w.status, http.StatusOK), time.Since(start).Seconds()
		a.Metrics.Requests.WithLabelValues(r.id, strconv.Itoa(status)).Observe(seconds)
		level := slog.LevelInfo
		if r.scopes == nil && r.method == http.MethodGet && status == http.StatusOK {
			level = slog.LevelDebug // probes
		}
		// Neither the query nor a header is logged: clients put tokens in both.
		attributes := []any{"operation", r.id, "status", status, "seconds", seconds, "client", request.RemoteAddr}
		if c.token.ID != 0 {
			attributes = append(attributes, "organisation", c.token.Organisation, "token_id", c.token.ID)
		}
		a.log.Log(context.Background(), level, "request", attributes...)
	}
}

// admit runs a route's handler for those who may, within the limits.
func (a *api) admit(c *call) error {
	if c.route.scopes != nil {
		if err := a.authorise(c); err != nil {
			return err
		}
	}
	if err := c.limitBody(); err != nil {
		return err
	}
	if c.route.most > 0 {
		release, err := a.limits.transfer(c)
		if err != nil {
			return err
		}
		defer release()
	}
	return c.route.handle(c)
}

func (a *api) authorise(c *call) (err error) {
	// Sourcegraph's client says "token".
	scheme, secret, _ := strings.Cut(c.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") && !strings.EqualFold(scheme, "token") {
		secret = ""
	}
	if c.token, err = a.Authenticate(c.Context(), strings.TrimSpace(secret)); err != nil {
		return errors.Join(a.limits.stranger(c), err)
	}
	if err := a.limits.request(c.token.ID.String()); err != nil {
		return err
	}
	for _, scope := range c.route.scopes {
		if !c.token.Allows(scope) {
			return team.Refusef(team.CodeForbidden, "the token lacks the scope %q", scope)
		}
	}
	return nil
}
