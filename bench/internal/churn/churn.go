// Package churn changes a repository as a day's work would: it edits, renames,
// moves and deletes, leaves files half-typed, and switches branches. It knows no
// language, so a change may well break the build. A seed decides every change.
package churn

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/bench/internal/program"
	"github.com/sextant-nav/sextant/bench/internal/repo"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

const (
	branches         = 5
	changesPerBranch = 8
)

// Churn changes one repository, which must be a copy.
type Churn struct {
	repo *repo.Repo
	// calls say which files and functions there were to begin with.
	calls  []truth.Call
	random *rand.Rand
	// Edits and Switches count the changes made since the branches were.
	Edits, Switches int
	serial          int
}

// Commit makes a folder without history a repository of one commit.
func Commit(ctx context.Context, r *repo.Repo) error {
	c := &Churn{repo: r}
	if err := c.git(ctx, "init", "--quiet", "--initial-branch", branch(0)); err != nil {
		return err
	}
	return c.commit(ctx)
}

// New gives a repository that [Commit] made some branches, each a few edits away from the first.
func New(ctx context.Context, r *repo.Repo, calls []truth.Call, seed uint64) (*Churn, error) {
	if len(calls) == 0 {
		return nil, fmt.Errorf("%s has no calls to edit", r.Name)
	}
	c := &Churn{repo: r, calls: calls, random: rand.New(rand.NewPCG(seed, 0))}
	for i := 1; i < branches; i++ {
		err := c.git(ctx, "checkout", "--quiet", "-b", branch(i), branch(0))
		for range changesPerBranch {
			err = errors.Join(err, c.edit())
		}
		if err = errors.Join(err, c.commit(ctx)); err != nil {
			return nil, err
		}
	}
	c.Edits = 0
	return c, c.git(ctx, "checkout", "--quiet", branch(0))
}

// Base is the branch that the others started from.
func Base() string { return branch(0) }

func branch(i int) string { return fmt.Sprint("work-", i) }

func (c *Churn) git(ctx context.Context, args ...string) error {
	env := []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	args = append([]string{"-c", "user.name=bench", "-c", "user.email=bench@example.com"}, args...)
	_, err := program.Output(program.Command(ctx, c.repo.Root, env, "git", args...))
	return err
}

func (c *Churn) commit(ctx context.Context) error {
	return errors.Join(c.git(ctx, "add", "--all"), c.git(ctx, "commit", "--quiet", "--allow-empty", "--message", "Work"))
}

// Change makes one change. A switch drops the edits before it, so the tree's size stays level.
func (c *Churn) Change(ctx context.Context) error {
	if c.random.IntN(10) > 0 {
		return c.edit()
	}
	c.Switches++
	err := c.git(ctx, "checkout", "--quiet", "--force", branch(c.random.IntN(branches)))
	return errors.Join(err, c.git(ctx, "clean", "--quiet", "--force", "-d"))
}

var callLine = regexp.MustCompile(`^\s+[\w.:]+\([^()]*\);?\s*$`)

func (c *Churn) edit() error {
	c.Edits++
	c.serial++
	call := c.calls[c.random.IntN(len(c.calls))]
	file := c.repo.Path(call.Path)
	var err error
	switch roll := c.random.IntN(100); {
	case roll < 45:
		err = rewrite(file, c.repeatCall)
	case roll < 65:
		err = rewrite(file, func(text string) string { return "\n" + text })
	case roll < 83:
		// Each name is new, which a cache that never forgets would show.
		name := regexp.MustCompile(`\b` + regexp.QuoteMeta(call.Name) + `\b`)
		err = rewrite(c.repo.Path(call.Callee.Path), func(text string) string {
			return name.ReplaceAllLiteralString(text, fmt.Sprint(call.Name, c.serial))
		})
	case roll < 89:
		err = rewrite(file, func(text string) string { return text[:len(text)-c.random.IntN(len(text)/4+1)] })
	case roll < 95:
		err = os.Rename(file, c.repo.Path(path.Join(path.Dir(call.Path), fmt.Sprint("moved", c.serial, path.Base(call.Path)))))
	case roll < 99:
		err = os.Remove(file)
	default:
		for _, manifest := range c.repo.Ending("go.mod", "package.json", "Cargo.toml") {
			err = errors.Join(err, rewrite(c.repo.Path(manifest), func(text string) string { return text + "\n" }))
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		c.Edits-- // an earlier edit took the file away
		return nil
	}
	return err
}

// repeatCall doubles a line that is a call, and otherwise adds an empty one.
func (c *Churn) repeatCall(text string) string {
	lines := strings.SplitAfter(text, "\n")
	for _, i := range c.random.Perm(len(lines)) {
		if callLine.MatchString(lines[i]) {
			return strings.Join(slices.Insert(lines, i, lines[i]), "")
		}
	}
	return text + "\n"
}

func rewrite(file string, change func(string) string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return os.WriteFile(file, []byte(change(string(text))), 0o644)
}
