package resolve

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/scipimport"
)

// Fit is how well an index from elsewhere matches a tree. Each list is sorted.
type Fit struct {
	// Fitting documents have the right name at each of their ranges.
	Fitting []string
	// Stale ones don't, and are not used.
	Stale []string
	// Unknown ones are for files that are not in the index.
	Unknown []string
}

// Check compares each document with its file. An index says nothing of the text
// that it was made from, so this is needed for any that Sextant did not make. It
// is not enough: a meaning can change while every range still fits.
func (s *SCIP) Check(in lang.Declarations) Fit {
	var fit Fit
	paths := slices.Sorted(maps.Keys(s.documents))
	checker := fitChecker{names: map[string]string{}, otherNames: map[string]bool{
		"self": true, "Self": true, "super": true, "this": true, "crate": true, "default": true, "constructor": true,
	}}
	for _, path := range paths {
		if f := in.File(path); f != nil {
			for _, r := range f.Renames {
				checker.otherNames[r.To] = true
			}
		}
	}
	for _, path := range paths {
		switch f := in.File(path); {
		case f == nil || f.Skipped != "":
			fit.Unknown = append(fit.Unknown, path)
		case checker.fits(f, s.linesOf(f), s.documents[path]):
			fit.Fitting = append(fit.Fitting, path)
		default:
			fit.Stale = append(fit.Stale, path)
			s.Distrust(path)
		}
	}
	return fit
}

// Distrust stops a document from being used, as a source of sites or of definitions.
func (s *SCIP) Distrust(path string) { s.stale[path] = true }

type fitChecker struct {
	// names caches how each symbol is spelled; "" if that cannot be told.
	names map[string]string
	// otherNames can stand for any symbol.
	otherNames map[string]bool
}

func (c *fitChecker) fits(f *fact.File, lines *fact.Lines, doc *scipimport.Document) bool {
	if doc.Text != "" {
		return strings.TrimPrefix(doc.Text, fact.BOM) == f.Source
	}
	for _, o := range doc.Occurrences {
		name := c.name(o.Symbol)
		if name == "" || o.Range.StartLine != o.Range.EndLine {
			continue
		}
		span, ok := spanOf(lines, doc, o.Range)
		if !ok {
			return false
		}
		text := strings.TrimPrefix(strings.Trim(f.Text(span), "\"'`"), "r#")
		switch {
		case text == name || c.otherNames[text]:
		case isBesideOperator(f, span):
		case isIdentifier(text) || strings.TrimSpace(text) != text:
			return false
		case span.End-span.Start == len(name) && len(name) > 2:
			// Operators and keywords stand for methods too, but are not as long as their names.
			return false
		}
	}
	return true
}

func (c *fitChecker) name(symbol string) string {
	name, ok := c.names[symbol]
	if !ok {
		if parsed, err := scipimport.ParseSymbol(symbol); err == nil && len(parsed.Descriptors) > 0 {
			last := parsed.Descriptors[len(parsed.Descriptors)-1]
			named := last.Suffix == scipimport.Type || last.Suffix == scipimport.Term || last.Suffix == scipimport.Method
			if named && isIdentifier(last.Name) {
				name = last.Name
			}
		}
		c.names[symbol] = name
	}
	return name
}

// isBesideOperator reports whether a span is the space on one side of an operator,
// to which rust-analyzer gives the operator's symbol too.
func isBesideOperator(f *fact.File, span fact.Span) bool {
	around := fact.NewSpan(max(span.Start-1, 0), min(span.End+1, len(f.Source)))
	return strings.TrimSpace(f.Text(span)) == "" && strings.ContainsAny(f.Text(around), "+-*/%^&|<>=!")
}

func isIdentifier(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return text != "" && !unicode.IsDigit(first) && !strings.ContainsFunc(text, func(r rune) bool {
		return r != '_' && r != '$' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}
