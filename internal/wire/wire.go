// Package wire finds where code meets the network: routes, requests, RPCs and
// messages, each as an [End], and links the ends that fit.
//
// A call is a library's because the compiler resolves it to that library or, where
// no compiler does, because its receiver comes from an import of it. What the call
// does is a row in libraries/. Its paths, URLs and topics are worked out by
// following values backwards through variables, fields and functions; where one
// depends on a parameter, the call is read again for each caller.
//
// This is inference. Branches are not told apart, a field holds whatever any code
// stores in it, and what is only known at run time stays a hole such as {name}.
// Test code is left out. Nothing is stored, so the ends are as fresh as the index.
package wire

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// Kind is what an end does.
type Kind string

// The kinds of ends.
const (
	Serves     Kind = "route"     // answers requests: a route, or an RPC's implementation
	Requests   Kind = "request"   // sends one
	Publishes  Kind = "publish"   // sends a message
	Subscribes Kind = "subscribe" // receives messages
	Binds      Kind = "bind"      // leads an exchange's messages to a queue
	Declares   Kind = "exchange"  // says an exchange's kind, in its pattern
)

// The protocols that have rules of their own for what fits. In any other, names must be equal.
const (
	HTTP  = "http"
	GRPC  = "grpc"
	NATS  = "nats"
	AMQP  = "amqp"
	Kafka = "kafka"
)

// AnyMethod is the method of a route that answers all, and of a request whose method is not constant.
const AnyMethod = "ANY"

// End is one place where code meets the network.
type End struct {
	Kind     Kind   `json:"kind"`
	Protocol string `json:"protocol"`
	Method   string `json:"method,omitempty"`
	// Pattern is a path with all its prefixes, a topic, or an RPC's "Service/Method".
	Pattern string `json:"pattern"`
	// Base is what comes before the path of a request's URL.
	Base     string `json:"base,omitempty"`
	Exchange string `json:"exchange,omitempty"`
	Queue    string `json:"queue,omitempty"`
	// Target is the exchange that a binding leads to, in place of a queue.
	Target string `json:"target,omitempty"`
	// Subtree is set for a route that also answers all paths under its own.
	Subtree bool `json:"subtree,omitempty"`
	// Handler is what runs for a route or a subscription, and for the others the code that sends.
	Handler    Code   `json:"handler"`
	Middleware []Code `json:"middleware"`
	// Evidence says why the call is taken for one of Library's.
	Library  string `json:"library"`
	Evidence string `json:"evidence"`
	// Vague is set when too little of the pattern is constant to match it.
	Vague bool `json:"vague,omitempty"`
	// PrefixUnknown is set for a route whose router is part of another, if it was not found of which.
	PrefixUnknown bool `json:"prefix_unknown,omitempty"`
	// Tentative is set for a call that counts only if something serves it.
	Tentative bool `json:"tentative,omitempty"`

	// Repository is empty for the one that is being asked.
	Repository string `json:"repo,omitempty"`
	Service    string `json:"service"`
	// Path, Line and Offset are those of the call or, for a wrapper, of the wrapper's call.
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Offset int    `json:"offset"`
}

// Code is a function, or the declaration around one that has no name. It has no ID
// where only its spelling is known.
type Code struct {
	ID     fact.ID   `json:"id"`
	Name   string    `json:"name"`
	Kind   fact.Kind `json:"kind"`
	Path   string    `json:"path"`
	Line   int       `json:"line"`
	Inline bool      `json:"inline,omitempty"`
	// Span is the code that runs.
	Span fact.Span `json:"-"`
}

// String returns the end as people say it: "POST /login", "nats user.verified".
func (e *End) String() string {
	switch {
	case e.Protocol == HTTP:
		return e.Method + " " + e.Base + e.Pattern
	case e.Kind == Subscribes && e.Queue != "":
		return e.Protocol + " queue " + e.Queue
	case e.Exchange != "":
		return strings.TrimSpace(e.Protocol + " " + e.Exchange + " " + e.Pattern)
	}
	return e.Protocol + " " + e.Pattern
}

// Place returns the end's file and line.
func (e *End) Place() string { return fmt.Sprintf("%s:%d", e.Path, e.Line) }

// Handle returns a text that [Named] takes for this end alone.
func (e *End) Handle() string { return e.String() + " @" + e.Place() }

// IsRoute reports whether the end answers HTTP requests.
func (e *End) IsRoute() bool { return e.Kind == Serves && e.Protocol == HTTP }

// Index is what ends are found in.
type Index interface {
	lang.Facts
	Entries() []*index.Entry
	Paths(table index.Table, term string) []string
	Entry(path string) *index.Entry
	Terms(table index.Table, prefix string) iter.Seq[string]
}

// Options steer [Find].
type Options struct {
	// Language returns the language of a name, or nil.
	Language func(name string) lang.Language
	// Libraries come before those that are built in.
	Libraries []config.Library
	// RoutesOnly leaves out all other ends.
	RoutesOnly bool
	// Hasty uses the meanings that are known, and has none resolved.
	Hasty bool
}

// mostPasses bounds how deep functions that are handed a router may hand it on.
const mostPasses = 5

// Find returns the ends of an index, ordered by path and position. It fails only
// for a library that is badly described.
func Find(facts Index, o Options) ([]*End, error) {
	known, err := builtIn()
	if err != nil {
		return nil, err
	}
	added, err := parseLibraries(o.Libraries)
	if err != nil {
		return nil, err
	}
	repo := newRepository(facts, o)
	libraries := repo.inUse(append(added, known...))
	plugins := map[*expr.Func]*library{}
	for pass := 1; ; pass++ {
		a, before := newAnalysis(repo, libraries, plugins), len(plugins)
		a.run()
		if len(plugins) == before || pass == mostPasses {
			return distinct(a.ends), nil
		}
	}
}

// distinct orders ends, and makes one of those that different ways led to.
func distinct(ends []*End) []*End {
	compare := func(a, b *End) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Offset-b.Offset, cmp.Compare(a.Kind, b.Kind),
			cmp.Compare(a.String(), b.String()), cmp.Compare(a.Pattern, b.Pattern), cmp.Compare(a.Handler.ID, b.Handler.ID))
	}
	slices.SortStableFunc(ends, func(a, b *End) int { return cmp.Or(compare(a, b), len(b.Middleware)-len(a.Middleware)) })
	return slices.CompactFunc(ends, func(a, b *End) bool { return compare(a, b) == 0 })
}
