package tool

import "time"

// Request asks for one operation. It travels as JSON.
type Request struct {
	Op   string `json:"op"`
	Args Args   `json:"args,omitempty"`
	// JSON asks for the result's JSON in place of its text.
	JSON bool `json:"json,omitempty"`
	// Wait, if set, bounds the time spent resolving. Past it the answer is what
	// is known, marked incomplete, and the work goes on.
	Wait time.Duration `json:"wait,omitempty"`
	// Env is the caller's environment.
	Env []string `json:"env,omitempty"`
}

// Response is the outcome of a request.
type Response struct {
	// Output is the answer, as text or JSON; empty when there is an Error.
	Output string `json:"output,omitempty"`
	// Warning is for standard error: what an Output for programs cannot say itself.
	Warning string `json:"warning,omitempty"`
	// Exit is the exit status.
	Exit  int    `json:"exit,omitempty"`
	Error *Error `json:"error,omitempty"`
}

// The exit statuses.
const (
	ExitAnswered   = 0
	ExitCheckFails = 1
	ExitBadRequest = 2
	ExitFailed     = 3
)

// Progress is news from a request that is under way: a notice or a count.
type Progress struct {
	// Notice is a line that the user should see, on a terminal or not.
	Notice string `json:"notice,omitempty"`
	// Stage names the work that Done and Total count. Total is 0 when unknown.
	Stage string `json:"stage,omitempty"`
	Done  int    `json:"done,omitempty"`
	Total int    `json:"total,omitempty"`
}
