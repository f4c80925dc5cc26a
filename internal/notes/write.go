package notes

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/userfile"
)

// Outcome is what writing a folder did. Paths are relative to it.
type Outcome struct {
	Packages int `json:"packages"`
	Types    int `json:"types"`
	// Written and Removed count files; a note that is as it should be is left alone.
	Written int `json:"written"`
	Removed int `json:"removed"`
	// Summaries counts the notes that have a model's summary, of which Stale are stale.
	Summaries int `json:"summaries"`
	Stale     int `json:"stale"`
	// Moved are the notes whose text followed their subject, and Orphans those whose subject is gone.
	Moved   []Move   `json:"moved"`
	Orphans []string `json:"orphans"`
	// Saved are the copies of notes in whose generated part someone had written.
	Saved []string `json:"saved"`
	// Problems name the notes that were left as they are, and why.
	Problems []string `json:"problems"`
}

// Move is a note's change of path.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Write brings the folder up to date with an atlas. A file with a user's text is
// replaced in one step, and removed only once that text is in another.
func (f *Folder) Write(a *Atlas) (*Outcome, error) {
	// The user may have written in the notes while a model was at work.
	if err := f.scan(); err != nil {
		return nil, err
	}
	w := &writer{Folder: f, Outcome: &Outcome{Moved: []Move{}, Orphans: []string{}, Saved: []string{}, Problems: []string{}}, failed: map[*noteFile]bool{}}
	for _, name := range slices.Sorted(maps.Keys(f.damaged)) {
		w.complain(name, fmt.Errorf("%w; mend it, or move your text out and delete it", f.damaged[name]))
	}
	w.place(a)
	kept := map[*noteFile]bool{f.byID[indexID]: true}
	for _, old := range f.notes {
		if old.isEdited {
			w.save(old)
		}
		if n := a.byID[old.ID]; n != nil && n.file == old.path {
			kept[old] = true
		} else if !kept[old] && !old.isWrittenIn {
			w.remove(old)
		}
	}
	for _, n := range a.Notes {
		summary := f.Summaries.Of(n.Subject)
		if err := w.count(n, summary); err != nil {
			return nil, err
		}
		text, forebear := blankNote, f.byID[n.heirOf]
		if old := f.byID[n.ID]; kept[old] && old != nil && (old.isWrittenIn || forebear == nil) {
			text, forebear = old.Text, nil
		} else if forebear != nil {
			text = forebear.Text
		}
		if w.write(n.file, text, header{ID: n.ID, Members: fingerprint(n.Subject)}, a.body(n, summary)) && forebear != nil {
			if kept[forebear] = true; forebear.path != n.file {
				w.Moved = append(w.Moved, Move{forebear.path, n.file})
				w.remove(forebear)
			}
		}
	}
	orphans := slices.DeleteFunc(slices.Clone(f.notes), func(old *noteFile) bool { return kept[old] || !old.isWrittenIn })
	for _, o := range orphans {
		w.Orphans = append(w.Orphans, o.path)
		w.write(o.path, o.Text, o.header, orphanBody(o))
	}
	text := blankNote
	if old := f.byID[indexID]; old != nil {
		text = old.Text
	}
	if f.foreign[indexFile] {
		w.complain(indexFile, errors.New("it is not Sextant's; rename it"))
	} else {
		w.write(indexFile, text, header{ID: indexID}, a.indexBody(f.Summaries, orphans))
	}
	return w.Outcome, nil
}

type writer struct {
	*Folder
	*Outcome
	// failed holds the notes of which no copy could be saved.
	failed map[*noteFile]bool
}

func (w *writer) complain(name string, err error) {
	w.Problems = append(w.Problems, name+": "+err.Error())
}

// place gives each note its path. One with a user's text stays where it is. Paths
// differ in more than case, for the file systems that ignore it.
func (w *writer) place(a *Atlas) {
	taken, wanted := maps.Clone(w.foreign), map[string]int{indexFile: 1}
	for _, old := range w.notes {
		if old.isWrittenIn {
			taken[strings.ToLower(old.path)] = true
		}
	}
	for _, n := range a.Notes {
		if n.file = path.Join(n.Folder, packageFile); !n.IsPackage() {
			n.file = path.Join(n.Folder, fileName(n.Type.Name)+".md")
		}
		wanted[strings.ToLower(n.file)]++
	}
	for _, n := range a.Notes {
		key, stem := strings.ToLower(n.file), strings.TrimSuffix(n.file, ".md")
		if old := w.byID[n.ID]; old != nil && old.isWrittenIn {
			n.file = old.path
			continue
		}
		if forebear := w.byID[n.heirOf]; forebear != nil && forebear.isWrittenIn && forebear.path == n.file {
			continue // only its ID has changed, as when a module is renamed
		}
		for id, isFree := n.ID, !taken[key] && wanted[key] == 1; !isFree; isFree = !taken[strings.ToLower(n.file)] {
			id = fact.Hash(id)
			n.file = stem + "-" + id[:6] + ".md"
		}
		taken[strings.ToLower(n.file)] = true
	}
}

func fileName(name string) string {
	const longest = 100
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, strings.ToValidUTF8(name[:min(len(name), longest)], ""))
}

// count adds a note to the totals. A summary that came with a subject from elsewhere is recorded for its new place.
func (w *writer) count(n *Note, summary *Summary) error {
	if n.IsPackage() {
		w.Packages++
	} else {
		w.Types++
	}
	if summary == nil {
		return nil
	}
	if w.Outcome.Summaries++; summary.Digest != n.Digest {
		w.Stale++
		return nil
	}
	return w.Folder.Summaries.add(n.Subject, *summary)
}

// save copies a note whose generated part is about to lose what someone wrote in it.
func (w *writer) save(old *noteFile) {
	name := old.path + ".edited-" + sumOf(old.Text)
	file, err := w.open(name)
	if err == nil {
		err = file.Write(old.Text, 0o644)
	}
	if w.failed[old] = err != nil; err != nil {
		w.complain(old.path, fmt.Errorf("its generated part was edited, and no copy could be saved: %w", err))
		w.damaged[old.path] = err
		return
	}
	w.Saved = append(w.Saved, name)
}

func (w *writer) open(name string) (*userfile.File, error) {
	full := filepath.Join(w.Dir, name)
	file, err := userfile.Read(full)
	if err == nil && !strings.EqualFold(file.Path, full) {
		err = errors.New("a symbolic link is in its way; remove that")
	}
	return file, err
}

// write gives a text a new generated part, and reports whether the file now holds that.
func (w *writer) write(name, text string, h header, body string) bool {
	if w.damaged[name] != nil {
		return false
	}
	text, err := withBody(text, h, body)
	file, openErr := w.open(name)
	if err = cmp.Or(err, openErr); err == nil && file.Text != text {
		if old := w.byID[h.ID]; old != nil && old.path == name && old.Text != file.Text {
			err = errors.New("it changed during the export; export again")
		} else if err = file.Write(text, 0o644); err == nil {
			w.Written++
		}
	}
	if err != nil {
		w.complain(name, err)
	}
	return err == nil
}

// remove deletes a note, and the folders that it leaves empty.
func (w *writer) remove(old *noteFile) {
	if w.failed[old] {
		return
	}
	if err := os.Remove(old.Path); err != nil {
		w.complain(old.path, err)
		return
	}
	w.Removed++
	for dir := path.Dir(old.path); dir != "." && os.Remove(filepath.Join(w.Dir, dir)) == nil; {
		dir = path.Dir(dir)
	}
}
