package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/sextant-nav/sextant/index"
)

// match is a declaration that the first stage found.
type match struct {
	Place
	// score is BM25's, scaled by how much of the query is matched and by prior.
	score float64
	// prior is how likely such a declaration is wanted, whatever its words.
	prior float64
}

// tally is the running score of a declaration or a file.
type tally struct {
	file, decl int32
	// now is for the present concept, the best of its forms; sum is for those before it.
	now, sum gain
}

type gain struct {
	score float64
	// share is how surely the concept is matched, and named how surely by the name.
	share, named float64
}

func (t *tally) raise(f *form, tf float64) {
	t.now.score, t.now.share = max(t.now.score, f.worth*saturated(tf)), max(t.now.share, f.sureness*min(1, 0.5+tf))
}

// close ends a concept.
func (t *tally) close(k *concept) {
	t.sum = gain{t.sum.score + t.now.score, t.sum.share + t.now.share*k.weight*k.rarity, t.sum.named + t.now.named}
	t.now = gain{}
}

// scorecard holds the tallies of one search.
type scorecard struct {
	*corpus
	decls []tally
	// slots has, by a declaration's number, the index of its tally plus 1.
	slots []int32
	// wholeFiles has a tally for each file, as if it were one text.
	wholeFiles []tally
}

// What one occurrence of a term counts in each field.
const (
	nameWeight      = 4
	docWeight       = 1.2
	ownerWeight     = 1
	fileNameWeight  = 1
	folderWeight    = 0.8
	signatureWeight = 0.4
	bodyWeight      = 0.4
	// proseWeight comes on top of bodyWeight.
	proseWeight   = 0.4
	prefaceWeight = 0.2
)

// What the rest of a file counts for each of its declarations: towards the score,
// and towards the share of the query that is matched.
const fileScoreWeight, fileShareWeight = 0.6, 0.4

// The usual lengths of fields, in words. They are fixed, so that a score does not
// depend on the rest of the repository.
const usualName, usualDoc, usualBody = 2.5, 14, 60

// usualFile is the usual number of declarations in a file.
const usualFile = 20

// stretch is BM25's allowance for a field's length, of which b is the strength.
func stretch(length int, usual, b float64) float64 { return 1 - b + b*float64(length)/usual }

// frequency is a term's frequency in a declaration, weighted by field and
// normalised by each field's length.
func frequency(fields index.Fields, p index.Profile) float64 {
	inBody := bodyWeight * float64(fields.Body())
	if fields&index.InProse != 0 {
		inBody += proseWeight
	}
	tf := docWeight*float64(fields.Doc())/stretch(p.Doc, usualDoc, 0.5) + inBody/stretch(p.Body, usualBody, 0.5)
	if fields&index.InName != 0 {
		tf += nameWeight / stretch(p.Name, usualName, 0.3)
	}
	if fields&index.InOwner != 0 {
		tf += ownerWeight
	}
	if fields&index.InSignature != 0 {
		tf += signatureWeight
	}
	return tf
}

// fileFrequency is what a file's own fields add to the frequency in each of its declarations.
func fileFrequency(fields index.FileFields) float64 {
	tf := 0.0
	if fields&index.InFileName != 0 {
		tf += fileNameWeight
	}
	if fields&index.InFolder != 0 {
		tf += folderWeight
	}
	if fields&index.InPreface != 0 {
		tf += prefaceWeight
	}
	return tf
}

func saturated(tf float64) float64 {
	const k1 = 1.5
	return tf / (tf + k1)
}

// best returns the declarations that match a query best, in order.
func (c *corpus) best(q *query, keep func(Place) bool) []match {
	s := c.gather(q)
	for _, k := range q.concepts {
		for i := range k.forms {
			s.score(&k.forms[i])
		}
		for _, tallies := range [][]tally{s.decls, s.wholeFiles} {
			for i := range tallies {
				tallies[i].close(k)
			}
		}
	}
	var matches []match
	floor := 0.0
	cut := func() {
		slices.SortFunc(matches, func(a, b match) int {
			if a.score != b.score {
				return cmp.Compare(b.score, a.score)
			}
			return cmp.Or(cmp.Compare(a.Path, b.Path), a.Decl-b.Decl)
		})
		if len(matches) > Depth {
			matches, floor = matches[:Depth], matches[Depth-1].score
		}
	}
	for i := range s.decls {
		if m := s.match(q, &s.decls[i]); m.score >= floor && (keep == nil || keep(m.Place)) {
			if matches = append(matches, m); len(matches) == 3*Depth {
				cut()
			}
		}
	}
	cut()
	return matches
}

func (s *scorecard) match(q *query, t *tally) match {
	f := &s.files[t.file]
	profile := f.outline.At(int(t.decl))
	m := match{Place: Place{f.path, int(t.decl)}, prior: q.prior(profile, f)}
	// A name that the query spells out in full is what the user has in mind.
	spelled := min(t.sum.named/float64(max(profile.Name, 1)), 1)
	if q.isName {
		m.score = t.sum.score * math.Sqrt(t.sum.share/q.whole) * (1 + 3*spelled*t.sum.named/float64(len(q.concepts))) * m.prior
		return m
	}
	// The words of a question are often spread over a function and its neighbours.
	around := s.wholeFiles[t.file].sum
	covered := (t.sum.share + fileShareWeight*max(around.share-t.sum.share, 0)) / q.whole
	m.score = (t.sum.score + fileScoreWeight*around.score) * math.Sqrt(covered) * (1 + 0.3*spelled) * m.prior
	return m
}

// gather makes a tally for each declaration that has a term of the query, or
// whose file is named by one.
func (c *corpus) gather(q *query) *scorecard {
	s := &scorecard{corpus: c, slots: make([]int32, c.size), wholeFiles: make([]tally, len(c.files))}
	n := int32(0)
	add := func(number int) {
		if s.slots[number] == 0 {
			s.slots[number], n = 1, n+1
		}
	}
	for _, k := range q.concepts {
		for _, f := range k.forms {
			for _, p := range f.decls {
				add(c.files[p.file].first + int(p.decl))
			}
			for _, p := range f.files {
				file := &c.files[p.file]
				for i := 0; i < file.outline.Len() && p.fields&(index.InFileName|index.InFolder) != 0; i++ {
					if file.outline.At(i).Class&(index.ClassPart|index.ClassLocal|index.ClassUnnamed) == 0 {
						add(file.first + i)
					}
				}
			}
			for _, place := range f.described {
				if number, ok := c.number(place); ok {
					add(number)
				}
			}
		}
	}
	s.decls = make([]tally, 0, n)
	for i := range c.files {
		for decl, slot := range s.slotsOf(int32(i)) {
			if slot != 0 {
				s.decls = append(s.decls, tally{file: int32(i), decl: int32(decl)})
				s.slots[c.files[i].first+decl] = int32(len(s.decls))
			}
		}
	}
	return s
}

func (c *corpus) number(p Place) (int, bool) {
	file, ok := c.byPath[p.Path]
	if !ok || p.Decl < 0 || p.Decl >= c.files[file].outline.Len() {
		return 0, false
	}
	return c.files[file].first + p.Decl, true
}

func (s *scorecard) slotsOf(file int32) []int32 {
	f := &s.files[file]
	return s.slots[f.first : f.first+f.outline.Len()]
}

// score raises the tallies to what one form of the present concept gives.
func (s *scorecard) score(f *form) {
	decls := f.decls
	for _, p := range f.files {
		slots, outline, inFile := s.slotsOf(p.file), s.files[p.file].outline, fileFrequency(p.fields)
		for i := 0; i < len(slots) && inFile > 0; i++ {
			if slots[i] != 0 {
				s.decls[slots[i]-1].raise(f, inFile)
			}
		}
		inAll := 0.0
		for _, d := range decls[:p.decls] {
			t, tf := &s.decls[slots[d.decl]-1], frequency(d.fields, outline.At(int(d.decl)))
			if t.raise(f, inFile+tf); d.fields&index.InName != 0 {
				t.now.named = max(t.now.named, f.sureness)
			}
			inAll += tf
		}
		decls = decls[p.decls:]
		s.wholeFiles[p.file].raise(f, 2*inFile+0.5*inAll/stretch(len(slots), usualFile, 0.75))
	}
	for _, place := range f.described {
		if number, ok := s.number(place); ok {
			s.decls[s.slots[number]-1].raise(f, docWeight)
		}
	}
}

// prior returns how likely a declaration is wanted, whatever its words.
func (q *query) prior(p index.Profile, f *corpusFile) float64 {
	prior := 1.0
	switch {
	case p.Class&index.ClassLocal != 0 && p.Class&index.ClassTest == 0:
		prior = 0.5
	case p.Class&index.ClassPart != 0:
		prior = 0.55
	case p.Class&index.ClassType != 0 && q.intent.typ:
		prior = 1.3
	case p.Class&index.ClassCode != 0 && q.intent.route:
		prior = 1.2 // what serves a route is a function
	case p.Class&index.ClassType != 0 && q.isQuestion:
		prior = 0.65
	case p.Class&index.ClassType != 0:
		prior = 0.85
	case p.Class&index.ClassCode == 0:
		prior = 0.7
	}
	if q.isName {
		prior = math.Sqrt(prior)
	} else if p.Class&index.ClassCode != 0 {
		// A question is about what code does, and a one-line accessor does little.
		prior *= 1 - 0.25*math.Exp(-float64(p.Body)/20)
	}
	if isTest := p.Class&index.ClassTest != 0; isTest && !q.intent.test {
		prior *= 0.3
	} else if !isTest && q.intent.test {
		prior *= 0.6
	}
	if f.isAside && !q.intent.test && !q.intent.example {
		prior *= 0.6
	}
	if f.generated && !q.intent.generated {
		prior *= 0.4
	}
	return prior
}
