package index

import (
	"github.com/sextant-nav/sextant/index/fact"
)

// Table is a family of derived keys, each of which leads from a term to a file:
// the table's byte, the term, a zero byte and the path.
type Table byte

// The tables.
const (
	// Declarations lead from an ID to the files that declare it.
	Declarations Table = 'd'
	// Names lead from an own name to the files that declare it.
	Names Table = 'n'
	// Members lead from an ID to the files that declare or describe its members.
	Members Table = 'm'
	// Descriptions lead from a dependency's ID to the files that describe it.
	Descriptions Table = 'x'
	// Uses lead from an ID to the files with a site that means it.
	Uses Table = 'u'
	// Spellings lead from a name to the files with a site spelled so.
	Spellings Table = 's'
	// Renames lead from a name to the files that give it another.
	Renames Table = 'r'
	// Dependents lead from a key of [fact.File.Needs] to the files that need it.
	Dependents Table = 'i'
	// Words lead from a stemmed word to the declarations that have it; see [Posting.Fields].
	Words Table = 'w'
	// Outlines have one key a file, whose value is an [Outline].
	Outlines Table = 'o'
)

// The keys that are not derived: one of these bytes, and a path or a name.
const (
	recordPrefix = 'F'
	entryPrefix  = 'E'
	notePrefix   = 'N'
)

func plainKey(prefix byte, name string) []byte { return append([]byte{prefix}, name...) }

// term is a derived key without its path.
type term struct {
	table Table
	text  string
}

func (t term) key(path string) []byte {
	key := append(make([]byte, 0, len(t.text)+len(path)+2), byte(t.table))
	return append(append(append(key, t.text...), 0), path...)
}

// terms maps a file's derived keys to their values.
type terms map[term]string

func (ts terms) add(table Table, text string) {
	if text != "" {
		ts[term{table, text}] = ""
	}
}

// syntaxTerms adds the keys that follow from a file's text and place.
func (ts terms) syntaxTerms(f *fact.File) {
	for i := range f.Decls {
		d := &f.Decls[i]
		ts.add(Declarations, string(d.ID))
		ts.add(Names, d.Name)
	}
	for i := range f.Sites {
		ts.add(Spellings, f.Sites[i].Name)
	}
	for _, r := range f.Renames {
		ts.add(Renames, r.From)
	}
	for _, key := range f.Needs {
		ts.add(Dependents, key)
	}
	ts.wordTerms(f)
}

// meaningTerms adds the keys that can change when a file is resolved.
func (ts terms) meaningTerms(f *fact.File) {
	for i := range f.Sites {
		for _, t := range f.Sites[i].Targets {
			ts.add(Uses, string(t.ID))
		}
	}
	for i := range f.Foreign {
		ts.add(Descriptions, string(f.Foreign[i].ID))
	}
	for _, decls := range [][]fact.Decl{f.Decls, f.Foreign} {
		for i := range decls {
			ts.add(Members, string(decls[i].Owner))
		}
	}
}

// termsOf returns the derived keys of a file, which may be nil.
func termsOf(f *fact.File, withSyntax bool) terms {
	ts := terms{}
	if f != nil {
		ts.meaningTerms(f)
		if withSyntax {
			ts.syntaxTerms(f)
		}
	}
	return ts
}
