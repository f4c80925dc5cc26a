package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/userfile"
)

// Options say what to wire.
type Options struct {
	// Root is the project and Home the user's home folder, both free of symlinks. Self is this program.
	Root, Home, Self string
	// Ledger is the file that remembers what a removal could not work out by itself.
	Ledger string
	Agents []*Agent
	// Command starts Sextant. If nil, it is what the project is already wired with, else "sextant".
	Command []string
	// Remove takes out what the same options would add.
	Remove                      bool
	NoGlobal, NoHooks, GitHooks bool
}

// An Outcome is what wiring does, or would do.
type Outcome struct {
	Changes []*Change `json:"changes"`
	// Problems name the files that had to be left alone.
	Problems []string `json:"problems"`
	// Notes say what was skipped on purpose, and what the user has yet to do.
	Notes []string `json:"notes"`

	options Options
	ledger  *ledger
}

type planner struct {
	Options
	Outcome
	launcher []string
	files    map[string]*Change // by real path, so that two links to one file are edited as one
}

// Plan works out the changes, and makes none. One file's problem doesn't keep the others from changing.
func Plan(ctx context.Context, o Options) *Outcome {
	p := &planner{Options: o, files: map[string]*Change{}}
	p.Outcome = Outcome{Changes: []*Change{}, Problems: []string{}, Notes: []string{}, options: o, ledger: readLedger(o.Ledger)}
	p.launcher = p.chooseLauncher()

	for _, a := range o.Agents {
		for _, e := range p.edits(a) {
			p.apply(e)
		}
	}
	for _, a := range o.Agents {
		if a.rules.path != "" && (!o.Remove || !p.isStillRead(a.rules)) {
			p.apply(p.markdownEdit(a.rules.path, a.rules.header, rulesText))
		}
	}
	if o.GitHooks {
		if e, err := p.gitHookEdit(ctx); err == nil {
			p.apply(e)
		} else if !o.Remove {
			p.Problems = append(p.Problems, err.Error())
		}
	}
	p.finish()
	return &p.Outcome
}

func (p *planner) chooseLauncher() []string {
	if p.Command != nil {
		return p.Command
	}
	for _, a := range All {
		if launcher := p.wiredLauncher(a); launcher != nil {
			if command := phrase.Shell(launcher...); command != serverName && !p.Remove {
				p.Notes = append(p.Notes, fmt.Sprintf("kept the command that %s is wired with, %s; --command changes it", a.Name, command))
			}
			return launcher
		}
	}
	return []string{serverName}
}

// isStillRead reports whether an agent that stays wired has the same rules file.
func (p *planner) isStillRead(rules rulesFile) bool {
	return slices.ContainsFunc(All, func(a *Agent) bool {
		shares := a.rules.path == rules.path || a.rules.path != "" && pathname.SameFile(p.locate(a.rules.path), p.locate(rules.path))
		return shares && p.wiredLauncher(a) != nil
	})
}

func (p *planner) locate(path string) string { return locate(p.Root, p.Home, path) }

// open returns the change to a file, which is none at first.
func (p *planner) open(path string) (*Change, error) {
	file, err := userfile.Read(p.locate(path))
	if err != nil {
		return nil, err
	}
	if p.files[file.Path] == nil {
		p.files[file.Path] = &Change{Path: p.display(file.Path), file: file, text: file.Text}
	}
	return p.files[file.Path], nil
}

// text returns a file as planned so far, or "" if it can't be read.
func (p *planner) text(path string) string {
	if change, err := p.open(path); err == nil {
		return change.text
	}
	return ""
}

func (p *planner) display(path string) string {
	if rel, ok := strings.CutPrefix(path, p.Root+"/"); ok {
		return rel
	}
	if rel, ok := strings.CutPrefix(path, p.Home+"/"); ok {
		return "~/" + rel
	}
	return path
}

func (p *planner) apply(e edit) {
	err := p.try(e)
	name := p.display(p.locate(e.path))
	if kept, ok := errors.AsType[keptError](err); ok {
		p.Notes = append(p.Notes, fmt.Sprintf("%s: %v", name, kept))
	} else if problem := fmt.Sprintf("%s was left alone: %v", name, err); err != nil && !slices.Contains(p.Problems, problem) {
		p.Problems = append(p.Problems, problem)
	}
}

func (p *planner) try(e edit) error {
	const skipped = keptError("skipped, since it is outside the project (--no-global)")
	if p.NoGlobal && isGlobal(e.path) {
		return skipped
	}
	change, err := p.open(e.path)
	if err != nil {
		if p.Remove && !errors.Is(err, fs.ErrPermission) {
			return nil // nothing was ever added to such a file
		}
		return err
	}
	isGitHook := e.mode != 0 // its place has been checked
	if p.NoGlobal && !isGitHook && !config.IsUnder(change.file.Path, p.Root) {
		return skipped
	}

	step := e.add
	if p.Remove {
		step = e.remove
	}
	text, err := step(change.text)
	switch {
	case err != nil && p.Remove && !strings.Contains(change.text, serverName):
		return nil
	case err != nil || text == change.text:
		return err
	case change.file.ReadOnly():
		return errors.New("it is read-only")
	}
	if !slices.Contains(p.Changes, change) {
		p.Changes = append(p.Changes, change)
	}
	change.text, change.mode = text, cmp.Or(e.mode, 0o644)
	change.removals = append(change.removals, e.remove)
	return nil
}

func (p *planner) finish() {
	for _, change := range p.Changes {
		if p.Remove {
			p.ledger.restore(change)
		} else {
			p.ledger.remember(change)
		}
		change.describe()
	}
	if p.Remove {
		return
	}
	inProject := func(c *Change) bool { return config.IsUnder(c.file.Path, p.Root) }
	if note := p.launcherNote(); note != "" && slices.ContainsFunc(p.Changes, inProject) {
		p.Notes = append(p.Notes, note)
	}
	fill := strings.NewReplacer("{program}", phrase.Shell(p.launcher[:1]...), "{args}", strings.Join(slices.Concat(p.launcher[1:], usualArgs), ","))
	for _, a := range p.Agents {
		if a.next != "" && (len(p.Changes) > 0 || a.servers == nil) {
			p.Notes = append(p.Notes, fill.Replace(a.next))
		}
	}
}
