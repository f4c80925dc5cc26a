package lang

import (
	"fmt"
	"os/exec"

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

// RunTool runs an indexer's command, and on failure returns an error that holds
// the end of its output.
func RunTool(name string, cmd *exec.Cmd) error {
	output, err := cmd.CombinedOutput()
	if err != nil {
		return &ToolError{Name: name, Err: err, Output: string(output)}
	}
	return nil
}
