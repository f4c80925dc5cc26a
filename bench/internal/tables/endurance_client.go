package tables

import (
	"context"
	"errors"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"strings"

	"github.com/sextant-nav/sextant/bench/internal/churn"
	"github.com/sextant-nav/sextant/bench/internal/contender"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// client asks seeded questions about the functions that a repository began with.
type client struct {
	sextant *contender.Sextant
	// session is nil for a client of the command line.
	session *contender.Session
	calls   []truth.Call
	random  *rand.Rand

	asked    int
	failures []string
}

func (c *client) ask(ctx context.Context) {
	call := c.calls[c.random.IntN(len(c.calls))]
	symbol := call.Callee.Path + ":" + call.Name
	questions := []struct{ command, tool, argument, value string }{
		{"callers", "callers", "symbol", symbol},
		{"refs", "callers", "symbol", symbol},
		{"callees", "trace", "symbol", symbol},
		{"show", "show", "symbol", symbol},
		{"impact", "impact", "symbol", symbol},
		{"impact", "impact", "base", "--base=" + churn.Base()},
		{"search", "search", "query", call.Name},
		{"grep", "grep", "pattern", regexp.QuoteMeta(call.Name)},
		{"map", "map", "path", "."},
	}
	q := questions[c.random.IntN(len(questions))]
	var err error
	var refused bool
	if c.session != nil {
		_, err = c.session.Call(ctx, q.tool, map[string]any{q.argument: strings.TrimPrefix(q.value, "--base=")})
		refused = errors.Is(err, contender.ErrRefused) && !strings.Contains(err.Error(), "failed inside Sextant")
	} else {
		_, err = c.sextant.Run(ctx, q.command, q.value)
		exit, ok := errors.AsType[*exec.ExitError](err)
		refused = ok && exit.ExitCode() == 2
	}
	c.asked++
	// An edit may have taken the symbol away.
	if err != nil && (!refused || q.argument != "symbol") {
		c.failures = append(c.failures, "failed: "+err.Error())
	}
}
