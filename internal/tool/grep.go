package tool

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"runtime"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/search"
)

// Matches is the answer of grep.
type Matches struct {
	Pattern string  `json:"pattern"`
	Matches []Match `json:"matches"`
	Envelope
}

// Match is a line that matches, with the columns of its first match.
type Match struct {
	Repo      string `json:"repo,omitempty"`
	Path      string `json:"path"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndColumn int    `json:"end_column"`
	Text      string `json:"text"`
	Test      bool   `json:"test"`
	// In is the declaration around the match, or the one that it documents.
	In *Symbol `json:"in,omitempty"`
}

var grepOp = &Op{
	Name: "grep", Summary: "Lines that match in all text files, by declaration", Query: true,
	Examples: []string{`grep 'TODO|FIXME'`, `grep --literal 'items[0]' --in api`},
	Params: []Param{
		{Name: "pattern", Type: String, Help: "a regular expression in RE2's syntax", Positional: true, Required: true},
		{Name: "literal", Short: "F", Type: Boolean, Help: "take the pattern as plain text"},
		{Name: "ignore-case", Short: "i", Type: Boolean, Help: "match upper and lower case alike"},
		briefParam,
	},
	Run: runGrep,
}

var grepTool = &MCPTool{
	Name:        "grep",
	Description: "Regex over all text files, grouped by declaration.",
	Params:      []Param{{Name: "pattern", Type: String, Required: true}, {Name: "literal", Type: Boolean}, mcpIn, mcpCursor},
}

// matchedFile is a file with matches. Its text is not kept, so that a pattern
// that matches everywhere costs little memory.
type matchedFile struct {
	path string
	tier int
	// first is the number of its first match in the answer.
	first int
	spans []fact.Span
	err   error
}

// The tiers of files, in the order of an answer.
const (
	tierSource = iota
	tierOther
	tierTest
	tierGenerated
)

func runGrep(ctx context.Context, c *Call) (Result, error) {
	given := c.Args.String("pattern")
	expression := given
	if c.Args.Bool("literal") {
		expression = regexp.QuoteMeta(given)
	}
	if c.Args.Bool("ignore-case") {
		expression = "(?i)" + expression
	}
	pattern, err := search.Compile(expression)
	if errors.Is(err, search.ErrPatternTooLarge) {
		return nil, Usagef("%v; search for it in pieces", err)
	} else if err != nil {
		return nil, Usagef("the pattern is no regular expression (%s); mend it, or pass --literal", shorten(strings.TrimPrefix(err.Error(), "error parsing regexp: "), 200))
	}
	if strings.Contains(given, "\n") {
		return nil, Usagef("the pattern has a line break, but matches are within lines; give one line of it")
	}
	return ask(ctx, c, func(g *query.Graph) (Result, error) {
		in, err := c.scope(g)
		if err != nil {
			return nil, err
		}
		list := &matchList{call: c, graph: g, loaded: map[string]*fact.File{}}
		list.find(ctx, pattern, in)
		return list.answer(given, in)
	})
}

// matchList is the matches of one grep.
type matchList struct {
	call   *Call
	graph  *query.Graph
	files  []*matchedFile
	total  int
	loaded map[string]*fact.File
}

// text returns a file's content, or "" for a binary file.
func (l *matchList) text(path string) (string, error) {
	if l.call.Engine == nil {
		if f := l.graph.File(path); f != nil && f.Skipped == "" {
			return f.Source, nil
		}
		return "", errors.New(l.graph.Entry(path).Skipped)
	}
	data, err := l.call.Engine.Tree.Read(path)
	// As for git, a zero byte near the start marks a binary file; but UTF-16 has them too.
	head := data[:min(len(data), 8000)]
	isWide := bytes.HasPrefix(head, []byte{0xFF, 0xFE}) || bytes.HasPrefix(head, []byte{0xFE, 0xFF})
	if errors.Is(err, fs.ErrNotExist) || bytes.IndexByte(head, 0) >= 0 && !isWide {
		return "", nil
	}
	return string(config.DecodeText(data)), err
}

func (l *matchList) find(ctx context.Context, pattern *search.Pattern, in string) {
	var files []*matchedFile
	for _, path := range l.call.allPaths(l.graph) {
		if pathname.Within(path, in) {
			files = append(files, &matchedFile{path: path, tier: l.tier(path)})
		}
	}
	var workers sync.WaitGroup
	n := runtime.GOMAXPROCS(0)
	for worker := range n {
		workers.Go(func() {
			for i := worker; i < len(files); i += n {
				f, text := files[i], ""
				if f.err = ctx.Err(); f.err == nil {
					text, f.err = l.text(f.path)
				}
				f.spans = slices.Collect(pattern.Matches(text))
			}
		})
	}
	workers.Wait()
	slices.SortStableFunc(files, func(a, b *matchedFile) int { return a.tier - b.tier })
	for _, f := range files {
		if f.err != nil {
			l.graph.Doubt(fact.Gap{Path: f.path, Reason: fmt.Sprintf("was not searched: %v", cmp.Or(errors.Unwrap(f.err), f.err))})
		} else if len(f.spans) > 0 {
			f.first, l.files = l.total, append(l.files, f)
			l.total += len(f.spans)
		}
	}
}

// allPaths returns all files that are not ignored or, without a working tree, the sources.
func (c *Call) allPaths(g *query.Graph) []string {
	if c.Engine != nil {
		return c.Engine.Tree.Files()
	}
	paths := make([]string, len(g.Entries()))
	for i, e := range g.Entries() {
		paths[i] = e.Path
	}
	return paths
}

func (l *matchList) tier(path string) int {
	switch e := l.graph.Entry(path); {
	case e == nil:
		return tierOther
	case e.Generated:
		return tierGenerated
	case e.Test:
		return tierTest
	}
	return tierSource
}

// at returns the file of the ith match, and the match's index in it.
func (l *matchList) at(i int) (*matchedFile, int) {
	f := l.files[sort.Search(len(l.files), func(j int) bool { return l.files[j].first > i })-1]
	return f, i - f.first
}

// load returns a file's facts or, if the index has none for its present text, just the text.
func (l *matchList) load(path string) *fact.File {
	if l.loaded[path] == nil {
		text, _ := l.text(path) // it was read a moment ago; if it is gone now, its lines show as empty
		if l.loaded[path] = l.graph.File(path); l.loaded[path] == nil || l.loaded[path].Source != text {
			l.loaded[path] = &fact.File{Path: path, Source: text}
		}
	}
	return l.loaded[path]
}

// match returns the ith match with an excerpt of the given length.
func (l *matchList) match(i, longest int) Match {
	matched, nth := l.at(i)
	f := l.load(matched.path)
	span := fact.NewSpan(min(matched.spans[nth].Start, len(f.Source)), min(matched.spans[nth].End, len(f.Source)))
	m := Match{Path: f.Path, Text: excerpt(f, span, longest), Test: matched.tier == tierTest}
	m.Line, m.Column = f.Lines().Position(span.Start, fact.Characters)
	_, m.EndColumn = f.Lines().Position(span.End, fact.Characters)
	if decl := declAround(f, span.Start); decl != fact.TopLevel {
		in := symbolOf(lang.DeclOf(f, decl))
		m.In, m.Test = &in, in.Test
	}
	return m
}

// declAround returns the declaration that a text at an offset is in, or is the doc of.
func declAround(f *fact.File, offset int) int {
	i := sort.Search(len(f.Decls), func(i int) bool { return f.Decls[i].Span.Start > offset })
	if i == len(f.Decls) || !f.Decls[i].Doc.Contains(offset) {
		i = f.Owner(offset)
	}
	for i != fact.TopLevel && f.Decls[i].Parent != fact.TopLevel && (f.Decls[i].Kind == fact.Field || f.Decls[i].Kind == fact.Variant) {
		i = f.Decls[i].Parent
	}
	return i
}

func (l *matchList) answer(pattern, in string) (Result, error) {
	result := &Matches{Pattern: pattern, Matches: []Match{}, Envelope: envelopeOf(l.graph, l.total)}
	head := fmt.Sprintf("%s in %s%s, %s", phrase.Count(l.total, "matching line"), phrase.Count(len(l.files), "file"), within(in), result.verdict())
	if l.call.Engine == nil {
		head += " for source files"
	}
	head += "\n" + result.gapLines()
	markOf := func(i int) mark {
		f, nth := l.at(i)
		return mark{key: fmt.Sprintf("%d%s\x00%06x", f.tier, f.path, nth)}
	}
	p, err := paginate(l.call, l.total, markOf, func(p page) string {
		var b strings.Builder
		b.WriteString(head)
		l.write(&b, p)
		left := sort.Search(len(l.files), func(j int) bool { return l.files[j].first+len(l.files[j].spans) > p.to })
		return b.String() + p.more(fmt.Sprintf("%s in %s", phrase.Count(l.total-p.to, "more line"), phrase.Count(len(l.files)-left, "file")))
	})
	result.setPage(p)
	for i := p.from; i < p.to && l.call.JSON; i++ {
		result.Matches = append(result.Matches, l.match(i, longestText))
	}
	return result, err
}

func (l *matchList) write(b *strings.Builder, p page) {
	brief := l.call.Args.Bool("brief")
	var last Match
	for i := p.from; i < p.to; i++ {
		m := l.match(i, longestExcerpt)
		if m.Path != last.Path {
			if last = (Match{}); i > p.from {
				b.WriteByte('\n')
			}
			b.WriteString(m.Path)
		}
		switch {
		case brief:
			fmt.Fprintf(b, " %d:%d", m.Line, m.Column)
		case m.In == nil:
			fmt.Fprintf(b, "\n  %d: %s", m.Line, m.Text)
		case last.In == nil || last.In.ID != m.In.ID:
			fmt.Fprintf(b, "\n  %s  %d: %s", shorten(m.In.Name, 80), m.Line, m.Text)
		default:
			fmt.Fprintf(b, "\n    %d: %s", m.Line, m.Text)
		}
		last = m
	}
	if p.from < p.to {
		b.WriteByte('\n')
	}
}
