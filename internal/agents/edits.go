package agents

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/userfile"
	"github.com/sextant-nav/sextant/internal/worktree"
)

var (
	//go:embed rules.md
	rulesText string
	//go:embed skill.md
	skillText string
)

const skillHeader = `---
name: sextant
description: Exact callers, implementations and change impact from the compiler. Use when renaming or changing a signature, tracing a bug, choosing tests to run, or learning unfamiliar code.
---`

// An edit is one thing that Sextant puts into one file.
type edit struct {
	path        string // as in the table
	add, remove func(text string) (string, error)
	mode        fs.FileMode // of a new file, if not the usual
}

// A keptError says why an edit gives way to something of the user's. It is no failure.
type keptError string

func (e keptError) Error() string { return string(e) }

// edits lists what is done for an agent, but for its rules.
func (p *planner) edits(a *Agent) []edit {
	var edits []edit
	for _, file := range a.servers {
		edits = append(edits, p.serverEdit(file))
	}
	if a.skill != "" {
		edits = append(edits, p.markdownEdit(a.skill, skillHeader, skillText))
	}
	if a.hooks != "" && !p.NoHooks {
		edits = append(edits, p.hookEdit(a.hooks))
	}
	if a.statusLine != nil && !p.NoHooks {
		edits = append(edits, p.statusLineEdit(a.statusLine))
	}
	return edits
}

func (p *planner) markdownEdit(path, header, body string) edit {
	section := userfile.Section{Begin: "<!-- sextant:begin -->", End: "<!-- sextant:end -->", Header: header}
	body = strings.ReplaceAll(strings.TrimSpace(body), "{sextant}", phrase.Shell(p.launcher...))
	return edit{path: path, remove: section.Remove, add: func(text string) (string, error) { return section.Set(text, body) }}
}

// quietly ends a hook's command, so that a teammate without the program sees no error.
const quietly = " 2>/dev/null || true"

// A command is how Claude Code and Codex describe a program to run.
type command struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout,omitempty"` // seconds
}

func (p *planner) command(hook string, timeout int) command {
	return command{"command", phrase.Shell(p.launcher...) + " hook " + hook + quietly, timeout}
}

func (c command) runs(hook string) bool { return strings.HasSuffix(c.Command, " hook "+hook+quietly) }

func (p *planner) hookEdit(path string) edit {
	type group struct {
		Matcher string    `json:"matcher"`
		Hooks   []command `json:"hooks"`
	}
	where := []string{"hooks", "PostToolUse"}
	holdsOurs := func(element []byte) (holds, alone bool) {
		var g group
		_ = json.Unmarshal(element, &g) // what doesn't fit is someone else's
		return slices.ContainsFunc(g.Hooks, func(c command) bool { return c.runs("edit") }), len(g.Hooks) == 1
	}
	ours := func(element []byte) bool {
		holds, alone := holdsOurs(element)
		return holds && alone
	}
	// unlessShared leaves a group to which the user has added hooks of their own.
	unlessShared := func(change func(string) (string, error)) func(string) (string, error) {
		return func(text string) (string, error) {
			var groups []json.RawMessage
			_, _ = userfile.GetJSON(text, where, &groups) // change reports a file that is not valid
			for _, g := range groups {
				if holds, alone := holdsOurs(g); holds && !alone {
					return "", keptError("Sextant's hook shares a group with yours, so it was left as it is")
				}
			}
			return change(text)
		}
	}
	return edit{
		path: path,
		add: unlessShared(func(text string) (string, error) {
			return userfile.AddToJSONArray(text, where, group{"Edit|Write", []command{p.command("edit", 10)}}, ours)
		}),
		remove: unlessShared(func(text string) (string, error) { return userfile.RemoveFromJSONArray(text, where, ours) }),
	}
}

// statusLineEdit writes to the first of paths, a file that is not committed: there is only one status
// line, and a committed one would hide each teammate's own.
func (p *planner) statusLineEdit(paths []string) edit {
	where := []string{"statusLine"}
	owner := func(text string) (ours, theirs bool) {
		var c command
		found, _ := userfile.GetJSON(text, where, &c) // one that doesn't fit is theirs
		return c.runs("status"), found && !c.runs("status")
	}
	return edit{
		path: paths[0],
		add: func(text string) (string, error) {
			for _, path := range paths {
				if _, theirs := owner(p.text(path)); theirs {
					return "", keptError("kept your own status line in " + path)
				}
			}
			if ours, _ := owner(text); ours {
				return userfile.SetJSON(text, append(where, "command"), p.command("status", 0).Command)
			}
			return userfile.SetJSON(text, where, p.command("status", 0))
		},
		remove: func(text string) (string, error) {
			if _, theirs := owner(text); theirs {
				return text, nil
			}
			return userfile.RemoveJSON(text, where)
		},
	}
}

var shells = []string{"sh", "bash", "dash", "zsh", "ksh"}

// gitHookEdit adds the warning to the pre-commit script.
func (p *planner) gitHookEdit(ctx context.Context) (edit, error) {
	out, err := worktree.GitCommand(ctx, p.Root, "rev-parse", "--path-format=absolute",
		"--git-path", "hooks/pre-commit", "--git-common-dir", "--show-toplevel", "--show-prefix").Output()
	lines := strings.Split(string(out), "\n")
	if err != nil || len(lines) < 4 {
		return edit{}, errors.New("--git-hooks needs git 2.31 or later, and a git repository")
	}
	script, gitDir, top, prefix := lines[0], lines[1], lines[2], lines[3]
	if !config.IsUnder(script, gitDir) && !config.IsUnder(script, top) {
		return edit{}, fmt.Errorf("core.hooksPath is %s, which other repositories may share: call `sextant hook commit` there yourself", filepath.Dir(script))
	}
	// No agent asks before this hook runs, so the project's files don't get to choose its program.
	words := p.Command
	if words == nil {
		words = []string{serverName}
	}
	if prefix != "" { // git runs hooks at the top
		words = append(slices.Clone(words), "-C", prefix)
	}
	body := fmt.Sprintf("if command -v %s >/dev/null; then %s hook commit || true; fi", phrase.Shell(words[:1]...), phrase.Shell(words...))
	section := userfile.Section{Begin: "# sextant:begin", End: "# sextant:end", Header: "#!/bin/sh", AfterFirstLine: true}
	return edit{path: script, mode: 0o755, remove: section.Remove, add: func(text string) (string, error) {
		first, _, _ := strings.Cut(text, "\n")
		isShell := func(word string) bool { return slices.Contains(shells, path.Base(word)) }
		if strings.HasPrefix(first, "#!") && !slices.ContainsFunc(strings.Fields(first), isShell) {
			return "", errors.New("it is not a shell script: have it run `sextant hook commit`")
		}
		return section.Set(text, body)
	}}, nil
}
