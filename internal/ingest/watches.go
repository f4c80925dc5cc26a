package ingest

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/internal/lang"
)

// watches follow what a language's projects depend on outside the tree's files:
// installed dependencies, build output, the toolchain. They describe one machine,
// and so are notes of the store rather than facts.
type watches struct {
	// Paths and Builds are stored. Builds is by project.
	Paths  map[string]watch  `json:"paths"`
	Builds map[string]string `json:"builds"`

	// moved holds the projects that must be resolved again, and unsaved is set
	// while the store has another version.
	moved   map[string]bool
	unsaved bool
	// folders holds the stamp of each of the projects' Folders.
	folders map[string]string
}

type watch struct {
	Stamp    string   `json:"stamp"`
	Projects []string `json:"projects"`
}

func watchesNote(language string) string { return "watches " + language }

func readWatches(snapshot *index.Snapshot, language string) watches {
	w := watches{moved: map[string]bool{}}
	_ = json.Unmarshal([]byte(snapshot.Note(watchesNote(language))), &w) // a new store has none
	return w
}

func stampAt(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x %x", info.Size(), info.ModTime().UnixNano())
}

// check reports whether a path changed since it was last checked.
func (w *watches) check() (changed bool) {
	for path, was := range w.Paths {
		if stamp := stampAt(path); stamp != was.Stamp {
			w.Paths[path], changed = watch{stamp, was.Projects}, true
			w.move(was)
		}
	}
	return changed
}

// move has the projects that watch something resolved again.
func (w *watches) move(watched watch) {
	w.unsaved = true
	for _, project := range watched.Projects {
		w.moved[project] = true
	}
}

// stirred reports whether a folder changed since the last survey.
func (w *watches) stirred() bool {
	for folder, stamp := range w.folders {
		if stampAt(folder) != stamp {
			return true
		}
	}
	return false
}

// follow takes what to watch from a new survey, and reports whether a build changed.
func (w *watches) follow(projects []lang.Project) (changed bool) {
	paths, builds := map[string]watch{}, map[string]string{}
	w.folders = map[string]string{}
	for _, p := range projects {
		for _, folder := range p.Folders {
			w.folders[folder] = stampAt(folder)
		}
		builds[p.Root] = p.Build
		if was, ok := w.Builds[p.Root]; ok && was != p.Build {
			w.moved[p.Root], changed = true, true
		}
		for _, path := range p.Watch {
			next, listed := paths[path]
			if was, ok := w.Paths[path]; ok {
				next.Stamp = was.Stamp
			} else if !listed {
				next.Stamp = stampAt(path)
			}
			next.Projects = append(next.Projects, p.Root)
			paths[path] = next
		}
	}
	same := func(a, b watch) bool { return a.Stamp == b.Stamp && slices.Equal(a.Projects, b.Projects) }
	w.unsaved = w.unsaved || !maps.Equal(builds, w.Builds) || !maps.EqualFunc(paths, w.Paths, same)
	w.Paths, w.Builds = paths, builds
	return changed
}

// saveWatches stores the watches, and in the same batch unsettles the projects
// for which they moved.
func (e *Engine) saveWatches(l *language) error {
	if !l.watched.unsaved {
		return nil
	}
	snapshot := e.Store.Snapshot()
	defer snapshot.Close()
	var batch index.Batch
	reach := newReach(snapshot)
	for _, entry := range snapshot.Entries() {
		if entry.Language == l.Name() && l.watched.moved[entry.Place.Project] {
			reach.file(entry)
		}
	}
	reach.unsettle(&batch)
	text, err := json.Marshal(l.watched)
	if err != nil {
		return err
	}
	batch.Note(watchesNote(l.Name()), string(text))
	if err := e.commit(&batch, snapshot); err != nil {
		return err
	}
	clear(l.watched.moved)
	l.watched.unsaved = false
	return nil
}
