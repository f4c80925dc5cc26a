package search

import (
	"math"
	"slices"

	"github.com/sextant-nav/sextant/index"
)

// corpus is a snapshot's declarations, numbered, with the postings read so far.
type corpus struct {
	snapshot *index.Snapshot
	files    []corpusFile
	byPath   map[string]int
	// size counts all declarations, and sources those outside tests.
	size, sources int
	postings      map[string]*postings
}

type corpusFile struct {
	path      string
	outline   index.Outline
	generated bool
	// isAside is set in folders of examples, benchmarks and fixtures.
	isAside bool
	// first is the number of the file's first declaration.
	first int
}

// postings are the places of one term.
type postings struct {
	decls []declPosting
	files []filePosting
	// frequency counts the declarations outside tests that have the term.
	frequency int
}

type declPosting struct {
	file, decl int32
	fields     index.Fields
}

type filePosting struct {
	file   int32
	fields index.FileFields
}

func readCorpus(snapshot *index.Snapshot) *corpus {
	c := &corpus{snapshot: snapshot, byPath: map[string]int{}, postings: map[string]*postings{}}
	for p := range snapshot.Postings(index.Outlines, "") {
		e := snapshot.Entry(p.Path)
		f := corpusFile{p.Path, slices.Clone(p.Value), e.Generated, isAside(p.Path), c.size}
		c.byPath[p.Path], c.files = len(c.files), append(c.files, f)
		if c.size += f.outline.Len(); !e.Test {
			c.sources += f.outline.Len()
		}
	}
	return c
}

// of returns the postings of a term.
func (c *corpus) of(term string) *postings {
	if known := c.postings[term]; known != nil {
		return known
	}
	found := &postings{}
	for p := range c.snapshot.Postings(index.Words, term+"\x00") {
		file, ok := c.byPath[p.Path]
		if !ok {
			continue
		}
		if fields := p.FileFields(); fields != 0 {
			found.files = append(found.files, filePosting{int32(file), fields})
		}
		outline := c.files[file].outline
		for decl, fields := range p.Fields() {
			if decl >= outline.Len() {
				break
			}
			found.decls = append(found.decls, declPosting{int32(file), int32(decl), fields})
			if outline.At(decl).Class&index.ClassTest == 0 {
				found.frequency++
			}
		}
	}
	c.postings[term] = found
	return found
}

func (c *corpus) has(term string) bool {
	return term != "" && len(c.of(term).decls)+len(c.of(term).files) > 0
}

// rarity is the inverse document frequency of a term.
func (c *corpus) rarity(term string) float64 {
	n := float64(max(c.of(term).frequency, 1))
	return math.Log(1 + (max(float64(c.sources), n)+0.5)/(n+2))
}
