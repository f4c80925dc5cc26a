package query

import (
	"bytes"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/lexical"
)

// The kinds of places in which no compiler reads a name, likeliest to matter first.
const (
	InString  Kind = "string"  // a string literal or a struct tag
	InFile    Kind = "file"    // a file that is no source: a template, a setting
	InComment Kind = "comment" // a comment
	InProse   Kind = "prose"   // a document
)

// Mention is a name, as a whole word, where no compiler reads it.
type Mention struct {
	// File has only a Path and a Source if it is not indexed.
	File *fact.File
	fact.Span
	Name string
	Kind Kind
}

// MayRun reports whether a program could act on the mention.
func (m Mention) MayRun() bool {
	return m.Kind == InFile || m.Kind == InString && !lang.DeclOf(m.File, m.File.Around(m.Start)).IsTest()
}

// largestMentioning is the size in bytes of the largest file that is searched
// although it is no source. Larger ones are data or bundles.
const largestMentioning = 256 << 10

// Mentions returns the mentions of some names, ordered by kind and place.
func Mentions(repo lang.Repository, names []string) []Mention {
	if len(names) == 0 {
		return nil
	}
	var found []Mention
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[name] = true
	}
	search := func(f *fact.File, spans fact.Spans, kind Kind) {
		for _, span := range spans {
			for word := range wordsIn(f.Source, span) {
				if wanted[f.Text(word)] && !slices.ContainsFunc(f.Imports, func(i fact.Import) bool { return i.Span.Covers(word) }) {
					found = append(found, Mention{f, word, f.Text(word), kind})
				}
			}
		}
	}
	for _, e := range repo.Entries() {
		if f := repo.File(e.Path); f != nil && (len(names) > 1 || strings.Contains(f.Source, names[0])) {
			before := len(found)
			search(f, f.Strings, InString)
			// The code in a string's placeholders is read by the compiler.
			found = found[:before+len(slices.DeleteFunc(found[before:], func(m Mention) bool {
				from, to := f.SitesIn(m.Span)
				return from < to
			}))]
			search(f, f.Comments, InComment)
		}
	}
	for f := range otherTexts(repo) {
		kind := InFile
		if IsProse(f.Path) {
			kind = InProse
		}
		search(f, fact.Spans{fact.NewSpan(0, len(f.Source))}, kind)
	}
	order := []Kind{InString, InFile, InComment, InProse}
	slices.SortStableFunc(found, func(a, b Mention) int { return slices.Index(order, a.Kind) - slices.Index(order, b.Kind) })
	return found
}

// IsProse reports whether a file is, by its name, a document for people.
func IsProse(file string) bool {
	name := path.Base(file)
	switch ext := path.Ext(name); strings.ToLower(ext) {
	case ".md", ".mdx", ".markdown", ".rst", ".adoc":
		return true
	case "":
		return name == strings.ToUpper(name) // LICENSE, AUTHORS
	}
	return false
}

// otherTexts yields the tree's text files that no language claims.
func otherTexts(repo lang.Repository) iter.Seq[*fact.File] {
	return func(yield func(*fact.File) bool) {
		if repo.Tree == nil {
			return
		}
		for _, file := range repo.Tree.Files() {
			if _, claim := ClaimOn(file); claim != lang.Unclaimed || repo.File(file) != nil {
				continue
			}
			data := repo.Read(file)
			if len(data) <= largestMentioning && bytes.IndexByte(data, 0) < 0 && !yield(&fact.File{Path: file, Source: string(data)}) {
				return
			}
		}
	}
}

// ClaimOn returns the first language to which a file is a source or a manifest.
func ClaimOn(file string) (lang.Language, lang.Claim) {
	for _, l := range all.Languages() {
		if claim := l.Claims(file); claim != lang.Unclaimed {
			return l, claim
		}
	}
	return nil, lang.Unclaimed
}

// wordsIn yields the runs of letters, digits and underscores in a part of a text.
func wordsIn(text string, in fact.Span) iter.Seq[fact.Span] {
	return func(yield func(fact.Span) bool) {
		for i := in.Start; i < in.End; i++ {
			start := i
			for i < in.End && lexical.IsWordByte(text[i]) {
				i++
			}
			if i > start && !yield(fact.NewSpan(start, i)) {
				return
			}
		}
	}
}
