package ingest

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/resolve"
	"github.com/sextant-nav/sextant/scipimport"
)

// mostNamed bounds the files that a message lists.
const mostNamed = 10

// imported is a SCIP index ready for use.
type imported struct {
	*resolve.SCIP
	// own is set if it was made here, and so is known to be of the default build.
	own bool
	// only, if set, holds the files to use it for.
	only map[string]bool
	// unverified holds the files for which it may be outdated, with the reason.
	unverified map[string]string
	// changes, if set, are each language's count when it was checked.
	changes map[*language]int
}

// RefusedError is a file from elsewhere that cannot be used. The index is as it was.
type RefusedError struct {
	Path string
	Err  error
}

func (e *RefusedError) Error() string {
	return fmt.Sprintf("refused %s: %s", e.Path, strings.TrimPrefix(e.Err.Error(), e.Path+": "))
}

func (e *RefusedError) Unwrap() error { return e.Err }

// readImport reads a SCIP file that Sextant did not make, and checks it against
// the tree, which the caller has refreshed.
func (e *Engine) readImport(ctx context.Context, file, commit string, j *job) (*imported, error) {
	info, err := os.Stat(file)
	if err != nil {
		return nil, &RefusedError{file, err}
	}
	ix, err := scipimport.Read(file)
	if err != nil {
		return nil, &RefusedError{file, err}
	}
	newer := func(path string) bool {
		source, err := os.Stat(filepath.Join(e.Tree.Root(), path))
		return err != nil || source.ModTime().After(info.ModTime())
	}
	if commit != "" {
		if newer, err = e.differsFrom(ctx, commit); err != nil {
			return nil, &RefusedError{file, err}
		}
	}

	if err := e.admit(ix, file); err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	snapshot := e.Store.Snapshot()
	defer snapshot.Close()
	root := e.rootOf(ix, file, snapshot)
	im := &imported{SCIP: resolve.NewSCIP(ix, root), changes: map[*language]int{}, unverified: map[string]string{}}
	fit := im.Check(lang.NewStored(snapshot))
	if len(fit.Fitting) == 0 {
		return nil, &RefusedError{file, fmt.Errorf(
			"none of its %d documents fits a source here (%s): it is outdated or of another repository; make it again from this tree, "+
				"or give a language that Sextant lacks its extensions in sextant.toml",
			len(ix.Documents), phrase.FirstOf(slices.Concat(fit.Stale, fit.Unknown, ix.Outside), mostNamed))}
	}
	if j.keep != nil {
		if err := j.keep(root, file); err != nil {
			return nil, err
		}
	}
	name := filepath.Base(file)
	gone := slices.DeleteFunc(fit.Unknown, func(path string) bool {
		_, err := os.Stat(filepath.Join(e.Tree.Root(), path))
		return err == nil
	})
	for _, path := range gone {
		im.Distrust(path)
	}
	if len(fit.Stale) > 0 {
		j.note(fmt.Sprintf("%s: skipped stale documents, whose files have changed: %s", name, phrase.FirstOf(fit.Stale, mostNamed)))
	}
	if len(gone) > 0 {
		j.note(fmt.Sprintf("%s: skipped documents whose files do not exist: %s", name, phrase.FirstOf(gone, mostNamed)))
	}

	for _, l := range e.languages {
		im.changes[l] = l.changes
	}
	changed := func(path string) bool {
		// A file that was moved in keeps its old modification time.
		arrived := commit == "" && !im.Covers(path) && e.seen[path].ChangeTime > info.ModTime().UnixNano()
		return arrived || newer(path) || slices.Contains(fit.Stale, path)
	}
	for path := range e.doubted(snapshot, newer, changed, gone) {
		im.unverified[path] = fmt.Sprintf("unverified: from %s, which is older than sources that this depends on; "+
			"make it again, name its commit with --scip-commit, or run `sextant index --no-reuse`", name)
	}
	return im, snapshot.Err()
}

// doubted returns the files that the changes since an index was made can reach: its ranges
// can fit them while their meanings have changed. A newer manifest, or a source that is
// gone, puts its whole language in doubt.
func (e *Engine) doubted(snapshot *index.Snapshot, newer, changed func(path string) bool, gone []string) map[string]*index.Entry {
	reach := newReach(snapshot)
	for _, l := range e.languages {
		whole := slices.ContainsFunc(gone, func(path string) bool { return l.Claims(path) == lang.Source })
		for manifest := range e.manifests {
			whole = whole || l.Claims(manifest) == lang.Manifest && newer(manifest)
		}
		for _, entry := range snapshot.Entries() {
			if entry.Language == l.Name() && (whole || changed(entry.Path)) {
				reach.file(entry)
			}
		}
	}
	return reach.all()
}

// rootOf returns the folder at which an index's paths start: the likely one under
// which most of them are sources.
func (e *Engine) rootOf(ix *scipimport.Index, file string, snapshot *index.Snapshot) string {
	var likely []string
	for _, dir := range []string{ix.ProjectRoot, filepath.Dir(file)} {
		if rel, err := filepath.Rel(e.Tree.Root(), config.Canonical(dir)); dir != "" && err == nil && filepath.IsLocal(rel) {
			likely = append(likely, rel)
		}
	}
	// An index made elsewhere still ends its root with the project's folder.
	for parts := strings.Split(strings.Trim(filepath.ToSlash(ix.ProjectRoot), "/"), "/"); len(parts) > 0; parts = parts[1:] {
		likely = append(likely, path.Join(parts...))
	}
	likely = append(likely, ".")
	for _, l := range e.languages {
		for _, p := range l.projects {
			likely = append(likely, p.Root)
		}
	}
	best, most := ".", 0
	for _, root := range likely {
		found := 0
		for _, doc := range ix.Documents {
			if snapshot.Entry(path.Join(root, doc.Path)) != nil {
				found++
			}
		}
		if found > most {
			best, most = root, found
		}
	}
	return best
}

// differsFrom returns a test for whether a file differs from its version in a commit.
func (e *Engine) differsFrom(ctx context.Context, commit string) (func(path string) bool, error) {
	differs, err := e.Tree.Differing(ctx, commit)
	if err != nil {
		return nil, fmt.Errorf("git cannot compare the tree with commit %q (%w); fetch that commit", commit, err)
	}
	return func(path string) bool { return differs[path] }, nil
}
