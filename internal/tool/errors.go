package tool

import (
	"errors"
	"fmt"
	"strings"
)

// Error is a failure as users see it.
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	// Candidates are strings to paste back in place of a symbol.
	Candidates []string `json:"candidates"`
}

// The codes of errors. All but CodeFailed blame the request.
const (
	CodeUsage     = "usage"
	CodeUnknown   = "unknown_symbol"
	CodeAmbiguous = "ambiguous_symbol"
	CodeRefused   = "refused_file"
	CodeFailed    = "failed"
)

// Error returns the message, and below it the candidates.
func (e *Error) Error() string {
	return strings.Join(append([]string{e.Message}, e.Candidates...), "\n  ")
}

// Usagef returns an error that blames the request.
func Usagef(format string, args ...any) *Error {
	return &Error{Code: CodeUsage, Message: fmt.Sprintf(format, args...)}
}

// Failure returns the response for an error.
func Failure(err error) Response {
	e := &Error{Code: CodeFailed, Message: err.Error()}
	errors.As(err, &e)
	if e.Candidates == nil {
		e.Candidates = []string{}
	}
	if e.Code == CodeFailed {
		return Response{Exit: ExitFailed, Error: e}
	}
	return Response{Exit: ExitBadRequest, Error: e}
}
