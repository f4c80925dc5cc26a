package mcpadapter

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/mcpserver"
)

// An agent pays for the tool list in every conversation.
func TestToolListIsSmall(t *testing.T) {
	const maxTools, maxBytes = 8, 4300
	var output strings.Builder
	input := strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	if err := mcpserver.New(Backend{}, Options("test")).ServeStdio(t.Context(), input, &output); err != nil {
		t.Fatal(err)
	}
	var list struct {
		Result struct {
			Tools []struct {
				Name, Description string
				InputSchema       json.RawMessage
			}
		}
	}
	if err := json.Unmarshal([]byte(output.String()), &list); err != nil {
		t.Fatal(err)
	}
	size := len(tool.MCPInstructions)
	for _, listed := range list.Result.Tools {
		size += len(listed.Name) + len(listed.Description) + len(listed.InputSchema)
	}
	t.Logf("%d bytes; %d with annotations and framing", size, output.Len()+len(tool.MCPInstructions))
	if count := len(list.Result.Tools); count == 0 || count > maxTools || size > maxBytes {
		t.Errorf("%d tools in %d bytes; the limits are %d and %d", count, size, maxTools, maxBytes)
	}
}

func call(t *testing.T, response tool.Response, name string, arguments map[string]any) (sent tool.Request, text string, err error) {
	backend := Backend{Do: func(_ context.Context, _ []string, request tool.Request, _ func(tool.Progress)) tool.Response {
		sent = request
		return response
	}}
	text, err = backend.Call(t.Context(), mcpserver.Call{Tool: name, Arguments: arguments, Progress: func(string) {}})
	return sent, text, err
}

func TestACheckThatSaysNoIsAnAnswer(t *testing.T) {
	sent, text, err := call(t, tool.Response{Output: "partial\n", Exit: tool.ExitCheckFails},
		"callers", map[string]any{"symbol": "Get", "relation": "refs"})
	if err != nil || text != "partial\n" {
		t.Errorf("got %q, %v", text, err)
	}
	if sent.Op != "refs" || sent.Wait <= 0 || sent.Wait >= limit {
		t.Errorf("sent %+v", sent)
	}
}

func TestAnErrorKeepsItsCandidates(t *testing.T) {
	failure := tool.Failure(&tool.Error{Code: tool.CodeAmbiguous, Message: "which?", Candidates: []string{"A.Get", "B.Get"}})
	if _, _, err := call(t, failure, "callers", nil); err == nil || !strings.Contains(err.Error(), "B.Get") {
		t.Errorf("got %v", err)
	}
}

func TestNoToolTakesAFileOfThisMachine(t *testing.T) {
	for _, listed := range tool.MCPTools() {
		for _, op := range tool.Ops() {
			for _, p := range op.Params {
				sent, _, _ := call(t, tool.Response{}, listed.Name, map[string]any{p.Name: "/elsewhere"})
				if p.File && sent.Op == op.Name {
					t.Errorf("%s passes %s on to %s", listed.Name, p.Name, op.Name)
				}
			}
		}
	}
}
