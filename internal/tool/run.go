package tool

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/bundle"
	"github.com/sextant-nav/sextant/internal/ingest"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/search"
)

// Target is what operations run against.
type Target struct {
	Source query.Source
	// Engine keeps Source true to a working tree. It is nil for an index that
	// has none, and then operations marked Local are refused.
	Engine *ingest.Engine
	// Semantic is nil unless the user has named an embedder.
	Semantic *search.Semantic
	// Doubts are gaps of every answer: what is known to be wrong with Source as a whole.
	Doubts []fact.Gap
}

// Call is one run of an operation.
type Call struct {
	Target
	Op   *Op
	Args Args
	// JSON is set when the result will not be read as text.
	JSON bool

	// env is the caller's environment.
	env     []string
	settler query.Settler
	// doubts are gaps of every answer to this call.
	doubts []fact.Gap
}

// Run does what a request asks. Its error is for [Failure].
func Run(ctx context.Context, target Target, request Request) (Response, error) {
	op := Find(request.Op)
	if op == nil {
		return Response{}, Usagef("there is no operation %q", request.Op)
	}
	if op.Local && target.Engine == nil {
		return Response{}, Usagef("%s needs a working tree; run it in a checkout", op.Name)
	}
	args, err := request.Args.checked(op)
	if err != nil {
		return Response{}, err
	}
	if request.Wait > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, request.Wait)
		defer cancel()
	}
	c := &Call{Target: target, Op: op, Args: args, JSON: request.JSON, env: request.Env}
	if target.Engine != nil {
		c.settler = target.Engine
		if op.Query {
			if err := c.refresh(args.Bool("no-refresh") || slices.Contains(request.Env, "SEXTANT_NO_REFRESH=1")); err != nil {
				return Response{}, err
			}
		}
	}
	result, err := op.Run(ctx, c)
	if err != nil {
		return Response{}, forUsers(err)
	}
	return c.respond(result)
}

// refresh brings the index up to date or, if that is not wanted, makes gaps of the drift.
func (c *Call) refresh(asItIs bool) error {
	var err error
	if asItIs {
		var drift []ingest.Drift
		drift, err = c.Engine.Drift()
		for _, d := range drift {
			c.settler = nil // it would refresh
			c.doubts = append(c.doubts, fact.Gap{Path: d.Path, Reason: "changed since it was indexed; ask again without --no-refresh"})
		}
	} else {
		err = c.Engine.Refresh()
	}
	c.doubts = append(c.doubts, c.Engine.Unlisted()...)
	return err
}

// ask runs a query, settling what it needs.
func ask[R any](ctx context.Context, c *Call, question func(*query.Graph) (R, error)) (R, error) {
	return query.Run(ctx, c.Source, c.settler, func(g *query.Graph) (R, error) {
		for _, gap := range slices.Concat(c.Doubts, c.doubts, bundle.Unlisted(g.Snapshot)) {
			g.Doubt(gap)
		}
		return question(g)
	})
}

// forUsers gives a code to the errors for which the request is to blame.
func forUsers(err error) error {
	var lookup *query.LookupError
	var refused *ingest.RefusedError
	switch {
	case errors.As(err, &lookup) && lookup.Ambiguous:
		return &Error{Code: CodeAmbiguous, Message: lookup.Message, Candidates: lookup.Candidates}
	case lookup != nil:
		return &Error{Code: CodeUnknown, Message: lookup.Message, Candidates: lookup.Candidates}
	case errors.As(err, &refused):
		return &Error{Code: CodeRefused, Message: err.Error()}
	}
	return err
}

// Verdict is a [Result] of a check, which can say no.
type Verdict interface{ Passed() bool }

func (c *Call) respond(result Result) (Response, error) {
	var response Response
	if v, ok := result.(Verdict); ok && !v.Passed() {
		response.Exit = ExitCheckFails
	}
	if r, ok := result.(interface{ isComplete() bool }); ok && c.Args.Bool("require-complete") && !r.isComplete() {
		response.Exit = ExitCheckFails
	}
	if !c.JSON {
		if w, ok := result.(interface{ Warning() string }); ok {
			response.Warning = w.Warning()
		}
		response.Output = strings.ToValidUTF8(result.Text(), "\uFFFD")
		return response, nil
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(result)
	response.Output = out.String()
	return response, err
}

// getenv returns a variable of the caller's environment or, failing that, of the workspace's.
func (c *Call) getenv(name string) string {
	for _, entry := range slices.Backward(c.env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	if c.Engine == nil {
		return ""
	}
	return c.Engine.Tools.Getenv(name)
}

// budget returns the size of the answer in tokens, or 0 for no limit.
func (c *Call) budget() int {
	if c.Args.Bool("all") {
		return 0
	}
	return c.Args.Int("budget", cmp.Or(c.Op.Budget, defaultBudget))
}
