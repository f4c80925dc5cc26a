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
	// Size counts the declarations, and Frequencies those that have each of the [Terms].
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
	terms := Terms(text)
	e := &Evidence{Frequencies: make([]int, len(terms))}
	for _, entry := range snapshot.Entries() {
		e.Size += entry.Decls
	}
	own := text[strings.LastIndexAny(text, ".:#")+1:]
	e.Named = len(slices.DeleteFunc(snapshot.Paths(index.Names, own), func(path string) bool { return !keep(path) || snapshot.Entry(path).Test }))

	rows := strengths{width: len(terms), files: map[string][]int32{}}
	for i, term := range terms {
		if e.Frequencies[i] = rows.read(snapshot, term, i, 1, keep); e.Frequencies[i] > 0 || len(term) < 5 {
			continue
		}
		for other := range snapshot.Terms(index.Words, term[:3]) {
			if strings.HasPrefix(other, term) || words.Distance(term, other, 1) == 1 {
				rows.read(snapshot, other, i, 0.5, keep)
			}
		}
	}
	e.Best = rows.bytes
	scores := e.scores(rarities([]*Evidence{e}))
	order := make([]int, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	e.Best = nil
	for _, i := range order[:min(len(order), Depth)] {
		e.Best = append(e.Best, rows.bytes[i*rows.width:(i+1)*rows.width]...)
	}
	return e
}

// strengths is a table of declarations and terms.
type strengths struct {
	width int
	bytes []byte
	// files holds the number of each declaration's row, from 1.
	files map[string][]int32
}

// read fills a column from a term's postings, and returns how many it had outside tests.
func (s *strengths) read(snapshot *index.Snapshot, term string, column int, sureness float64, keep func(string) bool) (n int) {
	for p := range snapshot.Postings(index.Words, term+"\x00") {
		if !keep(p.Path) {
			continue
		}
		entry, weight := snapshot.Entry(p.Path), sureness
		if entry.Test || entry.Generated {
			weight *= 0.4
		}
		if s.files[p.Path] == nil {
			s.files[p.Path] = make([]int32, entry.Decls)
		}
		rows, inFile := s.files[p.Path], fileFrequency(p.FileFields())
		for decl, fields := range p.Fields() {
			if decl >= len(rows) {
				break
			}
			if rows[decl] == 0 {
				s.bytes = append(s.bytes, make([]byte, s.width)...)
				rows[decl] = int32(len(s.bytes) / s.width)
			}
			cell := &s.bytes[int(rows[decl]-1)*s.width+column]
			*cell = max(*cell, byte(255*weight*saturated(inFile+frequency(fields, index.Profile{Name: 2, Doc: usualDoc, Body: usualBody}))))
			if !entry.Test {
				n++
			}
		}
	}
	return n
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
	type place struct {
		from, nth int
		value     float64
	}
	ordered := func(places []place) []place {
		slices.SortFunc(places, func(a, b place) int { return cmp.Or(cmp.Compare(b.value, a.value), a.nth-b.nth, a.from-b.from) })
		return places[:min(len(places), Depth)]
	}
	var byName, byWords, byVector []place
	rarity := rarities(all)
	for i, e := range all {
		scores := e.scores(rarity)
		slices.Sort(scores)
		slices.Reverse(scores)
		for nth, score := range scores {
			if byWords = append(byWords, place{i, nth, score}); nth < e.Named {
				byName = append(byName, place{i, nth, score})
			}
		}
		for nth, cosine := range e.Cosines {
			byVector = append(byVector, place{i, nth, cosine})
		}
	}
	const damping = 4
	fused := map[place]float64{}
	for _, signal := range []struct {
		weight float64
		places []place
	}{{4, byName}, {1, byWords}, {1, byVector}} {
		for rank, p := range ordered(signal.places) {
			fused[place{from: p.from, nth: p.nth}] += signal.weight / (damping + float64(rank))
		}
	}
	var places []place
	for p, value := range fused {
		places = append(places, place{p.from, p.nth, value})
	}
	var order []int
	for _, p := range ordered(places) {
		order = append(order, p.from)
	}
	return order
}
