package score

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// The kinds of disagreement. The last three are about an edge that is right.
const (
	Missing   = "missing"
	False     = "false"
	Enclosing = "enclosing"
	Dispatch  = "dispatch"
	Name      = "name"
)

// Disagreement is a call on which an index and the truth differ.
type Disagreement struct {
	Kind   string
	Call   truth.Call
	Detail string
}

// Result is how an index's rows compare with the truth.
type Result struct {
	Right int
	// Unjudged counts the rows, in the truth's files, on which it has no opinion.
	Unjudged      int
	Disagreements []Disagreement
}

// Count returns the number of disagreements of the given kinds.
func (r Result) Count(kinds ...string) int {
	n := 0
	for _, d := range r.Disagreements {
		if slices.Contains(kinds, d.Kind) {
			n++
		}
	}
	return n
}

// Precision is the share of judged rows that are true; 1 if there are none.
func (r Result) Precision() float64 { return share(r.Right, r.Count(False)) }

// Recall is the share of true calls that have a row; 1 if there are none.
func (r Result) Recall() float64 { return share(r.Right, r.Count(Missing)) }

func share(good, bad int) float64 {
	if bad == 0 {
		return 1
	}
	return float64(good) / float64(good+bad)
}

// Judge is a truth, arranged for look-up.
type Judge struct {
	truth     *truth.Truth
	files     map[string]bool
	functions map[truth.Place]bool
	firstTwin map[truth.Place]truth.Place
	blind     map[string][]truth.Region
	// onLine and ofCallee hold indexes of the truth's calls.
	onLine, ofCallee map[truth.Place][]int
}

// NewJudge arranges the truth.
func NewJudge(t *truth.Truth) *Judge {
	j := &Judge{
		truth: t, files: map[string]bool{}, functions: map[truth.Place]bool{}, firstTwin: map[truth.Place]truth.Place{},
		blind: map[string][]truth.Region{}, onLine: map[truth.Place][]int{}, ofCallee: map[truth.Place][]int{},
	}
	for _, file := range t.Files {
		j.files[file] = true
	}
	for _, twins := range t.Twins {
		for _, twin := range twins {
			j.firstTwin[twin] = twins[0]
		}
	}
	for _, function := range t.Functions {
		j.functions[j.symbol(function.Place)] = true
	}
	for _, region := range t.Blind {
		j.blind[region.Path] = append(j.blind[region.Path], region)
	}
	for i, call := range t.Calls {
		j.onLine[call.Place] = append(j.onLine[call.Place], i)
		j.ofCallee[j.symbol(call.Callee)] = append(j.ofCallee[j.symbol(call.Callee)], i)
	}
	return j
}

// symbol gives all twins one place.
func (j *Judge) symbol(declaration truth.Place) truth.Place {
	return cmp.Or(j.firstTwin[declaration], declaration)
}

func (j *Judge) isCallee(call truth.Call, callee truth.Place) bool {
	return j.symbol(call.Callee) == j.symbol(callee)
}

func (j *Judge) isAlternative(call truth.Call, callee truth.Place) bool {
	return slices.ContainsFunc(call.Or, func(other truth.Place) bool { return j.symbol(other) == j.symbol(callee) })
}

func (j *Judge) hasOpinion(row truth.Call) bool {
	if !j.files[row.Path] || j.truth.OnlyFunctions && !j.functions[j.symbol(row.Callee)] {
		return false
	}
	return !slices.ContainsFunc(j.blind[row.Path], func(r truth.Region) bool {
		return r.From <= row.Line && row.Line <= r.To && (r.Name == "" || r.Name == row.Name)
	})
}

// Edges scores rows by their line and callee. Each true call answers for one
// row, so a row that is repeated or dropped on a line of several calls counts.
func (j *Judge) Edges(rows []truth.Call) Result {
	var result Result
	calls := j.truth.Calls
	taken := make([]bool, len(calls))
	// take returns the rows that no free call fits.
	take := func(rows []truth.Call, fits func(call, row truth.Call) bool) (left []truth.Call) {
		for _, row := range rows {
			n := slices.IndexFunc(j.onLine[row.Place], func(i int) bool { return !taken[i] && fits(calls[i], row) })
			if n < 0 {
				left = append(left, row)
				continue
			}
			i := j.onLine[row.Place][n]
			taken[i] = true
			result.Right++
			if j.isCallee(calls[i], row.Callee) {
				result.Disagreements = append(result.Disagreements, details(calls[i], row)...)
			}
		}
		return left
	}
	rows = take(rows, func(call, row truth.Call) bool {
		return !call.Optional && j.isCallee(call, row.Callee) && len(details(call, row)) == 0
	})
	rows = take(rows, func(call, row truth.Call) bool { return !call.Optional && j.isCallee(call, row.Callee) })
	rows = take(rows, func(call, row truth.Call) bool { return !call.Optional && j.isAlternative(call, row.Callee) })
	for _, row := range rows {
		switch {
		case !j.files[row.Path]:
		case j.isAllowed(row) || !j.hasOpinion(row):
			result.Unjudged++
		default:
			result.Disagreements = append(result.Disagreements, Disagreement{Kind: False, Call: row})
		}
	}
	for i, call := range calls {
		if !taken[i] && !call.Optional {
			result.Disagreements = append(result.Disagreements, Disagreement{Kind: Missing, Call: call})
		}
	}
	slices.SortStableFunc(result.Disagreements, func(a, b Disagreement) int { return a.Call.Compare(b.Call.Place) })
	return result
}

// isAllowed reports whether the truth leaves it to the index to have this row.
func (j *Judge) isAllowed(row truth.Call) bool {
	return slices.ContainsFunc(j.onLine[row.Place], func(i int) bool {
		call := j.truth.Calls[i]
		return call.Optional && j.isCallee(call, row.Callee) || j.isAlternative(call, row.Callee)
	})
}

func details(call, row truth.Call) []Disagreement {
	var found []Disagreement
	differ := func(kind string, known bool, got, want any) {
		if known && got != want {
			found = append(found, Disagreement{kind, call, fmt.Sprintf("got %v, want %v", got, want)})
		}
	}
	differ(Enclosing, call.In != 0, row.In, call.In)
	differ(Dispatch, call.Dispatch != "", row.Dispatch, call.Dispatch)
	differ(Name, call.Name != "", row.Name, call.Name)
	return found
}

// Callers compares the lines of a function's direct callers with the truth.
func (j *Judge) Callers(function truth.Function, direct []truth.Place) []Disagreement {
	var found []Disagreement
	listed := map[truth.Place]int{}
	for _, site := range direct {
		listed[site]++
	}
	for _, i := range j.ofCallee[j.symbol(function.Place)] {
		if call := j.truth.Calls[i]; listed[call.Place] > 0 {
			listed[call.Place]--
		} else if !call.Optional && len(call.Or) == 0 {
			found = append(found, Disagreement{Kind: Missing, Call: call})
		}
	}
	for _, site := range direct {
		row := truth.Call{Place: site, Callee: function.Place, Name: function.Name}
		if listed[site] > 0 && j.hasOpinion(row) && !j.isAllowed(row) {
			listed[site]--
			found = append(found, Disagreement{Kind: False, Call: row})
		}
	}
	return found
}

// Calls returns the number of true calls of a function.
func (j *Judge) Calls(function truth.Function) int { return len(j.ofCallee[j.symbol(function.Place)]) }
