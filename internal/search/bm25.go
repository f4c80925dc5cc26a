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

// tally is the running score of one declaration.
type tally struct {
	file, decl int32
	// best is the highest score of the present concept's forms, and share how surely they match it.
	best, share  float64
	sum, covered float64
	// named counts the concepts that are in the name.
	named, namedNow float64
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

// The usual lengths of fields, in words. They are fixed, so that a score does not
// depend on the rest of the repository.
const usualName, usualDoc, usualBody = 2.5, 14, 60

// frequency is a term's frequency in a declaration, weighted by field and
// normalised by each field's length.
func frequency(fields index.Fields, p index.Profile) float64 {
	stretch := func(length int, usual, b float64) float64 { return 1 - b + b*float64(length)/usual }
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
	tallies, slots := c.gather(q)
	whole := 0.0
	for _, k := range q.concepts {
		whole += k.weight * k.rarity
		for term := range k.forms {
			c.score(k, term, tallies, slots)
		}
		for i := range tallies {
			t := &tallies[i]
			t.sum, t.covered, t.named = t.sum+t.best, t.covered+t.share*k.weight*k.rarity, t.named+t.namedNow
			t.best, t.share, t.namedNow = 0, 0, 0
		}
	}
	var matches []match
	for _, t := range tallies {
		f := &c.files[t.file]
		m := match{Place: Place{f.path, int(t.decl)}}
		if keep != nil && !keep(m.Place) {
			continue
		}
		profile := f.outline.At(m.Decl)
		m.prior = q.prior(profile, f)
		// A name that the query spells out in full is what the user has in mind.
		spelled, trust := min(t.named/float64(max(profile.Name, 1)), 1), 0.3
		if q.isName {
			trust = 3 * t.named / float64(len(q.concepts))
		}
		m.score = t.sum * math.Sqrt(t.covered/whole) * (1 + trust*spelled) * m.prior
		matches = append(matches, m)
	}
	slices.SortFunc(matches, func(a, b match) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Decl-b.Decl)
	})
	return matches[:min(len(matches), Depth)]
}

// gather makes a tally for each declaration that has a term of the query, or
// whose file is named by one. A declaration's slot is its tally's index plus 1.
func (c *corpus) gather(q *query) (tallies []tally, slots []int32) {
	slots = make([]int32, c.size)
	add := func(file, decl int32) {
		if slot := &slots[c.files[file].first+int(decl)]; *slot == 0 {
			tallies = append(tallies, tally{file: file, decl: decl})
			*slot = int32(len(tallies))
		}
	}
	for _, k := range q.concepts {
		for term := range k.forms {
			for _, p := range c.of(term).decls {
				add(p.file, p.decl)
			}
			for _, p := range c.of(term).files {
				outline := c.files[p.file].outline
				for i := 0; i < outline.Len() && p.fields&(index.InFileName|index.InFolder) != 0; i++ {
					if outline.At(i).Class&(index.ClassPart|index.ClassLocal|index.ClassUnnamed) == 0 {
						add(p.file, int32(i))
					}
				}
			}
		}
	}
	return tallies, slots
}

// score raises the tallies' best for a concept to what one of its forms gives.
func (c *corpus) score(k *concept, term string, tallies []tally, slots []int32) {
	worth, sureness, found := k.worth(c, term), k.forms[term], c.of(term)
	raise := func(slot int32, tf float64) {
		if slot != 0 {
			t := &tallies[slot-1]
			t.best, t.share = max(t.best, worth*saturated(tf)), max(t.share, sureness*min(1, 0.5+tf))
		}
	}
	inFile := make(map[int32]float64, len(found.files))
	for _, p := range found.files {
		f := &c.files[p.file]
		inFile[p.file] = fileFrequency(p.fields)
		for _, slot := range slots[f.first : f.first+f.outline.Len()] {
			raise(slot, inFile[p.file])
		}
	}
	for _, p := range found.decls {
		f := &c.files[p.file]
		slot := slots[f.first+int(p.decl)]
		raise(slot, inFile[p.file]+frequency(p.fields, f.outline.At(int(p.decl))))
		if t := &tallies[slot-1]; p.fields&index.InName != 0 {
			t.namedNow = max(t.namedNow, sureness)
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
