package tables

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sextant-nav/sextant/bench/internal/contender"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

func (r *race) askPeer(ctx context.Context, function truth.Function) step {
	return r.runPeer(ctx, "callers", function.Name, "--file", function.Path)
}

// warm leaves both with a whole index, and Sextant with its daemon running.
func (r *race) warm(ctx context.Context) error {
	if r.codegraph != nil {
		if _, err := os.Stat(r.codegraph.IndexDir()); err != nil {
			if err := r.codegraph.Index(ctx); err != nil {
				return err
			}
		}
	}
	return r.run(ctx, "index")()
}

// timeTool returns the median of many calls in one session.
func (r *race) timeTool(ctx context.Context, server *exec.Cmd, tool string, arguments map[string]any) (float64, error) {
	session, err := contender.Connect(ctx, server)
	if err != nil {
		return 0, err
	}
	defer session.Close()
	call := func() error {
		text, err := session.Call(ctx, tool, arguments)
		if err == nil && !strings.Contains(text, r.function.Name) {
			return fmt.Errorf("%s did not answer about %s: %s", tool, r.function.Name, text)
		}
		return err
	}
	// Both servers do some work in the background after they start.
	for start := time.Now(); time.Since(start) < 2*time.Second; time.Sleep(20 * time.Millisecond) {
		if err := call(); err != nil {
			return 0, err
		}
	}
	return median(50*r.Runs, sequence(), call)
}

func (r *race) warmMCP(ctx context.Context, factor float64) error {
	if err := r.warm(ctx); err != nil {
		return err
	}
	ours, err := r.timeTool(ctx, r.sextant.Command(ctx, "mcp"), "callers", map[string]any{"symbol": contender.Symbol(r.function)})
	if err != nil {
		return err
	}
	var theirs float64
	if r.codegraph != nil {
		server := r.codegraph.Command(ctx, "serve", "--mcp", "--path", r.codegraph.Root)
		theirs, err = r.timeTool(ctx, server, "codegraph_callers", map[string]any{"symbol": r.function.Name, "file": r.function.Path})
		if err != nil {
			return err
		}
	}
	r.against("warm `callers` over MCP", ours, theirs, duration, factor)
	return nil
}

func (r *race) warmCLI(ctx context.Context) error {
	if err := r.warm(ctx); err != nil {
		return err
	}
	ours, err := median(5*r.Runs, sequence(), r.run(ctx, "callers", contender.Symbol(r.function)))
	if err != nil {
		return err
	}
	theirs, err := r.peerMedian(ctx, 5*r.Runs, sequence(), r.askPeer(ctx, r.function))
	if err != nil {
		return err
	}
	r.against("warm `callers` from the CLI", ours, theirs, duration, 0.1)
	return nil
}

// edit repeats a statement that calls the function, and requires the next
// answer to count it. The first edit may have to start a server, so it has a
// line of its own.
func (r *race) edit(ctx context.Context) error {
	function, statement, err := r.repeatableCall()
	if err != nil {
		return err
	}
	if err := r.warm(ctx); err != nil {
		return err
	}
	symbol := contender.Symbol(function)
	last, err := r.sextant.Ask(ctx, "callers", symbol)
	if err != nil {
		return err
	}
	ask := func() error {
		answer, err := r.sextant.Ask(ctx, "callers", symbol)
		if err == nil && answer.Total <= last.Total {
			return fmt.Errorf("after repeating %s, callers of %s still has %d sites", statement, symbol, answer.Total)
		}
		if err == nil && last.Complete && !answer.Complete {
			return fmt.Errorf("after repeating %s, callers of %s is incomplete: %s", statement, symbol, whyIncomplete(answer))
		}
		last = answer
		return err
	}
	change := func() error { return repeatLine(r.repo.Root, statement) }
	first, err := median(1, change, ask)
	if err != nil {
		return err
	}
	ours, err := median(2*r.Runs, change, ask)
	if err != nil {
		return err
	}
	theirs, err := r.peerMedian(ctx, 2*r.Runs, func() error { return repeatLine(r.codegraph.Root, statement) },
		sequence(r.runPeer(ctx, "sync"), r.askPeer(ctx, function)))
	if err != nil {
		return err
	}
	r.against("edit to answer", ours, theirs, duration, 0.5)
	r.against("the first edit after `index`", first, theirs, duration, 0)
	r.report.Notes = append(r.report.Notes, fmt.Sprintf("In %s the edit repeats %s, a call of `%s`.", r.repo.Name, statement, function.Name))
	return nil
}

var (
	callStatement = regexp.MustCompile(`^\s+(await |let .* = )?[\w.:!]+\(.*\)\??;?\s*$`)
	statementEnd  = regexp.MustCompile(`(^|[{};)])\s*$`)
)

// repeatableCall finds a line that is a whole statement and calls a function of another file.
func (r *race) repeatableCall() (truth.Function, truth.Place, error) {
	ranked, err := r.askedAbout(r.facts)
	if err != nil {
		return truth.Function{}, truth.Place{}, err
	}
	for _, function := range ranked {
		for _, call := range r.facts.Calls {
			if call.Callee != function.Place || call.Path == function.Path {
				continue
			}
			line := r.repo.Line(call.Path, call.Line)
			whole := strings.Count(line, "(") == strings.Count(line, ")") && (r.language.Language != "rust" || strings.Contains(line, ";"))
			if whole && callStatement.MatchString(line) && statementEnd.MatchString(r.repo.Line(call.Path, call.Line-1)) {
				return function, call.Place, nil
			}
		}
	}
	return truth.Function{}, truth.Place{}, errors.New("no call across files is a statement on one line")
}

func repeatLine(root string, place truth.Place) error {
	file := filepath.Join(root, place.Path)
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	lines := strings.SplitAfter(string(text), "\n")
	return os.WriteFile(file, []byte(strings.Join(slices.Insert(lines, place.Line, lines[place.Line-1]), "")), 0o644)
}
