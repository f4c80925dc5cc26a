package agents

import (
	"cmp"
	"encoding/json"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/sextant-nav/sextant/internal/config"
)

// An Event is what Claude Code or Codex gives a hook or a status line on standard input.
type Event struct {
	// Dir is the folder in which the agent works, if it says.
	Dir string
	// Files are those that were edited, by their real paths.
	Files []string
}

// maxEventSize leaves room for a large file, which an event can hold several times.
const maxEventSize = 64 << 20

// patchedFile matches the lines by which Codex's patches name a file.
var patchedFile = regexp.MustCompile(`(?m)^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$`)

// ReadEvent takes what it can from the input. A hook has nobody to complain to.
func ReadEvent(input io.Reader) Event {
	var raw struct {
		Cwd       string `json:"cwd"`
		Workspace struct {
			CurrentDir string `json:"current_dir"`
		} `json:"workspace"`
		ToolInput struct {
			FilePath string `json:"file_path"`
			Command  string `json:"command"`
		} `json:"tool_input"`
	}
	_ = json.NewDecoder(io.LimitReader(input, maxEventSize)).Decode(&raw)

	event := Event{Dir: cmp.Or(raw.Cwd, raw.Workspace.CurrentDir)}
	files := []string{raw.ToolInput.FilePath}
	for _, match := range patchedFile.FindAllStringSubmatch(raw.ToolInput.Command, -1) {
		files = append(files, strings.TrimSpace(match[1]))
	}
	for _, file := range files {
		if file == "" {
			continue
		}
		if !filepath.IsAbs(file) {
			file = filepath.Join(event.Dir, file)
		}
		event.Files = append(event.Files, config.Canonical(file))
	}
	return event
}

// Reply returns the JSON by which a hook that runs after an edit gets a message to the model.
func Reply(message string) any {
	return map[string]any{"hookSpecificOutput": map[string]string{"hookEventName": "PostToolUse", "additionalContext": message}}
}
