package search

import (
	"cmp"
	"math"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/sextant-nav/sextant/index"
)

// corpus is a snapshot's declarations, numbered. It serves one search.
type corpus struct {
	snapshot *index.Snapshot
	*learnt
	// described is [Request.Described].
	described func(term string) []Place
}

// learnt is what searches have read of one state of the store. They share it.
type learnt struct {
	files  []corpusFile
	byPath map[string]int
	// size counts all declarations, and sources those outside tests.
	size, sources int

	postings   *lru.Cache[string, *postings]
	vocabulary *lru.Cache[beginning, []string]
	gists      *lru.Cache[Place, *gist]
	callees    *lru.Cache[calleesKey, []string]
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

// postings are the places of one term, in the order of the files.
type postings struct {
	decls []declPosting
	files []filePosting
	// rarity is the term's inverse document frequency.
	rarity float64
	// frequency counts the declarations outside tests that have the term.
	frequency int
}

type declPosting struct {
	file, decl int32
	fields     index.Fields
}

type filePosting struct {
	file int32
	// decls counts the file's declarations that have the term.
	decls  int32
	fields index.FileFields
}

func corpusOf(snapshot *index.Snapshot) *corpus {
	type key struct{}
	return &corpus{snapshot: snapshot, learnt: index.Memo(snapshot, key{}, func() *learnt {
		l := &learnt{
			byPath:   map[string]int{},
			postings: newCache[string, *postings](4096), vocabulary: newCache[beginning, []string](256),
			gists: newCache[Place, *gist](4096), callees: newCache[calleesKey, []string](1024),
		}
		for p := range snapshot.Postings(index.Outlines, "") {
			e := snapshot.Entry(p.Path)
			f := corpusFile{p.Path, slices.Clone(p.Value), e.Generated, isAside(p.Path), l.size}
			l.byPath[p.Path], l.files = len(l.files), append(l.files, f)
			if l.size += f.outline.Len(); !e.Test {
				l.sources += f.outline.Len()
			}
		}
		return l
	})}
}

func newCache[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](size) // it fails only for a size below 1
	return cache
}

// recall returns what a cache has for a key, or else reads it. What a failed read gave is not kept.
func recall[K comparable, V any](c *corpus, cache *lru.Cache[K, V], key K, read func() V) V {
	value, ok := cache.Get(key)
	if !ok {
		if value = read(); c.snapshot.Err() == nil {
			cache.Add(key, value)
		}
	}
	return value
}

// of returns the postings of a term. For two terms with a space between them, it
// returns the names that have both.
func (c *corpus) of(term string) *postings {
	return recall(c, c.postings, term, func() *postings {
		if first, second, isPair := strings.Cut(term, " "); isPair {
			return c.weighed(namesWithBoth(c.of(first), c.of(second)))
		}
		found := &postings{}
		for p := range c.snapshot.Postings(index.Words, term+"\x00") {
			file, ok := c.byPath[p.Path]
			if !ok {
				continue
			}
			inFile, outline := filePosting{file: int32(file), fields: p.FileFields()}, c.files[file].outline
			for decl, fields := range p.Fields() {
				if decl >= outline.Len() {
					break
				}
				found.decls = append(found.decls, declPosting{int32(file), int32(decl), fields})
				inFile.decls++
			}
			found.files = append(found.files, inFile)
		}
		return c.weighed(found)
	})
}

func namesWithBoth(a, b *postings) *postings {
	found := &postings{}
	for _, p := range a.decls {
		if p.fields&index.InName == 0 {
			continue
		}
		i, ok := slices.BinarySearchFunc(b.decls, p, func(x, y declPosting) int { return int(cmp.Or(x.file-y.file, x.decl-y.decl)) })
		if !ok || b.decls[i].fields&index.InName == 0 {
			continue
		}
		if n := len(found.files); n == 0 || found.files[n-1].file != p.file {
			found.files = append(found.files, filePosting{file: p.file})
		}
		found.decls = append(found.decls, declPosting{p.file, p.decl, index.InName})
		found.files[len(found.files)-1].decls++
	}
	return found
}

// weighed sets the frequency and rarity of postings.
func (c *corpus) weighed(found *postings) *postings {
	for _, p := range found.decls {
		if c.files[p.file].outline.At(int(p.decl)).Class&index.ClassTest == 0 {
			found.frequency++
		}
	}
	n := float64(max(found.frequency, 1))
	found.rarity = math.Log(1 + (max(float64(c.sources), n)+0.5)/(n+2))
	return found
}

// beginning stands for the first terms that start with a prefix.
type beginning struct {
	prefix string
	most   int
}

func (c *corpus) terms(b beginning) []string {
	return recall(c, c.vocabulary, b, func() (terms []string) {
		for term := range c.snapshot.Terms(index.Words, b.prefix) {
			if terms = append(terms, term); len(terms) == b.most {
				break
			}
		}
		return terms
	})
}
