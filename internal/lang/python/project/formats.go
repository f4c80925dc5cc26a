package project

import (
	"encoding/json"
	"strings"

	"github.com/sextant-nav/sextant/internal/jsonc"
)

// decodeJSON accepts comments and trailing commas, as pyright does.
func decodeJSON(data []byte) (t table, err error) {
	if data, err = jsonc.Standardize(data); err == nil {
		err = json.Unmarshal(data, &t)
	}
	return t, err
}

// decodeINI gives each option the list of its value's lines. The dots in a
// section's name become colons, so that the name is one step of a path.
func decodeINI(text string) table {
	sections, section, option := table{}, table{}, ""
	for line := range strings.Lines(text) {
		value := strings.TrimSpace(line)
		switch {
		case value == "" || value[0] == '#' || value[0] == ';':
			continue
		case line[0] == '[':
			section, option = table{}, ""
			sections[strings.ReplaceAll(strings.Trim(value, "[]"), ".", ":")] = section
			continue
		case line[0] != ' ' && line[0] != '\t':
			end := strings.IndexAny(value, "=:")
			if end < 0 {
				continue
			}
			option, value = strings.TrimSpace(value[:end]), strings.TrimSpace(value[end+1:])
		}
		if value != "" {
			lines, _ := section[option].([]any)
			section[option] = append(lines, value)
		}
	}
	return sections
}
