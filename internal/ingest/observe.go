package ingest

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/worktree"
	"github.com/sextant-nav/sextant/lspclient"
)

// Drift is one way in which the tree differs from the index.
type Drift struct {
	Path   string `json:"path"`
	Change Change `json:"change"`
}

// Change is a kind of drift.
type Change string

// The kinds of drift.
const (
	Added    Change = "added"
	Modified Change = "modified"
	Deleted  Change = "deleted"
	// Reconfigured is a source whose manifest, module or extractor changed.
	Reconfigured Change = "reconfigured"
	// Dependencies is a project whose installed dependencies or toolchain changed.
	Dependencies Change = "dependencies changed"
)

// Drift returns how the tree differs from the index, and mends nothing.
func (e *Engine) Drift() ([]Drift, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.observe(); err != nil {
		return nil, err
	}
	drift := slices.AppendSeq([]Drift{}, maps.Values(e.drift))
	for _, l := range e.languages {
		for project := range l.watched.moved {
			drift = append(drift, Drift{project, Dependencies})
		}
	}
	slices.SortFunc(drift, func(a, b Drift) int { return cmp.Compare(a.Path, b.Path) })
	return slices.Compact(drift), nil
}

func (e *Engine) hasDrift() bool {
	return len(e.drift) > 0 || slices.ContainsFunc(e.languages, func(l *language) bool { return len(l.watched.moved) > 0 })
}

// sourceOf returns the language whose source a path is, or nil.
func (e *Engine) sourceOf(path string) *language {
	for _, l := range e.languages {
		if l.Claims(path) == lang.Source {
			return l
		}
	}
	return e.scripts[path]
}

// observe brings e.drift and the layouts up to date with the disk. It writes no
// facts, so that drift can be reported without being mended.
func (e *Engine) observe() error {
	changed, removed, err := e.Tree.Changes()
	if err != nil {
		return err
	}
	for _, l := range e.languages {
		if l.watched.check() {
			l.reload()
		}
		l.mustSurvey = l.mustSurvey || l.watched.stirred()
	}
	if e.started && len(changed)+len(removed) == 0 && !slices.ContainsFunc(e.languages, func(l *language) bool { return l.mustSurvey }) {
		return nil
	}
	snapshot := e.Store.Snapshot()
	defer snapshot.Close()
	var restamps index.Batch
	for path, stat := range changed {
		e.noteManifest(path, true)
		e.noteScript(path, stat)
		if l := e.sourceOf(path); l != nil {
			e.noteSource(l, path, stat, snapshot.Entry(path), &restamps)
		}
	}
	for _, path := range removed {
		e.noteManifest(path, false)
		e.forget(path)
	}
	e.started = true
	e.survey(snapshot)
	// A stamp only saves reading the file next time, so losing one costs nothing.
	_ = e.Store.Commit(&restamps)
	return nil
}

// forget notes that a path is no longer a source, if it was one.
func (e *Engine) forget(path string) {
	if l := e.sourceOf(path); l != nil {
		delete(e.seen, path)
		delete(e.drift, path)
		delete(e.scripts, path)
		l.mustSurvey = true
		e.disturb(l, path, lspclient.Deleted)
	}
}

// reload has everything that was learnt from manifests and dependencies learnt again.
func (l *language) reload() {
	l.mustSurvey, l.events = true, nil
	l.changes++
	l.foreigners.Forget()
	l.servers.Outdate()
}

// disturb voids the answers under way, and notes an event for the servers.
func (e *Engine) disturb(l *language, path string, kind lspclient.EventKind) {
	if e.started {
		l.changes++
		l.events = append(l.events, lspclient.FileEvent{Path: filepath.Join(e.Tree.Root(), path), Kind: kind})
	}
}

func (e *Engine) noteManifest(path string, exists bool) {
	governs := func(l *language) bool { return l.Claims(path) == lang.Manifest }
	if !slices.ContainsFunc(e.languages, governs) {
		return
	}
	hash := ""
	if exists {
		data, err := e.Tree.Read(path)
		hash = fact.Hash(string(data), fmt.Sprint(err))
	}
	if e.manifests[path] == hash {
		return
	}
	if e.manifests[path] = hash; !exists {
		delete(e.manifests, path)
	}
	for _, l := range e.languages {
		if governs(l) {
			l.reload()
		}
	}
}

func (e *Engine) noteSource(l *language, path string, stat worktree.Stat, entry *index.Entry, restamps *index.Batch) {
	before, known := e.seen[path]
	e.seen[path], before.Racy = stat, stat.Racy
	differs := false
	if stamp := stampOf(stat); entry != nil && (stamp == "" || stamp != entry.Stamp) {
		source, skipped := e.read(path)
		if differs = fact.Hash(source) != entry.Hash || source == "" && skipped != entry.Skipped; differs {
			e.drift[path] = Drift{path, Modified}
		} else {
			restamps.Stamp(path, stamp)
			if e.drift[path].Change == Modified {
				delete(e.drift, path)
			}
			// The survey may have read it while it was different.
			l.mustSurvey = l.mustSurvey || before != stat
		}
	}
	switch {
	case !known:
		l.mustSurvey = true
		e.disturb(l, path, lspclient.Created)
	case differs || before != stat:
		// Even a file that changed back may have been read by a server in between.
		e.disturb(l, path, lspclient.Modified)
		l.mustSurvey = l.mustSurvey || entry == nil
	}
}

// stampOf returns a token that differs whenever the file may, or "" if there is none.
func stampOf(s worktree.Stat) string {
	if s.Racy {
		return ""
	}
	return fmt.Sprintf("%x %x %x %x", s.Size, s.ModTime, s.ChangeTime, s.Inode)
}

// MaxSourceSize is the size in bytes of the largest source that is indexed.
const MaxSourceSize = 16 << 20

// tooLarge is why a source over [MaxSourceSize] is skipped.
const tooLarge = "larger than 16 MiB, so not read; split it, or exclude it in sextant.toml"

// read returns a source's text, or why it is skipped.
func (e *Engine) read(path string) (source, skipped string) {
	if e.seen[path].Size > MaxSourceSize {
		return "", tooLarge
	}
	data, err := e.Tree.Read(path)
	if err != nil {
		return "", fmt.Sprintf("cannot be read (%v); mend that, or exclude it in sextant.toml", err)
	}
	return string(config.DecodeText(data)), ""
}

// survey lays out the languages that need it again, and notes each source that
// came, went or has another place.
func (e *Engine) survey(snapshot *index.Snapshot) {
	sources := map[*language][]string{}
	surveyed := map[string]bool{}
	for _, l := range e.languages {
		if l.mustSurvey {
			surveyed[l.Name()] = true
		}
	}
	if len(surveyed) == 0 {
		return
	}
	for path := range e.seen {
		if l := e.sourceOf(path); l.mustSurvey {
			sources[l] = append(sources[l], path)
		}
	}
	placed := map[string]bool{}
	for _, l := range e.languages {
		if !l.mustSurvey {
			continue
		}
		l.mustSurvey, l.layout, l.projects = false, nil, nil
		if len(sources[l]) > 0 {
			l.layout = l.Survey(e.Tree, e.host())
			l.projects = l.layout.Projects()
		}
		if l.watched.follow(l.projects) {
			l.changes++
			l.servers.Outdate()
		}
		for _, path := range sources[l] {
			place, ok := l.layout.Place(path)
			if placed[path] = ok; !ok {
				delete(e.drift, path)
				continue
			}
			entry, was := snapshot.Entry(path), e.drift[path].Change
			switch {
			case entry == nil:
				e.drift[path] = Drift{path, Added}
			case was == Modified:
			case entry.Place != place || entry.Language != l.Name() || entry.Extractor != l.Version():
				e.drift[path] = Drift{path, Reconfigured}
				l.changes++
			default:
				delete(e.drift, path)
			}
		}
	}
	for _, entry := range snapshot.Entries() {
		l := e.sourceOf(entry.Path)
		if !placed[entry.Path] && (l == nil || surveyed[l.Name()]) {
			e.drift[entry.Path] = Drift{entry.Path, Deleted}
		}
	}
}
