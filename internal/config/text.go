package config

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"sort"
	"strings"
	"unicode/utf16"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const maxFileSize = 1 << 20

// readText returns a settings file as UTF-8.
func readText(file string) ([]byte, error) {
	info, err := os.Stat(file)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxFileSize:
		return nil, errors.New("it is larger than 1 MiB")
	}
	data, err := os.ReadFile(file)
	// TOML must be valid UTF-8, but a Latin-1 byte in a comment is no reason to refuse a file.
	return bytes.ToValidUTF8(DecodeText(data), []byte("\uFFFD")), err
}

// DecodeText undoes what Windows editors and shells do to a text file: it drops a byte order mark,
// and turns UTF-16 into UTF-8. Line ends are kept.
func DecodeText(data []byte) []byte {
	var order binary.ByteOrder
	switch {
	case len(data) < 2:
		return data
	case data[0] == 0xFF && data[1] == 0xFE, data[0] != 0 && data[1] == 0:
		order = binary.LittleEndian
	case data[0] == 0xFE && data[1] == 0xFF, data[0] == 0 && data[1] != 0:
		order = binary.BigEndian
	}
	if order != nil {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		data = []byte(string(utf16.Decode(units)))
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF"))
}

// ExplainTOML returns the line and the cause of an error from parsing text.
func ExplainTOML(text []byte, err error) (line int, reason string) {
	lines := bytes.SplitAfter(text, []byte("\n"))
	line, reason = faultLine(lines, err), "not valid TOML: "+strings.TrimPrefix(err.Error(), "toml: ")
	for _, lookalike := range lookalikes {
		if bytes.ContainsAny(bytes.TrimRight(lines[line-1], "\r\n"), lookalike.characters) {
			reason += " (the line has " + lookalike.name + ")"
		}
	}
	return line, reason
}

// lookalikes make a line invalid although it looks right.
var lookalikes = []struct{ characters, name string }{
	{"\u00a0", "a no-break space"}, {"“”‘’", "curly quotes"}, {"\r", "a CR without LF as a line end"},
}

func faultLine(lines [][]byte, err error) int {
	if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		if line, column := decodeErr.Position(); line > 1 || column > 1 {
			return min(line, len(lines))
		}
	}
	// A key that is defined twice, and a value that never ends, come without a position: find the
	// shortest start of the file that has the same fault.
	return 1 + sort.Search(len(lines)-1, func(i int) bool {
		prefixErr := toml.Unmarshal(bytes.Join(lines[:i+1], nil), new(map[string]any))
		return prefixErr != nil && prefixErr.Error() == err.Error()
	})
}

type placedKey struct {
	parts []string
	line  int
}

// keysOf lists the table headers and assignments of a file, each with its full key.
func keysOf(text []byte) []placedKey {
	var (
		parser unstable.Parser
		keys   []placedKey
		table  []string
	)
	parser.Reset(text)
	line, counted := 1, 0
	for parser.NextExpression() {
		expression := parser.Expression()
		var parts []string
		for it := expression.Key(); it.Next(); {
			parts = append(parts, string(it.Node().Data))
			offset := int(it.Node().Raw.Offset)
			line, counted = line+bytes.Count(text[counted:offset], []byte("\n")), offset
		}
		if expression.Kind == unstable.KeyValue {
			parts = slices.Concat(table, parts)
		} else {
			table = parts
		}
		keys = append(keys, placedKey{parts, line})
	}
	return keys
}

// lineOf returns the line that first names key, or else the most of it.
func lineOf(text []byte, key []string) int {
	line, longest := 1, 0
	for _, candidate := range keysOf(text) {
		shared := 0
		for shared < min(len(key), len(candidate.parts)) && key[shared] == candidate.parts[shared] {
			shared++
		}
		if shared > longest {
			line, longest = candidate.line, shared
		}
	}
	return line
}
