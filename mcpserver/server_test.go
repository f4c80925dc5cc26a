package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"testing"
	"time"
)

// fixture has the tools that the conformance suite calls by name, and two of its own.
type fixture struct {
	waiting chan struct{} // receives when "wait" has begun
}

func (fixture) Tools() []Tool {
	var tools []Tool
	for _, name := range []string{"roots", "test_error_handling", "test_simple_text", "test_tool_with_progress", "wait"} {
		tools = append(tools, Tool{Name: name, Description: "A test."})
	}
	return tools
}

func (f fixture) Call(ctx context.Context, call Call) (string, error) {
	switch call.Tool {
	case "roots":
		return strings.Join(call.Roots, ","), nil
	case "test_error_handling":
		return "", errors.New("it failed")
	case "wait":
		f.waiting <- struct{}{}
		<-ctx.Done()
	case "test_tool_with_progress":
		for step := range 3 {
			call.Progress(fmt.Sprint("step ", step))
			time.Sleep(50 * time.Millisecond)
		}
	}
	return "done", ctx.Err()
}

var fixtureOptions = Options{
	Name: "fixture", Version: "1", Instructions: "Use it.", AskRoots: true,
	Prompts: []Prompt{
		{Name: "test_simple_prompt", Description: "A test.", Text: func(map[string]string) string { return "Hello." }},
		{
			Name: "test_prompt_with_arguments", Description: "A test.",
			Params: []Param{{Name: "arg1", Required: true}, {Name: "arg2", Required: true}},
			Text:   func(arguments map[string]string) string { return fmt.Sprint(arguments) },
		},
	},
}

// TestMain serves the fixture when a client under test starts this program.
func TestMain(m *testing.M) {
	if os.Getenv("SERVE_FIXTURE") == "" {
		os.Exit(m.Run())
	}
	if err := New(fixture{}, fixtureOptions).ServeStdio(context.Background(), os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func TestSchemaHoldsNothingEmpty(t *testing.T) {
	for want, params := range map[string][]Param{
		`{"type":"object","properties":{}}`: nil,
		`{"type":"object","properties":{"a":{"type":"string","description":"A","enum":["x"]},` +
			`"b":{"type":"array","items":{"type":"string"}}},"required":["a"]}`: {
			{Name: "a", Type: "string", Description: "A", Choices: []string{"x"}, Required: true}, {Name: "b", Type: "array"},
		},
	} {
		if got := string(describeTool(Tool{Params: params}).RawInputSchema); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
