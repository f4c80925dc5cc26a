package contender

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

// Session is a connection to an MCP server over stdio.
type Session struct{ client *client.Client }

// Connect starts the server and shakes hands. The caller must Close the session.
func Connect(ctx context.Context, server *exec.Cmd) (*Session, error) {
	c, err := client.NewStdioMCPClientWithOptions(server.Path, nil, nil,
		transport.WithCommandFunc(func(context.Context, string, []string, []string) (*exec.Cmd, error) { return server, nil }))
	if err != nil {
		return nil, err
	}
	request := mcp.InitializeRequest{}
	request.Params.ProtocolVersion = "2025-06-18"
	request.Params.ClientInfo = mcp.Implementation{Name: "bench", Version: "1"}
	if _, err := c.Initialize(ctx, request); err != nil {
		return nil, errors.Join(fmt.Errorf("connecting to %s: %w", server.Path, err), c.Close())
	}
	return &Session{c}, nil
}

// Call returns a tool's text. A failure that the tool reports is an [ErrRefused].
func (s *Session) Call(ctx context.Context, tool string, arguments map[string]any) (string, error) {
	result, err := s.client.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: arguments}})
	if err != nil {
		return "", fmt.Errorf("calling %s: %w", tool, err)
	}
	text := ""
	for _, content := range result.Content {
		text += mcp.GetTextFromContent(content)
	}
	if result.IsError {
		return "", fmt.Errorf("%s %v: %w: %s", tool, arguments, ErrRefused, text)
	}
	return text, nil
}

// Close ends the server.
func (s *Session) Close() { _ = s.client.Close() }
