// Package bundle reads and writes one commit's facts as a file.
//
// A bundle is the line "sextant-bundle 1", a zstd stream, and the SHA-256 of
// both. The stream holds a JSON header and then each file's record in the order
// of their paths, every item after its length as a varint. Nothing in it tells
// when or where it was made, so the same facts give the same bytes.
//
// A part holds the facts of some projects. For the other files it holds stubs,
// which say just enough to tell whether a later tree can still use the part.
package bundle

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
)

// Format is the version of the layout.
const Format = 1

// The causes for which a bundle is refused. Test for them with errors.Is.
var (
	ErrNotABundle  = errors.New("it is not a Sextant bundle; make one with `scip-index --output`")
	ErrNewerFormat = errors.New("it has a newer format than this program reads; upgrade Sextant")
	ErrDamaged     = errors.New("it is truncated or damaged; fetch or make it again")
	ErrUnsafePath  = errors.New("it has a path that leaves the repository's root")
	ErrTooLarge    = errors.New("it is too large; make it in parts with `scip-index --project`")
)

// Header is what a bundle says of itself.
type Header struct {
	// Commit is empty for a tree that is not in git.
	Commit string `json:"commit,omitempty"`
	// Projects are ordered by language and root.
	Projects []Project `json:"projects"`
	// Texts holds the content of the manifests that people write, by path, for
	// those who read the bundle without a checkout.
	Texts map[string]string `json:"texts,omitempty"`
	// Ignored holds what resolution read under the root besides the tree's files,
	// by path: the hash of a generated source, or "folder" for installed dependencies.
	Ignored map[string]string `json:"ignored,omitempty"`
	// Unlisted names the folders whose files are missing, such as a link out of the root.
	Unlisted []fact.Gap `json:"unlisted,omitempty"`
	// Files counts the records.
	Files int `json:"files"`
}

// Project is one project of the commit.
type Project struct {
	Language string `json:"language"`
	Root     string `json:"root"`
	Name     string `json:"name,omitempty"`
	// Omitted is set when the bundle has only stubs of its files.
	Omitted bool `json:"omitted,omitempty"`
}

// Bundle is a bundle in memory. Its records stay encoded until they are used.
type Bundle struct {
	Header
	records []record
}

type record struct {
	path string
	data []byte
	// missing counts what is left to find out, to choose between two records.
	missing int
}

const omitted = "its project is not in the bundle; index it with `scip-index --project`"

// Stub returns what a part holds for a file of another project.
func Stub(f *fact.File) *fact.File {
	return &fact.File{
		Path: f.Path, Language: f.Language, Extractor: f.Extractor, Place: f.Place, Hash: fact.Hash(""),
		Surface: f.Surface, Structure: f.Structure, Provides: f.Provides, Needs: f.Needs, Skipped: omitted,
	}
}

// IsStub reports whether a file is from [Stub].
func IsStub(f *fact.File) bool { return f.Skipped == omitted }

func recordOf(f *fact.File, data []byte) record {
	if IsStub(f) {
		return record{f.Path, data, 1 << 30}
	}
	return record{f.Path, data, f.Pending()}
}

// Add adds a file, whose path must sort after those added before.
func (b *Bundle) Add(f *fact.File) error {
	data, err := fact.Encode(f)
	b.records = append(b.records, recordOf(f, data))
	b.Files = len(b.records)
	return err
}

// Paths returns the paths of the files, in order.
func (b *Bundle) Paths() []string {
	paths := make([]string, len(b.records))
	for i, r := range b.records {
		paths[i] = r.path
	}
	return paths
}

// File returns a new copy of a file's facts, or nil.
func (b *Bundle) File(path string) *fact.File {
	i, found := slices.BinarySearchFunc(b.records, path, func(r record, path string) int { return strings.Compare(r.path, path) })
	if !found {
		return nil
	}
	f, _ := fact.Decode(b.records[i].data) // it was encoded here, or decoded when it was read
	return f
}

// All yields the files in the order of their paths.
func (b *Bundle) All() iter.Seq[*fact.File] {
	return func(yield func(*fact.File) bool) {
		for _, r := range b.records {
			if !yield(b.File(r.path)) {
				return
			}
		}
	}
}

// Merge returns the union of the parts of one commit. The order of the parts
// matters only where two have resolved a file equally far: then the later wins.
func Merge(parts ...*Bundle) (*Bundle, error) {
	merged := &Bundle{Header: parts[0].Header}
	merged.Projects, merged.records = slices.Clone(merged.Projects), slices.Clone(parts[0].records)
	sameProject := func(a, b Project) bool { return a.Language == b.Language && a.Root == b.Root }
	for _, part := range parts[1:] {
		if part.Commit != merged.Commit {
			return nil, fmt.Errorf("the parts are of different commits, %.12s and %.12s; merge only those of one", merged.Commit, part.Commit)
		}
		if !slices.Equal(part.Paths(), merged.Paths()) || !slices.EqualFunc(part.Projects, merged.Projects, sameProject) {
			return nil, errors.New("the parts were made from different trees; make them all from one clean checkout, with one version of scip-index")
		}
		for i, r := range part.records {
			if r.missing <= merged.records[i].missing {
				merged.records[i] = r
			}
		}
		for i, p := range part.Projects {
			merged.Projects[i].Omitted = merged.Projects[i].Omitted && p.Omitted
		}
	}
	return merged, nil
}
