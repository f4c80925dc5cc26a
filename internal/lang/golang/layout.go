package golang

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/deps"
	"github.com/sextant-nav/sextant/internal/lang/golang/modules"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
)

// layout is one state of a tree's Go modules. It is a [lang.Compiler] too.
type layout struct {
	tree    lang.Tree
	host    *lang.Host
	modules *modules.Set
	// sources lists the files of each folder.
	sources map[string][]string
	readers map[*modules.Root]*deps.Reader

	// workspaces holds the workspace of each name that was given out.
	workspaces sync.Map
	needed     needs
	// constrained holds, by folder, the files that some builds leave out.
	constrained sync.Map
	// symbols holds what idOfSymbol made of each SCIP symbol.
	symbols sync.Map
	planner perPass[*planner]
	// soundness holds a func() bool for each folder and each [unit].
	soundness perPass[*sync.Map]
}

var (
	_ lang.Compiler   = (*layout)(nil)
	_ lang.Escalator  = (*layout)(nil)
	_ lang.Downloader = (*layout)(nil)
)

func (language) Survey(tree lang.Tree, host *lang.Host) lang.Layout {
	l := &layout{
		tree: tree, host: host, modules: modules.Survey(tree, host),
		sources: map[string][]string{}, readers: map[*modules.Root]*deps.Reader{},
	}
	for _, file := range tree.Files() {
		if strings.HasSuffix(file, ".go") && !modules.Vendored(file) {
			l.sources[path.Dir(file)] = append(l.sources[path.Dir(file)], file)
		}
	}
	for _, m := range l.modules.All() {
		l.readers[m.Root] = deps.NewReader(m.Root)
	}
	return l
}

func (l *layout) Projects() []lang.Project {
	ignored := l.findIgnored()
	var projects []lang.Project
	for _, m := range l.modules.All() {
		p := lang.Project{Root: m.Dir, Name: m.Path, Watch: m.Root.Watch(), Build: m.Root.Steering(), Trouble: m.Trouble}
		if sources := ignored.sources[m.Root]; len(sources) > 0 {
			p.Watch = append(p.Watch, sources[:min(len(sources), mostIgnored)]...)
			p.Build = strings.TrimSpace(fmt.Sprintf("%s %d ignored sources (%.6s)", p.Build, len(sources), fact.Hash(sources...)))
		}
		projects = append(projects, p)
	}
	if len(projects) > 0 {
		projects[0].Folders = ignored.folders
	}
	return projects
}

func (l *layout) Place(file string) (fact.Place, bool) {
	m := l.modules.Of(file)
	if m == nil || modules.Vendored(file) {
		return fact.Place{}, false
	}
	dir := path.Dir(file)
	place := fact.Place{Project: m.Dir, Container: m.Container(dir), Inputs: m.Root.Inputs}
	if tags := l.host.Settings.Languages[shape.Language].Tags; len(tags) > 0 {
		place.Inputs = fact.Hash(place.Inputs, strings.Join(tags, ","))
	}
	var otherPaths []string
	if importPath := m.ImportPath(dir); importPath != place.Container {
		otherPaths = append(otherPaths, importPath)
	}
	for _, alias := range m.Aliases {
		otherPaths = append(otherPaths, path.Join(alias, m.Rel(dir)))
	}
	place.Detail = strings.Join(otherPaths, " ")
	return place, true
}

func (l *layout) Download(ctx context.Context, projects []string) (tried bool) {
	for _, dir := range projects {
		if m := l.modules.At(dir); m != nil && m.Root.Download(ctx) {
			tried = true
		}
	}
	return tried
}

func (l *layout) Extract(f *fact.File) { source.Extract(f) }

func (l *layout) Foreign(file, text string) *fact.File {
	if !strings.HasSuffix(file, ".go") {
		return nil
	}
	f := &fact.File{Path: file, Language: shape.Language, Source: text}
	f.Place.Container = l.modules.ContainerOf(filepath.Dir(file))
	source.Extract(f)
	return &fact.File{Path: file, Language: f.Language, Place: f.Place, Source: text, Decls: f.Decls}
}

// rootOf returns what the go command loads a file with. It is nil for a file
// from before the last survey whose module has gone.
func (l *layout) rootOf(f *fact.File) *modules.Root {
	if m := l.modules.At(f.Place.Project); m != nil {
		return m.Root
	}
	return nil
}

// perPass holds a value that is derived from one state of the facts.
type perPass[T any] struct {
	mu    sync.Mutex
	from  any
	value T
}

func (p *perPass[T]) get(in any, derive func() T) T {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.from != in {
		p.from, p.value = in, derive()
	}
	return p.value
}

// latest returns the value that was derived last, if any.
func (p *perPass[T]) latest() T {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.value
}
