package casetest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"
)

// The kinds of markers that are not kinds of callers.
const (
	none     = "none"
	impl     = "impl"
	ref      = "ref"
	implicit = "implicit"
)

var callerKinds = []string{"direct", "interface", "value", "name"}

// marker is one expectation, or one item of an answer.
type marker struct {
	kind, path string
	line       int
	// in and via are empty where the case does not care.
	in, via string
}

func (m marker) String() string {
	text := fmt.Sprintf("%s:%d %s", m.path, m.line, m.kind)
	if m.in != "" {
		text += " in=" + m.in
	}
	if m.via != "" {
		text += " via=" + m.via
	}
	return text
}

// admits reports whether an item of an answer meets the expectation.
func (m marker) admits(item marker) bool {
	return m.kind == item.kind && m.path == item.path && m.line == item.line &&
		(m.in == "" || m.in == item.in) && (m.via == "" || m.via == item.via)
}

// expectations are all that a case says of one symbol.
type expectations struct {
	symbol     string
	markers    []marker
	incomplete bool
}

func (e *expectations) ofKinds(kinds ...string) []marker {
	return slices.DeleteFunc(slices.Clone(e.markers), func(m marker) bool { return !slices.Contains(kinds, m.kind) })
}

var (
	markerComment = regexp.MustCompile(`(?://|#)@ (.*)`)
	// word may have a quoted part, for a symbol or a title with spaces.
	word = regexp.MustCompile(`(?:[^\s"]|"[^"]*")+`)
)

func words(text string) []string {
	found := word.FindAllString(text, -1)
	for i := range found {
		found[i] = strings.ReplaceAll(found[i], `"`, "")
	}
	return found
}

// readExpectations returns a case's symbols in the order of their first markers.
func readExpectations(archive *txtar.Archive) ([]*expectations, error) {
	var all []*expectations
	about := func(symbol string) *expectations {
		i := slices.IndexFunc(all, func(e *expectations) bool { return e.symbol == symbol })
		if i < 0 {
			i, all = len(all), append(all, &expectations{symbol: symbol})
		}
		return all[i]
	}
	for _, file := range archive.Files {
		for i, line := range strings.Split(string(file.Data), "\n") {
			match := markerComment.FindStringSubmatch(line)
			if match == nil {
				continue
			}
			for text := range strings.SplitSeq(match[1], ";") {
				symbol, m, err := parseMarker(words(text))
				if err != nil {
					return nil, fmt.Errorf("%s:%d: %w", file.Name, i+1, err)
				}
				m.path, m.line = file.Name, i+1
				e := about(symbol)
				e.markers, e.incomplete = append(e.markers, m), e.incomplete || m.kind == "name"
			}
		}
	}
	for line := range strings.Lines(string(archive.Comment)) {
		if fields := words(line); len(fields) == 2 && fields[0] == "incomplete" {
			about(fields[1]).incomplete = true
		}
	}
	return all, nil
}

func parseMarker(fields []string) (symbol string, m marker, err error) {
	if len(fields) < 2 || !slices.Contains(append([]string{none, impl, ref, implicit}, callerKinds...), fields[0]) {
		return "", m, fmt.Errorf("%q is no marker: want a kind and a symbol", strings.Join(fields, " "))
	}
	m.kind = fields[0]
	for _, option := range fields[2:] {
		switch key, value, _ := strings.Cut(option, "="); key {
		case "in":
			m.in = value
		case "via":
			m.via = value
		default:
			return "", m, fmt.Errorf("%q is no option: want in= or via=", option)
		}
	}
	return fields[1], m, nil
}
