// Package profile records which functions of a Python repository call which
// while its tests run. Python has no compiler that knows them all.
package profile

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/sextant-nav/sextant/bench/internal/program"
	"github.com/sextant-nav/sextant/bench/internal/repo"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

//go:embed sitecustomize.py
var recorder []byte

// Call says that one function called another, however often.
type Call struct {
	// Path and Span, the first and last line, are the caller's.
	Path   string
	Span   [2]int
	Callee truth.Place
	Name   string
	// Lines are those at which a program may place the callee: its decorators' and its overloads' too.
	Lines []int
	// Classes are those whose objects the callee initialised.
	Classes []string
	// Written is set if the caller has a call that spells the callee's name, or its object's class.
	Written bool
}

// Holds reports whether a place is in the caller.
func (c *Call) Holds(p truth.Place) bool {
	return p.Path == c.Path && c.Span[0] <= p.Line && p.Line <= c.Span[1]
}

// Record runs a shell line in the repository and returns the calls, ordered by callee.
func Record(ctx context.Context, r *repo.Repo, line string) ([]*Call, error) {
	dir, err := os.MkdirTemp("", "sextant-profile-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.WriteFile(filepath.Join(dir, "sitecustomize.py"), recorder, 0o600); err != nil {
		return nil, err
	}
	env := []string{"PYTHONPATH=" + dir, "PYTHONDONTWRITEBYTECODE=1", "PROFILE_ROOT=" + r.Root, "PROFILE_OUTPUT=" + dir}
	// Tests that fail make calls too.
	_, failed := program.Output(program.Command(ctx, r.Root, env, "sh", "-c", line))
	files, _ := filepath.Glob(filepath.Join(dir, "*.json")) // the pattern is well formed
	var calls []*Call
	for _, file := range files {
		var some []*Call
		data, err := os.ReadFile(file)
		if err = cmp.Or(err, json.Unmarshal(data, &some)); err != nil {
			return nil, fmt.Errorf("reading a profile: %w", err)
		}
		calls = append(calls, some...)
	}
	if calls = distinct(calls, r.Ending(".py")); len(calls) == 0 {
		return nil, fmt.Errorf("%q made no call in %s (%v): it must run Python 3.11 or later on these very files, and only add to PYTHONPATH", line, r.Root, failed)
	}
	return calls, ctx.Err()
}

// distinct merges the calls of one pair of functions, and keeps those between the given files.
func distinct(calls []*Call, files []string) []*Call {
	order := func(a, b *Call) int {
		return cmp.Or(a.Callee.Compare(b.Callee), cmp.Compare(a.Path, b.Path), a.Span[0]-b.Span[0], a.Span[1]-b.Span[1])
	}
	slices.SortFunc(calls, order)
	known := map[string]bool{}
	for _, file := range files {
		known[file] = true
	}
	var kept []*Call
	for _, c := range calls {
		switch last := len(kept) - 1; {
		case !known[c.Path] || !known[c.Callee.Path]:
		case last >= 0 && order(kept[last], c) == 0:
			kept[last].Classes, kept[last].Written = append(kept[last].Classes, c.Classes...), kept[last].Written || c.Written
		default:
			kept = append(kept, c)
		}
	}
	return kept
}
