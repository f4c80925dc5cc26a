// Package checker asks a TypeScript compiler where names are declared. There are
// two: tsserver inside typescript-language-server, and TypeScript 7's native one.
//
// Neither is asked by the protocol's definition request. That one resolves the
// call's signature, which triples the cost and drops all but one member of a
// union, and it picks a project by what was opened before. Both are instead
// asked the same of their type checker, in a named program: the declarations of
// the symbol at a position. So they give the same answers.
package checker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/typescript/extract"
	"github.com/sextant-nav/sextant/internal/lang/typescript/project"
	"github.com/sextant-nav/sextant/lspclient"
)

// mostPrograms bounds the programs that a compiler holds at once.
const mostPrograms = 12

// mode says which symbol is wanted, where a name has two.
type mode string

const (
	plain      mode = ""
	shorthand  mode = "shorthand"  // the value in { name }
	pattern    mode = "pattern"    // the property in const { name } = …
	contextual mode = "contextual" // the member that a literal's method is expected to be
)

// question is about the name at an offset. Offsets count UTF-16 units.
type question struct {
	Offset int    `json:"offset"`
	Mode   mode   `json:"mode"`
	Name   string `json:"name"`
}

// place is where a declaration's name ends, or the declaration if it has none.
type place struct {
	Path string `json:"path"`
	End  int    `json:"end"`
	// Size is that of the text which the compiler read.
	Size int `json:"size"`
}

// compiler is what differs between the two. One call runs at a time.
type compiler interface {
	changed(ctx context.Context, client *lspclient.Client, paths []string) error
	unload(ctx context.Context, client *lspclient.Client, config string) error
	ask(ctx context.Context, client *lspclient.Client, config, file string, questions []question) ([][]place, error)
}

// Layout is a [lang.Compiler] that has programs.
type Layout interface{ Programs() *project.Set }

// channel implements [lang.Channel].
type channel struct {
	compiler compiler
	root     string
	// folder holds the programs' configs.
	folder      string
	programs    *project.Set
	fingerprint string

	// asking is held while the compiler is used. Questions gather meanwhile, and
	// whoever gets it next asks them all.
	asking sync.Mutex
	loaded []string // configs, least recently used first

	mu      sync.Mutex
	waiting []*request
	// units caches the converters of the files of this round.
	units map[*fact.File]*fact.Units
}

type request struct {
	config, file string
	question
	done   bool
	places []place
	err    error
}

func newChannel(c compiler, root, folder string, programs *project.Set) (*channel, error) {
	if err := programs.Write(folder, true); err != nil {
		return nil, fmt.Errorf("writing configs for the TypeScript compiler: %w; check that SEXTANT_HOME can be written", err)
	}
	return &channel{
		compiler: c, root: root, folder: folder, programs: programs, fingerprint: programs.Fingerprint(),
		units: map[*fact.File]*fact.Units{},
	}, nil
}

// CatchUp has the compiler read changed files again, at once. A compiler caches
// where imports lead, so it is restarted when a file comes or goes.
func (c *channel) CatchUp(ctx context.Context, client *lspclient.Client, now lang.Compiler, events []lspclient.FileEvent) bool {
	clear(c.units)
	if programs := now.(Layout).Programs(); programs != c.programs {
		if programs.Fingerprint() != c.fingerprint {
			return false
		}
		c.programs = programs
	}
	var paths []string
	for _, e := range events {
		if e.Kind != lspclient.Modified || !project.IsSource(e.Path) {
			return false
		}
		paths = append(paths, e.Path)
	}
	return len(paths) == 0 || c.compiler.changed(ctx, client, paths) == nil
}

// Define asks in the program of the site that is being interpreted, if f is a dependency's.
func (c *channel) Define(ctx context.Context, session lang.Session, f *fact.File, offset int) ([]lang.Landing, error) {
	r := &request{file: f.Path, question: question{Offset: c.unitsOf(f).FromBytes(offset)}}
	program := c.programs.Owner(f.Path)
	if program != nil {
		r.file = filepath.Join(c.root, f.Path)
	} else if from, ok := ctx.Value(askerKey{}).(string); ok {
		program = c.programs.Owner(from)
	}
	if program == nil {
		return nil, nil
	}
	r.config = c.programs.ConfigPath(c.folder, program)
	if from, to := f.SitesIn(fact.NewSpan(offset, offset+1)); from < to {
		r.Name, r.Mode = f.Sites[from].Name, modeOf(&f.Sites[from])
	}
	c.await(ctx, session.Client(), r)
	if r.err != nil {
		return nil, r.err
	}
	landings := make([]lang.Landing, len(r.places))
	for i, p := range r.places {
		l := session.Land(lspclient.Location{Path: p.Path})
		if l.File != nil {
			units := c.unitsOf(l.File)
			if !l.Foreign && p.Size != units.FromBytes(len(l.File.Source)) && isUTF8(p.Path) {
				return nil, errors.New(l.File.Path + " changed while the compiler read it; ask again")
			}
			end := max(units.ToBytes(p.End), 1)
			l.Span = fact.NewSpan(end-1, end)
		}
		landings[i] = l
	}
	return landings, nil
}

type askerKey struct{}

// For returns a context in which questions about dependencies' files are asked
// in the program of the given source.
func For(ctx context.Context, source string) context.Context {
	return context.WithValue(ctx, askerKey{}, source)
}

// isUTF8 reports false for a file whose characters decoders may count differently.
func isUTF8(path string) bool {
	data, _ := os.ReadFile(path)
	return utf8.Valid(data)
}

func modeOf(s *fact.Site) mode {
	switch {
	case s.Is(extract.Shorthand):
		return shorthand
	case s.Is(extract.Pattern):
		return pattern
	case s.Is(extract.Contextual):
		return contextual
	}
	return plain
}

func (c *channel) unitsOf(f *fact.File) *fact.Units {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.units[f] == nil {
		c.units[f] = fact.NewUnits(f.Source)
	}
	return c.units[f]
}

// await returns when a request has its answer.
func (c *channel) await(ctx context.Context, client *lspclient.Client, r *request) {
	c.mu.Lock()
	c.waiting = append(c.waiting, r)
	c.mu.Unlock()
	c.asking.Lock()
	defer c.asking.Unlock()
	if r.done {
		return
	}
	var batch []*request
	var questions []question
	c.mu.Lock()
	c.waiting = slices.DeleteFunc(c.waiting, func(w *request) bool {
		along := w.config == r.config && w.file == r.file
		if along {
			batch, questions = append(batch, w), append(questions, w.question)
		}
		return along
	})
	c.mu.Unlock()

	var answers [][]place
	err := c.makeRoom(ctx, client, r.config)
	if err == nil {
		answers, err = c.compiler.ask(ctx, client, r.config, r.file, questions)
	}
	if err == nil && len(answers) != len(batch) {
		err = errors.New("the TypeScript compiler gave no answer; ask again, or run `sextant doctor`")
	}
	for i, w := range batch {
		if w.done, w.err = true, err; err == nil {
			w.places = answers[i]
		}
	}
}

func (c *channel) makeRoom(ctx context.Context, client *lspclient.Client, config string) error {
	c.loaded = append(slices.DeleteFunc(c.loaded, func(other string) bool { return other == config }), config)
	if len(c.loaded) <= mostPrograms {
		return nil
	}
	oldest := c.loaded[0]
	c.loaded = c.loaded[1:]
	return c.compiler.unload(ctx, client, oldest)
}
