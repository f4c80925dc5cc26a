package userfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/sextant-nav/sextant/internal/config"
)

// GetTOML returns the value at path, or nil.
func GetTOML(text string, path []string) (any, error) {
	var value any
	if err := toml.Unmarshal(parsable(text), &value); err != nil {
		line, reason := config.ExplainTOML(parsable(text), err)
		return nil, fmt.Errorf("line %d: %s", line, reason)
	}
	for _, key := range path {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value, nil
}

// SetTOML returns text with a string or a list of strings at path, whose keys need no quotes. The last
// key goes under a [header] made of the others.
func SetTOML(text string, path []string, value any) (string, error) {
	have, err := GetTOML(text, path)
	if err != nil || string(marshal(have)) == string(marshal(value)) {
		return text, err
	}
	table, written := path[:len(path)-1], string(marshal(value))
	if words, ok := value.([]string); ok {
		written = stringList(words)
	}
	line := path[len(table)] + " = " + written

	start, end, part := -1, -1, "\n"+line
	for _, s := range statementsOf(text) {
		if slices.Equal(s.table, table) && slices.Equal(s.key, path[len(table):]) {
			start, end, part = s.start, s.end, line
			break
		} else if slices.Equal(s.table, table) {
			start, end = s.end, s.end
		}
	}
	switch header := "[" + strings.Join(table, ".") + "]"; {
	case text == "":
		text = header + part + "\n"
	case start < 0:
		end = len(strings.TrimSuffix(text, newlineOf(text)))
		text = splice(text, end, end, "\n\n"+header+part)
	default:
		text = splice(text, start, end, part)
	}
	if now, err := GetTOML(text, path); err != nil || string(marshal(now)) != string(marshal(value)) {
		return "", notATable(table)
	}
	return text, nil
}

// RemoveTOML returns text without the table at path and the tables under it.
func RemoveTOML(text string, path []string) (string, error) {
	if have, err := GetTOML(text, path); have == nil {
		return text, err
	}
	newline := newlineOf(text)
	for _, s := range slices.Backward(statementsOf(text)) {
		if len(s.table) < len(path) || !slices.Equal(s.table[:len(path)], path) {
			continue
		}
		before, after := strings.TrimSuffix(text[:s.start], newline), text[s.end:]
		if s.key == nil {
			before = strings.TrimSuffix(before, newline) // the blank line above a header
		}
		if s.start == 0 {
			after = strings.TrimLeft(after, "\r\n")
		}
		text = before + after
	}
	if left, err := GetTOML(text, path); left != nil || err != nil {
		return "", notATable(path)
	}
	return text, nil
}

func notATable(path []string) error {
	return fmt.Errorf("it must give %s under a [%[1]s] header of its own", strings.Join(path, "."))
}

// A statement is a [header] or an assignment, in whole lines without the last line end.
type statement struct {
	table, key []string // key is nil for a header
	start, end int
}

// statementsOf takes valid TOML.
func statementsOf(text string) []statement {
	var (
		parser     unstable.Parser
		statements []statement
		table      []string
	)
	parser.Reset(parsable(text))
	for parser.NextExpression() {
		var s statement
		for it := parser.Expression().Key(); it.Next(); {
			s.key = append(s.key, string(it.Node().Data))
			s.start = strings.LastIndexByte(text[:it.Node().Raw.Offset], '\n') + 1
		}
		if parser.Expression().Kind != unstable.KeyValue {
			table, s.key = s.key, nil
		}
		s.table = table
		statements = append(statements, s)
	}
	// A statement runs up to the blank lines and comments that precede the next.
	next := len(text)
	for i := range slices.Backward(statements) {
		s := &statements[i]
		offset := s.start
		for line := range strings.Lines(text[s.start:next]) {
			if content := strings.TrimSpace(line); content != "" && content[0] != '#' {
				s.end = offset + len(strings.TrimRight(line, "\r\n"))
			}
			offset += len(line)
		}
		next = s.start
	}
	return statements
}
