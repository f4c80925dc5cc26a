package tool

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/ingest"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/notes"
)

// ModelSummary is what a model wrote of a type or a package, for export markdown --deep.
type ModelSummary struct {
	Text  string `json:"text"`
	Model string `json:"model"`
	// Stale is set when the source has changed since.
	Stale bool `json:"stale"`
}

// label marks the summary as a model's.
func (s *ModelSummary) label() string {
	if s.Stale {
		return "model-written, STALE"
	}
	return "model-written"
}

// line is empty for no summary.
func (s *ModelSummary) line() string {
	if s == nil {
		return ""
	}
	return fmt.Sprintf("summary (%s): %s\n", s.label(), s.Text)
}

// notesFolderNote names the store's note of the folder whose summaries are in use, where that is not the default.
const notesFolderNote = "notes folder"

type fileVersion struct {
	path           string
	size, modified int64
}

// readSummaries has the summaries that were read last. The size is positive, so New cannot fail.
var readSummaries, _ = lru.New[fileVersion, *notes.Summaries](4)

// summaries returns those of the folder that was last exported to with any, or nil.
// They only add to an answer, so it is left to export to say why they cannot be read.
func (c *Call) summaries(snapshot *index.Snapshot) *notes.Summaries {
	if c.Engine == nil {
		return nil
	}
	type key struct{}
	named := index.Memo(snapshot, key{}, func() string { return snapshot.Note(notesFolderNote) })
	dir := cmp.Or(named, filepath.Join(c.Engine.Tree.Root(), notes.DefaultFolder))
	info, err := os.Stat(filepath.Join(dir, notes.SummariesFile))
	if err != nil || config.Canonical(dir) != dir { // a link could lead out of the root
		return nil
	}
	version := fileVersion{dir, info.Size(), info.ModTime().UnixNano()}
	all, ok := readSummaries.Get(version)
	if !ok {
		if all, err = notes.ReadSummaries(dir); err == nil {
			readSummaries.Add(version, all)
		}
	}
	return all
}

// modelSummary returns the summary of a subject in a folder, or nil.
func (c *Call) modelSummary(snapshot *index.Snapshot, id, folder string) *ModelSummary {
	all := c.summaries(snapshot)
	if all == nil || !all.Has(id) {
		return nil
	}
	type key struct{ folder string }
	digest := index.Memo(snapshot, key{folder}, func() map[string]string {
		var files []*fact.File
		for _, e := range snapshot.Entries() {
			if path.Dir(e.Path) == folder && !e.Test {
				files = append(files, snapshot.File(e.Path))
			}
		}
		digests := map[string]string{}
		for _, s := range notes.SubjectsOf(folder, files) {
			digests[s.ID] = s.Digest
		}
		return digests
	})[id]
	s := all.Find(id, digest)
	return &ModelSummary{s.Text, s.Model, s.Digest != digest}
}

// typeSummary returns the summary of a symbol, or nil.
func (c *Call) typeSummary(snapshot *index.Snapshot, sym lang.Symbol) *ModelSummary {
	if !sym.Kind.IsType() {
		return nil
	}
	return c.modelSummary(snapshot, string(sym.ID), path.Dir(sym.Path()))
}

// staleSummaries returns the IDs of the subjects whose source on disk is not what a
// model summarised. It reads the files that have drifted, and stores nothing.
func (c *Call) staleSummaries(drift []ingest.Drift) ([]string, error) {
	snapshot := c.Source.Snapshot()
	defer snapshot.Close()
	stale, all := []string{}, c.summaries(snapshot)
	if all == nil {
		return stale, nil
	}
	// By folder and path, whether a file has drifted.
	drifted := map[string]map[string]bool{}
	for _, folder := range all.Folders() {
		drifted[folder] = map[string]bool{}
	}
	for _, e := range snapshot.Entries() {
		if files := drifted[path.Dir(e.Path)]; files != nil {
			files[e.Path] = false
		}
	}
	for _, d := range drift {
		if files := drifted[path.Dir(d.Path)]; files != nil {
			files[d.Path] = true
		}
	}
	for _, folder := range all.Folders() {
		var files []*fact.File
		for _, name := range slices.Sorted(maps.Keys(drifted[folder])) {
			if !drifted[folder][name] {
				files = append(files, snapshot.File(name))
			} else if data, err := c.Engine.Tree.Read(name); err == nil && c.Engine.Tree.Has(name) {
				files = append(files, c.Engine.ExtractText(name, string(config.DecodeText(data))))
			}
		}
		for _, s := range notes.SubjectsOf(folder, files) {
			if summary := all.Of(s); summary != nil && summary.Digest != s.Digest {
				stale = append(stale, s.ID)
			}
		}
	}
	return stale, snapshot.Err()
}
