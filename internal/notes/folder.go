package notes

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/userfile"
)

// DefaultFolder is where notes go, from the repository's root.
const DefaultFolder = ".sextant/notes"

const (
	indexFile   = "index.md"
	indexID     = "repository"
	packageFile = "package.md"
	ignoreFile  = ".gitignore"
	ignoreAll   = "# Sextant's notes. To commit them, empty this file.\n*\n"
)

// ErrForeign is the refusal of a folder that has another use.
var ErrForeign = errors.New("it holds other files, and no notes; name a new or empty folder")

// Folder is a folder of notes, locked against other exports.
type Folder struct {
	// Dir is absolute, and free of symbolic links.
	Dir       string
	Summaries *Summaries
	lock      *flock.Flock

	// notes are in the order of their paths.
	notes []*noteFile
	byID  map[string]*noteFile
	// damaged says, by path, why a file that seems a note cannot be rewritten.
	damaged map[string]error
	// foreign holds the paths of all else, in lower case.
	foreign map[string]bool
}

// Read reads a folder of notes, which need not exist, and changes nothing.
func Read(dir string) (*Folder, error) {
	f := &Folder{Dir: config.Canonical(dir)}
	if info, err := os.Stat(f.Dir); err == nil && !info.IsDir() {
		return nil, ErrForeign
	}
	if !isOurs(f.Dir) {
		return nil, ErrForeign
	}
	var err error
	if f.Summaries, err = ReadSummaries(f.Dir); err != nil {
		return nil, err
	}
	return f, f.scan()
}

// isOurs reports whether a folder is empty but for hidden files, or has been exported to.
func isOurs(dir string) bool {
	for _, name := range []string{indexFile, ignoreFile} {
		if file, err := userfile.Read(filepath.Join(dir, name)); err == nil && (headerPattern.MatchString(file.Text) || strings.HasPrefix(file.Text, ignoreAll[:len("# Sextant's notes")])) {
			return true
		}
	}
	entries, _ := os.ReadDir(dir) // scan reports the error
	return !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name()[0] != '.' || e.Name() == ".git" })
}

// Open reads a folder of notes in order to write it. The caller must close it.
func Open(dir string) (*Folder, error) {
	if info, err := os.Stat(dir); err == nil && (!info.IsDir() || !isOurs(dir)) {
		return nil, ErrForeign
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if ok, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !ok {
		return nil, errors.New("another export is writing it; wait for that to end")
	}
	f, err := Read(dir)
	if _, missing := os.Lstat(filepath.Join(dir, ignoreFile)); err == nil && missing != nil {
		err = os.WriteFile(filepath.Join(dir, ignoreFile), []byte(ignoreAll), 0o644)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	f.lock = lock
	return f, nil
}

// Close lets other exports have the folder.
func (f *Folder) Close() error {
	if f.lock == nil {
		return nil
	}
	return f.lock.Close()
}

// scan reads the notes as they are now. It follows no symbolic link.
func (f *Folder) scan() error {
	f.notes, f.byID, f.damaged, f.foreign = nil, map[string]*noteFile{}, map[string]error{}, map[string]bool{}
	err := fs.WalkDir(os.DirFS(f.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == "." && errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil || entry.IsDir():
			return err
		case !entry.Type().IsRegular() || path.Ext(name) != ".md":
			f.foreign[strings.ToLower(name)] = true
			return nil
		}
		file, err := userfile.Read(filepath.Join(f.Dir, name))
		var n *noteFile
		if err == nil {
			n, err = parseNote(name, file)
		}
		switch {
		case errors.Is(err, errNoNote):
			f.foreign[strings.ToLower(name)] = true
		case err != nil:
			f.damaged[name] = err
		default:
			f.notes = append(f.notes, n)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("reading the notes: %w", err)
	}
	// Of a note and its copies, one with the user's text counts, and then the one with the shortest path.
	for _, n := range f.notes {
		if rival := f.byID[n.ID]; rival == nil || n.isWrittenIn && !rival.isWrittenIn || n.isWrittenIn == rival.isWrittenIn && len(n.path) < len(rival.path) {
			f.byID[n.ID] = n
		}
	}
	f.notes = slices.DeleteFunc(f.notes, func(n *noteFile) bool {
		isCopy := f.byID[n.ID] != n
		if isCopy {
			f.foreign[strings.ToLower(n.path)] = true
		}
		return isCopy
	})
	return nil
}

// holdsOnTo reports whether the folder has something of a subject that cannot be made again for free.
func (f *Folder) holdsOnTo(id string) bool {
	return f.byID[id] != nil && f.byID[id].isWrittenIn || f.Summaries.latest[id] != nil
}
