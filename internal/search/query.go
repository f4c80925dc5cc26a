package search

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/words"
)

// mostConcepts bounds the work for a query that is a pasted page.
const mostConcepts = 32

// How surely a term means a query's word: another way to write it, or a related word.
const closeMatch, looseMatch = 0.9, 0.7

// vagueWeight is the weight of [vagueWords].
const vagueWeight = 0.35

// query is what a user's text asks for.
type query struct {
	text     string
	concepts []*concept
	// isName is set for a single identifier, which may be qualified.
	isName bool
	// isQuestion is set for a sentence, which asks what code does more often than what it is called.
	isQuestion bool
	// route is the path of a route in the text, or "".
	route string
	// identifiers are the parts of the text that are written as code.
	identifiers []string
	intent      intent
	// whole is the worth of a match of every concept.
	whole float64
}

// concept is one word of a query, and the terms that can stand for it.
type concept struct {
	word, term string
	// weight is how much the word tells of what is wanted, apart from its rarity.
	weight float64
	forms  []form
	// rarity is what a full match is worth.
	rarity float64
}

// form is a term that can stand for a word.
type form struct {
	term string
	*postings
	// sureness is how surely it means the word, up to 1.
	sureness float64
	// worth is what a full match adds to a score.
	worth float64
	// described are the declarations whose summaries have it.
	described []Place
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
	q.addPhrases(c, all, of)
	q.addCompounds(c)
	if m := routePattern.FindStringSubmatch(text); m != nil {
		q.route, q.intent.route = m[1], true
	}
	q.isQuestion = !q.isName && len(all) > 0 && (questionWords[all[0]] || strings.HasSuffix(text, "?") || len(all) > 6)
	q.concepts = slices.DeleteFunc(q.concepts, func(k *concept) bool { return len(k.forms) == 0 })
	for _, k := range q.concepts {
		k.weigh(c)
		q.whole += k.weight * k.rarity
	}
	return q
}

// addPhrases adds what words mean side by side. of holds the concept of each word, or nil.
func (q *query) addPhrases(c *corpus, all []string, of []*concept) {
	for i := 1; i < len(all); i++ {
		// Two words may be one in the code, as "git ignore" or "logged in" are, or have a synonym.
		for _, first := range slices.Compact([]string{all[i-1], words.Term(all[i-1])}) {
			joined := words.Term(first + all[i])
			for _, k := range of[i-1 : i+1] {
				if k != nil {
					k.add(c, joined, 1)
					k.addSynonyms(c, joined)
				}
			}
		}
	}
	for i := 0; i < len(all) && !q.isName; i++ {
		// In "what stops it from looping", the stopping is not what the code is called.
		if k := of[i]; k != nil && k.term == "stop" && slices.Contains(all[i:], "from") {
			k.weight = vagueWeight
		}
		if i >= 2 && !slices.Contains(of[i-2:i+1], nil) {
			for _, k := range of[i-2 : i+1] {
				k.add(c, all[i-2][:1]+all[i-1][:1]+all[i][:1], looseMatch)
			}
		}
	}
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
	k := &concept{word: word, term: term, weight: 1}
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
		q.addHalves(c, k)
	}
	return k
}

func (k *concept) add(c *corpus, term string, sureness float64) {
	if i := slices.IndexFunc(k.forms, func(f form) bool { return f.term == term }); i >= 0 {
		k.forms[i].sureness = max(k.forms[i].sureness, sureness)
	} else if term != "" {
		if f := (form{term: term, postings: c.of(term), sureness: sureness, described: c.described(term)}); len(f.files)+len(f.described) > 0 {
			k.forms = append(k.forms, f)
		}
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
	if len(k.word) < 3 {
		return
	}
	for _, term := range c.terms(beginning{k.word, 12}) {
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
	for _, term := range c.terms(beginning{k.word[:1], math.MaxInt}) {
		if d := min(words.Distance(k.term, term, most), words.Distance(k.word, term, most)); d <= most && len(term) > 2 {
			k.add(c, term, sureness/float64(max(d, 1)))
		}
	}
}

// addCompounds adds the terms that are made of two of the query's words, in any
// order and perhaps shortened, as "filesize" and "autobackup" are.
func (q *query) addCompounds(c *corpus) {
	const most = 8 // the look-ups grow by the square
	telling := slices.DeleteFunc(slices.Clone(q.concepts), func(k *concept) bool { return k.weight < 1 })
	telling = telling[:min(len(telling), most)]
	for _, a := range telling {
		starts := []string{a.term}
		for _, s := range synonyms()[a.term] {
			if s.isSame && len(s.term) < len(a.term) {
				starts = append(starts, s.term)
			}
		}
		for _, b := range telling {
			for i := 0; i < len(starts) && a != b; i++ {
				joined := words.Term(starts[i] + b.word)
				a.add(c, joined, closeMatch)
				b.add(c, joined, closeMatch)
			}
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
// and else that of its best form. It bounds the forms' worth, so that a rare synonym
// cannot drown the word.
func (k *concept) weigh(c *corpus) {
	for _, f := range k.forms {
		k.rarity = max(k.rarity, f.sureness*f.rarity)
	}
	if own := c.of(k.term); own.frequency > 0 {
		k.rarity = own.rarity
	}
	for i, f := range k.forms {
		k.forms[i].worth = k.weight * f.sureness * min(f.rarity, 2*k.rarity)
	}
}
