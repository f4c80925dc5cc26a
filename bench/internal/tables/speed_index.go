package tables

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/sextant-nav/sextant/bench/internal/bare"
	"github.com/sextant-nav/sextant/bench/internal/contender"
	"github.com/sextant-nav/sextant/bench/internal/program"
)

func (r *race) firstAnswer(ctx context.Context) error {
	ours, err := median(r.Runs, r.clean(ctx), r.run(ctx, "callers", contender.Symbol(r.function)))
	if err != nil {
		return err
	}
	theirs, err := r.peerMedian(ctx, r.Runs, r.codegraph.Clean, sequence(r.indexPeer(ctx), r.askPeer(ctx, r.function)))
	if err != nil {
		return err
	}
	r.against("first `callers`, with no index", ours, theirs, duration, r.language.firstAnswer)
	return nil
}

func (r *race) indexPeer(ctx context.Context) step {
	return func() error { return r.codegraph.Index(ctx) }
}

func (r *race) timeIndex(ctx context.Context) (err error) {
	if r.indexTime == 0 {
		r.indexTime, err = median(r.Runs, r.clean(ctx), r.run(ctx, "index"))
	}
	return err
}

func (r *race) timePeerIndex(ctx context.Context) (err error) {
	if r.peerIndexTime == 0 {
		r.peerIndexTime, err = r.peerMedian(ctx, r.Runs, r.codegraph.Clean, r.indexPeer(ctx))
	}
	return err
}

func (r *race) wholeIndex(ctx context.Context) error {
	if err := errors.Join(r.timeIndex(ctx), r.timePeerIndex(ctx)); err != nil {
		return err
	}
	factor := 0.0
	if r.language.Language == "go" {
		factor = 0.7
	}
	r.against("whole index", r.indexTime, r.peerIndexTime, duration, factor)
	return nil
}

// compileDependencies warms Go's build cache as work on another checkout would have, since Sextant compiles nothing.
func (r *race) compileDependencies(ctx context.Context) error {
	if r.language.Language != "go" || len(r.repo.Named("go.mod")) == 0 {
		return nil
	}
	list := func(args ...string) ([]byte, error) {
		return program.Output(program.Command(ctx, r.repo.Path(path.Dir(r.repo.Named("go.mod")[0])), nil, "go", append([]string{"list", "-e"}, args...)...))
	}
	packages, err := list("-deps", "-test", "-f", "{{if and .DepOnly (not .ForTest)}}{{.ImportPath}}{{end}}", "./...")
	if err == nil {
		_, err = list(append([]string{"-export", "builtin"}, strings.Fields(string(packages))...)...)
	}
	return err
}

// emptyCache gives Go and gopls new caches for each run. Modules stay downloaded.
func (r *race) emptyCache(ctx context.Context) error {
	if r.language.Language != "go" {
		return nil
	}
	usual := r.sextant.Env
	caches := filepath.Join(r.work, "caches")
	r.sextant.Env = append([]string{"GOCACHE=" + filepath.Join(caches, "go"), "GOPLSCACHE=" + filepath.Join(caches, "gopls")}, usual...)
	ours, err := median(r.Runs, sequence(r.clean(ctx), func() error { return os.RemoveAll(caches) }), r.run(ctx, "index"))
	r.sextant.Env = usual
	if err := errors.Join(err, r.sextant.Clean(ctx), r.timePeerIndex(ctx)); err != nil {
		return err
	}
	r.against("whole index, empty build cache", ours, r.peerIndexTime, duration, 5)
	return nil
}

// bareResolver tries each resolver once, and then times the fastest.
func (r *race) bareResolver(ctx context.Context) error {
	if err := errors.Join(r.timeIndex(ctx), r.sextant.Stop(ctx)); err != nil {
		return err
	}
	copied, err := r.copy(ctx, r.repo)
	if err != nil {
		return err
	}
	var fastest step
	line := comparison{measure: "whole index", ours: r.indexTime, unit: duration, factor: 1.3, slack: 1}
	for i, resolver := range bare.Resolvers[r.language.Language] {
		resolve := func() error { return resolver.Resolve(ctx, copied, r.facts.Files) }
		prepare := sequence(func() error { return bare.Install(ctx, resolver) })
		if i == 0 { // the build caches go by path, and this copy is new to them
			prepare = sequence(prepare, resolve)
		}
		seconds, err := median(1, prepare, resolve)
		r.report.noteFailure(r.repo.Name+", "+resolver.String(), err)
		if err == nil && (fastest == nil || seconds < line.baseline) {
			fastest, line.baseline, line.of = resolve, seconds, resolver.String()
		}
	}
	if fastest != nil && r.Runs > 1 {
		if line.baseline, err = median(r.Runs, sequence(), fastest); err != nil {
			return err
		}
	}
	r.report.compare(r.repo.Name, line)
	return nil
}

// footprint is what one whole index takes, in bytes.
type footprint struct {
	program.Memory
	// index is the store; rest is what else Sextant keeps for the worktree, such as cargo's output.
	index, rest float64
}

// measureFootprint indexes in the command's own process, whose children are then the servers.
func measureFootprint(ctx context.Context, sextant *contender.Sextant) (f footprint, err error) {
	if err := sextant.Clean(ctx); err != nil {
		return f, err
	}
	cmd := sextant.Command(ctx, "index")
	cmd.Env = append(cmd.Env, "SEXTANT_NO_DAEMON=1")
	if f.Memory, err = program.PeakMemory(cmd); err != nil {
		return f, err
	}
	stores, _ := filepath.Glob(filepath.Join(sextant.Home, "worktrees", "*", "index"))
	if len(stores) != 1 {
		return f, errors.New("no index is where the documentation puts it")
	}
	if f.index, err = diskSize(stores[0]); err != nil {
		return f, err
	}
	all, err := diskSize(sextant.Home)
	f.rest = all - f.index
	return f, err
}

func (r *race) size(ctx context.Context) error {
	ours, err := measureFootprint(ctx, r.sextant)
	if err != nil {
		return err
	}
	var theirs footprint
	if r.codegraph != nil {
		if err := r.codegraph.Clean(); err != nil {
			return err
		}
		if theirs.Memory, err = program.PeakMemory(r.codegraph.IndexCommand(ctx)); err != nil {
			return err
		}
		if theirs.index, err = diskSize(r.codegraph.IndexDir()); err != nil {
			return err
		}
	}
	r.against("index on disk", ours.index, theirs.index, megabytes, 0.5)
	if ours.rest > 1e6 {
		r.against("the servers' files on disk", ours.rest, 0, megabytes, 0)
	}
	// codegraph's own process is npm's launcher, which is not counted against it.
	r.against("peak memory, without the servers", ours.Own, theirs.Descendants, megabytes, 0.5)
	r.against("peak memory of the servers", ours.Descendants, 0, megabytes, 0)
	return nil
}

func diskSize(dir string) (bytes float64, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			bytes += float64(info.Size())
		}
		return err
	})
	return bytes, err
}
