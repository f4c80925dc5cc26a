// Package mcpserver serves a [Backend]'s tools and prompts over the Model Context Protocol, on
// standard input and output or over Streamable HTTP, to clients of every revision since 2024-11-05.
//
// It is made for tools that only read, and that answer in text. Each is announced as read-only, and
// no structured content is sent, since some clients would show that to the model instead. The
// handshake and the lists never wait for the backend.
package mcpserver

import "context"

// A Backend provides the tools. Its methods are called concurrently.
type Backend interface {
	// Tools lists the tools. It is called once, by [New].
	Tools() []Tool
	// Call runs a listed tool and returns its answer. The text of an error goes to the model, so it
	// should say what to do next.
	Call(ctx context.Context, call Call) (string, error)
}

// A Tool describes something that a model can call.
type Tool struct {
	Name, Description string
	Params            []Param
}

// A Param describes an argument. The server announces it, and leaves checking it to the backend.
type Param struct {
	Name, Description string
	// Type is "string", "integer", "boolean", or "array" for a list of strings. Prompts take only strings.
	Type     string
	Required bool
	// Choices, if any, are the only values allowed.
	Choices []string
}

// A Call is one use of a tool.
type Call struct {
	Tool string
	// Arguments are as decoded from JSON. The map is never nil.
	Arguments map[string]any
	// Roots are the local folders that the client has open. See [Options.AskRoots].
	Roots []string
	// Progress tells the client what the call is waiting for, if it asked to know. It is never nil.
	Progress func(message string)
}

// A Prompt is a recipe that a user can pick in the client.
type Prompt struct {
	Name, Description string
	Params            []Param
	// Text writes the message to the model. The required arguments are present.
	Text func(arguments map[string]string) string
}

// Options holds what a server offers besides tools.
type Options struct {
	Name, Version string
	// Instructions tell the model when to use the tools.
	Instructions string
	Prompts      []Prompt
	// AskRoots has a client on standard input asked for its folders. A client over HTTP is never asked:
	// its paths need not be of this machine, and it must not choose what the server reads.
	AskRoots bool
	// Connected, if set, is called on its own goroutine when a client on standard input has arrived, and
	// again when its roots change. It lets a backend start slow work before the first call.
	Connected func(ctx context.Context, roots []string)
}
