package lang

import (
	"fmt"

	"github.com/sextant-nav/sextant/internal/phrase"
)

// ToolError is the failure of a program that a language ran.
type ToolError struct {
	Name   string
	Err    error
	Output string
}

func (e *ToolError) Error() string {
	return fmt.Sprintf("%s failed (%v): %s", e.Name, e.Err, phrase.LastWords(e.Output))
}

func (e *ToolError) Unwrap() error { return e.Err }
