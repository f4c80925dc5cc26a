package mcpserver_test

import (
	"context"
	"errors"
	"log"
	"os"
	"strings"

	"github.com/sextant-nav/sextant/mcpserver"
)

// shouter is a Backend with one tool.
type shouter struct{}

func (shouter) Tools() []mcpserver.Tool {
	return []mcpserver.Tool{{
		Name:        "shout",
		Description: "Text in capitals.",
		Params:      []mcpserver.Param{{Name: "text", Type: "string", Required: true}},
	}}
}

func (shouter) Call(_ context.Context, call mcpserver.Call) (string, error) {
	text, ok := call.Arguments["text"].(string)
	if !ok {
		return "", errors.New("shout needs a text")
	}
	return strings.ToUpper(text), nil
}

func Example() {
	server := mcpserver.New(shouter{}, mcpserver.Options{Name: "shouter", Version: "1.0"})

	// A real program passes os.Stdin.
	input := strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"shout","arguments":{"text":"ahoy"}}}`)
	if err := server.ServeStdio(context.Background(), input, os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output: {"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"AHOY"}]}}
}
