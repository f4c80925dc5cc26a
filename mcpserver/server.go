package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// A Server serves one Backend.
type Server struct {
	backend Backend
	options Options
	mcp     *server.MCPServer
}

// New returns a server for backend.
func New(backend Backend, options Options) *Server {
	s := &Server{backend: backend, options: options}
	hooks := &server.Hooks{}
	hooks.AddBeforeAny(s.noticeModernClient)
	s.mcp = server.NewMCPServer(options.Name, options.Version,
		server.WithInstructions(options.Instructions),
		server.WithToolCapabilities(false),
		server.WithRecovery(),
		server.WithHooks(hooks),
	)
	for _, tool := range backend.Tools() {
		s.mcp.AddTool(describeTool(tool), s.callTool)
	}
	for _, prompt := range options.Prompts {
		s.mcp.AddPrompt(describePrompt(prompt), prompt.get)
	}
	s.mcp.AddNotificationHandler(string(mcp.MethodNotificationInitialized), s.refreshRoots)
	s.mcp.AddNotificationHandler(string(mcp.MethodNotificationRootsListChanged), s.refreshRoots)
	return s
}

// schema is the part of JSON Schema that a Param needs. What is empty is left out, because a model
// reads the tool list in every conversation.
type schema struct {
	Type        string            `json:"type"`
	Description string            `json:"description,omitempty"`
	Enum        []string          `json:"enum,omitempty"`
	Items       *schema           `json:"items,omitempty"`
	Properties  map[string]schema `json:"properties,omitzero"` // some model providers require it, even empty
	Required    []string          `json:"required,omitempty"`
}

func describeTool(tool Tool) mcp.Tool {
	input := schema{Type: "object", Properties: map[string]schema{}}
	for _, param := range tool.Params {
		property := schema{Type: param.Type, Description: param.Description, Enum: param.Choices}
		if param.Type == "array" {
			property.Enum, property.Items = nil, &schema{Type: "string", Enum: param.Choices}
		}
		input.Properties[param.Name] = property
		if param.Required {
			input.Required = append(input.Required, param.Name)
		}
	}
	raw, _ := json.Marshal(input) // it holds only strings
	return mcp.Tool{
		Name: tool.Name, Description: tool.Description, RawInputSchema: raw,
		Annotations: mcp.ToolAnnotation{
			ReadOnlyHint: new(true), DestructiveHint: new(false), IdempotentHint: new(true), OpenWorldHint: new(false),
		},
	}
}

func (s *Server) callTool(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call := Call{Tool: request.Params.Name, Arguments: request.GetArguments(), Progress: s.progress(ctx, request)}
	if call.Arguments == nil {
		if request.Params.Arguments != nil {
			return mcp.NewToolResultError("the arguments must be a JSON object"), nil
		}
		call.Arguments = map[string]any{}
	}
	if client := stdioClientOf(ctx); client != nil {
		var question *mcp.CallToolResult
		if call.Roots, question = s.rootsFor(ctx, client, request); question != nil {
			return question, nil
		}
		var release func()
		ctx, release = client.outliveInput(ctx)
		defer release()
	}
	text, err := s.backend.Call(ctx, call)
	if err != nil {
		return mcp.NewToolResultError(err.Error()), nil
	}
	return mcp.NewToolResultText(text), nil
}

// progress returns a Call's Progress. The protocol wants a number that only grows, which stages of
// unknown length can't give, so the number counts the messages.
func (s *Server) progress(ctx context.Context, request mcp.CallToolRequest) func(string) {
	if request.Params.Meta == nil || request.Params.Meta.ProgressToken == nil {
		return func(string) {}
	}
	var (
		mu   sync.Mutex
		sent int
	)
	return func(message string) {
		mu.Lock()
		defer mu.Unlock()
		sent++
		// A lost notification costs nothing: the answer still comes.
		_ = s.mcp.SendNotificationToClient(ctx, string(mcp.MethodNotificationProgress), map[string]any{
			"progressToken": request.Params.Meta.ProgressToken, "progress": sent, "message": message,
		})
	}
}

func describePrompt(prompt Prompt) mcp.Prompt {
	described := mcp.Prompt{Name: prompt.Name, Description: prompt.Description}
	for _, param := range prompt.Params {
		described.Arguments = append(described.Arguments,
			mcp.PromptArgument{Name: param.Name, Description: param.Description, Required: param.Required})
	}
	return described
}

func (p Prompt) get(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	for _, param := range p.Params {
		if param.Required && strings.TrimSpace(request.Params.Arguments[param.Name]) == "" {
			reason := fmt.Sprintf("the prompt %s needs %s: %s", p.Name, param.Name, param.Description)
			return nil, server.NewHandlerError(invalidParams(reason))
		}
	}
	message := mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(p.Text(request.Params.Arguments)))
	return mcp.NewGetPromptResult(p.Description, []mcp.PromptMessage{message}), nil
}

// invalidParams is an error that blames the request, not the server.
type invalidParams string

func (e invalidParams) Error() string { return string(e) }

func (e invalidParams) JSONRPCError() mcp.JSONRPCError {
	return mcp.JSONRPCError{Error: mcp.NewJSONRPCErrorDetails(mcp.INVALID_PARAMS, string(e), nil)}
}
