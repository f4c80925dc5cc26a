package query

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

// LookupError says that a name means no symbol, or several.
type LookupError struct {
	Message   string
	Ambiguous bool
	// Candidates each name one symbol.
	Candidates []string
}

func (e *LookupError) Error() string { return e.Message }

const mostCandidates = 40

var (
	placePattern = regexp.MustCompile(`^(.+?):(\d+)(?::(\d+))?$`)
	// A file's name has an extension or a folder, which tells "a.rs:f" from "a::f".
	inFilePattern = regexp.MustCompile(`^([^:]*[./][^:]*):([^:].*)$`)
)

// Lookup returns the one symbol that a text names: an ID, a name with any of its
// qualifiers, file:name, file:line or file:line:column. It never guesses.
func (g *Graph) Lookup(text string) (lang.Symbol, error) {
	text = strings.TrimSpace(text)
	matches, err := g.matches(text)
	if err != nil {
		return lang.Symbol{}, err
	}
	for i, sym := range matches {
		matches[i] = g.principal(sym)
	}
	switch matches = lang.Distinct(matches); len(matches) {
	case 0:
		return lang.Symbol{}, g.unknown(text)
	case 1:
		return matches[0], nil
	}
	e := &LookupError{Message: fmt.Sprintf("%q names %d symbols; pass one of these", text, len(matches)), Ambiguous: true}
	if len(matches) > mostCandidates {
		e.Message += fmt.Sprintf(" first %d, or add the type, package or file", mostCandidates)
	}
	e.Candidates = g.handles(matches, mostCandidates)
	return lang.Symbol{}, e
}

func (g *Graph) matches(text string) ([]lang.Symbol, error) {
	if id := fact.ID(text); strings.Count(text, " ") >= 2 {
		if sym := g.Symbol(id); sym.File != nil || g.isUsed(sym) {
			return []lang.Symbol{sym}, nil
		}
	}
	if m := placePattern.FindStringSubmatch(text); m != nil {
		return g.atPlace(m[1], m[2], m[3])
	}
	if m := inFilePattern.FindStringSubmatch(text); m != nil {
		if f, err := g.FindFile(m[1]); err == nil {
			return g.inFile(f, m[2]), nil
		} else if len(g.Named(text)) == 0 {
			return nil, err
		}
	}
	name := parseName(text)
	if found := name.choose(g.declarationsOf(name, text), false); len(found) > 0 {
		return found, nil
	}
	if found := g.punctuated(text); len(found) > 0 {
		return found, nil
	}
	if found := name.choose(g.dependencies(name.Own()), false); len(found) > 0 {
		return found, nil
	}
	return g.inherited(name, nil), nil
}

// declarationsOf returns the declarations that have a name's last part or, for a
// test's title, the whole text.
func (g *Graph) declarationsOf(name SymbolName, text string) []lang.Symbol {
	found := g.Named(name.Own())
	if name.Own() != text {
		found = append(found, g.Named(text)...)
	}
	if strings.Contains(text, "#") {
		found = append(found, g.Named("#"+name.Own())...) // Class#member may be a private one
	}
	return found
}

func (g *Graph) inFile(f *fact.File, text string) []lang.Symbol {
	name := parseName(text)
	isElsewhere := func(s lang.Symbol) bool { return s.File.Path != f.Path }
	if found := name.choose(slices.DeleteFunc(g.declarationsOf(name, text), isElsewhere), true); len(found) > 0 {
		return found
	}
	if found := slices.DeleteFunc(g.punctuated(text), isElsewhere); len(found) > 0 {
		return found
	}
	return g.inherited(name, f)
}

func (g *Graph) isUsed(sym lang.Symbol) bool {
	return len(g.Paths(index.Spellings, sym.Name))+len(g.Paths(index.Renames, sym.Name)) > 0 && len(g.Uses(sym)) > 0
}

// dependencies returns the symbols outside the repository that sites of a name mean.
func (g *Graph) dependencies(name string) []lang.Symbol {
	var found []lang.Symbol
	seen := map[fact.ID]bool{}
	for _, use := range g.Spelled("", name) {
		for _, t := range use.Targets {
			if t.Path == "" && !seen[t.ID] {
				seen[t.ID], found = true, append(found, g.Symbol(t.ID))
			}
		}
	}
	return found
}

// FindFile returns the indexed file with a path, or the only one whose path ends so.
func (g *Graph) FindFile(path string) (*fact.File, error) {
	path = strings.TrimPrefix(path, "./")
	if f := g.File(path); f != nil {
		return f, nil
	}
	var paths []string
	for _, e := range g.Entries() {
		if strings.HasSuffix(e.Path, "/"+path) {
			paths = append(paths, e.Path)
		}
	}
	switch len(paths) {
	case 0:
		return nil, &LookupError{Message: fmt.Sprintf("no source file %q in the index; give its path from the root, and check that it is not ignored", path)}
	case 1:
		if f := g.File(paths[0]); f != nil {
			return f, nil
		}
		return nil, g.Err()
	}
	return nil, &LookupError{
		Message: fmt.Sprintf("%q names %d files; use one of these", path, len(paths)), Ambiguous: true,
		Candidates: paths[:min(len(paths), mostCandidates)],
	}
}

func (g *Graph) atPlace(path, lineText, columnText string) ([]lang.Symbol, error) {
	f, err := g.FindFile(path)
	if err != nil {
		return nil, err
	}
	line, _ := strconv.Atoi(lineText) // digits; too many give the largest int
	if line < 1 || line > f.Lines().Count() {
		return nil, &LookupError{Message: fmt.Sprintf("%s has no line %s: it has %d", f.Path, lineText, f.Lines().Count())}
	}
	if columnText != "" {
		column, _ := strconv.Atoi(columnText)
		return g.atColumn(f, line, column)
	}
	span := f.Lines().Span(line)
	var named []lang.Symbol
	for i := range f.Decls {
		d := &f.Decls[i]
		// Of a type and its members on one line, the type is meant.
		if span.Contains(d.NameSpan.Start) && (d.Parent == fact.TopLevel || !span.Contains(f.Decls[d.Parent].NameSpan.Start)) && !d.Is(fact.Closure) {
			named = append(named, lang.DeclOf(f, i))
		}
	}
	if len(named) > 0 {
		return named, nil
	}
	text := f.Text(span)
	if i := f.Around(span.Start + len(text) - len(strings.TrimLeft(text, " \t"))); i != fact.TopLevel {
		for j := i + 1; j < len(f.Decls) && f.Decls[j].Span.Start < span.End; j++ {
			if span.Contains(f.Decls[j].NameSpan.Start) {
				return []lang.Symbol{lang.DeclOf(f, j)}, nil
			}
		}
		return []lang.Symbol{lang.DeclOf(f, i)}, nil
	}
	for i := range f.Decls {
		if f.Decls[i].Doc.Contains(span.End - 1) {
			return []lang.Symbol{lang.DeclOf(f, i)}, nil
		}
	}
	return nil, &LookupError{Message: fmt.Sprintf("%s:%d is in no declaration; add a column to ask about a name on it", f.Path, line)}
}

func (g *Graph) atColumn(f *fact.File, line, column int) ([]lang.Symbol, error) {
	place := fmt.Sprintf("%s:%d:%d", f.Path, line, column)
	offset, ok := f.Lines().Offset(line, column, fact.Characters)
	if !ok {
		return nil, &LookupError{Message: place + " is past the end of its line"}
	}
	if d := f.DeclaredAt(offset); d != nil && d.Kind != fact.Impl {
		return []lang.Symbol{{Decl: d, File: f}}, nil
	}
	from, to := f.SitesIn(f.Lines().Span(line))
	for i := from; i < to; i++ {
		site := &f.Sites[i]
		if !site.Contains(offset) {
			continue
		}
		meaning := g.Meaning(f, site)
		if meaning.State != fact.Resolved {
			if g.doubtSite(lang.Use{Site: site, File: f}); len(meaning.Targets) == 0 {
				return nil, &LookupError{Message: fmt.Sprintf("cannot tell what %s at %s means%s", site.Name, place, g.cause())}
			}
		}
		var meant []lang.Symbol
		for _, t := range meaning.Targets {
			meant = append(meant, g.Target(t))
		}
		// `new X` means the class, though it is a site of the constructor too.
		if class := slices.IndexFunc(meant, func(s lang.Symbol) bool { return s.Kind == fact.Class }); class >= 0 {
			return meant[class : class+1], nil
		}
		if len(meant) > 0 {
			return meant, nil
		}
	}
	return nil, &LookupError{Message: "no symbol is named at " + place + "; locals and builtins are not indexed"}
}

// cause returns the first gap as the end of a sentence, or "".
func (g *Graph) cause() string {
	if gaps := g.Gaps(); len(gaps) > 0 {
		return fmt.Sprintf(" (%s: %s)", gaps[0].Path, gaps[0].Reason)
	}
	return ""
}

// Handle returns a short text that [Graph.Lookup] takes for exactly this symbol.
func (g *Graph) Handle(sym lang.Symbol) string {
	if sym.File != nil {
		for _, text := range []string{sym.File.Path + ":" + sym.ID.Display(), fmt.Sprintf("%s:%d", sym.File.Path, sym.Line())} {
			if found, _ := g.matches(text); len(lang.Distinct(found)) == 1 && found[0].ID == sym.ID {
				return text
			}
		}
	}
	return string(sym.ID)
}

// handles returns the handles of the first symbols, source before tests.
func (g *Graph) handles(symbols []lang.Symbol, most int) []string {
	var source, tests []lang.Symbol
	for _, sym := range symbols {
		if sym.IsTest() {
			tests = append(tests, sym)
		} else {
			source = append(source, sym)
		}
	}
	var texts []string
	for _, sym := range append(source, tests...)[:min(len(symbols), most)] {
		texts = append(texts, g.Handle(sym))
	}
	return texts
}
