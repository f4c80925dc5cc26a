package words

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// terms remembers stems, since stemming costs far more than all else in indexing a word.
var terms = struct {
	sync.Mutex
	known map[string]string
}{known: map[string]string{}}

const mostRemembered = 1 << 16

// Term returns what stands for a word in the index: its stem, in lower case. It
// is empty for a word that says nothing: a single letter, or a number that is
// too short or too long to be a code.
func Term(word string) string {
	terms.Lock()
	defer terms.Unlock()
	term, ok := terms.known[word]
	if !ok {
		if len(terms.known) == mostRemembered {
			clear(terms.known)
		}
		word = strings.Clone(word) // or the map would keep the whole source
		term = stem(strings.ToLower(word))
		terms.known[word] = term
	}
	return term
}

func stem(word string) string {
	switch {
	case len(word) < 2, isNumber(word) && (len(word) < 3 || len(word) > 5):
		return ""
	case unstemmed[word] != "":
		return unstemmed[word]
	case len(word) < 4 || utf8.RuneCountInString(word) != len(word):
		return word
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

func isNumber(word string) bool { return strings.Trim(word, "0123456789") == "" }

// unstemmed gives the terms of words that the stemmer would leave apart from
// their other forms, or would join with words of another meaning.
var unstemmed = map[string]string{
	"added": "add", "adding": "add", "built": "build", "caught": "catch", "children": "child", "chosen": "choos",
	"found": "find", "given": "give", "hidden": "hide", "ids": "id", "ips": "ip", "indices": "index", "kept": "keep",
	"made": "make", "ran": "run", "sent": "send", "shown": "show", "taken": "take", "thrown": "throw",
	"written": "write", "wrote": "write", "apis": "api", "uris": "uri", "aliases": "alia",
	"author": "writer", "authors": "writer", "important": "important", "settings": "setting", "setting": "setting",
}

// Terms returns the terms of a text, in order.
func Terms(text string) []string {
	var found []string
	for _, word := range Split(text) {
		if term := Term(word); term != "" {
			found = append(found, term)
		}
	}
	return found
}

// Unnumbered returns the term of a word without the digits at its end, such as
// "oauth" for "oauth2", or "" if there is no such word.
func Unnumbered(term string) string {
	if last := term[len(term)-1]; last < '0' || last > '9' {
		return ""
	}
	if letters := strings.TrimRight(term, "0123456789"); len(letters) >= 3 {
		return Term(letters)
	}
	return ""
}

// Set returns the terms of a text as a set.
func Set(text string) map[string]bool {
	set := map[string]bool{}
	for _, term := range Terms(text) {
		set[term] = true
	}
	return set
}

var filler = Set(`
	an and are as at be been being but by can could did do does doing for from had has have here how if in into is it its
	may me might must my no not of on or our shall should so such than that the their them then there these they
	this those to too us was we were what when where whether which while who whose why will with would you your
	const fn func let mut nil pub self var`)

// IsFiller reports whether a term is one of the words that hold English and code
// together. They count only in names.
func IsFiller(term string) bool { return filler[term] }
