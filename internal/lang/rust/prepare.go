package rust

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/lspclient"
)

// threads is how many requests a server works on at once. It exceeds the cores,
// since a request holds its thread while it waits for what another computes.
var threads = min(2*runtime.GOMAXPROCS(0), 16)

// preparer readies one server for questions about files.
type preparer struct {
	*layout
	project *project
	// loaded holds the crates, by number, that the server has been made to read.
	loaded map[int]bool
}

func (p *preparer) prepare(ctx context.Context, client *lspclient.Client, files []*fact.File) error {
	for _, file := range p.misread {
		path := filepath.Join(p.root, file)
		if text, err := os.ReadFile(path); err == nil && !slices.ContainsFunc(files, func(f *fact.File) bool { return f.Path == file }) {
			if err := client.Open(ctx, path, "rust", string(config.DecodeText(text))); err != nil {
				return err
			}
		}
	}
	if _, err := client.Ready(ctx); err != nil {
		return err
	}
	// Left to itself the server reads a crate's dependencies one after another,
	// which is most of the wait for a first answer. A question about each has it
	// use all cores.
	var workers errgroup.Group
	workers.SetLimit(threads)
	for _, n := range p.unloaded(files) {
		workers.Go(func() error {
			_, _ = client.Definition(ctx, p.project.Crates[n].Root, lspclient.Position{}) // the real questions meet any failure
			return nil
		})
	}
	return workers.Wait()
}

// unloaded returns the crates that questions about files need and that are not
// loaded, each as long after its dependencies as can be.
func (p *preparer) unloaded(files []*fact.File) []int {
	heights := map[int]int{}
	var order []int
	var visit func(n int) int
	visit = func(n int) int {
		if !p.loaded[n] {
			p.loaded[n] = true
			for _, d := range p.project.Crates[n].Deps {
				heights[n] = max(heights[n], visit(d.Crate)+1)
			}
			order = append(order, n)
		}
		return heights[n]
	}
	dirs := map[string]bool{}
	for _, f := range files {
		dirs[filepath.Join(p.root, f.Place.Project)] = true
	}
	for n, c := range p.project.Crates {
		if c.Member && dirs[c.Env["CARGO_MANIFEST_DIR"]] {
			visit(n)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return heights[a] - heights[b] })
	// A question about a crate of the tree would load all its package's, with their tests' dependencies.
	return slices.DeleteFunc(order, func(n int) bool {
		c := p.project.Crates[n]
		return c.Member && !dirs[c.Env["CARGO_MANIFEST_DIR"]]
	})
}
