package team

import (
	"context"
	"errors"
	"fmt"

	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/tool"
)

// The codes that the server adds to those of package tool. Only an error with a code
// is shown to a tenant: any other may name the server's files or hosts.
const (
	CodeUnauthorized = "unauthorized"
	CodeForbidden    = "forbidden"
	CodeNotFound     = "not_found"
	CodeTooLarge     = "too_large"
	CodeTooMany      = "too_many_requests"
	CodeUnavailable  = "unavailable"
)

// Refusef returns an error for the tenant to read.
func Refusef(code, format string, args ...any) *tool.Error {
	return &tool.Error{Code: code, Message: fmt.Sprintf(format, args...), Candidates: []string{}}
}

// Shown returns what a tenant may know of an error, and logs the rest.
func (s *Server) Shown(err error) *tool.Error {
	if _, ok := errors.AsType[*tool.Error](err); ok {
		return tool.Failure(err).Error
	}
	switch {
	case errors.Is(err, records.ErrNotFound):
		return Refusef(CodeNotFound, "your organisation has nothing of that name or ID")
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return Refusef(CodeUnavailable, "it was interrupted, or took too long; try again")
	}
	incident := records.NewID()
	s.options.Logger.Error("failure", "incident", incident, "error", err)
	return Refusef(tool.CodeFailed, "the server failed; its log tells why, under incident %d", incident)
}
