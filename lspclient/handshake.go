package lspclient

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

type object = map[string]any

// initialize offers no position encoding, which leaves UTF-16: the only one
// that every server speaks.
func (c *Client) initialize(ctx context.Context) error {
	capabilities := object{
		"workspace": object{
			"configuration":    true,
			"workspaceFolders": true,
			// This tells servers to rely on Changed, not on a watcher that could lag.
			"didChangeWatchedFiles": object{"dynamicRegistration": true, "relativePatternSupport": true},
		},
		"window": object{"workDoneProgress": true},
		"textDocument": object{
			"documentSymbol": object{"hierarchicalDocumentSymbolSupport": true},
			"definition":     object{},
			"implementation": object{},
			"references":     object{},
		},
	}
	if c.config.PullsDiagnostics {
		capabilities["textDocument"].(object)["diagnostic"] = object{"dynamicRegistration": true}
	}
	if c.config.Experimental != nil {
		capabilities["experimental"] = c.config.Experimental
	}
	params := object{
		"processId":        os.Getpid(),
		"clientInfo":       object{"name": "sextant"},
		"rootUri":          nil,
		"workspaceFolders": c.folders(),
		"capabilities":     capabilities,
	}
	if len(c.config.Folders) > 0 {
		params["rootUri"] = URI(c.config.Folders[0])
	}
	if c.config.Options != nil {
		params["initializationOptions"] = c.config.Options
	}
	encoded, err := json.Marshal(params)
	if err != nil {
		return fmt.Errorf("%s: encoding its options: %w", c.config.Name, err)
	}
	if err := c.Call(ctx, protocol.MethodInitialize, json.RawMessage(encoded), nil); err != nil {
		return err
	}
	return c.Notify(ctx, protocol.MethodInitialized, object{})
}

func (c *Client) folders() []protocol.WorkspaceFolder {
	folders := make([]protocol.WorkspaceFolder, len(c.config.Folders))
	for i, path := range c.config.Folders {
		folders[i] = protocol.WorkspaceFolder{URI: uri.File(path), Name: filepath.Base(path)}
	}
	return folders
}
