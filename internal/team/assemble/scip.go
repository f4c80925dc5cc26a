package assemble

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/scipimport"
)

// scipIndex is a SCIP upload, read.
type scipIndex struct {
	Upload
	*scipimport.Index
	// definitions holds the file that defines each symbol.
	definitions map[string]string
	symbols     map[string]symbol
}

// document is a SCIP document, at a path from the repository's root.
type document struct {
	*scipimport.Document
	path  string
	index *scipIndex
}

// readIndexes reads the latest SCIP upload of each root and indexer that can be read.
func (a *assembly) readIndexes() {
	for _, u := range slices.Backward(a.Uploads) {
		if u.Kind != records.SCIP {
			continue
		}
		if slices.ContainsFunc(a.indexes, func(later *scipIndex) bool { return later.Root == u.Root && later.Indexer == u.Indexer }) {
			a.verdicts[u.ID] = "a later upload for the same root and indexer has replaced it"
			continue
		}
		read, err := scipimport.Read(u.File)
		if err != nil {
			a.verdicts[u.ID] = strings.TrimPrefix(err.Error(), u.File+": ")
			continue
		}
		ix := &scipIndex{Upload: u, Index: read, definitions: map[string]string{}, symbols: map[string]symbol{}}
		for _, d := range read.Documents {
			for _, o := range d.Occurrences {
				if o.Definition {
					ix.definitions[o.Symbol] = path.Join(u.Root, d.Path)
				}
			}
		}
		a.indexes = append(a.indexes, ix)
	}
}

// documents returns each file's document, from the latest upload that has one.
func (a *assembly) documents() map[string]*document {
	documents := map[string]*document{}
	for _, ix := range slices.Backward(a.indexes) {
		for _, d := range ix.Documents {
			at := path.Join(ix.Root, d.Path)
			documents[at] = &document{d, at, ix}
		}
	}
	return documents
}

// hasSources reports whether the index is about any file that Sextant can parse.
func (ix *scipIndex) hasSources() bool {
	return slices.ContainsFunc(ix.Documents, func(d *scipimport.Document) bool { return languageOf(d.Path) != nil })
}

// languageOf returns the language of a source, or nil.
func languageOf(path string) lang.Language {
	for _, l := range all.Languages() {
		if l.Claims(path) == lang.Source {
			return l
		}
	}
	return nil
}

var units = map[scipimport.Encoding]fact.Unit{scipimport.UTF8: fact.Bytes, scipimport.UTF16: fact.UTF16, scipimport.UTF32: fact.Characters}

// span converts a range, and reports whether the file has it.
func (d *document) span(f *fact.File, r scipimport.Range) (fact.Span, bool) {
	start, hasStart := f.Lines().Offset(int(r.StartLine)+1, int(r.StartChar)+1, units[d.Encoding])
	end, hasEnd := f.Lines().Offset(int(r.EndLine)+1, int(r.EndChar)+1, units[d.Encoding])
	return fact.NewSpan(start, max(start, end)), hasStart && hasEnd
}

// symbol is what a SCIP symbol says of itself. Its id is empty for a local, a parameter or a package.
type symbol struct {
	id, owner fact.ID
	name      string
	kind      fact.Kind
	// definedIn is empty for a dependency's.
	definedIn string
}

// symbolNamer is a language whose IDs do not simply follow a SCIP symbol's descriptors.
type symbolNamer interface {
	IDOfSymbol(symbol string) fact.ID
}

var kinds = map[scipimport.Suffix]fact.Kind{
	scipimport.Type: fact.Type, scipimport.Term: fact.Variable, scipimport.Method: fact.Function, scipimport.Macro: fact.Macro,
}

func (ix *scipIndex) symbol(text, language string) symbol {
	sym, known := ix.symbols[text]
	if !known {
		sym = readSymbol(text, language)
		sym.definedIn = ix.definitions[text]
		ix.symbols[text] = sym
	}
	return sym
}

func readSymbol(text, language string) symbol {
	parsed, err := scipimport.ParseSymbol(text)
	if err != nil || len(parsed.Descriptors) == 0 {
		return symbol{}
	}
	sym := symbol{name: parsed.Name(), kind: kinds[parsed.Descriptors[len(parsed.Descriptors)-1].Suffix]}
	if sym.kind == "" {
		return symbol{}
	}
	var folders, names []string
	if parsed.Manager == "npm" {
		folders = []string{parsed.Package} // the others' namespaces are whole
	}
	for _, d := range parsed.Descriptors {
		if d.Suffix == scipimport.Namespace && names == nil {
			folders = append(folders, d.Name)
		} else {
			names = append(names, d.Name)
		}
	}
	container := strings.Join(folders, "/")
	if container == "" {
		container = parsed.Package
	}
	if n := len(names); n > 1 && (sym.name == "<constructor>" || sym.name == "<init>") {
		return symbol{id: fact.NewID(language, container, strings.Join(names[:n-1], ".")), name: names[n-2], kind: fact.Constructor}
	} else if n > 1 {
		if sym.owner = fact.NewID(language, container, strings.Join(names[:n-1], ".")); sym.kind == fact.Function {
			sym.kind = fact.Method
		} else if sym.kind == fact.Variable {
			sym.kind = fact.Field
		}
	}
	sym.id = fact.NewID(language, container, strings.Join(names, "."))
	if namer, ok := all.Named(language).(symbolNamer); ok {
		sym.id = namer.IDOfSymbol(text)
	}
	return sym
}
