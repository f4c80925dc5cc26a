package viewer

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/sextant-nav/sextant/internal/tool"
)

// largestRequest is the size in bytes of the largest arguments.
const largestRequest = 1 << 20

// Local serves the page and its queries for one worktree, on loopback.
//
// Every user of a machine can reach its loopback, and so can every page in a browser there. So
// queries need a key that is made anew for each run. It travels in the fragment of [Local.URL],
// which no request carries, and then as a bearer token: a cookie would go to all ports of the host.
type Local struct {
	listener net.Listener
	key      string
	do       func(context.Context, tool.Request) tool.Response
}

// Listen takes a port on loopback; 0 means any that is free. Queries are passed to do.
func Listen(ctx context.Context, port int, do func(context.Context, tool.Request) tool.Response) (*Local, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, err
	}
	return &Local{listener, rand.Text(), do}, nil
}

// URL returns the address, with the key, that shows a symbol or, given none, the repository.
func (l *Local) URL(symbol string) string {
	view, params := "", url.Values{"key": {l.key}}
	if symbol != "" {
		view, params["symbol"] = "symbol", []string{symbol}
	}
	return fmt.Sprintf("http://%s/#/%s?%s", l.listener.Addr(), view, params.Encode())
}

// Serve answers until ctx is done, and gives the port back.
func (l *Local) Serve(ctx context.Context) error {
	mux := http.NewServeMux()
	mux.Handle("GET /", Page(Worktree))
	mux.HandleFunc("POST /api/v1/query/{op}", l.query)
	web := &http.Server{
		Handler:           ownPagesOnly(mux),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       5 * time.Minute,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { _ = web.Close() })()
	if err := web.Serve(l.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// ownPagesOnly refuses other sites' pages, also those whose name has been pointed at loopback.
// The port is not checked, since a tunnel may change it.
func ownPagesOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, origin := (&url.URL{Host: r.Host}).Hostname(), r.Header.Get("Origin")
		switch {
		case !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host):
			refuse(w, http.StatusForbidden, "forbidden", "this server answers only as 127.0.0.1 or localhost")
		case origin != "" && origin != "http://"+r.Host:
			refuse(w, http.StatusForbidden, "forbidden", "requests from other pages are refused")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// query answers as the team server's route of the same path does. It only reads, and only the worktree.
func (l *Local) query(w http.ResponseWriter, r *http.Request) {
	if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+l.key)) != 1 {
		w.Header().Set("WWW-Authenticate", "Bearer")
		refuse(w, http.StatusUnauthorized, "unauthorized", "the key is missing or of an earlier run; open the address that `sextant viz` printed")
		return
	}
	op := tool.Find(r.PathValue("op"))
	if op == nil || !op.Query {
		refuse(w, http.StatusNotFound, tool.CodeUsage, fmt.Sprintf("there is no query %q", r.PathValue("op")))
		return
	}
	var args tool.Args
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, largestRequest)).Decode(&args); err != nil && !errors.Is(err, io.EOF) {
		status := http.StatusBadRequest
		if _, is := errors.AsType[*http.MaxBytesError](err); is {
			status = http.StatusRequestEntityTooLarge
		}
		refuse(w, status, tool.CodeUsage, fmt.Sprintf("the body must be a JSON object of arguments: %v", err))
		return
	}
	delete(args, "repo")
	delete(args, "ref")
	for _, p := range op.Params {
		if p.File && args[p.Name] != nil {
			refuse(w, http.StatusBadRequest, tool.CodeUsage, p.Name+" names a file of this machine; pass it on the command line")
			return
		}
	}
	switch response := l.do(r.Context(), tool.Request{Op: op.Name, Args: args, JSON: true}); {
	case response.Error == nil:
		send(w, http.StatusOK, []byte(response.Output))
	case response.Exit == tool.ExitBadRequest:
		sendError(w, http.StatusBadRequest, response.Error)
	default:
		sendError(w, http.StatusInternalServerError, response.Error)
	}
}

func refuse(w http.ResponseWriter, status int, code, message string) {
	sendError(w, status, &tool.Error{Code: code, Message: message, Candidates: []string{}})
}

func sendError(w http.ResponseWriter, status int, failure *tool.Error) {
	body, _ := json.Marshal(map[string]any{"error": failure}) // it holds only strings
	send(w, status, body)
}

func send(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = w.Write(body) // fails only if the page went
}
