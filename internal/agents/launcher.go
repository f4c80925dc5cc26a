package agents

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/sextant-nav/sextant/internal/pathname"
)

// SplitCommand splits a command line into words at spaces outside quotes. Nothing is expanded, since
// agents start a server without a shell.
func SplitCommand(line string) ([]string, error) {
	var (
		words  []string
		word   strings.Builder
		inWord bool
		quote  rune
	)
	for _, r := range line + " " {
		switch {
		case unicode.IsControl(r) && r != '\t':
			return nil, errors.New("the command must be one line of text")
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote, inWord = r, true
		case quote != 0 || !unicode.IsSpace(r):
			word.WriteRune(r)
			inWord = true
		case inWord:
			words, inWord = append(words, word.String()), false
			word.Reset()
		}
	}
	if quote != 0 || len(words) == 0 || words[0] == "" {
		return nil, errors.New("the command must name a program, and close its quotes")
	}
	return words, nil
}

// absoluteLauncher is for files in the home folder. It never comes from the project's files, which
// must not decide what runs outside the project.
func (p *planner) absoluteLauncher() []string {
	if p.Command != nil {
		program := p.Command[0]
		if strings.Contains(program, "/") {
			program = p.locate(program)
		} else if found, err := exec.LookPath(program); err == nil {
			program = found
		}
		return append([]string{program}, p.Command[1:]...)
	}
	// A link on PATH outlasts an upgrade, where the file behind it may not.
	if found, err := exec.LookPath(serverName); err == nil && filepath.IsAbs(found) && pathname.SameFile(found, p.Self) {
		return []string{found}
	}
	return []string{p.Self}
}

// launcherNote says what will keep agents from starting the launcher, here or for a teammate.
func (p *planner) launcherNote() string {
	switch program := p.launcher[0]; {
	case filepath.IsAbs(program):
		return program + " is a path of this machine: don't commit these files unless your team has it too"
	case strings.Contains(program, "/"):
		return "agents find " + program + " only when they start in the project's root"
	default:
		if _, err := exec.LookPath(program); err != nil {
			return program + " is not on PATH, so agents can't start it: install it there, or pass --command"
		}
		return ""
	}
}
