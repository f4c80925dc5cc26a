package score

import (
	"slices"

	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// reach is how many lines a chain of calls, or an overload set, may span.
const reach = 30

// Align forgives another program its conventions. It moves a row that is placed
// where its expression starts, or whose callee is placed at an attribute or a
// later overload, to the true call of that name just below.
func (j *Judge) Align(rows []truth.Call) []truth.Call {
	rows = slices.Clone(rows)
	taken := make([]bool, len(j.truth.Calls))
	placed := make([]bool, len(rows))
	for below := range reach {
		for n, row := range rows {
			for _, i := range j.onLine[truth.Place{Path: row.Path, Line: row.Line + below}] {
				call := j.truth.Calls[i]
				near := call.Name == row.Name && call.Callee.Path == row.Callee.Path && !j.functions[row.Callee] &&
					max(call.Callee.Line-row.Callee.Line, row.Callee.Line-call.Callee.Line) <= reach
				if !placed[n] && !taken[i] && (near || j.isCallee(call, row.Callee)) {
					rows[n], placed[n], taken[i] = call, true, true
				}
			}
		}
	}
	return rows
}
