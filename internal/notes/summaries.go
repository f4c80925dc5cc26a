package notes

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"syscall"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/search"
	"github.com/sextant-nav/sextant/internal/words"
)

// SummariesFile is the name of the file, in a folder of notes, that has a [Summary]
// on each line. Lines are only appended, so a crash costs at most the last.
const SummariesFile = ".summaries.jsonl"

// Summary is what a model said of one version of a subject.
type Summary struct {
	Format  int    `json:"format"`
	Subject string `json:"subject"`
	Folder  string `json:"folder"`
	// Digest is the subject's, when the model read it.
	Digest string `json:"digest"`
	Model  string `json:"model"`
	Text   string `json:"text"`
	// Lines are the model's key lines, counted from 1 in the subject's [Subject.excerpt].
	Lines []int `json:"lines,omitempty"`
	// About are the declarations that a search for the summary's words finds.
	About []Declaration `json:"about,omitempty"`
}

// Declaration is a symbol in a file.
type Declaration struct {
	Path string  `json:"path"`
	ID   fact.ID `json:"id"`
}

// Label says that a model wrote the summary, and whether it is stale for a subject with a digest.
func (s *Summary) Label(digest string) string {
	if s.Digest != digest {
		return fmt.Sprintf("STALE, model-written (%s) before the source changed", s.Model)
	}
	return fmt.Sprintf("Model-written (%s)", s.Model)
}

// keyLines returns the lines that the model picked, if it read the subject as it is.
func (s *Summary) keyLines(of *Subject) []Line {
	if s == nil || s.Digest != of.Digest {
		return nil
	}
	var lines []Line
	excerpt := of.excerpt()
	for _, n := range s.Lines {
		if n >= 1 && n <= len(excerpt) {
			lines = append(lines, excerpt[n-1])
		}
	}
	return inOrder(lines)
}

// Summaries are those of one folder. While none is added, they are safe for concurrent use.
type Summaries struct {
	file string
	// latest is by subject, and byDigest has the oldest first.
	latest   map[string]*Summary
	byDigest map[string][]*Summary

	invert sync.Once
	byTerm map[string][]*Summary
}

// ReadSummaries reads those in a folder of notes, which need not exist. A line
// that is torn, or that a newer release wrote, is passed over and left in place.
func ReadSummaries(dir string) (*Summaries, error) {
	all := &Summaries{file: filepath.Join(dir, SummariesFile), latest: map[string]*Summary{}, byDigest: map[string][]*Summary{}}
	if info, err := os.Lstat(all.file); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return all, nil
	} else if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file; remove it", all.file)
	}
	data, err := os.ReadFile(all.file)
	if err != nil {
		return nil, err
	}
	for line := range bytes.Lines(config.DecodeText(data)) {
		if s := new(Summary); json.Unmarshal(line, s) == nil && s.Format == format && s.Subject != "" && s.Text != "" {
			s.Text, s.Model = clip(oneLine(s.Text), longestSummary+len("…")), oneLine(s.Model)
			all.note(s)
		}
	}
	return all, nil
}

func (all *Summaries) note(s *Summary) {
	all.latest[s.Subject], all.byDigest[s.Digest] = s, append(all.byDigest[s.Digest], s)
}

// Len returns the number of subjects that have a summary.
func (all *Summaries) Len() int { return len(all.latest) }

// Has reports whether a subject has a summary, stale or not.
func (all *Summaries) Has(id string) bool { return all.latest[id] != nil }

// Folders returns, in order, the folders of the subjects.
func (all *Summaries) Folders() []string {
	folders := map[string]bool{}
	for _, s := range all.latest {
		folders[s.Folder] = true
	}
	return slices.Sorted(maps.Keys(folders))
}

// Of returns the summary of a subject's source as it is, or else the last that it had, or nil.
func (all *Summaries) Of(s *Subject) *Summary { return all.Find(s.ID, s.Digest) }

// Find is like [Summaries.Of], for a subject's ID and digest.
func (all *Summaries) Find(id, digest string) *Summary {
	if own, same := all.latest[id], all.byDigest[digest]; len(same) > 0 && (own == nil || own.Digest != digest) {
		return same[len(same)-1]
	}
	return all.latest[id]
}

// by returns what a model said of a source, or nil.
func (all *Summaries) by(model, digest string) *Summary {
	for _, s := range slices.Backward(all.byDigest[digest]) {
		if s.Model == model {
			return s
		}
	}
	return nil
}

// add makes a summary the latest of a subject, durably.
func (all *Summaries) add(of *Subject, s Summary) error {
	s.Format, s.Subject, s.Folder, s.Digest = format, of.ID, of.Folder, of.Digest
	if s.About = s.about(of); reflect.DeepEqual(all.latest[of.ID], &s) {
		return nil
	}
	line, err := json.Marshal(s)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(all.file, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	last := []byte{'\n'}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		_, _ = file.ReadAt(last, info.Size()-1) // if it fails, the write will too
	}
	if last[0] != '\n' {
		line = slices.Insert(line, 0, '\n') // the last line was torn
	}
	_, err = file.Write(append(line, '\n'))
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("saving a summary: %w", err)
	}
	all.note(&s)
	return nil
}

// about returns a type itself, and for a package the declarations at its key lines or else its first.
func (s *Summary) about(of *Subject) (found []Declaration) {
	const most = 3
	symbols := []lang.Symbol{of.Type}
	if of.IsPackage() {
		symbols = nil
		for _, l := range s.keyLines(of) {
			for _, sym := range of.parts {
				if first, last := linesOf(sym); sym.File == l.File && first <= l.Number && l.Number <= last {
					symbols = append(symbols, sym)
				}
			}
		}
		if len(symbols) == 0 {
			symbols = of.prominent()
		}
	}
	symbols = lang.Distinct(symbols)
	for _, sym := range symbols[:min(len(symbols), most)] {
		found = append(found, Declaration{sym.Path(), sym.ID})
	}
	return found
}

// Described returns a function for [search.Request.Described].
func (all *Summaries) Described(snapshot *index.Snapshot) func(term string) []search.Place {
	all.invert.Do(func() {
		all.byTerm = map[string][]*Summary{}
		for _, s := range all.latest {
			for term := range words.Set(s.Text) {
				all.byTerm[term] = append(all.byTerm[term], s)
			}
		}
	})
	return func(term string) (places []search.Place) {
		for _, s := range all.byTerm[term] {
			for _, d := range s.About {
				if f := snapshot.File(d.Path); f != nil {
					if i := slices.IndexFunc(f.Decls, func(decl fact.Decl) bool { return decl.ID == d.ID }); i >= 0 {
						places = append(places, search.Place{Path: d.Path, Decl: i})
					}
				}
			}
		}
		return places
	}
}
