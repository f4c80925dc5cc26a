package search

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/internal/words"
)

// Evidence is how well an index could answer a query, in a form that compares with
// that of others, which scores do not: a word that is rare in one repository is the
// subject of the next. It takes only the postings of the query's own words.
type Evidence struct {
	// Size counts the declarations outside tests, and Frequencies those that have each of the [Terms].
	Size        int   `json:"size"`
	Frequencies []int `json:"frequencies"`
	// Best has a row for each of the best declarations, with a byte for how strongly it has each term.
	Best []byte `json:"best"`
	// Named counts the files that declare the query as a name.
	Named int `json:"named,omitempty"`
	// Cosines are those of the declarations that an embedder puts nearest, best first.
	Cosines []float64 `json:"cosines,omitempty"`
}

// Terms returns the words of a query that evidence is gathered for.
func Terms(text string) []string {
	const most = 12
	terms := slices.DeleteFunc(words.Terms(text), words.IsFiller)
	if len(terms) == 0 {
		terms = words.Terms(text)
	}
	slices.Sort(terms)
	terms = slices.Compact(terms)
	return terms[:min(len(terms), most)]
}

// Weigh gathers the evidence in the files that pass a test.
func Weigh(snapshot *index.Snapshot, text string, keep func(path string) bool) *Evidence {
	c, terms := corpusOf(snapshot), Terms(text)
	e := &Evidence{Size: c.sources, Frequencies: make([]int, len(terms))}
	own := text[strings.LastIndexAny(text, ".:#")+1:]
	e.Named = len(slices.DeleteFunc(snapshot.Paths(index.Names, own), func(path string) bool { return !keep(path) || snapshot.Entry(path).Test }))

	table := strengths{corpus: c, keep: keep, width: len(terms), rows: make([]int32, c.size)}
	for i, term := range terms {
		table.fill(i, c.of(term), 1)
		if e.Frequencies[i] = c.of(term).frequency; e.Frequencies[i] > 0 || len(term) < 5 {
			continue
		}
		for _, other := range c.terms(beginning{prefix: term[:3], most: 256}) {
			if strings.HasPrefix(other, term) || words.Distance(term, other, 1) == 1 {
				table.fill(i, c.of(other), 0.5)
			}
		}
	}
	if e.Best = table.bytes; len(e.Best) <= Depth*table.width {
		return e
	}
	// A score's bits sort as it does, and leave room for its row.
	scores := e.scores(rarities([]*Evidence{e}))
	order := make([]uint64, len(scores))
	for row, score := range scores {
		order[row] = uint64(math.Float32bits(float32(score)))<<32 | uint64(row)
	}
	slices.Sort(order)
	e.Best = make([]byte, 0, Depth*table.width)
	for _, key := range order[len(order)-Depth:] {
		e.Best = append(e.Best, table.bytes[int(uint32(key))*table.width:][:table.width]...)
	}
	return e
}

// strengths is a table of declarations and terms.
type strengths struct {
	*corpus
	keep  func(path string) bool
	width int
	bytes []byte
	// rows holds the number of each declaration's row, from 1.
	rows []int32
}

// fill raises a column to what a term's postings give.
func (s *strengths) fill(column int, found *postings, sureness float64) {
	decls := found.decls
	for _, inFile := range found.files {
		f, own := &s.files[inFile.file], decls[:inFile.decls]
		if decls = decls[inFile.decls:]; !s.keep(f.path) {
			continue
		}
		for _, p := range own {
			row, profile, weight := &s.rows[f.first+int(p.decl)], f.outline.At(int(p.decl)), sureness
			if *row == 0 {
				s.bytes = append(s.bytes, make([]byte, s.width)...)
				*row = int32(len(s.bytes) / s.width)
			}
			if f.generated || profile.Class&index.ClassTest != 0 {
				weight *= 0.4
			}
			cell := &s.bytes[int(*row-1)*s.width+column]
			*cell = max(*cell, byte(255*weight*saturated(fileFrequency(inFile.fields)+frequency(p.fields, profile))))
		}
	}
}

// rarities returns each term's inverse document frequency in all the indexes together.
func rarities(all []*Evidence) []float64 {
	rarity := make([]float64, len(all[0].Frequencies))
	for i := range rarity {
		size, n := 0, 0
		for _, e := range all {
			size, n = size+e.Size, n+e.Frequencies[i]
		}
		rarity[i] = math.Log(2 + float64(size)/float64(n+2))
	}
	return rarity
}

// scores is BM25 for each row, scaled by how much of the query it has.
func (e *Evidence) scores(rarity []float64) []float64 {
	if len(rarity) == 0 {
		return nil
	}
	scores := make([]float64, 0, len(e.Best)/len(rarity))
	for row := range slices.Chunk(e.Best, len(rarity)) {
		sum, covered := 0.0, 0.0
		for i, strength := range row {
			if strength > 0 {
				sum, covered = sum+rarity[i]*float64(strength), covered+rarity[i]
			}
		}
		scores = append(scores, sum*math.Sqrt(covered))
	}
	return scores
}

// Interleave returns, for each place of one list of results, the index that fills
// it with its next best. The nth result of an index is worth what its nth best
// keyword score and cosine rank among those of all, fused by reciprocal rank.
func Interleave(all []*Evidence) []int {
	if len(all) == 0 {
		return nil
	}
	byName, byWords, byVector := make([][]float64, len(all)), make([][]float64, len(all)), make([][]float64, len(all))
	rarity := rarities(all)
	for i, e := range all {
		scores := e.scores(rarity)
		slices.Sort(scores)
		slices.Reverse(scores)
		byName[i], byWords[i], byVector[i] = scores[:min(len(scores), e.Named)], scores, e.Cosines
	}
	const damping = 4
	fused := make([][]float64, len(all))
	for _, signal := range []struct {
		weight float64
		values [][]float64
	}{{4, byName}, {1, byWords}, {1, byVector}} {
		taken := make([]int, len(all))
		for rank, i := range merged(signal.values) {
			if taken[i] == len(fused[i]) {
				fused[i] = append(fused[i], 0)
			}
			fused[i][taken[i]] += signal.weight / (damping + float64(rank))
			taken[i]++
		}
	}
	return merged(fused)
}

// merged returns the list that each of the greatest values is from. Each list is in
// falling order, and of equal values the one that is earlier in its list comes first.
func merged(lists [][]float64) []int {
	var order []int
	for taken := make([]int, len(lists)); len(order) < Depth; {
		best := -1
		for i, list := range lists {
			if taken[i] < len(list) && (best < 0 || cmp.Or(cmp.Compare(list[taken[i]], lists[best][taken[best]]), taken[best]-taken[i]) > 0) {
				best = i
			}
		}
		if best < 0 {
			break
		}
		order = append(order, best)
		taken[best]++
	}
	return order
}
