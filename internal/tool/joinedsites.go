package tool

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/mermaid"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
)

// JoinedSites is the answer of callers and refs in several repositories.
type JoinedSites struct {
	Sites
	Commits
}

// rowList is rows in the order of an answer.
type rowList struct {
	rows  []*Row
	brief bool
	// home is the repository of the subject, which comes first.
	home string
}

func (j *Joined) listRows(subject *Subject, rows []*Row) *rowList {
	l := &rowList{rows: rows, brief: j.Args.Bool("brief"), home: subject.Repo}
	sections := make(map[*Row]string, len(rows))
	for _, row := range rows {
		sections[row] = l.sectionKey(row)
	}
	slices.SortStableFunc(rows, func(a, b *Row) int {
		return cmp.Or(cmp.Compare(sections[a], sections[b]), cmp.Compare(a.Path, b.Path), a.Offset-b.Offset)
	})
	return l
}

// sectionKey sorts by depth, by what is called, by repository, and then as one repository does.
func (l *rowList) sectionKey(row *Row) string {
	of, repo := "", row.Repo
	if row.Symbol != nil {
		of = row.Symbol.Repo + string(row.Symbol.ID)
	}
	if repo == l.home {
		repo = ""
	}
	return string(rune('A'+row.Depth)) + shortKey(of) + repo + "\x00" + row.Order
}

// markOf anchors a row by its place among those of its declaration.
func (l *rowList) markOf(i int) mark {
	row, nth := l.rows[i], 0
	for ; i > nth && l.rows[i-nth-1].In.ID == row.In.ID && l.rows[i-nth-1].Repo == row.Repo; nth++ {
	}
	section := l.sectionKey(row)
	return mark{key: fmt.Sprintf("%s%s\x00%06x", section, row.Path, row.Offset), anchor: fmt.Sprint(section, row.Path, row.In.ID, nth)}
}

// heading is the line above a row, given the one before it on the page, or nil.
func (l *rowList) heading(row, before *Row) string {
	var parts []string
	if row.Requires != nil && (before == nil || before.Repo != row.Repo || before.Requires == nil || *before.Requires != *row.Requires) {
		parts = append(parts, "requires "+required(row.Requires))
	} else if before != nil && l.sectionKey(before) == l.sectionKey(row) {
		return ""
	}
	if row.Depth > 1 {
		parts = append(parts, fmt.Sprintf("depth %d, callers of %s", row.Depth, inRepo(row.Symbol.Repo, row.Symbol.Name)))
	}
	if row.Section != "" {
		parts = append(parts, row.Section)
	}
	return inRepo(row.Repo, strings.Join(parts, ", ")) + "\n"
}

func required(r *lang.Requirement) string { return r.Name + " " + requirementText(*r) }

func (l *rowList) write(b *strings.Builder, p page) {
	var before *Row
	for _, row := range l.rows[p.from:p.to] {
		heading := l.heading(row, before)
		newFile := heading != "" || before.Path != row.Path
		if newFile {
			if l.brief && before != nil {
				b.WriteByte('\n')
			}
			if b.WriteString(heading + row.Path); row.Generated {
				b.WriteString(" (generated)")
			}
			if !l.brief {
				b.WriteByte('\n')
			}
		}
		switch text := cmp.Or(row.Excerpt, row.Text); {
		case l.brief:
			fmt.Fprintf(b, " %d:%d", row.Line, row.Column)
		case newFile || before.In.ID != row.In.ID:
			fmt.Fprintf(b, "  %s  %d: %s\n", shorten(row.In.Name, 80), row.Line, text)
		case before.Line == row.Line:
			fmt.Fprintf(b, "    %d:%d: again\n", row.Line, row.Column)
		default:
			fmt.Fprintf(b, "    %d: %s\n", row.Line, text)
		}
		before = row
	}
	if l.brief && before != nil {
		b.WriteByte('\n')
	}
}

func (l *rowList) leftOut(p page) string {
	return phrase.Count(len(l.rows)-p.to, "more site") + " in " + repositories(countDistinct(l.rows[p.to:], repoOfRow))
}

func repoOfRow(row *Row) string { return row.Repo }

func (l *rowList) sites(p page) []Site {
	sites := make([]Site, 0, p.to-p.from)
	for _, row := range l.rows[p.from:p.to] {
		sites = append(sites, row.Site)
	}
	return sites
}

// totals counts the rows as one repository's first line does.
func (l *rowList) totals(isCallers bool) string {
	var sure []*Row
	kinds, deeper := map[query.Kind]int{}, 0
	for _, row := range l.rows {
		if row.Depth > 1 {
			deeper++
		} else if kinds[row.Kind]++; row.Kind != query.Name && (!isCallers || row.Kind != query.Value) {
			sure = append(sure, row)
		}
	}
	item, owner := "use", "declaration"
	if isCallers {
		item, owner = "call", "function"
	}
	text := "no " + item + "s"
	if len(sure) > 0 {
		owners := countDistinct(sure, func(row *Row) [3]string { return [3]string{row.Repo, row.Path, string(row.In.ID)} })
		text = fmt.Sprintf("%s in %s of %s", phrase.Count(len(sure), item), phrase.Count(owners, owner), repositories(countDistinct(sure, repoOfRow)))
	}
	if n := kinds[query.Interface]; n > 0 {
		text += fmt.Sprintf(" (%d direct, %d through an interface)", kinds[query.Direct], n)
	}
	if n := kinds[query.Value]; n > 0 && isCallers {
		text += ", " + phrase.Count(n, "use") + " as a value"
	}
	if n := kinds[query.Name]; n > 0 {
		text += fmt.Sprintf(", %d by name only", n)
	}
	if deeper > 0 {
		text += ", " + phrase.Count(deeper, "site") + " further up"
	}
	return text
}

func (s *Symbol) node() mermaid.Node {
	name := shorten(s.Name, 80)
	if s.Kind == fact.Module {
		name = s.Path
	}
	return mermaid.Node{Key: s.Repo + " " + s.Path + " " + string(s.ID), Label: inRepo(s.Repo, name)}
}

func (j *Joined) drawRows(head string, subject *Subject, rows []*Row) string {
	edges := make([]mermaid.Edge, len(rows))
	for i, row := range rows {
		if edges[i] = (mermaid.Edge{From: row.In.node(), To: cmp.Or(row.Symbol, &subject.Symbol).node()}); row.Kind != query.Direct {
			edges[i].Label, edges[i].Dotted = string(row.Kind), true
		}
	}
	return j.draw(head, []mermaid.Node{subject.node()}, edges)
}

// Sites answers callers or refs.
func (j *Joined) Sites(subject *Subject, rows []*Row) (Result, error) {
	list := j.listRows(subject, rows)
	result := &JoinedSites{Sites: Sites{Symbol: subject.Symbol, Envelope: j.envelope(len(rows))}}
	head := fmt.Sprintf("%s of %s%s: %s, %s", j.Op.Name, subject.label(), j.scopeWords(), list.totals(j.Op == callersOp), result.verdict())
	if j.Op == callersOp && subject.Implicit != "" {
		result.Implicit = subject.Implicit
		head += "; may also be called implicitly " + strings.TrimPrefix(subject.Implicit, "implicitly ")
	}
	head += "\n" + result.gapLines()
	p, err := paginate(j.Call, len(rows), list.markOf, func(p page) string {
		var b strings.Builder
		b.WriteString(head)
		list.write(&b, p)
		return b.String() + p.more(list.leftOut(p))
	})
	if result.setPage(p); j.Args.Bool("mermaid") {
		result.text = j.drawRows(head, subject, rows)
	}
	result.Sites.Sites, result.Commits = list.sites(p), commitsOf(j, rows[p.from:p.to], repoOfRow)
	return result, err
}

// Relative is a symbol on one side of an implementation, in any repository.
type Relative struct {
	Related
	// Requires is the dependency by which its repository has the symbol asked about.
	Requires *lang.Requirement `json:"requires,omitempty"`
}

// JoinedImpls is the answer of impls in several repositories.
type JoinedImpls struct {
	Symbol  Symbol     `json:"symbol"`
	Symbols []Relative `json:"symbols"`
	Envelope
	Commits
}

// Impls answers impls.
func (j *Joined) Impls(subject *Subject, subs, supers []Relative) (Result, error) {
	for i := range subs {
		subs[i].Relation = "implementation"
	}
	for i := range supers {
		supers[i].Relation = "implemented"
	}
	all := slices.Concat([]Relative{}, subs, supers)
	key := func(r Relative) string {
		return fmt.Sprintf("%t%t%s\x00%t%s\x00%06x%s", r.Relation == "implemented", r.Path == "", r.Repo, r.Test, r.Path, r.Line, r.Name)
	}
	slices.SortFunc(all, func(a, b Relative) int { return cmp.Compare(key(a), key(b)) })
	result := &JoinedImpls{Symbol: subject.Symbol, Envelope: j.envelope(len(all))}
	head := fmt.Sprintf("impls of %s%s: %s in %s, implements %d, %s\n%s", subject.label(), j.scopeWords(), phrase.Count(len(subs), "implementation"),
		repositories(countDistinct(subs, func(r Relative) string { return r.Repo })), len(supers), result.verdict(), result.gapLines())
	markOf := func(i int) mark {
		return mark{key: key(all[i]), anchor: all[i].Relation + all[i].Repo + string(all[i].ID)}
	}
	p, err := paginate(j.Call, len(all), markOf, func(p page) string {
		var b strings.Builder
		b.WriteString(head)
		for i := p.from; i < p.to; i++ {
			if i == max(p.from, len(subs)) {
				b.WriteString("implements\n")
			}
			if b.WriteString("  " + all[i].label()); all[i].Requires != nil {
				b.WriteString(", requires " + required(all[i].Requires))
			}
			b.WriteByte('\n')
		}
		return b.String() + p.more(phrase.Count(len(all)-p.to, "more symbol"))
	})
	result.setPage(p)
	result.Symbols = append([]Relative{}, all[p.from:p.to]...)
	result.Commits = commitsOf(j, result.Symbols, func(r Relative) string { return r.Repo })
	return result, err
}
