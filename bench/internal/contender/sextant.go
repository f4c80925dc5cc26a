// Package contender drives the programs that are compared, from outside: by
// their command lines and their MCP servers.
package contender

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/sextant-nav/sextant/bench/internal/program"
	"github.com/sextant-nav/sextant/bench/internal/score"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// Sextant is the sextant program in one repository, with a home of its own:
// installed servers are shared with the user's, and no index is.
type Sextant struct {
	Binary, Root, Home string
	// Env is added to the environment of every command.
	Env []string
}

// BuildSextant builds the program of the module around the current folder into dir.
func BuildSextant(ctx context.Context, dir string) (string, error) {
	binary := filepath.Join(dir, "sextant")
	_, err := program.Output(program.Command(ctx, "", nil, "go", "build", "-o", binary, "github.com/sextant-nav/sextant/cmd/sextant"))
	if err != nil {
		return "", fmt.Errorf("%w\nrun the benchmark in Sextant's source, or give --sextant", err)
	}
	return binary, nil
}

// ToolsDir returns the folder in which the user's Sextant installs servers.
func ToolsDir() (string, error) {
	if home := os.Getenv("SEXTANT_HOME"); home != "" {
		return filepath.Abs(filepath.Join(home, "tools"))
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "sextant", "tools"), err
}

// NewSextant prepares an empty home. The caller must Close it.
func NewSextant(binary, root string) (*Sextant, error) {
	tools, err := ToolsDir()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(tools, 0o755); err != nil {
		return nil, err
	}
	home, err := os.MkdirTemp("", "sextant-home-")
	if err != nil {
		return nil, err
	}
	return &Sextant{Binary: binary, Root: root, Home: home}, os.Symlink(tools, filepath.Join(home, "tools"))
}

// Command returns one run of the program.
func (s *Sextant) Command(ctx context.Context, args ...string) *exec.Cmd {
	return program.Command(ctx, s.Root, append([]string{"SEXTANT_HOME=" + s.Home}, s.Env...), s.Binary, args...)
}

// Run runs one command and returns what it printed.
func (s *Sextant) Run(ctx context.Context, args ...string) (string, error) {
	out, err := program.Output(s.Command(ctx, args...))
	return string(out), err
}

// Stop ends the daemon and its servers.
func (s *Sextant) Stop(ctx context.Context) error {
	_, err := s.Run(ctx, "stop")
	return err
}

// Clean leaves nothing but the installed servers.
func (s *Sextant) Clean(ctx context.Context) error {
	_, err := s.Run(ctx, "clean")
	return err
}

// Close ends the daemon and removes the home.
func (s *Sextant) Close() {
	_ = s.Stop(context.Background())
	_ = os.RemoveAll(s.Home)
}

// Calls returns all call edges.
func (s *Sextant) Calls(ctx context.Context) ([]truth.Call, error) {
	out, err := s.Run(ctx, "export", "calls")
	if err != nil {
		return nil, err
	}
	return score.ParseRows(out)
}

// Answer is the JSON form of callers and refs.
type Answer struct {
	Sites []struct {
		truth.Place
		Kind string
	}
	Total    int
	Complete bool
	Implicit string
	Gaps     []struct{ Path, Reason string }
}

// Symbol names a function by the position of its name.
func Symbol(function truth.Function) string {
	return fmt.Sprintf("%s:%d", function.Place, function.Column)
}

// ErrRefused is a request that Sextant calls bad, such as an unknown symbol.
var ErrRefused = errors.New("refused")

// Ask returns the answer of callers or refs.
func (s *Sextant) Ask(ctx context.Context, command, symbol string, flags ...string) (*Answer, error) {
	out, err := s.Run(ctx, append([]string{command, symbol, "--json"}, flags...)...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 2 {
		return nil, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	if err != nil {
		return nil, err
	}
	answer := &Answer{}
	if err := json.Unmarshal([]byte(out), answer); err != nil {
		return nil, fmt.Errorf("%s %s printed no JSON: %w", command, symbol, err)
	}
	return answer, nil
}

// Places returns the lines of the sites of the given kinds; with none, of all.
func (a *Answer) Places(kinds ...string) []truth.Place {
	var places []truth.Place
	for _, site := range a.Sites {
		if len(kinds) == 0 || slices.Contains(kinds, site.Kind) {
			places = append(places, site.Place)
		}
	}
	return places
}
