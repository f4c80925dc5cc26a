package lspclient

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"

	"go.lsp.dev/protocol"
)

// Position is a place in a file. Both numbers start at zero, and Character
// counts UTF-16 code units.
type Position struct{ Line, Character int }

// Location is a range in a file. Path is absolute, or the whole URI if the
// server named something other than a file.
type Location struct {
	Path       string
	Start, End Position
}

// Definition returns where the name at a position is defined. There can be
// several places, or none.
func (c *Client) Definition(ctx context.Context, path string, at Position) ([]Location, error) {
	return c.locate(ctx, protocol.MethodTextDocumentDefinition, &protocol.DefinitionParams{TextDocumentPositionParams: place(path, at)})
}

// References returns the uses of the name at a position, without its declaration.
func (c *Client) References(ctx context.Context, path string, at Position) ([]Location, error) {
	return c.locate(ctx, protocol.MethodTextDocumentReferences, &protocol.ReferenceParams{TextDocumentPositionParams: place(path, at)})
}

// Implementation returns what implements the name at a position or, with some
// servers, what it implements.
func (c *Client) Implementation(ctx context.Context, path string, at Position) ([]Location, error) {
	return c.locate(ctx, protocol.MethodTextDocumentImplementation, &protocol.ImplementationParams{TextDocumentPositionParams: place(path, at)})
}

func place(path string, at Position) protocol.TextDocumentPositionParams {
	return protocol.TextDocumentPositionParams{
		TextDocument: identifier(path),
		Position:     protocol.Position{Line: uint32(at.Line), Character: uint32(at.Character)},
	}
}

func (c *Client) locate(ctx context.Context, method string, params any) ([]Location, error) {
	var answer json.RawMessage
	if err := c.Call(ctx, method, params, &answer); err != nil {
		return nil, err
	}
	locations, err := DecodeLocations(answer)
	if err != nil {
		return nil, fmt.Errorf("%s: decoding its answer to %s: %w", c.config.Name, method, err)
	}
	return locations, nil
}

// DecodeLocations reads an answer that is null, a Location, or a list of
// Locations or LocationLinks. A link gives its selection range: the name.
func DecodeLocations(answer json.RawMessage) ([]Location, error) {
	type span struct{ Start, End Position }
	var targets []struct {
		URI, TargetURI              string
		Range, TargetSelectionRange span
	}
	if len(answer) == 0 {
		return nil, nil
	}
	if answer[0] == '{' {
		answer = slices.Concat([]byte("["), answer, []byte("]"))
	}
	if err := json.Unmarshal(answer, &targets); err != nil {
		return nil, err
	}
	var locations []Location
	for _, target := range targets {
		if target.TargetURI != "" {
			target.URI, target.Range = target.TargetURI, target.TargetSelectionRange
		}
		path := target.URI
		if u, err := url.Parse(path); err == nil && u.Scheme == "file" {
			path = u.Path
		}
		locations = append(locations, Location{Path: path, Start: target.Range.Start, End: target.Range.End})
	}
	return locations, nil
}
