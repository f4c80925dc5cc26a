package notes

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/userfile"
)

// format is the version of the notes and summaries that this release writes.
const format = 1

// generated is the part of a note that is Sextant's. Its first line is the header.
var generated = userfile.Section{Begin: "<!-- sextant:begin -->", End: "<!-- sextant:end -->"}

// blankNote has an empty generated part, and the heading under which users write.
var blankNote = generated.Begin + "\n" + generated.End + "\n\n## Notes\n\n<!-- Yours: what you write from here on is kept. -->\n"

// header says what a note is about.
type header struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
	// Members is the [fingerprint] by which a subject is known again after a move.
	Members string `json:"members,omitempty"`
	// Sum is the [sumOf] the generated text, which shows whether a user wrote in it.
	Sum string `json:"sum"`
}

var (
	headerPattern = regexp.MustCompile(`<!-- sextant (\{.*?\}) -->`)
	markerPattern = regexp.MustCompile(`<!--\s*sextant:(begin|end)\s*-->`)
)

// sumOf ignores the spacing, which editors and formatters change.
func sumOf(body string) string { return fact.Hash(strings.Join(strings.Fields(body), ""))[:8] }

// noteFile is a note as it is on disk.
type noteFile struct {
	*userfile.File
	header
	// path is relative to the folder.
	path string
	// isWrittenIn is set when there is text of the user's outside the generated part, and isEdited when inside.
	isWrittenIn, isEdited bool
}

var errNoNote = errors.New("it is no note")

// parseNote returns [errNoNote] for a file that is the user's own.
func parseNote(path string, file *userfile.File) (*noteFile, error) {
	at := headerPattern.FindStringSubmatchIndex(file.Text)
	if at == nil && !markerPattern.MatchString(file.Text) {
		return nil, errNoNote
	}
	n := &noteFile{File: file, path: path}
	if at == nil || json.Unmarshal([]byte(file.Text[at[2]:at[3]]), &n.header) != nil || n.ID == "" {
		return nil, errors.New("its line `<!-- sextant {…} -->` is missing or damaged")
	}
	if n.Format > format {
		return nil, fmt.Errorf("a newer Sextant wrote it, in format %d", n.Format)
	}
	rest, err := generated.Remove(file.Text)
	if err != nil {
		return nil, err
	}
	begin, end := strings.Index(file.Text, generated.Begin), strings.Index(file.Text[at[1]:], generated.End)
	if rest == file.Text || begin > at[0] || end < 0 {
		return nil, fmt.Errorf("the lines %q and %q must stand around its generated part", generated.Begin, generated.End)
	}
	_, blank, _ := strings.Cut(blankNote, generated.End)
	n.isWrittenIn = strings.TrimSpace(rest) != "" && sumOf(rest) != sumOf(blank)
	n.isEdited = sumOf(file.Text[begin+len(generated.Begin):at[0]]+file.Text[at[1]:at[1]+end]) != n.Sum
	return n, nil
}

// withBody returns a note's text with another generated part.
func withBody(text string, h header, body string) (string, error) {
	h.Format, h.Sum = format, sumOf(body)
	line, err := json.Marshal(h) // it escapes ">", so nothing in an ID can end the comment
	if err != nil {
		return "", err
	}
	return generated.Set(text, fmt.Sprintf("<!-- sextant %s -->\n\n%s", line, body))
}
