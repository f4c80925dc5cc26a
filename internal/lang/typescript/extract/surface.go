package extract

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/typescript/project"
	"github.com/sextant-nav/sextant/internal/lexical"
)

// globalKey is needed by every file, and provided by those that declare what
// can be seen without an import. Other keys are the stems of files.
const globalKey = "ts-global"

func moduleKey(stem string) string { return "ts:" + stem }

// provided returns the keys of all the ways in which a file can be imported.
func provided(file string) []string {
	stem := project.Stem(file)
	stems := []string{stem}
	// An import of "a" reaches a.ios.ts, given the option moduleSuffixes.
	if first, _, dotted := strings.Cut(path.Base(stem), "."); dotted && first != "" {
		stems = append(stems, path.Join(path.Dir(stem), first))
	}
	var keys []string
	for _, stem := range stems {
		keys = append(keys, moduleKey(stem))
		if path.Base(stem) == "index" {
			keys = append(keys, moduleKey(path.Dir(stem)))
		}
	}
	return keys
}

var (
	// commentImport matches an import in a JSDoc type or a triple-slash directive.
	commentImport = regexp.MustCompile(`(?:import\(|@import\b[^'"]*from\s*|<reference\s+path\s*=\s*)["']([^"'\n]+)["']`)
	// typeTag matches a JSDoc tag that bears on types, up to its description.
	typeTag = regexp.MustCompile(`@(?:(?:param|arg|argument|prop|property|typedef|template)\s*(?:\{(?:[^@]|["']@)*\})?\s*[\[\w$.,]*|` +
		`(?:type|returns?|this|extends|augments|implements|satisfies|enum)\s*(?:\{(?:[^@]|["']@)*\}|[\w.]*\n)|` +
		`callback\s+\S+|import\b[^'"]*["'].*|(?:constructor|class|overload)\b)`)
)

// summarize sets what the index needs to know which files an edit unsettles.
func (x *extractor) summarize() {
	f := x.f
	var specifiers, typed []string
	for _, imp := range f.Imports {
		specifiers = append(specifiers, imp.Module)
	}
	for _, span := range f.Comments {
		comment := f.Text(span)
		directive := strings.HasPrefix(comment, "///") && strings.Contains(comment, "<reference")
		switch {
		case directive:
			typed, x.isGlobal = append(typed, comment), true
		case x.js && strings.HasPrefix(comment, "/**") && strings.Contains(comment, "@"):
			typed = append(typed, typeTag.FindAllString(comment, -1)...)
		default:
			continue
		}
		for _, m := range commentImport.FindAllStringSubmatch(comment, -1) {
			if directive {
				m[1] = "./" + m[1]
			}
			specifiers = append(specifiers, m[1])
		}
	}
	if x.computes {
		f.Needs = []string{Computes}
	}
	if project.IsEmbedded(f.Path) {
		return // no compiler reads it, or answers for it
	}
	f.Provides, f.Needs = provided(f.Path), append(f.Needs, globalKey)
	if x.isGlobal {
		f.Provides = append(f.Provides, globalKey)
	}
	slices.Sort(specifiers)
	specifiers = slices.Compact(specifiers)
	for _, specifier := range specifiers {
		for _, stem := range x.modules.Candidates(f.Path, specifier) {
			f.Needs = append(f.Needs, moduleKey(stem))
		}
	}
	f.Structure = fact.Hash(specifiers...) // the survey watches the ignored files that they lead to
	f.Surface = fact.Hash(slices.Concat([]string{f.Place.Inputs, f.Place.Container, x.visibleCode()}, specifiers, typed, x.visibleIDs())...)
}

// hidden returns what other files cannot depend on: comments, and the bodies of
// functions that declare their result. Any other body gives its function a type.
func (x *extractor) hidden() fact.Spans {
	spans := slices.Clone(x.f.Comments)
	if len(x.f.Broken) == 0 {
		spans = append(spans, x.sealed...)
	}
	slices.SortFunc(spans, func(a, b fact.Span) int { return a.Start - b.Start })
	outermost := spans[:0]
	for _, s := range spans {
		if len(outermost) == 0 || s.Start >= outermost[len(outermost)-1].End {
			outermost = append(outermost, s)
		}
	}
	return outermost
}

// visibleCode returns the source that is not hidden, with no more space than it needs.
func (x *extractor) visibleCode() string {
	source, hidden := x.f.Source, x.hidden()
	code := make([]byte, 0, len(source))
	var gap byte
	for at := 0; at < len(source); at++ {
		switch c := source[at]; {
		case len(hidden) > 0 && at >= hidden[0].Start:
			at, hidden = max(at, hidden[0].End)-1, hidden[1:]
		case c == '\n':
			gap = c
		case c <= ' ':
			if gap == 0 {
				gap = ' '
			}
		default:
			if n := len(code); n > 0 && (gap == '\n' || gap == ' ' && lexical.IsScriptWordByte(c) == lexical.IsScriptWordByte(code[n-1])) {
				code = append(code, gap)
			}
			code, gap = append(code, c), 0
		}
	}
	return string(code)
}

// visibleIDs returns the numbered IDs that other files can hold, since a
// declaration in a hidden body can change a number.
func (x *extractor) visibleIDs() []string {
	var ids []string
	hidden := x.hidden()
	for _, d := range x.declarations {
		if strings.Contains(string(d.ID), "~") && !hidden.Contain(d.NameSpan.Start) {
			ids = append(ids, string(d.ID))
		}
	}
	return ids
}
