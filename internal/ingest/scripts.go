package ingest

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/worktree"
)

// largestScript bounds the files that are opened for their first line. Larger ones are binaries or data.
const largestScript = 1 << 20

// noteScript gives a file with no extension to the language whose interpreter its first line names.
func (e *Engine) noteScript(file string, stat worktree.Stat) {
	if path.Ext(file) != "" {
		return
	}
	var now *language
	if stat.Size <= largestScript {
		data, _ := e.Tree.Read(file) // then it names none
		now = e.runBy(interpreterOf(string(data)))
	}
	if now == e.scripts[file] {
		return
	}
	if e.forget(file); now != nil {
		e.scripts[file] = now
	}
}

func (e *Engine) runBy(interpreter string) *language {
	for _, l := range e.languages {
		if scripted, ok := l.Language.(lang.Scripted); ok && slices.Contains(scripted.Interpreters(), interpreter) {
			return l
		}
	}
	return nil
}

// interpreterOf returns the program that a script's first line names, without its version.
func interpreterOf(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	command, ok := strings.CutPrefix(line, "#!")
	if !ok {
		return ""
	}
	for word := range strings.FieldsSeq(command) {
		if name := path.Base(word); name != "env" && word[0] != '-' && !strings.Contains(word, "=") {
			return strings.TrimRight(name, "0123456789.")
		}
	}
	return ""
}
