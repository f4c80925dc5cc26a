package lang

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"go.lsp.dev/jsonrpc2"

	"github.com/sextant-nav/sextant/lspclient"
)

// Hover returns what a server says of the name at a position of an open file, or ""
// if it knows none. Of an answer in several parts it returns the first.
func Hover(ctx context.Context, client *lspclient.Client, path string, at lspclient.Position) (string, error) {
	type object = map[string]any
	var answer struct {
		Contents json.RawMessage `json:"contents"`
	}
	err := client.Call(ctx, "textDocument/hover", object{
		"textDocument": object{"uri": lspclient.URI(path)}, "position": object{"line": at.Line, "character": at.Character},
	}, &answer)
	if _, refused := errors.AsType[*jsonrpc2.Error](err); refused {
		return "", nil
	}
	parts := []json.RawMessage{answer.Contents}
	if strings.HasPrefix(string(answer.Contents), "[") && json.Unmarshal(answer.Contents, &parts) != nil || len(parts) == 0 {
		return "", err
	}
	var label struct{ Value string }
	_ = json.Unmarshal(parts[0], &label) // a part that is plain text is no label
	return label.Value, err
}
