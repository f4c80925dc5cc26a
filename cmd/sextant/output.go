package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/sextant-nav/sextant/internal/tool"
)

// A terminal is an output stream, with what is known of who reads it.
type terminal struct {
	io.Writer
	width  int // 0 unless a person is watching, on a terminal that can redraw a line
	colour bool
}

const defaultWidth = 80

func newTerminal(file *os.File) terminal {
	if !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return terminal{Writer: file}
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil || width <= 0 {
		width = defaultWidth
	}
	return terminal{Writer: file, width: width, colour: os.Getenv("NO_COLOR") == ""}
}

// Styles, as parameters of the escape sequence that selects them.
const (
	bold    = "1"
	boldRed = "1;31"
)

func (t terminal) styled(style, text string) string {
	if !t.colour {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// headline sets off an answer's first line, which gives the totals and says whether it is complete.
func (t terminal) headline(answer string) string {
	first, _, _ := strings.Cut(answer, "\n")
	return t.styled(bold, first) + answer[len(first):]
}

// note writes a line that is not part of the answer. If that fails there is nowhere to say so.
func (t terminal) note(format string, args ...any) {
	_, _ = fmt.Fprintf(t, format+"\n", args...)
}

func (a *app) print(text string) error {
	if _, err := io.WriteString(a.stdout, text); err != nil {
		return fmt.Errorf("can't write the answer: %w", err)
	}
	return nil
}

// report prints the outcome of a command that is no operation: value with --json, else a line of text.
func (a *app) report(value any, text string) error {
	if !a.json {
		return a.print(text + "\n")
	}
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printError puts JSON on stdout, where a script looks for the answer, and text on stderr.
func (a *app) printError(failure *tool.Error) {
	if !a.json || a.report(map[string]any{"error": failure}, "") != nil {
		a.stderr.note("%s %v", a.stderr.styled(boldRed, "sextant:"), failure)
	}
}
