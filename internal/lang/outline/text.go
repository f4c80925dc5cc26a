package outline

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/tags"
	"github.com/sextant-nav/sextant/internal/lexical"
)

// textLanguages has a language a line: its name, what starts a comment, and its extensions.
const textLanguages = `arduino // .ino
assembly // .S
clojure ; .clj .cljc .cljs
crystal # .cr
cuda // .cu .cuh
cython # .pyx .pxd .pxi
dart // .dart
elm -- .elm
erlang % .erl .hrl
fortran ! .f90 .f95 .f03
fsharp // .fs .fsx
gleam // .gleam
groovy // .groovy
haskell -- .hs
jsp // .jsp .jspf .jspx
julia # .jl
lua -- .lua
nim # .nim
node-script //
objective-c // .m .mm
perl # .pl .pm
r # .R .r
razor // .razor .cshtml
solidity // .sol
vb ' .vb
yacc // .y .yy .l
zig // .zig`

// WithoutGrammars returns the languages that are known only as text.
func WithoutGrammars() []lang.Language {
	var languages []lang.Language
	for line := range strings.Lines(textLanguages) {
		fields := strings.Fields(line)
		languages = append(languages, newText(fields[0], fields[1], fields[2:]))
	}
	return append(languages, notebooks())
}

// Other returns a language of which nothing is known but its files' extensions.
func Other(name string, extensions []string) lang.Language { return newText(name, "", extensions) }

func newText(name, comment string, extensions []string) *language {
	return &language{name: name, extensions: extensions, level: lang.Text, extract: func(f *fact.File) {
		findLiterals(f, comment)
		findDeclarations(f)
		findSites(f)
		f.Test, f.Generated = tags.IsTestPath(f.Path), tags.IsGenerated(f.Source)
	}}
}

// findLiterals finds comments, and the strings that end on their line.
func findLiterals(f *fact.File, comment string) {
	for at := 0; at < len(f.Source); at++ {
		rest := f.Source[at:]
		switch {
		case comment != "" && strings.HasPrefix(rest, comment) && (at == 0 || strings.ContainsRune(" \t\n", rune(f.Source[at-1]))):
			line, _, _ := strings.Cut(rest, "\n")
			f.Comments = append(f.Comments, fact.NewSpan(at, at+len(line)))
			at += len(line)
		case comment == "//" && strings.HasPrefix(rest, "/*"):
			if text, _, closed := strings.Cut(rest[2:], "*/"); closed {
				f.Comments = append(f.Comments, fact.NewSpan(at, at+len(text)+4))
				at += len(text) + 3
			}
		case rest[0] == '"' || rest[0] == '\'' && comment == "//":
			if literal := quoted().FindString(rest); literal != "" {
				f.Strings = append(f.Strings, fact.NewSpan(at, at+len(literal)))
				at += len(literal) - 1
			}
		}
	}
}

var (
	quoted = tags.Pattern(`^(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')`)
	// The groups of a header are its keyword, if it has one, and its name.
	headers = []func() *regexp.Regexp{
		tags.Pattern(`^\s*\(?(?:[a-zA-Z]+ )*?(?i:(fn|func|function|fun|def|defn-?|proc|sub|subroutine|modifier|event|class|contract|library|mixin|module|struct|interface|trait|enum))\s+([\pL_][\pL\pN_.:]*)`),
		tags.Pattern(`^\s*(?:pub )?const (?P<name>\w+) = (?:packed |extern )?(struct|enum)\b`),
		tags.Pattern(`^\s*(?:[\w<>\[\],?*]+ +)+()(\w+)(?:<[\w ,]*>)?\([^;]*\)(?: +\w+\*?)* *(?:\{|=>)`),
	}
	keywordKinds = map[string]fact.Kind{
		"class": fact.Class, "contract": fact.Class, "library": fact.Class, "mixin": fact.Class, "module": fact.Module,
		"struct": fact.Struct, "interface": fact.Interface, "trait": fact.Trait, "enum": fact.Enum,
	}
	keywords = sync.OnceValue(func() lexical.Set {
		return lexical.SetOf(`and break case catch class const continue def defn do else elseif end enum false final fn for fun func
			function if import in interface let local nil not null or private pub public return self static struct switch then this
			throw true try var void while`)
	})
)

// findDeclarations takes each line that looks like a header for a declaration,
// which goes on while the lines are indented deeper.
func findDeclarations(f *fact.File) {
	lines := f.Lines()
	var open []fact.Decl
	for n := 1; n <= lines.Count(); n++ {
		line := lines.Span(n)
		d, ok := headerOf(f, line)
		if !ok {
			continue
		}
		d.Span.End = extent(lines, n)
		d.Doc, d.Signature = tags.DocBefore(f.Source, f.Comments, d.Span.Start), tags.Signature(f, fact.NewSpan(d.Span.Start, line.End))
		if d.Span.End > line.End {
			d.Body = line.End
		}
		open = slices.DeleteFunc(open, func(outer fact.Decl) bool { return !outer.Span.Covers(d.Span) })
		namePath := string(d.ID)
		if d.ID = fact.NewID(f.Language, f.Place.Container, namePath); len(open) > 0 {
			outer := open[len(open)-1]
			if d.ID = outer.ID + fact.ID("."+namePath); outer.Kind.IsType() && d.Kind == fact.Function {
				d.Owner, d.Kind = outer.ID, fact.Method
			}
		}
		open, f.Decls = append(open, d), append(f.Decls, d)
	}
}

// headerOf returns what a line declares, with its written name as its ID.
func headerOf(f *fact.File, line fact.Span) (fact.Decl, bool) {
	const longestLine = 400
	text := f.Source[line.Start:min(line.End, line.Start+longestLine)]
	for _, header := range headers {
		m := header().FindStringSubmatchIndex(text)
		if m == nil {
			continue
		}
		keyword, name := m[2:4], m[4:6]
		if header().SubexpIndex("name") == 1 {
			keyword, name = name, keyword
		}
		parts := strings.FieldsFunc(text[name[0]:name[1]], func(r rune) bool { return r == '.' || r == ':' })
		own := parts[len(parts)-1]
		start := line.Start + name[0] + strings.LastIndex(text[name[0]:name[1]], own)
		before := strings.Fields(text[:name[0]])
		isStatement := slices.ContainsFunc(before, func(word string) bool { return statementWords[strings.ToLower(word)] })
		if keywords()[own] || isStatement || f.Comments.Contain(start) || f.Strings.Contain(start) {
			continue
		}
		return fact.Decl{
			ID: fact.ID(strings.Join(parts, ".")), Name: own, NameSpan: fact.NewSpan(start, start+len(own)), Flags: fact.Exported,
			Kind: cmp.Or(keywordKinds[strings.ToLower(text[keyword[0]:keyword[1]])], fact.Function),
			Span: fact.NewSpan(line.Start+indentOf(text), line.End),
		}, true
	}
	return fact.Decl{}, false
}

// statementWords show that what follows on their line is used, not declared.
var statementWords = map[string]bool{
	"return": true, "new": true, "else": true, "if": true, "while": true, "await": true, "end": true, "import": true, "in": true, "try": true,
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// extent returns the end of the block that a line starts.
func extent(lines *fact.Lines, first int) int {
	depth, last := indentOf(lines.Text(first)), first
	for n := first + 1; n <= lines.Count(); n++ {
		text := lines.Text(n)
		code := strings.ToLower(strings.TrimSpace(text))
		switch {
		case code == "":
		case indentOf(text) > depth || indentOf(text) == depth && (code[0] == '{' || code[0] == ')'):
			last = n
		case indentOf(text) == depth && last > first && (code[0] == '}' || code == "end" || strings.HasPrefix(code, "end ")):
			return lines.Span(n).End
		default:
			return lines.Span(last).End
		}
	}
	return lines.Span(last).End
}

// findSites makes a site of each word that could be code.
func findSites(f *fact.File) {
	inert := fact.Spans(slices.DeleteFunc(slices.Clone(f.Strings), func(s fact.Span) bool { return strings.ContainsAny(f.Text(s), "${") }))
	declared := map[fact.Span]bool{}
	for _, d := range f.Decls {
		declared[d.NameSpan] = true
	}
	for word := range tags.Words(f.Source, fact.NewSpan(0, len(f.Source))) {
		s := tags.SiteAt(f, word)
		if !declared[word] && (s.Is(fact.Member) || !keywords()[s.Name]) && !f.Comments.Contain(word.Start) && !inert.Contain(word.Start) {
			f.Sites = append(f.Sites, s)
		}
	}
}
