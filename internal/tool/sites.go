package tool

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
)

// The longest excerpts of a site's line, in bytes.
const (
	longestExcerpt = 110
	longestText    = 400
)

// Site is a site in an answer.
type Site struct {
	Repo      string     `json:"repo,omitempty"`
	Path      string     `json:"path"`
	Line      int        `json:"line"`
	Column    int        `json:"column"`
	EndColumn int        `json:"end_column"`
	Text      string     `json:"text"`
	Kind      query.Kind `json:"kind"`
	Role      string     `json:"role"`
	Test      bool       `json:"test"`
	Generated bool       `json:"generated,omitempty"`
	In        Symbol     `json:"in"`
	// Via names the interface's method or the alias through which the call goes.
	Via string `json:"via,omitempty"`
	// Symbol is what the site calls, where that is not the symbol asked about.
	Symbol *Symbol `json:"symbol,omitempty"`
	Depth  int     `json:"depth"`
	// Requires is the dependency by which the site's repository has a symbol of another.
	Requires *lang.Requirement `json:"requires,omitempty"`
}

func siteOf(hit query.Hit, subject lang.Symbol) Site {
	line, column := hit.File.Lines().Position(hit.Start, fact.Characters)
	_, end := hit.File.Lines().Position(hit.End, fact.Characters)
	s := Site{
		Path: hit.File.Path, Line: line, Column: column, EndColumn: end, Text: excerpt(hit.File, hit.Span, longestText),
		Kind: hit.Kind, Role: hit.Site.Use().String(), Generated: hit.File.Generated, In: symbolOf(hit.Owner()), Depth: hit.Depth,
	}
	s.Test = s.In.Test
	if hit.Via.Decl != nil {
		s.Via = hit.Via.ID.Display()
	}
	if hit.Of.Decl != nil && hit.Of.ID != subject.ID {
		of := symbolOf(hit.Of)
		s.Symbol = &of
	}
	return s
}

// Sites is the answer of callers, refs and callees.
type Sites struct {
	Symbol Symbol `json:"symbol"`
	Sites  []Site `json:"sites"`
	// Implicit says how the symbol may also be called, with no site.
	Implicit string `json:"implicit,omitempty"`
	Envelope
}

// siteList is hits in the order of an answer.
type siteList struct {
	rows  []siteRow
	brief bool
}

type siteRow struct {
	query.Hit
	// section is the heading under which the row stands, and order sorts the sections.
	section, order string
	mark           mark
}

// kindOrder lists sure uses first, so that a cut answer loses the least telling.
var kindOrder = []query.Kind{query.Direct, query.Interface, query.Value, "write", "type", "extends", "implements", "import", query.Name}

// listSites orders the hits under a path into sections.
func listSites(c *Call, hits []query.Hit, in string) *siteList {
	list := &siteList{brief: c.Args.Bool("brief")}
	list.rows = make([]siteRow, 0, len(hits))
	var last siteRow
	for _, hit := range hits {
		if !pathname.Within(hit.File.Path, in) {
			continue
		}
		row := siteRow{Hit: hit, section: last.section, order: last.order}
		// Hits come in runs, and naming a section costs more than finding a hit.
		if last.Site == nil || hit.Kind != last.Kind || hit.Depth != last.Depth || hit.Of != last.Of || hit.Via != last.Via ||
			hit.Owner().IsTest() != last.Owner().IsTest() {
			row.section, row.order = sectionOf(hit)
		}
		list.rows, last = append(list.rows, row), row
	}
	list.sort()
	return list
}

func (l *siteList) sort() {
	slices.SortStableFunc(l.rows, func(a, b siteRow) int {
		return cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(a.File.Path, b.File.Path), a.Start-b.Start)
	})
}

// markOf anchors a row by its place among those of its declaration, which edits
// elsewhere don't move.
func (l *siteList) markOf(i int) mark {
	row := &l.rows[i]
	if row.mark.key == "" {
		nth := 0
		for j := i - 1; j >= 0 && l.rows[j].order == row.order && l.rows[j].File.Path == row.File.Path; j-- {
			if l.rows[j].In == row.In {
				nth++
			}
		}
		row.mark = mark{
			key:    fmt.Sprintf("%s\x00%s\x00%06x", row.order, row.File.Path, row.Start),
			anchor: fmt.Sprint(row.order, row.File.Path, row.Owner().ID, nth),
		}
	}
	return row.mark
}

func sectionOf(hit query.Hit) (heading, order string) {
	var parts []string
	tier, group := 0, ""
	if hit.Depth > 1 {
		parts, group = append(parts, fmt.Sprintf("depth %d, callers of %s", hit.Depth, hit.Of.ID.Display())), string(hit.Of.ID)
	}
	if hit.Owner().IsTest() {
		tier, parts = 1, append(parts, "tests")
	}
	switch hit.Kind {
	case query.Direct, query.Interface:
	case query.Value:
		parts = append(parts, "as a value")
	case query.Name:
		tier, parts = tier+2, append(parts, "by name only, unresolved")
	default:
		parts = append(parts, "as "+string(hit.Kind))
	}
	via := ""
	if hit.Via.Decl != nil {
		via = string(hit.Via.ID)
		if hit.Via.Is(fact.Alias) {
			parts = append(parts, "via "+label(hit.Via))
		} else {
			parts = append(parts, "through "+label(hit.Via))
		}
	}
	return strings.Join(parts, ", "), fmt.Sprintf("%02d%s%d%d%s", hit.Depth, shortKey(group), tier, slices.Index(kindOrder, hit.Kind), shortKey(via))
}

// shortKey keeps cursors short. It sorts the empty text first.
func shortKey(text string) string {
	if text == "" {
		return "-"
	}
	return mark{anchor: text}.sum()[:6]
}

// write renders a page's rows, by section, file and declaration.
func (l *siteList) write(b *strings.Builder, p page) {
	for i := p.from; i < p.to; i++ {
		row := l.rows[i]
		newSection := i == p.from || l.rows[i-1].order != row.order
		newFile := newSection || l.rows[i-1].File.Path != row.File.Path
		if newSection && row.section != "" {
			b.WriteString(row.section + "\n")
		}
		if newFile {
			b.WriteString(row.File.Path)
			if row.File.Generated {
				b.WriteString(" (generated)")
			}
		}
		line, column := row.File.Lines().Position(row.Start, fact.Characters)
		switch {
		case l.brief:
			fmt.Fprintf(b, " %d:%d", line, column)
		case newFile || l.rows[i-1].In != row.In:
			if newFile {
				b.WriteByte('\n')
			}
			fmt.Fprintf(b, "  %s  %d: %s\n", shorten(nameOf(row.Owner()), 80), line, excerpt(row.File, row.Span, longestExcerpt))
		case row.File.Lines().Line(l.rows[i-1].Start) == line:
			fmt.Fprintf(b, "    %d:%d: again\n", line, column)
		default:
			fmt.Fprintf(b, "    %d: %s\n", line, excerpt(row.File, row.Span, longestExcerpt))
		}
		if l.brief && (i+1 == p.to || l.rows[i+1].order != row.order || l.rows[i+1].File.Path != row.File.Path) {
			b.WriteByte('\n')
		}
	}
}

// leftOut says what follows a page.
func (l *siteList) leftOut(p page) string {
	files := map[string]bool{}
	tests := 0
	for _, row := range l.rows[p.to:] {
		if files[row.File.Path] = true; strings.Contains(row.section, "tests") {
			tests++
		}
	}
	text := fmt.Sprintf("%s in %s", phrase.Count(len(l.rows)-p.to, "more site"), phrase.Count(len(files), "file"))
	if tests > 0 {
		text += fmt.Sprintf(" (%d in tests)", tests)
	}
	return text
}

// answer cuts the list to the budget, under a first line that starts with headline.
func (l *siteList) answer(c *Call, g *query.Graph, result *Sites, subject lang.Symbol, headline string, write func(*strings.Builder, page)) (Result, error) {
	result.Symbol, result.Envelope = symbolOf(subject), envelopeOf(g, len(l.rows))
	head := headline + ", " + result.verdict()
	if result.Implicit != "" {
		head += "; may also be called implicitly " + strings.TrimPrefix(result.Implicit, "implicitly ")
	}
	head += "\n" + result.gapLines()
	p, err := paginate(c, len(l.rows), l.markOf, func(p page) string {
		var b strings.Builder
		b.WriteString(head)
		write(&b, p)
		if more := p.more(l.leftOut(p)); more != "" && !l.brief {
			b.WriteString(strings.TrimSuffix(more, "\n") + " or fit more with --brief\n")
		} else {
			b.WriteString(more)
		}
		return b.String()
	})
	result.setPage(p)
	if c.Args.Bool("mermaid") {
		result.text = l.draw(c, head, subject)
	}
	result.Sites = make([]Site, 0, p.to-p.from)
	if c.JSON {
		for _, row := range l.rows[p.from:p.to] {
			result.Sites = append(result.Sites, siteOf(row.Hit, subject))
		}
	}
	return result, err
}

// owners counts the declarations that hold the rows.
func owners(rows []siteRow) int {
	type owner struct {
		path string
		in   int
	}
	seen := map[owner]bool{}
	for _, row := range rows {
		seen[owner{row.File.Path, row.In}] = true
	}
	return len(seen)
}

// where returns the rows that pass a test.
func (l *siteList) where(test func(siteRow) bool) []siteRow {
	return slices.DeleteFunc(slices.Clone(l.rows), func(row siteRow) bool { return !test(row) })
}
