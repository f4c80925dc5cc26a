// Package scipimport reads SCIP indexes into a small, normalised form.
//
// Indexers differ in how they spell ranges, paths and position encodings, and some repeat documents.
// All that is settled here, once. What navigation doesn't need (documentation, diagnostics, syntax
// kinds) is dropped, and each distinct symbol string is held once.
//
// The input is not trusted: a damaged or oversized file gives an error, never a panic. Two things
// can't be told from an index alone, and are left to the caller: whether it still fits the source
// files, and whether an uncompressed file was cut exactly between two documents.
package scipimport

import "cmp"

// An Index is the content of one SCIP file.
type Index struct {
	Tool, ToolVersion string
	// ProjectRoot is the local path, on the machine that ran the indexer, at which the documents' paths start.
	ProjectRoot string
	// Documents are sorted by path, and no two have the same.
	Documents []*Document
	// External describes symbols that are defined outside the documents, if the indexer says anything of them.
	External []SymbolInfo
	// Outside lists, sorted, the documents that were left out because their path leaves the root.
	Outside []string
}

// A Document is one source file.
type Document struct {
	// Path is clean, relative to the project's root and separated by "/".
	Path     string
	Language string // often empty
	Text     string // usually empty
	// Encoding is the unit of the characters in this document's ranges.
	Encoding Encoding
	// Occurrences are sorted by position. Each has a symbol and a valid range, and none is repeated.
	Occurrences []Occurrence
	// Symbols are sorted by symbol, and no two have the same.
	Symbols []SymbolInfo
}

// An Encoding says what a character offset in a line counts.
type Encoding uint8

// The encodings.
const (
	UTF8  Encoding = iota + 1 // bytes
	UTF16                     // UTF-16 code units
	UTF32                     // code points
)

// An Occurrence is one mention of a symbol.
type Occurrence struct {
	Range Range
	// Enclosing spans the whole declaration or expression. It is zero if the indexer gives none.
	Enclosing  Range
	Symbol     string
	Definition bool
}

// A Range is a half-open span of text. Lines and characters start at 0.
type Range struct {
	StartLine, StartChar, EndLine, EndChar int32
}

// Compare orders ranges by their start, then by their end.
func (r Range) Compare(other Range) int {
	if r.StartLine != other.StartLine {
		return cmp.Compare(r.StartLine, other.StartLine)
	}
	return cmp.Or(
		cmp.Compare(r.StartChar, other.StartChar),
		cmp.Compare(r.EndLine, other.EndLine),
		cmp.Compare(r.EndChar, other.EndChar),
	)
}

// SymbolInfo is what an index says about a symbol.
type SymbolInfo struct {
	Symbol, DisplayName string
	// Implements lists, sorted, the symbols that this one implements or overrides.
	Implements []string
}
