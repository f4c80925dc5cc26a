// Package jsonc reads JSON that may have comments and trailing commas, from files that nobody has vouched for.
package jsonc

import (
	"bytes"
	"fmt"

	"github.com/tailscale/hujson"
)

// MaxDepth is the deepest nesting that is read, as it is for the libraries of JSON and TOML.
const MaxDepth = 10_000

// Parse returns the syntax tree of a text.
func Parse(text []byte) (hujson.Value, error) {
	// The parser recurses without a limit, and a stack overflow ends the process.
	if depthOf(text) > MaxDepth {
		return hujson.Value{}, fmt.Errorf("it nests deeper than %d levels", MaxDepth)
	}
	return hujson.Parse(text)
}

// Standardize returns a text without its comments and trailing commas.
func Standardize(text []byte) ([]byte, error) {
	value, err := Parse(text)
	if err != nil {
		return nil, err
	}
	value.Standardize()
	return value.Pack(), nil
}

func depthOf(text []byte) (deepest int) {
	for depth := 0; len(text) > 0; {
		switch c := text[0]; {
		case bytes.HasPrefix(text, []byte("//")):
			_, text, _ = bytes.Cut(text, []byte("\n"))
		case bytes.HasPrefix(text, []byte("/*")):
			_, text, _ = bytes.Cut(text[2:], []byte("*/"))
		case c == '"':
			end := 1
			for ; end < len(text) && text[end] != '"'; end++ {
				if text[end] == '\\' {
					end++
				}
			}
			text = text[min(end+1, len(text)):]
		case c == '[' || c == '{':
			depth++
			deepest, text = max(deepest, depth), text[1:]
		case c == ']' || c == '}':
			depth, text = depth-1, text[1:]
		default:
			text = text[1:]
		}
	}
	return deepest
}
