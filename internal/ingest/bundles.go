package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/bundle"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
)

// Pack returns the index as a bundle of a commit. If only is set, the bundle is a
// part with the files that it selects.
func (e *Engine) Pack(commit string, only func(*index.Entry) bool) (*bundle.Bundle, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	snapshot := e.Store.Snapshot()
	defer snapshot.Close()
	b := &bundle.Bundle{Header: bundle.Header{Commit: commit, Unlisted: e.Unlisted()}}
	b.Ignored, b.Texts = map[string]string{}, e.manifestTexts()
	e.eachIgnored(func(_ *language, _ watch, path, summary string) { b.Ignored[path] = summary })
	included := map[bundle.Project]bool{}
	for _, entry := range snapshot.Entries() {
		f := snapshot.File(entry.Path)
		if f == nil {
			return nil, snapshot.Err()
		}
		project := bundle.Project{Language: entry.Language, Root: entry.Place.Project}
		if included[project] = only == nil || only(entry); !included[project] {
			f = bundle.Stub(f)
		}
		if err := b.Add(f); err != nil {
			return nil, err
		}
	}
	names := map[bundle.Project]string{}
	for _, l := range e.languages {
		for _, p := range l.projects {
			names[bundle.Project{Language: l.Name(), Root: p.Root}] = p.Name
		}
	}
	for p, isIn := range included {
		b.Projects = append(b.Projects, bundle.Project{Language: p.Language, Root: p.Root, Name: names[p], Omitted: !isIn})
	}
	slices.SortFunc(b.Projects, func(a, b bundle.Project) int {
		return cmp.Or(cmp.Compare(a.Language, b.Language), cmp.Compare(a.Root, b.Root))
	})
	return b, nil
}

// Unlisted returns a gap for each folder whose files the tree lacks, in the order of their paths.
func (e *Engine) Unlisted() (gaps []fact.Gap) {
	for path, cause := range e.Tree.Unreadable() {
		gaps = append(gaps, fact.Gap{Path: path, Reason: fmt.Sprintf("cannot be listed (%v); mend that, or exclude it in sextant.toml", cause)})
	}
	slices.SortFunc(gaps, func(a, b fact.Gap) int { return strings.Compare(a.Path, b.Path) })
	return gaps
}

// manifestTexts leaves out lock files, which are large, and hidden folders, where
// tools keep credentials.
func (e *Engine) manifestTexts() map[string]string {
	const largest = 256 << 10
	texts := map[string]string{}
	for path := range e.manifests {
		isLock := slices.ContainsFunc([]string{".lock", ".sum", "-lock.json", "-lock.yaml"}, func(end string) bool { return strings.HasSuffix(path, end) })
		if isLock || strings.Contains("/"+path, "/.") {
			continue
		}
		if data, err := e.Tree.Read(path); err == nil && len(data) <= largest {
			texts[path] = string(config.DecodeText(data))
		}
	}
	return texts
}

// eachIgnored visits the watched sources and folders that exist under the root,
// each with what [bundle.Header.Ignored] would say of it.
func (e *Engine) eachIgnored(visit func(l *language, w watch, path, summary string)) {
	for _, l := range e.languages {
		for absolute, w := range l.watched.Paths {
			path, inside := strings.CutPrefix(absolute, e.Tree.Root()+"/")
			info, err := os.Stat(absolute)
			switch {
			case !inside || err != nil:
			case info.IsDir():
				visit(l, w, path, "folder")
			case l.Claims(path) == lang.Source:
				source, _ := e.read(path)
				visit(l, w, path, fact.Hash(source))
			}
		}
	}
}

// ErrForeign means that a bundle is not of this repository.
var ErrForeign = errors.New("it is of another repository: hardly any of its files are in this tree")

// Adopt makes a bundle's facts the index's, as if the tree had been that commit
// when it was indexed. The refresh that follows treats the difference like any
// edit. Adopt returns how many files differed.
func (e *Engine) Adopt(b *bundle.Bundle) (differing int, err error) {
	e.background.interrupt()
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.observe(); err != nil {
		return 0, err
	}
	if e.isForeign(b) {
		return 0, ErrForeign
	}
	kept, err := e.makeWayFor(b)
	if err != nil {
		return 0, err
	}
	// After a crash, files that are missing count as new and unsettle what
	// depends on them. Only those that the tree has lost must be there to do so.
	var lost, present []string
	for _, path := range b.Paths() {
		if _, ok := e.seen[path]; !ok {
			lost = append(lost, path)
		} else if !kept[path] {
			present = append(present, path)
		}
	}
	for paths := range slices.Chunk(append(lost, present...), filesPerBatch) {
		var batch index.Batch
		inParallel(paths, func(path string) { batch.Put(b.File(path)) })
		e.background.unflushed.Store(true)
		if err = e.Store.Commit(&batch); err != nil {
			break
		}
	}
	e.compareAgain()
	// What the bundle's maker had and this machine lacks is no difference: that is
	// what a bundle is for.
	e.eachIgnored(func(l *language, w watch, path, summary string) {
		if b.Ignored[path] != summary {
			l.watched.move(w)
		}
	})
	if err = errors.Join(err, e.observe()); err != nil {
		return 0, err
	}
	return len(e.drift), e.refresh()
}

// isForeign looks for the bundle's files in the tree, by path and container: every
// repository has its main.go, and no file need be unchanged.
func (e *Engine) isForeign(b *bundle.Bundle) bool {
	paths := b.Paths()
	enough := max(min(len(paths), len(e.seen))/8, 1)
	for _, path := range paths {
		if _, ok := e.seen[path]; ok {
			f := b.File(path)
			place, _ := e.sourceOf(path).layout.Place(path)
			if source, _ := e.read(path); place.Container == f.Place.Container || source == f.Source && source != "" {
				enough--
			}
		}
		if enough == 0 {
			return false
		}
	}
	return len(paths)+len(e.seen) > 0
}

// makeWayFor empties the store, but for the files that are resolved further than
// the bundle's and that stand in for them exactly.
func (e *Engine) makeWayFor(b *bundle.Bundle) (kept map[string]bool, err error) {
	before := e.Store.Snapshot()
	used := len(before.Entries()) > 0
	before.Close()
	if used {
		if err := e.refresh(); err != nil {
			return nil, err
		}
	}
	for _, l := range e.languages {
		if err := e.saveWatches(l); err != nil {
			return nil, err
		}
	}
	snapshot := e.Store.Snapshot()
	defer snapshot.Close()
	kept = map[string]bool{}
	var batch index.Batch
	for _, entry := range snapshot.Entries() {
		if f := b.File(entry.Path); f != nil && bundle.IsStub(f) {
			kept[entry.Path] = entry.Surface == f.Surface && entry.Place == f.Place
		} else if f != nil {
			kept[entry.Path] = entry.SameSyntax(f) && entry.Pending+entry.Undecided < f.Pending()+f.Undecided()
		}
		if !kept[entry.Path] {
			batch.Delete(entry.Path)
		}
	}
	return kept, e.commit(&batch, snapshot)
}

// compareAgain works out the drift anew, after the store was changed under it.
func (e *Engine) compareAgain() {
	snapshot := e.Store.Snapshot()
	defer snapshot.Close()
	clear(e.drift)
	var restamps index.Batch
	for path, stat := range e.seen {
		e.noteSource(e.sourceOf(path), path, stat, snapshot.Entry(path), &restamps)
	}
	for _, l := range e.languages {
		l.mustSurvey = true
		l.changes++
	}
	_ = e.Store.Commit(&restamps) // stamps only save reading
}
