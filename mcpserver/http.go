package mcpserver

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/server"
)

// MaxRequestSize is the size in bytes of the largest request.
const MaxRequestSize = 4 << 20

// Path is where [Server.Serve] answers.
const Path = "/mcp"

// ErrNeedsToken is the cause when Serve refuses to serve other machines without a token.
var ErrNeedsToken = errors.New("an address other than loopback needs a token")

// Handler returns the Streamable HTTP transport. It keeps no sessions, so any replica can answer any
// request, and a Call's context carries the values of the request's.
//
// It refuses requests from other sites' pages, but authenticates nobody. Mount it behind your own
// authentication, or use [Server.Serve].
func (s *Server) Handler() http.Handler {
	transport := server.NewStreamableHTTPServer(s.mcp,
		server.WithStateLess(true),
		server.WithDisableStreaming(true), // the server sends nothing unasked
		server.WithStreamableHTTPLogger(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))),
		server.WithMaxRequestBodyBytes(MaxRequestSize),
		server.WithDisableLocalhostProtection(true), // Serve checks Host; a proxy on loopback passes on any
	)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if origin := r.Header.Get("Origin"); origin != "" {
			if page, err := url.Parse(origin); err != nil || page.Host != r.Host && !isLoopback(page.Hostname()) {
				http.Error(w, "requests from other sites are refused", http.StatusForbidden)
				return
			}
		}
		transport.ServeHTTP(w, r)
	})
}

// Serve answers on listener at [Path] until ctx is done, and closes the listener. If token is set,
// every request must bear it. If not, only this machine is served, and only under a loopback name,
// which keeps out pages whose own name has been pointed at it.
func (s *Server) Serve(ctx context.Context, listener net.Listener, token string) error {
	defer func() { _ = listener.Close() }()
	if err := CheckAddress(listener.Addr().String(), token); err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle(Path, s.Handler())
	web := &http.Server{
		Handler:           guard(mux, token),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       5 * time.Minute,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { _ = web.Close() })()
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// CheckAddress reports whether Serve would accept a listener on address, which is "host:port".
func CheckAddress(address, token string) error {
	host, _, err := net.SplitHostPort(address)
	if err == nil && token == "" && !isLoopback(host) {
		return fmt.Errorf("%s: %w", address, ErrNeedsToken)
	}
	return err
}

func guard(next http.Handler, token string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		switch {
		case token == "" && !isLoopback((&url.URL{Host: r.Host}).Hostname()):
			http.Error(w, "without a token, this server answers only as localhost", http.StatusForbidden)
		case token != "" && (!strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1):
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "send the server's token as Authorization: Bearer TOKEN", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}
