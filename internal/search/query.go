package search

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/internal/words"
)

// mostConcepts bounds the work for a query that is a pasted page.
const mostConcepts = 32

// How surely a term means a query's word: another way to write it, or a related word.
const closeMatch, looseMatch = 0.9, 0.5

// vagueWeight is the weight of [vagueWords].
const vagueWeight = 0.35

// query is what a user's text asks for.
type query struct {
	text     string
	concepts []*concept
	// isName is set for a single identifier, which may be qualified.
	isName bool
	// identifiers are the parts of the text that are written as code.
	identifiers []string
	intent      intent
}

// concept is one word of a query, and the terms that can stand for it.
type concept struct {
	word, term string
	// weight is how much the word tells of what is wanted, apart from its rarity.
	weight float64
	// forms maps terms to how surely they mean the word, up to 1.
	forms map[string]float64
	// rarity is what a full match is worth.
	rarity float64
}

// intent is the sort of declaration that a query asks for.
type intent struct{ test, example, generated, typ, route bool }

var (
	namePattern       = regexp.MustCompile(`^[\pL_$#][\pL\pN_$]*(?:(?:\.|::|#)[\pL_$#][\pL\pN_$]*)*(?:\(\)|!)?$`)
	identifierPattern = regexp.MustCompile(`[\pL_$][\pL\pN_$]*(?:\p{Ll}\p{Lu}|_[\pL\pN])[\pL\pN_$]*`)
	routePattern      = regexp.MustCompile(`(?:^|\s)(/[\w{:*][^\s?]*)`)
)

func parse(c *corpus, text string) *query {
	text = strings.TrimSpace(text)
	q := &query{text: text, isName: namePattern.MatchString(text), identifiers: identifierPattern.FindAllString(text, mostConcepts)}
	var all []string
	for _, word := range words.Split(text) {
		if words.Term(word) != "" && len(all) < 2*mostConcepts {
			all = append(all, strings.ToLower(word))
		}
	}
	onlyFiller := !slices.ContainsFunc(all, func(word string) bool { return !words.IsFiller(words.Term(word)) })
	of := make([]*concept, len(all))
	for i, word := range all {
		term := words.Term(word)
		q.noteIntent(term)
		if q.isName || onlyFiller || !words.IsFiller(term) {
			of[i] = q.conceptFor(c, word, i == len(all)-1)
		}
	}
	for i := 1; i < len(all); i++ {
		// Two words may be one in the code, as "git ignore" or "log in" are, or have a synonym.
		joined := words.Term(all[i-1] + all[i])
		for _, k := range of[i-1 : i+1] {
			if k != nil {
				k.add(c, joined, 1)
				k.addSynonyms(c, joined)
			}
		}
	}
	for i := 2; i < len(all); i++ {
		if initials := all[i-2][:1] + all[i-1][:1] + all[i][:1]; !slices.Contains(of[i-2:i+1], nil) && !q.isName {
			for _, k := range of[i-2 : i+1] {
				k.add(c, initials, looseMatch)
			}
		}
	}
	q.intent.route = q.intent.route || routePattern.MatchString(text)
	q.concepts = slices.DeleteFunc(q.concepts, func(k *concept) bool { return len(k.forms) == 0 })
	for _, k := range q.concepts {
		k.weigh(c)
	}
	return q
}

func (q *query) noteIntent(term string) {
	q.intent.test = q.intent.test || testWords[term]
	q.intent.example = q.intent.example || exampleWords[term]
	q.intent.generated = q.intent.generated || generatedWords[term]
	q.intent.typ = q.intent.typ || typeWords[term] && !q.isName
	q.intent.route = q.intent.route || routeWords[term] && !q.isName
}

// conceptFor adds a word to the query. It returns nil if there is no room.
func (q *query) conceptFor(c *corpus, word string, isLast bool) *concept {
	term := words.Term(word)
	if i := slices.IndexFunc(q.concepts, func(k *concept) bool { return k.term == term }); i >= 0 {
		return q.concepts[i]
	}
	if len(q.concepts) >= mostConcepts {
		return nil
	}
	k := &concept{word: word, term: term, weight: 1, forms: map[string]float64{}}
	if vagueWords[term] && !q.isName {
		k.weight = vagueWeight
	}
	q.concepts = append(q.concepts, k)
	k.add(c, term, 1)
	k.add(c, words.Unnumbered(term), looseMatch)
	k.addSynonyms(c, term)
	k.addShortenings(c)
	isKnown := c.of(term).frequency > 0
	if !isKnown || isLast && q.isName {
		k.addCompletions(c)
	}
	if !isKnown && len(synonyms()[term]) == 0 {
		k.addRespellings(c, q.isName)
	}
	if !isKnown {
		q.addHalves(c, k)
	}
	return k
}

func (k *concept) add(c *corpus, term string, sureness float64) {
	if sureness > k.forms[term] && c.has(term) {
		k.forms[term] = sureness
	}
}

func (k *concept) addSynonyms(c *corpus, term string) {
	for _, s := range synonyms()[term] {
		sureness := looseMatch
		if s.isSame {
			sureness = closeMatch
		}
		k.add(c, s.term, sureness)
	}
}

// addShortenings adds the beginnings of the word, which code often uses for it.
func (k *concept) addShortenings(c *corpus) {
	for n := 4; n < len(k.word)-1; n++ {
		k.add(c, k.word[:n], 0.6*float64(n)/float64(len(k.word)))
	}
}

// addCompletions adds the terms that the word is the beginning of.
func (k *concept) addCompletions(c *corpus) {
	const most = 12
	if len(k.word) < 3 {
		return
	}
	n := 0
	for term := range c.snapshot.Terms(index.Words, k.word) {
		if n++; n > most {
			return
		}
		k.add(c, term, 0.7)
	}
}

// addRespellings adds the terms that the word is a slip for. A slip in the first
// letter is rare, and finding it would mean reading all terms.
func (k *concept) addRespellings(c *corpus, isName bool) {
	if len(k.word) < 4 {
		return
	}
	most, sureness := 1, looseMatch
	if len(k.word) >= 8 && isName {
		most = 2
	}
	if isName {
		sureness = closeMatch
	}
	for term := range c.snapshot.Terms(index.Words, k.word[:1]) {
		if d := min(words.Distance(k.term, term, most), words.Distance(k.word, term, most)); d <= most && len(term) > 2 {
			k.add(c, term, sureness/float64(max(d, 1)))
		}
	}
}

// addHalves adds the two words that an unknown one is made of, as "ratelimit" is.
func (q *query) addHalves(c *corpus, k *concept) {
	for n := len(k.word) - 3; n >= 3; n-- {
		halves := []string{k.word[:n], k.word[n:]}
		if slices.ContainsFunc(halves, func(half string) bool {
			return words.IsFiller(words.Term(half)) || c.of(words.Term(half)).frequency < 2
		}) {
			continue
		}
		for _, half := range halves {
			if part := q.conceptFor(c, half, false); part != nil && part.word == half && !q.isName {
				part.weight = min(part.weight, 0.7)
			}
		}
		return
	}
}

// weigh sets the concept's rarity: that of the word itself where the code has it,
// so that a rare synonym cannot outweigh it, and else that of its best form.
func (k *concept) weigh(c *corpus) {
	if c.of(k.term).frequency > 0 {
		k.rarity = c.rarity(k.term)
		return
	}
	for term, sureness := range k.forms {
		k.rarity = max(k.rarity, sureness*c.rarity(term))
	}
}

// worth returns what a full match of one of the concept's forms adds to a score.
func (k *concept) worth(c *corpus, term string) float64 {
	return k.weight * k.forms[term] * min(c.rarity(term), 1.3*k.rarity)
}
