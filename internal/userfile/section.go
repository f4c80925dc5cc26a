package userfile

import (
	"fmt"
	"regexp"
	"strings"
)

// A Section is a part of a text file between two marker lines.
type Section struct {
	Begin, End string
	// Header starts a file that has nothing but the section.
	Header string
	// AfterFirstLine puts a new section under a script's #! line, and not at the end, which a script
	// may never reach.
	AfterFirstLine bool
}

// Set returns text with body between the markers.
func (s Section) Set(text, body string) (string, error) {
	section := s.Begin + "\n" + body + "\n" + s.End
	start, end, err := s.find(text)
	switch {
	case err != nil:
		return "", err
	case end > 0:
		return splice(text, start, end, section), nil
	case text == "" && s.Header == "":
		return section + "\n", nil
	case text == "":
		text = s.Header + "\n"
	}
	at := len(strings.TrimSuffix(text, newlineOf(text)))
	if lineEnd := strings.IndexAny(text, "\r\n"); s.AfterFirstLine && strings.HasPrefix(text, "#!") && lineEnd >= 0 {
		at = lineEnd
	}
	return splice(text, at, at, "\n\n"+section), nil
}

// Remove undoes Set. It returns "" if nothing is left but the header.
func (s Section) Remove(text string) (string, error) {
	start, end, err := s.find(text)
	if err != nil || end == 0 {
		return text, err
	}
	newline := newlineOf(text)
	before, after := text[:start], text[end:]
	if before == "" {
		after = strings.TrimPrefix(strings.TrimPrefix(after, newline), newline)
	}
	text = strings.TrimSuffix(strings.TrimSuffix(before, newline), newline) + after
	if s.Header != "" && strings.ReplaceAll(text, newline, "\n") == s.Header+"\n" {
		return "", nil
	}
	return text, nil
}

// find returns the span of the section with its markers, or zeros. A marker counts only alone on its line.
func (s Section) find(text string) (start, end int, err error) {
	lines := strings.ReplaceAll(text, "\r", "\n")
	marks := func(marker string) [][]int {
		return regexp.MustCompile(`(?m)^`+regexp.QuoteMeta(marker)+`[ \t]*$`).FindAllStringIndex(lines, -1)
	}
	switch begins, ends := marks(s.Begin), marks(s.End); {
	case len(begins) == 0 && len(ends) == 0:
		return 0, 0, nil
	case len(begins) == 1 && len(ends) == 1 && begins[0][0] < ends[0][0]:
		return begins[0][0], ends[0][1], nil
	}
	return 0, 0, fmt.Errorf("the lines %q and %q must come once each, in that order", s.Begin, s.End)
}
