// Package resolve finds out what sites mean, from a language server or from a
// SCIP index. Both give an [Answer], and nothing after them knows which ran.
//
// The package knows no language. It carries questions to a compiler and turns
// the places in its replies into landings; a [lang.Compiler] says what they mean.
package resolve

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
)

// Question asks what some sites of a file mean.
type Question struct {
	File *fact.File
	// Sites are indexes into File.Sites.
	Sites []int
	// Same overrides [fact.Site.Same] for some of them.
	Same map[int]string
	// First holds, for some of them, what they mean in their first workspace.
	First map[int]lang.Verdict
}

// PendingIn returns the question about all of a file's pending sites.
func PendingIn(f *fact.File) Question {
	q := Question{File: f}
	for i := range f.Sites {
		if f.Sites[i].State == fact.Pending {
			q.Sites = append(q.Sites, i)
		}
	}
	return q
}

// Answer is what was learnt about a file.
type Answer struct {
	File *fact.File
	// Verdicts are by site index. A site without one stays pending.
	Verdicts map[int]lang.Verdict
	// First holds what an index says of the sites that have more workspaces than the one it knows.
	First map[int]lang.Verdict
	// Failure says why some stay pending.
	Failure string
	// Unverified is for [fact.File.Unverified].
	Unverified string
}

// Apply returns f, which has the sites of the answer's file, with the verdicts
// given to those that are pending. It returns nil when nothing changes.
func (a Answer) Apply(f *fact.File) *fact.File {
	out := f.Clone()
	changed := false
	for i, v := range a.Verdicts {
		if s := &out.Sites[i]; s.State == fact.Pending && v.State != fact.Pending {
			s.Meaning, changed = v.Meaning, true
			s.Targets = sortTargets(slices.Clone(v.Targets))
			out.AddForeign(v.Foreign)
		}
	}
	if changed {
		out.Failure, out.Unverified = "", cmp.Or(out.Unverified, a.Unverified)
	}
	if a.Failure != "" && out.Pending() > 0 {
		out.Failure = a.Failure
	}
	if !changed && out.Failure == f.Failure {
		return nil
	}
	return out
}

// sortTargets orders targets and keeps the first for each ID.
func sortTargets(targets []fact.Target) []fact.Target {
	slices.SortStableFunc(targets, func(a, b fact.Target) int { return cmp.Compare(a.ID, b.ID) })
	return slices.CompactFunc(targets, func(a, b fact.Target) bool { return a.ID == b.ID })
}

// View is one state of a tree, as a resolver sees it.
type View struct {
	// Root is absolute.
	Root     string
	Compiler lang.Compiler
	lang.Declarations
	Foreigners *Foreigners
	// Changes counts those seen in the language's files.
	Changes int
}

// Edition is equal for two views of one layout whose files have the same syntax.
func (v View) Edition() int { return v.Changes }

// Abs returns the absolute path of a file from the index or from outside it.
func (v View) Abs(f *fact.File) string {
	if filepath.IsAbs(f.Path) {
		return f.Path
	}
	return filepath.Join(v.Root, f.Path)
}

// Foreign reads a file that is not in the index.
func (v View) Foreign(path string) *fact.File { return v.Foreigners.read(v.Compiler, path) }

// landing returns a landing in the file at an absolute path, without its span.
func (v View) landing(path string) lang.Landing {
	indexed := func(path string) *fact.File {
		if rel, ok := strings.CutPrefix(path, v.Root+string(filepath.Separator)); ok {
			if f := v.File(rel); f != nil && f.Skipped == "" {
				return f
			}
		}
		return nil
	}
	f := indexed(path)
	if f == nil {
		f = indexed(v.Foreigners.canonical(path))
	}
	if f != nil {
		return lang.Landing{File: f, Path: path}
	}
	return lang.Landing{File: v.Foreign(path), Foreign: true, Path: path}
}

// Foreigners caches the files outside the index in which sites land. It must be
// told to forget when dependencies change.
type Foreigners struct {
	files *lru.Cache[string, func() *fact.File]
	paths sync.Map
}

// NewForeigners returns an empty cache.
func NewForeigners() *Foreigners {
	files, _ := lru.New[string, func() *fact.File](256) // fails only for a size below 1
	return &Foreigners{files: files}
}

// Forget empties the cache.
func (c *Foreigners) Forget() {
	c.files.Purge()
	c.paths.Clear()
}

func (c *Foreigners) canonical(path string) string {
	resolved, ok := c.paths.Load(path)
	if !ok {
		resolved, _ = c.paths.LoadOrStore(path, config.Canonical(path))
	}
	return resolved.(string)
}

func (c *Foreigners) read(compiler lang.Compiler, path string) *fact.File {
	if load, ok := c.files.Get(path); ok {
		return load()
	}
	load := sync.OnceValue(func() *fact.File {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return nil
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return nil
		}
		f := compiler.Foreign(path, string(config.DecodeText(data)))
		if f != nil {
			f.Path = path
			f.Arrange()
		}
		return f
	})
	if first, ok, _ := c.files.PeekOrAdd(path, load); ok {
		return first()
	}
	return load()
}
