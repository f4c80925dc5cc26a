package lang

import (
	"fmt"
	"strings"
)

// ToolError is the failure of a program that a language ran.
type ToolError struct {
	Name   string
	Err    error
	Output string
}

func (e *ToolError) Error() string {
	const most = 400
	tail := strings.Join(strings.Fields(e.Output), " ")
	if len(tail) > most {
		tail = "…" + strings.ToValidUTF8(tail[len(tail)-most:], "")
	}
	return fmt.Sprintf("%s failed (%v): %s", e.Name, e.Err, tail)
}

func (e *ToolError) Unwrap() error { return e.Err }
