package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/sextant-nav/sextant/internal/team"
)

// Health is the reply of a replica that is well.
type Health struct {
	Status string `json:"status"`
}

// Metrics returns the handler of a server's metrics.
func Metrics(server *team.Server) http.Handler {
	return promhttp.HandlerFor(server.Metrics, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}

func (a *api) operatorRoutes() []route {
	routes := []route{{
		method: http.MethodGet, path: "/healthz", id: "health", summary: "See that the process answers", reply: Health{},
		handle: func(c *call) error { return c.reply(Health{"ok"}, nil) },
	}, {
		method: http.MethodGet, path: "/readyz", id: "readiness", summary: "See that its database and storage answer too", reply: Health{},
		handle: func(c *call) error {
			ctx, cancel := context.WithTimeout(c.Context(), 5*time.Second)
			defer cancel()
			if err := a.Ready(ctx); err != nil {
				a.log.Warn("not ready", "error", err)
				return team.Refusef(team.CodeUnavailable, "the database or the storage does not answer; see the log")
			}
			return c.reply(Health{"ok"}, nil)
		},
	}}
	if a.options.NoMetrics {
		return routes
	}
	metrics := Metrics(a.Server)
	return append(routes, route{
		method: http.MethodGet, path: "/metrics", id: "metrics", summary: "Prometheus metrics, which name no tenant", reply: media("text/plain"),
		handle: func(c *call) error {
			metrics.ServeHTTP(c.w, c.Request)
			return nil
		},
	})
}
